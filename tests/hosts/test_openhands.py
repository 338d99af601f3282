"""The fixture is what OpenHands CLI 1.16.0 left when it was killed in its third request, without
its system prompt, its tools and its settings."""

import asyncio
import json
import shutil
import uuid

import pytest

from onward.hosts.hook_payloads import Tool
from onward.mcp_server import Server
from tests.project import CHECKOUT

(FIXTURE,) = (CHECKOUT / "tests/fixtures/hosts/openhands").iterdir()
ID = str(uuid.UUID(FIXTURE.name))
GOAL = "Implement the two functions of the calculator"


def plant(repo, place=".openhands/conversations", name=FIXTURE.name):
    folder = shutil.copytree(FIXTURE, repo.home / place / name, copy_function=shutil.copy)
    for file in folder.rglob("*.json"):
        file.write_text(file.read_text().replace('"/project', f'"{repo.root}'))
    return folder


def add(folder, kind, **fields):
    files = sorted(folder.glob("events/*"))
    event = {"kind": kind, "timestamp": json.loads(files[-1].read_text())["timestamp"], **fields}
    (folder / f"events/event-{len(files):05}-{uuid.uuid4()}.json").write_text(json.dumps(event))


def say(folder, source, text, **fields):
    message = {"content": [{"type": "text", "text": text}], "reasoning_content": "MACHINE"}
    add(folder, "MessageEvent", source=source, llm_message=message, **fields)


def act(folder, tool, **action):
    about = {"tool_name": tool, "tool_call_id": tool, "reasoning_content": "MACHINE"}
    add(folder, "ActionEvent", thought=[], action=action, **about)


def test_a_killed_conversation_is_resumed_listed_and_read(repo):
    plant(repo)
    report = repo.json("resume")
    _, goal, now, action, *_ = report["brief"].splitlines()
    assert goal == f"Goal: {GOAL}"
    assert now.startswith("Now: OpenHands, cut off")
    assert "Now sub()." in action
    assert "calc.py" in report["recovered"]["files"]
    assert "ran `touch running; sleep 60`: its outcome is unknown" in report["brief"]
    assert FIXTURE.name[:6] in repo.onward("conversations")
    said = repo.onward("read", ID)
    assert all(words in said for words in ("Addition and subtraction.", "Added it.", GOAL))
    assert repo.json("doctor")["unknown_records"] == {}


@pytest.mark.parametrize(
    ("variable", "moved"),
    [
        ("OPENHANDS_PERSISTENCE_DIR", "moved"),
        ("OPENHANDS_CONVERSATIONS_DIR", "moved/conversations"),
    ],
)
def test_it_is_found_where_it_was_moved(repo, variable, moved):
    plant(repo, "moved/conversations")
    assert GOAL not in repo.onward("resume", status=None)
    assert f"Goal: {GOAL}" in repo.onward("resume", env={variable: str(repo.home / moved)})


def test_an_edit_that_the_user_rejected_did_not_happen(repo):
    """Which is the only way to take work back: it has no rewind."""
    folder = plant(repo)
    act(folder, "file_editor", command="create", path=str(repo.root / "calc.rs"))
    assert "calc.rs" in repo.onward("resume")
    add(folder, "UserRejectObservation", tool_call_id="file_editor")
    assert "calc.rs" not in repo.onward("resume")


def test_machine_text_and_reasoning_are_nobody_s_words(repo):
    folder = plant(repo)
    say(folder, "environment", "[Stop hook feedback] MACHINE")
    say(folder, "user", "Your last response did not include a function call or a message. MACHINE")
    say(folder, "user", "The task appears incomplete (iteration 1/3, MACHINE")
    say(folder, "user", "Use integers only", extended_content=[{"text": "MACHINE"}])
    act(folder, "think", thought="MACHINE")
    say(folder, "agent", "I will.")
    add(folder, "Novelty")
    assert repo.json("resume")["recovered"]["requests"][-2:] == [GOAL, "Use integers only"]
    assert "MACHINE" not in repo.onward("read", ID)
    assert repo.json("doctor")["unknown_records"] == {"openhands": {"Novelty": 1}}


def test_the_plan_and_a_usage_limit_are_told(repo):
    folder = plant(repo)
    steps = [{"title": "Write the subtraction", "status": "todo"}]
    act(folder, "task_tracker", command="plan", task_list=steps)
    add(folder, "ConversationErrorEvent", code="LLMRateLimitError", detail="Rate limit exceeded")
    brief = repo.onward("resume")
    assert "Write the subtraction" in brief
    assert "usage limit" in brief


def test_a_subagent_s_edits_are_the_conversation_s(repo):
    id = uuid.uuid4()
    helper = plant(repo, plant(repo) / "subagents", id.hex)
    state = helper / "base_state.json"
    state.write_text(json.dumps(json.loads(state.read_text()) | {"id": str(id)}))
    say(helper, "user", "An errand")
    act(helper, "file_editor", command="create", path=str(repo.root / "helped.py"))
    add(helper, "ObservationEvent", tool_call_id="file_editor", observation={"kind": "FileEditor"})
    recovered = repo.json("resume")["recovered"]
    assert "helped.py" in recovered["files"]
    assert recovered["requests"][-1] == GOAL


THEIRS = [{"hooks": [{"command": "make lint"}]}]


@pytest.mark.parametrize("own", [{"stop": THEIRS}, {"Stop": THEIRS}, {"hooks": {"stop": THEIRS}}])
def test_its_hooks_are_spelled_as_the_user_s_are(repo, own):
    repo.write(".openhands/hooks.json", json.dumps(own))
    for _ in range(2):
        repo.onward("init", "--agent", "openhands", "--yes")
    file = json.loads(repo.read(".openhands/hooks.json"))
    assert ("hooks" in file) == ("hooks" in own)
    (stop,) = (items for name, items in file.get("hooks", file).items() if name.lower() == "stop")
    assert len(stop) == 2
    repo.onward("uninstall", "--yes")
    assert json.loads(repo.read(".openhands/hooks.json")) == own


def test_no_project_file_is_made_that_would_hide_the_user_s_hooks(repo):
    repo.write("../.openhands/hooks.json", json.dumps({"stop": THEIRS}))
    assert "onward init --user" in repo.onward("init", "--agent", "openhands", "--yes")
    assert not (repo.root / ".openhands").exists()


def test_only_the_first_prompt_brings_the_brief(task):
    call = json.dumps({"session_id": "1", "working_dir": str(task.root), "message": "Go on"})
    first, second = (
        task.onward("hook", "openhands", "UserPromptSubmit", stdin=call) for _ in range(2)
    )
    assert "SQLAlchemy" in json.loads(first)["additionalContext"]
    assert second == ""


def test_looking_at_a_file_is_not_editing_it():
    view, create = (Tool("file_editor", {"command": c, "path": "a.py"}) for c in ("view", "create"))
    assert (view.edits, view.paths, view.command) == (False, (), "")
    assert (create.edits, create.paths) == (True, ("a.py",))


def test_every_mcp_tool_that_would_keep_it_from_starting_is_renamed(repo):
    repo.onward("init", "--agent", "openhands", "--user", "--yes")
    renamed = json.loads(repo.read("../.openhands/mcp.json"))["mcpServers"]["onward"]["tools"]
    own = {"terminal", "file_editor", "task_tracker", "task", "finish", "think"}
    for tool in asyncio.run(Server(str(repo.root)).list_tools()):
        change = renamed.get(tool.name, {})
        assert change.get("name", tool.name) not in own
        assert "kind" not in tool.input_schema["properties"].keys() - change.get("arguments", {})
