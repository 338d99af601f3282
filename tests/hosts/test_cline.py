"""The fixture is what Cline 3.0.76 left when it was killed in its third request, without its
system prompt."""

import json
import re
import time

import pytest

from tests.hosts.killed_run import REQUESTS, check_is_found, recorded, requests
from tests.whole_transcripts import put


class Conversation:
    def __init__(self, project, sessions=".cline/data/sessions", later=0):
        text = recorded(project, "cline/killed.messages.json")
        self.document = json.loads(re.sub(r'"ts": \d+', f'"ts": {time.time() * 1000}', text))
        self.about = json.loads(recorded(project, "cline/killed.json"))
        self.id = f"{1798790000000 + later}_abcde"
        self.folder = project.home / sessions / self.id
        self.save()

    def save(self):
        put(self.folder / f"{self.id}.messages.json", self.document | {"sessionId": self.id})
        put(self.folder / f"{self.id}.json", self.about)

    def add(self, role, block, **more):
        message = {"role": role, "content": [block], "ts": time.time() * 1000, **more}
        self.document["messages"].append(message)
        self.save()

    def tool(self, name, given, content):
        self.add("assistant", {"type": "tool_use", "id": name, "name": name, "input": given})
        self.add("user", {"type": "tool_result", "tool_use_id": name, "content": content})


def test_a_killed_run_is_found(repo):
    check_is_found(repo, "Cline", Conversation(repo).id)


@pytest.mark.parametrize(
    ("variable", "below"),
    [
        ("CLINE_DIR", "data/sessions"),
        ("CLINE_DATA_DIR", "sessions"),
        ("CLINE_SESSION_DATA_DIR", ""),
    ],
)
def test_its_folder_can_be_moved(repo, home, variable, below):
    Conversation(repo, f"moved/{below}")
    assert requests(repo, env={variable: str(home / "moved")}) == REQUESTS


@pytest.mark.parametrize("key", ["fork", "restoredFromSessionId"])
def test_a_restored_copy_leaves_behind_what_followed_and_has_a_cite_of_its_own(repo, key):
    first, copy = Conversation(repo), Conversation(repo, later=1)
    del copy.document["messages"][2:]
    copy.about["metadata"][key] = {"forkedFromSessionId": first.id} if key == "fork" else first.id
    copy.add("user", {"type": "text", "text": '<user_input mode="act">Add mul()</user_input>'})
    report = repo.json("resume")
    assert report["recovered"]["requests"] == [REQUESTS[0], "Add mul()"]
    assert REQUESTS[-1] not in report["brief"]
    assert "Add mul()" in repo.onward("read", re.search(r"conversation (\w+)", report["brief"])[1])


@pytest.mark.parametrize("is_attended", [True, False])
def test_an_answer_is_the_users_only_if_they_were_there(repo, is_attended):
    conversation = Conversation(repo)
    conversation.about["interactive"] = is_attended
    conversation.tool("ask_question", {"question": "Which type?"}, "Use decimals")
    assert ("Use decimals" in repo.onward("resume")) == is_attended


def test_its_own_words_are_no_request_and_each_command_has_its_outcome(repo):
    conversation = Conversation(repo)
    conversation.add("user", {"type": "text", "text": "Finish now"}, metadata={"userRunSpan": 0})
    typed = '<mode_notice>Switched</mode_notice><user_command slash="tidy">Long</user_command> a.py'
    conversation.add("user", {"type": "text", "text": f"<user_input>{typed}</user_input>"})
    failed = {"success": False, "result": "", "error": "Command exited with code 3"}
    given = {"commands": ["ls", {"command": "make", "args": ["all"]}]}
    conversation.tool("run_commands", given, [{"success": True, "result": ""}, failed])
    recovered = repo.json("resume")["recovered"]
    assert recovered["requests"] == [*REQUESTS, "/tidy a.py"]
    assert [tuple(one.values()) for one in recovered["commands"][-2:]] == [
        ("ls", 0),
        ("make all", 3),
    ]


def test_a_command_that_goes_on_has_not_passed_and_a_teammates_news_is_no_request(repo):
    conversation = Conversation(repo)
    conversation.about["metadata"] |= {"fork": None, "git": None}
    news = "<user_input>System-delivered teammate async run updates:\n- run_1</user_input>"
    conversation.add("user", {"type": "text", "text": news}, ts=None)
    detached = {"success": True, "result": "[Command is still running. Output will continue]\n.F"}
    conversation.tool("run_commands", {"commands": ["pytest"]}, [detached])
    recovered = repo.json("resume")["recovered"]
    assert recovered["requests"] == REQUESTS
    assert recovered["commands"][-1] == {"command": "pytest", "exit_code": None}
