"""From what Droid 0.215.0 wrote before it was killed: in its third request, and after a rewind."""

import json

from tests.project import CHECKOUT

FIXTURE = CHECKOUT / "tests/fixtures/hosts/factory-droid"
GOAL = "Implement the two functions of the calculator"


def plant(repo, run="killed", home=""):
    folder = repo.home / home / ".factory/sessions" / str(repo.root).replace("/", "-")
    folder.mkdir(parents=True)
    for file in (FIXTURE / run).iterdir():
        (folder / file.name).write_text(file.read_text().replace("/project", str(repo.root)))
    return min(folder.iterdir())


def add(path, *records):
    path.write_text(path.read_text() + "".join(json.dumps(record) + "\n" for record in records))


def message(role, *blocks, **fields):
    content = [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]
    return {"type": "message", "message": {"role": role, "content": content, **fields}}


def tool(id, name, given, output, is_error=False):
    call = {"type": "tool_use", "id": id, "name": name, "input": given}
    result = {"type": "tool_result", "tool_use_id": id, "is_error": is_error, "content": output}
    return message("assistant", call), message("user", result)


def test_resume_conversations_and_read_find_it(repo):
    path = plant(repo)
    present, history = repo.onward("resume").split("## Earlier")
    assert f"Goal: {GOAL}" in present
    assert "Now: Factory Droid, cut off" in present
    assert "The agent edited calc.py." in present
    assert "Never edit the tests." in history
    assert "gitignore for bytecode" in history
    assert path.stem[:8] in repo.onward("conversations")
    talk = repo.onward("read", path.stem[:8])
    assert "Addition and subtraction." in talk
    assert "system-reminder" not in talk
    assert f"Goal: {GOAL}" in repo.onward("resume", "--from", path)
    assert repo.json("doctor")["unknown_records"] == {}


def test_a_home_that_was_moved_is_found(repo):
    plant(repo, home="moved")
    assert GOAL in repo.onward("resume", env={"FACTORY_HOME_OVERRIDE": str(repo.home / "moved")})


def test_what_was_rewound_is_gone(repo):
    plant(repo, "rewound")
    brief = repo.onward("resume")
    assert "Implement sub too" in brief
    assert "Write sub" in brief
    assert "Rust" not in brief
    assert "calc.rs" not in brief


def test_machine_text_and_reasoning_are_no_talk(repo):
    path = plant(repo)
    add(
        path,
        message("user", "MACHINE", visibility="llm_only"),
        message("user", "MACHINE", visibility="user_only"),
        message("system", "MACHINE"),
        message("user", "MACHINE", userMessageSource="automation"),
        message("user", '{"type":"bash_result","command":"ls","stdout":"MACHINE"}'),
        message("user", "[Onward] MACHINE"),
        message("assistant", {"type": "thinking", "thinking": "MACHINE"}, "Said aloud."),
        {"type": "novelty"},
    )
    talk = repo.onward("read", path.stem)
    assert "Said aloud." in talk
    assert "MACHINE" not in talk
    assert repo.json("doctor")["unknown_records"] == {"factory-droid": {"novelty": 1}}


def test_failures_answers_and_the_end_of_a_turn(repo):
    failed = "Error: Command failed (exit code: 2)\nno rule\n\n[Process exited with code 2]"
    add(
        plant(repo),
        *tool("a", "AskUser", {}, "1. [question] Which type?\n[answer] Only decimals"),
        *tool("b", "Execute", {"command": "make denied"}, "Tool execution cancelled by user", True),
        *tool("c", "Execute", {"command": "make fails"}, failed, True),
        *tool("d", "Edit", {"file_path": "other.py"}, "Error: not found", True),
        {"type": "agent_turn_outcome", "reason": "model_usage_exhausted"},
    )
    report = repo.json("resume")
    commands = {run["command"]: run["exit_code"] for run in report["recovered"]["commands"]}
    assert "make denied" not in commands
    assert commands["make fails"] == 2
    assert "other.py" not in report["recovered"]["files"]
    assert "Only decimals" in report["brief"]
    assert "usage limit" in report["brief"]


def test_a_subagent_is_no_conversation(repo):
    path = plant(repo)
    start, *rest = path.read_text().splitlines(keepends=True)
    helper = json.loads(start) | {"id": "helper", "callingSessionId": path.stem}
    path.with_stem("helper").write_text("".join([json.dumps(helper), "\n", *rest]))
    assert len(repo.json("conversations")["conversations"]) == 1
