"""What a brief and `doctor` say of a host that has changed."""

import pytest

from onward.conversations import gaps
from onward.hosts.events import Call
from tests.transcripts import Claude, Copilot, OpenCode
from tests.whole_transcripts import Antigravity, CursorEditor, Pi

EDIT = {"file_path": "a.py", "old_string": "1", "new_string": "2"}


@pytest.mark.parametrize("host", [Claude, Copilot, OpenCode, CursorEditor, Antigravity, Pi])
def test_one_renamed_edit_among_known_calls_is_told(repo, host):
    agent = host(repo).user("Fix the export").run("ls").run("make").run("ls app")
    assert "incomplete" not in repo.onward("resume")
    agent.tool("mend", EDIT)
    report, doctor = repo.json("resume"), repo.json("doctor")
    assert "is incomplete: Onward does not know 1 of its calls (mend)" in report["brief"]
    assert "is incomplete" in report["problems"][0]
    assert list(doctor["unknown_tools"].values()) == [{"mend": 1}]
    assert any("(mend)" in finding for finding in doctor["findings"])


def test_other_unknown_tools_are_told_only_once_they_are_most_of_the_calls(task):
    agent = Claude(task).user("Convert orders").run("ls").tool("Conjure", {"spell": "x"})
    task.onward("checkpoint", agent=agent)
    assert "incomplete" not in task.onward("resume")
    assert "Claude Code: Conjure (1)" in task.onward("doctor")
    agent.tool("Conjure", {"spell": "y"})
    assert "2 of its calls (Conjure), so Claude Code may have changed" in task.onward("resume")


def test_renamed_records_and_renamed_arguments_are_told(repo):
    agent = Claude(repo).user("Fix the export")
    agent.append({"type": "model-reply"}).append({"type": "model-reply"})
    assert "2 of its records (model-reply)" in repo.onward("resume")
    agent.tool("Edit", {"target": "a.py"})
    assert "1 of its calls (malformed assistant)" in repo.onward("resume")


@pytest.mark.parametrize(
    ("tool", "given", "is_unknown"),
    [
        ("WebFetch", {"url": "x"}, False),
        ("file_system.read_file", {"path": "a.py"}, False),
        ("file_editor", {"command": "view", "path": "a.py"}, False),
        ("mcp__files__write", {"path": "a.py", "content": "x"}, False),
        ("search_replace", EDIT, True),
        ("store", {"filePath": "a.py", "content": "x"}, True),
        ("Patch", "*** Begin Patch\n", True),
        ("exec", {"command": "make"}, True),
    ],
)
def test_which_tools_are_unknown(tool, given, is_unknown):
    assert gaps.is_unknown(Call(tool=tool, given=given)) == is_unknown
