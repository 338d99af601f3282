"""The record: what it holds, who feeds it, and how long it keeps things."""

import os
import shutil
import time

import pytest

from onward import api
from onward.base import dates
from onward.conversations import load_turns, transcript_reader
from onward.conversations.project import Project as RecordedProject
from onward.conversations.turn_lines import lines_of
from onward.store.notes_folder import Store
from tests.actions.test_resume import migration
from tests.hooked import Hooked
from tests.project import Project
from tests.transcripts import FORMATS, Claude, Codex, OpenCode

USER_CONFIG = "../.config/onward/config.toml"


def refreshed(project):
    """The project as Onward sees it, with all its transcripts read."""
    recorded = RecordedProject(Store(str(project.root)))
    for listed in recorded.unread():
        recorded.refresh(listed)
    assert recorded.problems == []
    return recorded


def turns(project):
    recorded = refreshed(project)
    return recorded.record.turns(recorded.listed[0].key)


def for_brief(project):
    recorded = refreshed(project)
    return recorded.record.conversation(recorded.listed[0].key)


def files_holding(folder, text):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if text.lower().encode() in path.read_bytes().lower()]


def stored(project, text):
    return files_holding(project.home / ".local/share/onward", text)


def subagent_of(agent):
    helper = Claude(agent.project)
    helper.id, helper.path = agent.id, agent.path.with_suffix("") / "subagents/agent-1.jsonl"
    helper.path.parent.mkdir(parents=True)
    return helper


def rest(agent, days):
    then = time.time() - days * dates.DAY
    os.utime(agent.path, (then, then))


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
        *("User:", "> Review it", "Agent, to a subagent:", "> Look for races"),
        *("Subagent:", "> The cursor is shared.", "Agent:", "> One race."),
    ]
    assert "cursor" not in repo.onward("read", f"{agent.id}:3")
    assert "Look for races" not in repo.json("resume")["recovered"]["requests"]


@pytest.mark.parametrize("has_own_file", [False, True])
def test_a_subagent_s_report_is_there_once(repo, has_own_file):
    agent = Claude(repo).user("Review it")
    if has_own_file:
        subagent_of(agent).record("assistant", "The cursor is shared.", isSidechain=True)
    agent.tool("Agent", {"description": "Look for races"}, "The cursor is shared.")
    assert repo.onward("read", agent.id).count("Subagent:\n> The cursor is shared.") == 1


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


@pytest.mark.parametrize(
    ("setting", "days", "is_kept"),
    [
        ("", 29, True),
        ("", 27, False),
        ("keep_conversations = true", 0, True),
        ("keep_conversations = false", 40, False),
    ],
)
def test_what_the_host_cleared_away_stays_and_what_the_user_deleted_goes(
    repo, setting, days, is_kept
):
    repo.write(USER_CONFIG, setting)
    agent = Claude(repo).user("Why marzipan?").run("make cake").finish("It keeps for weeks.")
    subagent_of(agent).user("Taste the nougat", isSidechain=True)
    rest(agent, days)
    Hooked(repo).start()
    assert stored(repo, "marzipan") == stored(repo, "nougat") == ["record.sqlite"]
    shutil.rmtree(agent.path.parent)
    Hooked(repo).start()
    assert bool(stored(repo, "marzipan")) == bool(stored(repo, "nougat")) == is_kept
    if is_kept:
        assert "- Run make cake" in repo.onward("read", agent.id[:8])
        assert "Why marzipan?" in repo.onward("resume", "--from", f"{agent.id[:8]}:1")
        assert "Why marzipan?" in repo.onward("conversations")
        assert "keeps for weeks" in repo.onward("recall", "marzipan")


def test_a_conversation_that_is_deleted_from_a_database_goes(repo):
    gone = OpenCode(repo).user("Why marzipan?").finish("It keeps.")
    refreshed(repo)
    gone.path.unlink()
    OpenCode(repo).user("Why nougat?").finish("It is soft.")
    assert len(refreshed(repo).listed) == 1
    assert stored(repo, "marzipan") == []


def test_a_string_that_becomes_private_is_cut_out_of_talk_that_only_the_record_has(repo):
    agent = Claude(repo).user("Bill Zebracorp").run("mail Zebracorp").finish("Billed Zebracorp.")
    rest(agent, 29)
    refreshed(repo)
    agent.path.unlink()
    repo.write(".onward/config.toml", 'redact = ["Zebracorp"]')
    assert [line.text for line in lines_of(turns(repo)[0])] == [
        "Bill [redacted]",
        "Run mail [redacted]",
        "Billed [redacted].",
    ]
    assert stored(repo, "Zebracorp") == []


