"""What the record holds, and how it is read in."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from onward import api
from onward.conversations import load_turns, record_schema, transcript_reader
from onward.conversations.project import Project as RecordedProject
from onward.store.notes_folder import Store
from tests.actions.test_resume import migration
from tests.conversations.recorded import (
    expire,
    files_holding,
    for_brief,
    go_on_in_a_new_file,
    refreshed,
    rest,
    stored,
    subagent_of,
    turns,
)
from tests.hooked import Hooked
from tests.transcripts import FORMATS, Claude, Codex


def test_a_call_has_its_command_its_place_and_a_short_outcome(repo):
    agent = Claude(repo, "app").user("Run the unit tests")
    agent.run("tox -e unit", "Warming up\nerror: no such environment\nBye", code=127)
    agent.run("pytest -q", "Chatter\n3 passed in 0.1s").begin("make docs")
    failed, passed, begun = turns(repo)[0].commands
    assert (failed.text, failed.folder) == ("tox -e unit", str(repo.root / "app"))
    assert (failed.exit_code, failed.error) == (127, "error: no such environment")
    assert (passed.exit_code, passed.run.outcome.passed) == (0, 3)
    assert (begun.text, begun.unfinished) == ("make docs", True)
    assert stored(repo, "Chatter") == stored(repo, "Warming up") == []


def test_every_message_of_a_long_conversation_is_kept_whole(repo):
    agent = Claude(repo).user("First").say("Early. " * 2_000)
    for number in range(load_turns.MOST_PROMPTS + 20):
        agent.user(f"Request {number}").finish(f"Answer {number}")
    assert turns(repo)[0].remarks[0].text == ("Early. " * 2_000).strip()
    assert "> Answer 0\n" in repo.onward("read", f"{agent.id}:2")


def test_a_brief_gets_the_first_prompt_old_instructions_and_the_latest_turns(repo, monkeypatch):
    monkeypatch.setattr(load_turns, "MOST_PROMPTS", 3)
    monkeypatch.setattr(load_turns, "MOST_RULES", 1)
    agent = Claude(repo).user("Port the shop").user("Never use floats").user("Never push to main")
    agent.user("Add paging").edit("paging.py").user("Add sorting")
    agent.user("Add a filter").user("Add an export").user("Add a total")
    conversation = for_brief(repo)
    assert [turn.number for turn in conversation.turns] == [1, 3, 6, 7, 8]
    assert [edit.path for edit in conversation.edits] == [str(repo.root / "paging.py")]
    api.start("Port the shop", folder=repo.root)
    noted = api.note("rule", "Use decimals", quote="Never use floats", folder=repo.root)
    assert "quote was found" in noted.text


@pytest.mark.parametrize("host", [Claude, Codex])
def test_a_subagent_s_talk_is_in_the_turn_that_was_under_way(repo, host):
    agent = host(repo).user("Add paging").finish("Added.").user("Review it")
    if host is Claude:
        helper = subagent_of(agent).user("Look for races", isSidechain=True)
        helper.record("assistant", "The cursor is shared.", isSidechain=True)
    else:
        helper = Codex(repo, thread_source="subagent", parent_thread_id=agent.id)
        helper.user("Look for races").finish("The cursor is shared.")
    agent.finish("One race.").user("Fix it")
    assert repo.onward("read", f"{agent.id}:2").splitlines()[2:10] == [
        *("User:", "> Review it", "Agent, to subagent 1:", "> Look for races"),
        *("Subagent 1:", "> The cursor is shared.", "Agent:", "> One race."),
    ]
    assert "cursor" not in repo.onward("read", f"{agent.id}:3")
    assert "Look for races" not in repo.json("resume")["recovered"]["requests"]


@pytest.mark.parametrize("has_own_file", [False, True])
def test_a_subagent_s_report_is_there_once(repo, has_own_file):
    agent = Claude(repo).user("Review it")
    if has_own_file:
        subagent_of(agent).record("assistant", "The cursor is shared.", isSidechain=True)
    agent.tool("Agent", {"description": "Look for races"}, "The cursor is shared.")
    assert repo.onward("read", agent.id).count(":\n> The cursor is shared.") == 1


@pytest.mark.parametrize("host", FORMATS)
def test_reading_in_slices_gives_what_reading_at_once_does(repo, host, monkeypatch):
    migration(host(repo))
    at_once = turns(repo)
    shutil.rmtree(repo.home / ".local/share/onward/records")
    monkeypatch.setattr(transcript_reader, "SLICE_BYTES", 1)
    assert turns(repo) == at_once


def test_a_reading_that_is_killed_keeps_the_slices_before(repo, monkeypatch):
    agent = Claude(repo)
    for number in range(5):
        agent.user(f"Request {number}")
    read_slice, offsets = transcript_reader.read_slice, []

    def die_in_the_third(source, rows, about, bookmark, scrub):
        offsets.append(bookmark.offset)
        result = read_slice(source, rows, about, bookmark, scrub)
        if len(offsets) == 3:
            raise KeyboardInterrupt
        return result

    monkeypatch.setattr(transcript_reader, "SLICE_BYTES", 1)
    monkeypatch.setattr(transcript_reader, "read_slice", die_in_the_third)
    with pytest.raises(KeyboardInterrupt):
        turns(repo)
    assert [turn.number for turn in turns(repo)] == [1, 2, 3, 4, 5]
    assert offsets[3] == offsets[2] > 0


def test_out_of_time_it_says_so_rather_than_give_half_a_conversation(repo):
    Claude(repo).user("Add paging")
    recorded = RecordedProject(Store(str(repo.root)))
    recorded.deadline = 0
    assert recorded.refresh(recorded.listed[0]) is None
    assert "still being read" in recorded.problems[0]


def test_in_a_sandbox_it_reads_the_record_and_takes_the_rest_from_the_transcripts(task, sandboxed):
    expired = Claude(task).user("Why marzipan?").finish("It keeps.")
    rest(expired, 29)
    agent = Codex(task).user("Convert the orders")
    Hooked(task).start()
    expired.path.unlink()
    agent.user("Never use nougat")
    assert "nougat" in sandboxed("resume")
    assert "nougat" in sandboxed("checkpoint")
    assert "It keeps" in sandboxed("recall", "marzipan")
    assert stored(task, "nougat") == files_holding(task.root, "nougat") == []
    sandboxed("forget", agent.id, "--yes", status=1)


def test_a_fork_of_a_long_conversation_lacks_what_it_left_behind(repo, monkeypatch):
    monkeypatch.setattr(load_turns, "MOST_PROMPTS", 3)
    monkeypatch.setattr("onward.conversations.find_latest.MOST_PROMPTS", 3)
    parent = Codex(repo)
    for number in range(6):
        parent.user(f"Add feature {number}").finish("Added.")
    base = {"thread_id": parent.id, "end_byte_offset": parent.path.stat().st_size}
    parent.user("Never use tabs").finish("Understood.").user("Add more").finish("Added.")
    Codex(repo, history_base=base, forked_from_id=parent.id).user("Write the changelog")
    assert "tabs" not in api.resume(folder=repo.root).text


@pytest.mark.parametrize("is_undo", [False, True])
def test_a_history_in_another_file_is_read_in_slices_and_outlives_it(repo, monkeypatch, is_undo):
    old = Codex(repo).user("Speed up the export").finish("Tried.")
    go_on_in_a_new_file(repo, old, is_undo)
    expected = [("Speed", False), *([("Drop ", True)] if is_undo else []), ("Write", False)]
    monkeypatch.setattr(transcript_reader, "SLICE_BYTES", 1)
    assert [(t.said.text[:5], bool(t.taken_back_in)) for t in turns(repo)] == expected
    old.path.unlink()
    repo.write(".onward/config.toml", 'redact = ["Zebracorp"]')
    assert [(t.said.text[:5], bool(t.taken_back_in)) for t in turns(repo)] == expected


def test_a_subagent_s_subagent_is_of_the_same_conversation(repo):
    top = Codex(repo).user("Review it")
    middle = Codex(repo, thread_source="subagent", parent_thread_id=top.id).user("Look for races")
    Codex(repo, thread_source="subagent", parent_thread_id=middle.id).user("Taste the nougat")
    assert "nougat" in repo.onward("read", top.id)
    repo.onward("forget", top.id, "--yes")
    refreshed(repo)
    assert stored(repo, "nougat") == []


def test_an_answer_to_a_timer_is_kept_but_is_in_no_brief(repo):
    agent = Codex(repo).user("Watch the build").finish("Watching.")
    agent.user("<heartbeat>Anything new?</heartbeat>").finish("The build is red.")
    assert "The build is red." in repo.onward("read", agent.id)
    assert "is red" not in repo.onward("resume")


@pytest.mark.parametrize("is_writable", [True, False])
def test_a_record_of_0_3_opens_with_the_only_copy_of_its_talk(repo, is_writable):
    agent = Claude(repo).user("Port the parser").edit("a.py").say("The lexer is next.")
    expire(agent)
    with closing(sqlite3.connect(refreshed(repo).record.database.path)) as database:
        database.execute("drop index parts_on_jobs")
        for column in record_schema.ADDED_COLUMNS:
            database.execute(f"alter table parts drop column {column}")
        if not is_writable:
            database.execute("begin immediate")
        assert "  edited a.py\nAgent: The lexer is next." in repo.onward("resume")
