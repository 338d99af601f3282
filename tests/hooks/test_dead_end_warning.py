"""The dead-end guard."""

import json
import sys

import pytest

from onward.hosts.hook_payloads import written
from onward.language.guard_triggers import patterns
from onward.language.shell import without_onward
from onward.model import Entry
from tests.hooked import Hooked
from tests.project import Project

SUBMIT = "kaggle competitions  submit -c ptcg -f a.csv"


def before(agent, command):
    return agent.fire("PreToolUse", tool_name="Bash", tool_input={"command": command})


def is_declined(agent, command):
    before(agent, command)
    return agent.reply.get("hookSpecificOutput", {}).get("permissionDecision") == "deny"


@pytest.mark.parametrize(
    ("kind", "text", "spans"),
    [
        (
            "dead-end",
            "The `sqlalchemy.future` shim; use `select_from` instead",
            ["sqlalchemy.future"],
        ),
        ("dead-end", "Caching in `pool` made `pytest -q` hang", []),
        ("rule", "Always use `uv pip sync`, not `pip install`", ["pip install"]),
        ("rule", "Run `make check-all` first", []),
        ("fact", "Never `git push --force`", []),
    ],
)
def test_which_code_spans_guard(kind, text, spans):
    assert patterns(Entry(kind=kind, text=text)) == [[span] for span in spans]


@pytest.mark.parametrize(
    ("given", "text"),
    [
        ({"file_path": "a", "old_string": "x\ny", "new_string": "x\nz"}, "z"),
        ({"edits": [{"oldString": "x", "newString": "y"}]}, "y"),
        ({"command": "*** Begin Patch\n*** Update File: a\n-x\n+y\n z"}, "y"),
        ({"path": ".onward/memory.md", "file_text": "x"}, ""),
    ],
)
def test_what_an_edit_writes(given, text):
    assert written(given) == text


@pytest.mark.parametrize(
    ("command", "is_left"),
    [
        ("cd a && uv run onward note rule 'no x; NEEDLE' --match NEEDLE", False),
        ('onward checkpoint --input - <<\'EOF\'\n{"now": "NEEDLE"}\nEOF', False),
        ("echo 'NEEDLE' | onward checkpoint --input -", False),
        ("onward note fact x && NEEDLE", True),
        ("onward check -- NEEDLE", True),
        ("sh <<EOF\nNEEDLE onward\nEOF", True),
    ],
)
def test_onwards_own_commands_do_not_count(command, is_left):
    assert ("NEEDLE" in without_onward(command)) == is_left


def test_a_warning_comes_once_per_entry_and_conversation(task):
    task.note("dead-end", "The `sqlalchemy.future` shim", "--why", "it hides the warnings")
    task.onward("start", "Another task")
    agent = Hooked(task)
    assert before(agent, "onward recall sqlalchemy.future; echo sqlalchemy.futures") == ""
    edit = {"tool_name": "Write", "tool_input": {"content": "from sqlalchemy.future import x"}}
    warning = agent.fire("PreToolUse", **edit)
    assert all(
        part in warning for part in ("tried before", "on 20", "migrate", "it hides the warnings")
    )
    assert agent.fire("PostToolUse", **edit) == agent.fire("PreToolUse", **edit) == ""
    gemini = Hooked(task, "gemini-cli")
    assert (gemini.fire("BeforeTool", **edit), gemini.fire("AfterTool", **edit)) == ("", warning)


def test_a_stop_declines_until_the_user_has_spoken_since(task):
    task.note(
        "rule",
        "Do not re-submit",
        "--why",
        "it resets",
        "--match",
        "competitions submit",
        "--match",
        "PTCG",
        "--stop",
    )
    agent = Hooked(task)
    agent.prompt("Improve the agent")
    assert not is_declined(agent, "kaggle competitions submit -c rogii")
    assert is_declined(agent, SUBMIT)
    assert (
        "Do not re-submit. Why: it resets."
        in agent.reply["hookSpecificOutput"]["permissionDecisionReason"]
    )
    agent.prompt("<task-notification>done</task-notification>")
    agent.prompt("[Onward] A checkpoint is due")
    assert is_declined(agent, SUBMIT)
    agent.prompt("yes")
    assert not is_declined(agent, SUBMIT)
    assert is_declined(Hooked(task), SUBMIT)


def test_the_guard_follows_the_notes(task):
    agent = Hooked(task)
    assert not is_declined(agent, SUBMIT)
    task.note("rule", "Over", "--match", "submit", "--stop", "--until", "yesterday")
    assert not is_declined(agent, SUBMIT)
    task.edit(
        ".onward/tasks/migrate/task.md",
        "## Rules\n",
        "## Rules\n- By hand\n  - Match: submit\n  - Stop: yes\n",
    )
    assert is_declined(agent, SUBMIT)
    task.onward("finish")
    assert not is_declined(agent, SUBMIT)
    task.onward("undo")
    assert is_declined(agent, SUBMIT)
    task.write(".onward/local/guards.json", '{"x": 1}')
    assert is_declined(agent, SUBMIT)


def test_with_nothing_to_say_the_guard_loads_no_notes(task):
    agent = Hooked(task)
    before(agent, "ls")
    task.note("dead-end", "The cache", "--match", "lru_cache")
    script = (
        "import sys; from onward.cli.main import main; main(['hook', 'claude-code']); "
        "print(*sys.modules)"
    )
    payload = agent.payload("PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    loaded = task.run(sys.executable, "-c", script, stdin=json.dumps(payload)).stdout.split()
    assert "onward.store.guard_digest" in loaded
    assert not {"typing", "onward.model"} & set(loaded)


def test_a_rule_for_the_project_guards_every_work_tree_old_and_new(task, tmp_path):
    assert not is_declined(Hooked(task), "make deploy")
    trees = [Project(tmp_path / name, task.home) for name in ("one", "two")]
    for tree in trees:
        task.git("worktree", "add", "-q", tree.root)
    trees[0].note("rule", "Never deploy", "--match", "make deploy", "--stop", "--project")
    for project in (task, trees[1]):
        assert is_declined(Hooked(project), "make deploy")
    assert trees[1].git("status", "-s") == ""
