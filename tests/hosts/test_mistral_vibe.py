"""The fixture is what Mistral Vibe 3.0.2 left when it was killed in its third request, without
the files and payloads that hold its system prompt and its tools."""

import json
import shutil
import tomllib

import pytest

from tests.project import CHECKOUT

(FIXTURE,) = (CHECKOUT / "tests/fixtures/hosts/mistral-vibe").iterdir()
SESSIONS = ".vibe/logs/session/unified"
GOAL = "Implement the two functions of the calculator"


def plant(repo, sessions=SESSIONS):
    folder = shutil.copytree(
        FIXTURE, repo.home / sessions / FIXTURE.name, copy_function=shutil.copy
    )
    for file in filter(lambda path: path.is_file(), folder.rglob("*")):
        file.write_text(file.read_text().replace('"/project', f'"{repo.root}'))
    return folder


def journal(folder, *changes):
    (file,) = folder.glob("journal/*")
    with file.open("a") as out:
        print(json.dumps({"type": "projection_delta", "payload": {"delta": changes}}), file=out)


def entry(id, type="message", text="", **fields):
    times = dict.fromkeys(("createdAt", "updatedAt"), 1_798_600_000_000)
    content = [{"type": "text", "text": text}]
    whole = {"id": id, "type": type, "content": content, "turnId": None, **times, **fields}
    return {"op": "append_entry", "entry": whole}


def effect(tool, given, status="completed"):
    detail = {"kind": "tool", "toolName": tool, "input": given}
    return entry(tool, "effect", detail=detail, state={"status": status})


def test_a_killed_conversation_is_resumed_listed_and_read(repo):
    plant(repo)
    report = repo.json("resume")
    _, goal, now, action, *_ = report["brief"].splitlines()
    assert goal == f"Goal: {GOAL}"
    assert now.startswith("Now: Mistral Vibe, cut off")
    assert "Now sub()." in action
    assert report["recovered"]["files"] == ["calc.py"]
    assert {"command": "touch running; sleep 60", "exit_code": None} in report["recovered"][
        "commands"
    ]
    assert FIXTURE.name[:6] in repo.onward("conversations")
    said = repo.onward("read", FIXTURE.name)
    assert all(words in said for words in ("Addition and subtraction.", "Added it.", GOAL))
    assert repo.json("doctor")["unknown_records"] == {}


@pytest.mark.parametrize("moved_by", ["variable", "setting"])
def test_it_is_found_where_it_was_moved(repo, moved_by):
    plant(repo, "elsewhere/logs/session/unified")
    assert GOAL not in repo.onward("resume", status=None)
    if moved_by == "variable":
        repo.environment["VIBE_HOME"] = str(repo.home / "elsewhere")
    else:
        repo.write("../.vibe/config.toml", 'session_logging.save_dir = "~/elsewhere/logs/session"')
    assert f"Goal: {GOAL}" in repo.onward("resume")


def test_work_that_was_taken_back_is_gone_though_it_was_read_before(repo):
    folder = plant(repo)
    request = entry("rust", text="Rewrite it in Rust", role="user", source="turn_start")
    journal(folder, request, effect("file_system.write_file", {"path": "calc.rs"}))
    assert "calc.rs" in repo.onward("resume")
    assert "in Rust" in repo.onward("recall", "Rust")
    gone = ({"op": "remove_entry", "id": id} for id in ("rust", "file_system.write_file"))
    journal(folder, *gone, entry("rewind", "checkpoint", kind="rewind"))
    brief = repo.onward("resume")
    assert f"Goal: {GOAL}" in brief
    assert "Rust" not in brief
    assert "calc.rs" not in brief
    assert "in Rust" not in repo.onward("recall", "Rust", status=None)


def test_machine_text_and_reasoning_are_nobody_s_words(repo):
    timer = {"content": [{"type": "vibe.scheduled_loop"}]}
    journal(
        plant(repo),
        entry("context-1", text="MACHINE context", role="user", source="harness"),
        entry(
            "2", text="MACHINE timer", role="user", source="turn_start", userDisplayContent=timer
        ),
        entry("3", "reasoning", "MACHINE thought"),
        entry("4", text="MACHINE draft", role="assistant", outcome={"type": "discarded"}),
        entry("5", "novelty"),
        *(  # as a fork copies them
            entry("imported", text=f"{text} MACHINE", role="user", source="harness")
            for text in (
                "You are continuing a trajectory after a context compaction.",
                "An earlier prompt, repeated by the",
                "</previous_user_messages>",
                "Manual `!` command result from the user.",
            )
        ),
    )
    assert repo.json("resume")["recovered"]["requests"][-1] == GOAL
    assert "MACHINE" not in repo.onward("read", FIXTURE.name)
    assert repo.json("doctor")["unknown_records"] == {"mistral-vibe": {"novelty": 1}}


def test_the_plan_a_refused_edit_and_a_usage_limit_are_told(repo):
    todos = [{"id": "1", "content": "Write the subtraction", "status": "pending"}]
    turn = {"status": "failed", "completedAt": 1_798_600_000_001, "error": {"code": "rate_limit"}}
    journal(
        plant(repo),
        effect("vibe.todo", {"action": "write", "todos": todos}),
        effect("file_system.write_file", {"path": "refused.py"}, "skipped"),
        {"op": "set_envelope", "state": {"latestTurn": turn}},
    )
    brief = repo.onward("resume")
    assert "Write the subtraction" in brief
    assert "usage limit" in brief
    assert "refused.py" not in brief


def test_a_store_that_lost_a_piece_is_reported(repo):
    shutil.rmtree(plant(repo) / "chunks")
    assert repo.json("doctor")["unknown_records"] == {"mistral-vibe": {"damaged store": 1}}


def test_its_hooks_join_the_user_s_and_leave_again(repo):
    own = '[[hooks]]\nname = "lint"\ntype = "post_agent"\ncommand = "make lint"\n'
    repo.write(".vibe/hooks.toml", own)
    for _ in range(2):
        repo.onward("init", "--agent", "mistral-vibe", "--yes")
    hooks = tomllib.loads(repo.read(".vibe/hooks.toml"))["hooks"]
    assert [hook["type"] for hook in hooks] == ["post_agent", "pre_tool", "post_tool", "post_agent"]
    repo.onward("uninstall", "--yes")
    assert repo.read(".vibe/hooks.toml").strip() == own.strip()


def test_only_the_first_tool_brings_the_brief(task):
    call = {"session_id": "1", "cwd": str(task.root), "tool_name": "file_system.read_file"}
    first, second = (
        task.onward("hook", "mistral-vibe", "post_tool", stdin=json.dumps(call)) for _ in range(2)
    )
    assert "SQLAlchemy" in json.loads(first)["hook_specific_output"]["additional_context"]
    assert second == ""


def test_an_edit_is_known_by_its_name_since_3_0_3(repo):
    journal(plant(repo), effect("file_system.edit", {"file_path": "mul.py"}))
    assert "mul.py" in repo.json("resume")["recovered"]["files"]
