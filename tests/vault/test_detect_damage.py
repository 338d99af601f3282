import os
import shutil
import time

import pytest

from onward import api
from tests.project import Project

NOTES = ".onward/tasks/migrate/task.md"
ACCIDENTS = {
    "emptied": lambda path: path.write_bytes(b""),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:90]),
    "missing": lambda path: path.unlink(),
    "without its tasks": lambda path: shutil.rmtree(path.parents[1]),
}


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_it_is_repaired_with_a_word_and_reaches_no_other_clone(task, home, accident):
    task.note("rule", "Amounts are in cents")
    task.git("clone", "--bare", ".", home / "remote")
    task.git("remote", "add", "origin", home / "remote")
    task.git("clone", home / "remote", home / "clone")
    task.onward("sync")
    ACCIDENTS[accident](task.root / NOTES)
    assert "back from the vault" in task.call("sync").stderr
    clone = Project(home / "clone", home)
    clone.onward("sync")
    assert task.texts() == clone.texts() == ["Amounts are in cents"]


def test_the_python_door_repairs_first(task):
    task.note("rule", "Amounts are in cents")
    task.git("clean", "-fdx")
    reply = api.note("fact", "The build needs make", project=True, folder=task.root)
    assert "back from the vault" in reply.warnings[0]
    assert "Amounts are in cents" in task.texts()


def test_a_torn_file_that_the_vault_had_not_seen_is_kept_aside(task):
    task.note("rule", "Amounts are in cents")
    edited = task.read(NOTES).replace("## Rules", "## Facts\n- Typed by hand\n\n## Rules")
    task.write(NOTES, edited[:-20])
    assert task.texts() == ["Amounts are in cents"]
    assert "Typed by hand" in task.read(NOTES + ".damaged")


def test_the_memory_of_a_wiped_work_tree_still_applies(task, home):
    task.git("worktree", "add", "-b", "side", home / "side")
    side = Project(home / "side", home)
    side.note("rule", "No deploys on Fridays", "--project")
    side.git("clean", "-fdx")
    assert task.texts() == ["No deploys on Fridays"]


@pytest.mark.parametrize("file", [NOTES, ".onward/memory.md"])
@pytest.mark.parametrize("left", ["- Dates are in UTC\n", "- Dates are in UTC", "- Dates are\n"])
def test_last_words_that_were_deleted_by_hand_stay_deleted(task, file, left):
    task.note("fact", "For every task", "--project")
    start = task.read(file) + "## Rules\n"
    task.write(file, start + "- Dates are in UTC\n- Never touch the billing tables\n")
    task.onward("history")
    task.write(file, start + left)
    done = task.call("resume")
    assert (done.stderr, task.read(file)) == ("", start + left)


def test_the_last_comment_may_be_deleted_too(task):
    task.onward("checkpoint")
    task.write(NOTES, shorter := task.read(NOTES).partition('<!-- onward {"checkpoint"')[0])
    assert (task.call("show").stderr, task.read(NOTES)) == ("", shorter)


def test_drafts_that_a_kill_left_are_cleared_away_and_a_live_one_stays(task):
    task.write("new.py", "x = 1\n")
    task.onward("checkpoint")
    (vault,) = task.root.glob(".git/onward/*")
    folders = [
        task.root / ".onward",
        task.root / NOTES / "..",
        vault / "objects",
        vault / "history",
    ]
    stale = [folder.resolve() / ".onward-0123456789ab.tmp" for folder in folders]
    for draft in stale:
        draft.write_text("half")
        os.utime(draft, (0, time.time() - 3600))
    task.write(live := ".onward/local/.onward-ba9876543210.tmp", "half")
    task.onward("checkpoint")
    assert list(task.root.rglob("*.tmp")) == [task.root / live]