def test_the_end_of_a_turn_feeds_it_and_a_removed_work_tree_s_talk_stays(repo, home):
    repo.git("worktree", "add", home / "side")
    side = Project(home / "side", home)
    agent = Codex(side).user("Why does the export hang?").edit("export.py").finish("A lock.")
    Hooked(side, "codex", agent).stop()
    assert stored(repo, "export hang") == ["record.sqlite"]
    repo.git("worktree", "remove", "--force", side.root)
    shutil.rmtree(repo.root / ".git/onward")  # which also knows where that tree was
    assert "export hang" in repo.onward("conversations")
    assert "export hang" in repo.onward("recall", "--at", "export.py")
    assert "- Edit export.py" in repo.onward("read", agent.id)
    assert repo.onward("conversations", "--all-projects").count("export hang") == 1
    assert "export hang" not in repo.onward("resume")


def test_it_follows_a_project_that_is_renamed(repo, home):
    agent = Claude(repo).user("Why marzipan?").finish("It keeps.")
    rest(agent, 29)
    Hooked(repo).start()
    agent.path.unlink()
    renamed = Project(repo.root.rename(home / "bakery"), home)
    assert "Why marzipan?" in renamed.onward("conversations")


def test_another_project_s_conversation_that_works_on_a_task_here_is_not_this_project_s(task, home):
    task.write(USER_CONFIG, "all_conversations = true")
    guest = Claude(Project(home / "other", home)).user("Why marzipan?")
    task.onward("resume", agent=guest)
    guest.user("Never use nougat")
    assert "nougat" in task.onward("resume")
    assert "marzipan" not in task.onward("conversations") + task.onward("recall", "marzipan")
    task.onward("forget", guest.id[:8], "--yes")
    assert stored(task, "nougat") == []


def test_forget_removes_a_conversation_for_good(task):
    agent = Codex(task).user("Never mention marzipan").finish("Understood.")
    Codex(task, thread_source="subagent", parent_thread_id=agent.id).user("Hide the nougat")
    other = Claude(task).user("Add paging").finish("Added.")
    task.onward("checkpoint", agent=agent)
    task.onward("recall", "marzipan")
    assert len(stored(task, "marzipan")) == 2  # the record, and the task's kept words
    assert "add --yes" in task.error("forget", agent.id[:8])
    assert agent.id in task.onward("forget", agent.id[:8], "--yes")
    assert stored(task, "marzipan") == stored(task, "nougat") == []
    Hooked(task).start()
    assert "marzipan" not in task.onward("resume") + task.onward("recall", "mention")
    assert [row["id"] for row in task.json("conversations")["conversations"]] == [other.id]
    assert stored(task, "marzipan") == stored(task, "nougat") == []


def test_purge_in_one_work_tree_leaves_the_talk_of_the_others(repo, home):
    repo.git("worktree", "add", home / "side")
    side = Project(home / "side", home)
    Claude(repo).user("Why marzipan?")
    Claude(side).user("Why nougat?")
    refreshed(repo)
    assert "conversations in the record" in side.error("purge")
    side.onward("purge", "--yes")
    assert (stored(repo, "marzipan"), stored(repo, "nougat")) == (["record.sqlite"], [])


def test_with_no_index_nothing_is_stored_and_briefs_still_work(task):
    task.write(USER_CONFIG, "index_conversations = false")
    agent = Claude(task).user("Never use marzipan")
    hooked = Hooked(task, transcript=agent)
    hooked.start()
    hooked.stop()
    assert "marzipan" in task.onward("resume")
    assert "marzipan" in task.onward("read", agent.id)
    assert stored(task, "marzipan") == files_holding(task.root, "marzipan") == []


def test_no_prompt_lies_in_the_work_tree_and_the_record_is_private(task):
    agent = Claude(task).user("Never use marzipan").edit("cake.py").finish("Understood.")
    for command in (["resume"], ["checkpoint"], ["recall", "cake"], ["conversations"]):
        task.onward(*command, agent=agent)
    Hooked(task, transcript=agent).stop()
    assert files_holding(task.root, "marzipan") == []
    (folder,) = task.home.glob(".local/share/onward/records/*")
    private = [folder, *(path for path in folder.rglob("*") if path.is_file())]
    assert {path.stat().st_mode & 0o077 for path in private} == {0}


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


def test_a_damaged_record_is_set_aside_and_named(repo):
    Claude(repo).user("Add paging")
    refreshed(repo).close()
    (path,) = repo.home.glob(".local/share/onward/records/*/record.sqlite")
    path.write_bytes(damaged := path.read_bytes()[:5_000])
    brief = repo.onward("resume")
    assert "Goal: Add paging" in brief
    assert "record.sqlite.damaged" in brief
    assert "record.sqlite.damaged" in repo.onward("doctor")
    assert path.with_suffix(".sqlite.damaged").read_bytes() == damaged


def test_init_says_that_talk_is_kept(repo):
    assert "keep_conversations = false" in repo.onward("init", "--agent", "codex", "--yes")


def expire(agent):
    """Have the record take a conversation in, and its host clear the transcript away."""
    rest(agent, 29)
    refreshed(agent.project)
    agent.path.unlink()
    refreshed(agent.project)


@pytest.fixture
def side(repo, home):
    repo.git("worktree", "add", home / "side")
    return Project(home / "side", home)


