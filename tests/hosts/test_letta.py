"""From what Letta Code 0.34.98 wrote before it was killed in its third request."""

import html
import json

import pytest

from tests.project import CHECKOUT

FIXTURE = CHECKOUT / "tests/fixtures/hosts/letta"
GOAL = "Implement the two functions of the calculator"


def plant(repo, store=".letta/lc-local-backend", *, id="local-conv-1", **about):
    folder = repo.home / store / "conversations" / id
    folder.mkdir(parents=True)
    known = json.loads((FIXTURE / "conversation.json").read_text())
    (folder / "conversation.json").write_text(json.dumps(known | {"id": id} | about))
    text = (FIXTURE / "messages.jsonl").read_text().replace("local-conv-1", id)
    (folder / "messages.jsonl").write_text(text.replace("/project", str(repo.root)))
    return folder / "messages.jsonl"


def add(path, *records):
    path.write_text(path.read_text() + "".join(json.dumps(record) + "\n" for record in records))


def message(id, role, *blocks, **fields):
    content = [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]
    return {"type": "message", "message": {"id": id, "role": role, "content": content, **fields}}


def tool(id, name, given, output, is_error=False):
    call = {"type": "toolCall", "id": id, "name": name, "arguments": given}
    result = message(f"r{id}", "toolResult", output, toolCallId=id, toolName=name, isError=is_error)
    return message(id, "assistant", call, stopReason="toolUse"), result


def test_resume_conversations_and_read_find_it(repo):
    path = plant(repo)
    present, history = repo.onward("resume").split("## Earlier")
    assert f"Goal: {GOAL}" in present
    assert "Now: Letta, cut off" in present
    assert "The agent edited calc.py." in present
    assert "Never edit the tests." in history
    assert "gitignore for bytecode" in history
    assert "Letta" in repo.onward("conversations")
    talk = repo.onward("read", "local-conv-1")
    assert "Addition and subtraction." in talk
    assert "system-reminder" not in talk
    assert f"Goal: {GOAL}" in repo.onward("resume", "--from", path)
    assert repo.json("doctor")["unknown_records"] == {}


@pytest.mark.parametrize(
    ("variable", "store"),
    [("LETTA_CONFIG_DIR", "moved/lc-local-backend"), ("LETTA_LOCAL_BACKEND_DIR", "moved")],
)
def test_a_store_that_was_moved_is_found(repo, variable, store):
    plant(repo, store)
    assert GOAL in repo.onward("resume", env={variable: str(repo.home / "moved")})


def test_a_default_conversation_goes_by_its_agent(repo):
    agent = json.loads((FIXTURE / "conversation.json").read_text())["agent_id"]
    plant(repo, id="default")
    assert GOAL in repo.onward("read", agent)


def test_numbered_conversations_are_cited_whole(repo):
    plant(repo, id="local-conv-10")
    add(plant(repo), message("a", "user", "Only in the first"))
    assert "(local-conv-1)" in repo.onward("resume")
    assert "Only in the first" in repo.onward("read", "local-conv-1")


def test_subagents_are_no_conversations(repo):
    plant(repo)
    plant(repo, id="local-conv-2", hidden=True)
    plant(repo, id="local-conv-3", agent_id="agent-2")
    (agents := repo.home / ".letta/lc-local-backend/agents").mkdir()
    (agents / "two.json").write_text(json.dumps({"id": "agent-2", "tags": ["role:subagent"]}))
    assert len(repo.json("conversations")["conversations"]) == 1


def test_machine_text_reasoning_and_rewritten_messages_are_no_talk(repo):
    path = plant(repo)
    add(
        path,
        json.loads(path.read_text().splitlines()[1]),
        message("a", "user", '<skill-content name="x">\nMACHINE\n</skill-content>'),
        message("b", "user", "<task-notification>\n<result>MACHINE</result>\n</task-notification>"),
        message("c", "user", "<system-reminder>\n[Onward] MACHINE\n</system-reminder>"),
        message("d", "assistant", {"type": "thinking", "thinking": "MACHINE"}, "Said aloud."),
        {"type": "novelty"},
    )
    talk = repo.onward("read", "local-conv-1")
    assert "Said aloud." in talk
    assert "MACHINE" not in talk
    assert repo.json("resume")["recovered"]["requests"][-1] == GOAL
    assert repo.json("doctor")["unknown_records"] == {"letta": {"novelty": 1}}


def test_what_was_denied_or_failed_was_not_done(repo):
    add(
        plant(repo),
        *tool("a", "Bash", {"command": "make denied"}, "Not now", is_error=True),
        *tool("b", "Bash", {"command": "make fails"}, "Exit code: 2\nno rule"),
        *tool("c", "Bash", {"command": "make slow"}, "Command is still running with task ID: 1"),
        *tool("d", "Edit", {"file_path": "other.py"}, "String to replace not found in file."),
        *tool("e", "TaskCreate", {}, '{"tasks":[{"subject":"Write sub","status":"pending"}]}'),
        message("f", "assistant", stopReason="error", errorMessage="429 Too Many Requests"),
    )
    report = repo.json("resume")
    commands = {run["command"]: run["exit_code"] for run in report["recovered"]["commands"]}
    assert "make denied" not in commands
    assert (commands["make fails"], commands["make slow"]) == (2, None)
    assert "other.py" not in report["recovered"]["files"]
    assert "Write sub" in report["brief"]
    assert "usage limit" in report["brief"]


def test_a_project_gets_the_skill_and_only_the_user_the_mod(repo):
    assert "onward init --agent letta --user" in repo.onward("init", "--agent", "letta", "--yes")
    assert (repo.root / ".agents/skills/onward/SKILL.md").exists()
    assert not (repo.home / ".letta").exists()
    repo.onward("init", "--agent", "letta", "--user", "--yes")
    assert (repo.home / ".letta/mods/onward.js").exists()
    repo.onward("uninstall", "--yes")
    assert not (repo.home / ".letta").exists()
    assert repo.git("status", "--porcelain") == ""


def test_the_users_answers_and_words_beside_a_notification_are_theirs(repo):
    response = json.dumps(
        {"status": "answered", "answers": {"Which type?": "Use <int> & no float"}}
    )
    answered = (
        f"<ask-user-question-response>{html.escape(response, False)}</ask-user-question-response>"
    )
    notification = f"<task-notification>\n<task-id>c1</task-id>\n{answered}\n</task-notification>"
    add(plant(repo), message("u9", "user", notification, "And keep the names"))
    report = repo.json("resume")
    assert report["recovered"]["requests"][-1] == "And keep the names"
    assert 'to "Which type?": Use <int> & no float' in report["brief"]
