"""Whose talk the record keeps, for how long, and how it is removed."""

import shutil

import pytest

from onward import api
from onward.conversations.turn_lines import lines_of
from tests.conversations.recorded import (
    USER_CONFIG,
    expire,
    files_holding,
    refreshed,
    rest,
    stored,
    subagent_of,
    turns,
)
from tests.hooked import Hooked
from tests.project import Project
from tests.transcripts import Claude, Codex, OpenCode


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
    assert "is not the id" in task.error("forget", agent.id[:7], "--yes")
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


def test_while_the_record_is_busy_a_hook_gives_up_and_forget_can_be_run_again(repo, monkeypatch):
    monkeypatch.setattr("onward.conversations.sqlite_file.WAIT_SECONDS", 0)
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