def test_purge_in_another_work_tree_leaves_talk_from_before_a_rename(repo, home):
    expire(Claude(repo).user("Why marzipan?"))
    renamed = Project(repo.root.rename(home / "bakery"), home)
    renamed.git("worktree", "add", home / "side")
    Project(home / "side", home).onward("purge", "--yes")
    assert "marzipan" in renamed.onward("conversations")


def test_a_removed_work_tree_s_private_strings_stay_out(repo, side):
    side.write(".onward/config.toml", 'redact = ["Zebracorp"]')
    Claude(side).user("Bill Zebracorp")
    refreshed(side)
    repo.git("worktree", "remove", "--force", side.root)
    assert turns(repo)[0].said.text == "Bill [redacted]"


def test_a_string_that_is_no_longer_private_comes_back(repo):
    Claude(repo).user("Bill Zebracorp")
    repo.write(".onward/config.toml", 'redact = ["Bill"]')
    assert turns(repo)[0].said.text == "[redacted] Zebracorp"
    repo.write(".onward/config.toml", "")
    assert turns(repo)[0].said.text == "Bill Zebracorp"


@pytest.mark.parametrize(
    ("config", "is_kept"), [(".onward/config.toml", True), (USER_CONFIG, False)]
)
def test_only_the_user_s_own_setting_deletes_an_only_copy(repo, config, is_kept):
    expire(Claude(repo).user("Why marzipan?"))
    Claude(repo).user("Why nougat?")
    refreshed(repo)
    repo.write(config, "index_conversations = false")
    Hooked(repo).start()
    assert (bool(stored(repo, "marzipan")), stored(repo, "nougat")) == (is_kept, [])


def test_another_repository_in_a_removed_work_tree_s_place_is_not_the_project_s(repo, side, home):
    side.onward("start", "Review")
    repo.git("worktree", "remove", "--force", side.root)
    (other := Project(home / "side", home)).init()
    Claude(other).user("Why marzipan?")
    assert refreshed(repo).listed == []


def test_without_git_a_project_in_a_folder_below_is_its_own(folder, home):
    below = Project(folder.root / "below", home)
    below.onward("start", "Bake")
    Claude(below).user("Why marzipan?")
    assert refreshed(folder).listed == []


def test_a_fork_of_a_long_conversation_lacks_what_it_left_behind(repo, monkeypatch):
    monkeypatch.setattr(load_turns, "MOST_PROMPTS", 3)
    monkeypatch.setattr("onward.conversations.lookup.MOST_PROMPTS", 3)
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
    base = {"thread_id": old.id, "end_byte_offset": old.path.stat().st_size}
    old.user("Drop the table").finish("Dropped.")
    about = {"id": old.id} if is_undo else {"forked_from_id": old.id}
    new = Codex(repo, history_base=base, **about).user("Write the changelog")
    if is_undo:
        new.path.rename(str(old.path).replace(old.id, f"{old.id}_{new.id}"))
    expected = [("Speed", False), *([("Drop ", True)] if is_undo else []), ("Write", False)]
    monkeypatch.setattr(transcript_reader, "SLICE_BYTES", 1)
    assert [(t.said.text[:5], bool(t.taken_back_in)) for t in turns(repo)] == expected
    old.path.unlink()
    repo.write(".onward/config.toml", 'redact = ["Zebracorp"]')
    assert [(t.said.text[:5], bool(t.taken_back_in)) for t in turns(repo)] == expected


def test_a_conversation_that_goes_on_after_its_file_expired_keeps_its_cites(repo):
    expire(agent := Claude(repo).user("Why marzipan?").finish("It keeps."))
    agent.user("And nougat?")
    for setting in ("", 'redact = ["Zebracorp"]'):
        repo.write(".onward/config.toml", setting)
        assert [turn.said.text for turn in turns(repo)] == ["Why marzipan?", "And nougat?"]


def test_a_transcript_that_has_become_unreadable_does_not_take_its_talk_along(repo):
    agent = Claude(repo).user("Why marzipan?").finish("It keeps.")
    refreshed(repo)
    agent.path.write_bytes(b"\0" * 100)
    assert "> It keeps." in repo.onward("read", agent.id)
    assert "no longer holds any turn" in repo.onward("resume")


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


def test_while_the_record_is_busy_a_hook_gives_up_and_forget_can_be_run_again(repo, monkeypatch):
    monkeypatch.setattr("onward.conversations.database.WAIT_SECONDS", 0)
    agent = Claude(repo).user("Why marzipan?")
    database = refreshed(repo).record.database
    database.use(lambda connection: connection.execute("begin immediate"))
    agent.user("And nougat?")
    Hooked(repo, transcript=agent).stop()
    with pytest.raises(api.OnwardError, match="run this again"):
        api.forget(agent.id, yes=True, folder=repo.root)
    database.close()
    assert stored(repo, "nougat") == repo.json("doctor")["errors"] == []
    api.forget(agent.id, yes=True, folder=repo.root)
    assert stored(repo, "marzipan") == []
