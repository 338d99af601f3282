import json
import re

import pytest

from onward.base import dates
from onward.hosts import table
from tests.hosts.killed_run import REQUESTS, check_is_found, recorded, requests


class Chat:
    def __init__(self, project, folder=".qwen"):
        text = recorded(project, "qwen-code/killed.jsonl")
        text = re.sub(r'"timestamp":"[^"]*"', f'"timestamp":"{dates.now()}"', text)
        self.records = [json.loads(line) for line in text.splitlines()]
        self.id, slug = self.records[0]["sessionId"], re.sub("[^a-zA-Z0-9]", "-", str(project.root))
        self.path = project.home / folder / "projects" / slug / "chats" / f"{self.id}.jsonl"
        self.path.parent.mkdir(parents=True)
        self.path.write_text(text)

    def add(self, kind, *parts, **fields):
        record = {key: self.records[0][key] for key in ("sessionId", "timestamp", "cwd")}
        record |= {"uuid": str(len(self.records)), "parentUuid": self.records[-1]["uuid"]}
        record |= {"type": kind} | ({"message": {"parts": parts}} if parts else {}) | fields
        self.records.append(record)
        with self.path.open("a") as file:
            print(json.dumps(record), file=file)
        return record

    def call(self, name, given, shown=None):
        call = {"id": name, "name": "tool_call", "args": {"name": name, "arguments": given}}
        self.add("assistant", {"functionCall": call})
        answer = {"functionResponse": {"id": name, "response": {"output": "Done"}}}
        self.add("tool_result", answer, toolCallResult={"resultDisplay": shown})


def test_a_killed_run_is_found(repo):
    check_is_found(repo, "Qwen Code", Chat(repo).id)


@pytest.mark.parametrize("variable", ["QWEN_HOME", "QWEN_RUNTIME_DIR"])
def test_its_folder_can_be_moved(repo, home, variable):
    Chat(repo, "moved")
    assert requests(repo, env={variable: str(home / "moved")}) == REQUESTS


def test_no_other_host_claims_its_records(repo):
    records = Chat(repo).records
    claims = [host for host, form in table.readers() if any(map(form.recognises, records))]
    assert claims == ["qwen-code"]


def test_what_was_rewound_is_taken_back(repo):
    chat = Chat(repo)
    prompt = chat.add("user", {"text": "Drop the table"})
    assert requests(repo) == [*REQUESTS, "Drop the table"]
    chat.add("system", subtype="rewind", parentUuid=prompt["parentUuid"])
    assert requests(repo) == REQUESTS
    assert "TAKEN BACK" in repo.onward("read", f"{chat.id}:4")


def test_machine_text_and_reasoning_are_left_out(repo):
    chat = Chat(repo)
    chat.add("assistant", {"text": "NOISE", "thought": True})
    for subtype in ("notification", "cron", "goal_runtime"):
        chat.add("user", {"text": "Never use NOISE"}, subtype=subtype)
    context = "<qwen:user-prompt-submit-context>NOISE</qwen:user-prompt-submit-context>"
    chat.add("user", {"text": "Now divide"}, {"text": context})
    chat.add("system", subtype="hologram")
    assert requests(repo) == [*REQUESTS, "Now divide"]
    assert "NOISE" not in repo.onward("resume") + repo.onward("read", chat.id)
    assert "hologram" in str(repo.json("doctor")["unknown_records"])


def test_plans_and_answers_behind_the_tool_that_calls_tools(repo):
    chat = Chat(repo)
    chat.call("todo_write", {"todos": [{"content": "Write sub()", "status": "in_progress"}]})
    answers = [{"question": "Which rounding?", "answer": "Half to even"}]
    chat.call("ask_user_question", {}, {"type": "ask_user_question_answers", "answers": answers})
    brief = repo.onward("resume")
    assert "Write sub()" in brief
    assert "Half to even" in brief


@pytest.mark.parametrize(("suffix", "counts"), [("########3", True), ("#helper#0", False)])
def test_only_the_agent_s_own_request_can_end_its_turn(repo, suffix, counts):
    chat = Chat(repo)
    event = {"event.name": "qwen-code.api_error", "error_message": "429 Quota exceeded"}
    details = {"uiEvent": event | {"prompt_id": chat.id + suffix}}
    chat.add("system", subtype="ui_telemetry", systemPayload=details)
    assert ("usage limit" in repo.onward("resume")) == counts


def test_settings_that_the_host_has_only_stamped_go_with_uninstall(repo):
    repo.onward("init", "--agent", "qwen-code", "--yes")
    settings = json.loads(repo.read(".qwen/settings.json"))
    repo.write(".qwen/settings.json", json.dumps(settings | {"$version": 4}, indent=2))
    repo.onward("uninstall", "--yes")
    assert not (repo.root / ".qwen").exists()


def test_a_subagent_s_edits_are_the_conversation_s_and_its_task_is_no_request(repo):
    chat = Chat(repo)
    chat.path = chat.path.parents[1] / "subagents" / chat.id / "agent-1.jsonl"
    chat.path.parent.mkdir(parents=True)
    chat.add("user", {"text": "Write the helper"}, isSidechain=True)
    chat.call("write_file", {"file_path": str(repo.root / "helped.py")})
    recovered = repo.json("resume")["recovered"]
    assert "helped.py" in recovered["files"]
    assert recovered["requests"] == REQUESTS


def test_an_archived_conversation_is_still_found(repo):
    chat = Chat(repo)
    assert requests(repo) == REQUESTS
    (chat.path.parent / "archive").mkdir()
    chat.path.rename(chat.path.parent / "archive" / chat.path.name)
    assert requests(repo) == REQUESTS
