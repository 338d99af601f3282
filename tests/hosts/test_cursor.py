"""Cursor's database, transcripts and hooks. The real database is that of git-ai-project/git-ai."""

import json
import shutil
import sqlite3

import pytest

from onward.hosts.readers import cursor
from tests.hooked import Hooked
from tests.hosts.killed_run import requests, sample
from tests.project import Project
from tests.transcripts import Cursor
from tests.whole_transcripts import CursorEditor

REAL = "00812842-49fe-4699-afae-bb22cda3f6e1"


def test_a_real_conversation_is_found_and_read(repo):
    agent = CursorEditor(repo)
    shutil.copyfile(sample("cursor-state.vscdb"), agent.path)
    old_root = "/Users/dev/projects/git-ai"
    agent.sql("UPDATE cursorDiskKV SET value = replace(value, ?, ?)", old_root, str(repo.root))
    (window,) = repo.home.glob(".config/Cursor/User/workspaceStorage/*")
    listed = {"allComposers": [{"composerId": REAL}]}
    agent.store("ItemTable", "composer.composerData", listed, window / "state.vscdb")
    report = repo.json("resume")
    first, second = report["recovered"]["requests"]
    assert (first[:19], second[:20]) == ("Give me the queries", "For the code present")
    assert report["recovered"]["files"] == ["src/commands/checkpoint_agent/agent_preset.rs"]
    assert "Now: Cursor, finished its turn at 2025-10-07 19:02" in report["brief"]
    assert "Investigating SQL queries" not in repo.onward("read", REAL)  # its reasoning
    assert requests(repo, "--from", agent.path) == [first, second]


@pytest.mark.parametrize("catalogue", ["table", "key", "window"])
def test_each_version_says_whose_a_conversation_is(repo, home, catalogue):
    CursorEditor(Project(home / "project-2", home), catalogue="table").user("Theirs")
    CursorEditor(repo, catalogue=catalogue).user("Fix the export")
    CursorEditor(repo).save("none")  # a tab that was only opened
    assert [one["turns"] for one in repo.json("conversations")["conversations"]] == [1]
    assert requests(repo) == ["Fix the export"]


def test_the_database_is_only_read_and_only_by_the_conversations_keys(repo, monkeypatch):
    agent = CursorEditor(repo, catalogue="key").user("Fix the export").edit("a.py")
    before, asked, connect = agent.path.read_bytes(), [], sqlite3.connect

    def watched(name, **options):
        assert name.endswith("?mode=ro")
        connection = connect(name, **options)
        connection.set_trace_callback(asked.append)
        return connection

    monkeypatch.setattr(sqlite3, "connect", watched)
    (source,) = cursor.find(str(agent.path), [str(repo.root)], [])
    assert list(cursor.read_whole(source))
    of_items = [sql for sql in asked if "ItemTable" in sql]
    assert of_items == ["SELECT value FROM ItemTable WHERE key = 'composer.composerHeaders'"]
    of_values = [sql for sql in asked if "cursorDiskKV" in sql]
    assert [sql for sql in of_values if f":{agent.id}" not in sql] == []
    assert agent.path.read_bytes() == before


def test_one_that_is_kept_twice_counts_once_as_the_database_has_it(repo):
    editor, file = CursorEditor(repo).user("Fix the export").run("make", code=2), Cursor(repo)
    file.path = file.path.with_stem(editor.id)
    file.user("Fix the export")
    assert len(repo.json("conversations")["conversations"]) == 1
    assert repo.json("resume")["recovered"]["commands"] == [{"command": "make", "exit_code": 2}]


def test_what_was_refused_simulated_or_damaged_does_not_count(repo):
    agent = CursorEditor(repo).user("Fix the export").say("Damaged")
    agent.sql("UPDATE cursorDiskKV SET value = '{' WHERE value LIKE '%Damaged%'")
    agent.tool("run_terminal_command_v2", {"command": "rm -r app"}, {"rejected": True})
    agent.tool("edit_file_v2", {"relativeWorkspacePath": "a.py"}, userDecision="rejected")
    agent.user("The build has finished", isSimulatedMsg=True).edit("b.py")
    agent.bubble(2, errorDetails={"message": "You've hit your usage limit"})
    report = repo.json("resume")
    recovered = report["recovered"]
    assert (recovered["requests"], recovered["files"]) == (["Fix the export"], ["b.py"])
    assert recovered["commands"] == []
    assert "cut off by a usage limit" in report["brief"]


def test_a_subagents_task_is_not_the_users_words(repo):
    task = {"description": "Review", "prompt": "Never trust a.py"}
    agent = CursorEditor(repo).user("Fix the export").tool("task_v2", task, status="loading")
    helper = CursorEditor(repo, subagentInfo={"parentComposerId": agent.id})
    helper.user(task["prompt"]).edit("a.py").say("It is half done.")
    report = repo.json("resume")
    assert report["recovered"]["requests"] == ["Fix the export"]
    assert 'Subagent "Review", not finished' in report["brief"]
    assert "It is half done." in report["brief"]


def test_a_deleted_conversation_leaves_the_record(repo):
    agent = CursorEditor(repo).user("Fix the export")
    assert requests(repo) == ["Fix the export"]
    agent.sql("DELETE FROM cursorDiskKV")
    assert repo.json("conversations")["conversations"] == []


def test_a_transcript_tells_of_a_patch_a_subagent_and_a_usage_limit(repo):
    agent, helper = Cursor(repo), Cursor(repo)
    agent.path = agent.path.parent / agent.id / agent.path.name
    helper.path = agent.path.parent / "subagents/one.jsonl"
    helper.path.parent.mkdir(parents=True)
    patch = f"*** Begin Patch\n*** Update File: {agent.change('a.py')}\n@@\n+x\n*** End Patch\n"
    agent.user("Fix the export")
    agent.message("assistant", {"type": "tool_use", "name": "ApplyPatch", "input": patch})
    helper.user("Look into b.py").edit("b.py")
    agent.append({"type": "turn_ended", "status": "error", "error": "Usage limit reached"})
    report = repo.json("resume")
    assert report["recovered"]["requests"] == ["Fix the export"]
    assert sorted(report["recovered"]["files"]) == ["a.py", "b.py"]
    assert "cut off by a usage limit" in report["brief"]


def test_a_failed_dead_end_is_warned_of_and_a_refusal_gives_its_rule(task):
    task.note("dead-end", "The cache", "--why", "it hid the fault", "--match", "make cache")
    task.note("rule", "Leave staging alone", "--match", "make staging", "--stop")
    task.onward("init", "--agent", "cursor", "--yes")
    assert "postToolUseFailure" in json.loads(task.read(".cursor/hooks.json"))["hooks"]
    agent = Hooked(task, "cursor")
    agent.fire("postToolUseFailure", tool_name="Shell", tool_input={"command": "make cache"})
    assert "it hid the fault" in agent.reply["additional_context"]
    agent.fire("preToolUse", tool_name="Shell", tool_input={"command": "make staging"})
    assert "Leave staging alone" in agent.reply["user_message"]
