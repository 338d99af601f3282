"""Concurrent writers, kills, refused writes, and a stranger's files."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from onward.actions.note import note
from onward.base import fs
from onward.errors import OnwardError
from onward.workspace.workspace import Workspace

WRITER = """
import sys
from onward import api
for number in range(50):
    api.note("fact", f"writer {sys.argv[1]} entry {number}")
"""
KILLED_AT_CALL = """
import os, sys
from onward.cli.main import main
calls = 0
def count(function):
    def counted(*arguments):
        global calls
        calls += 1
        if calls == int(sys.argv[1]):
            os.kill(os.getpid(), 9)
        return function(*arguments)
    return counted
os.replace, os.fsync = count(os.replace), count(os.fsync)
sys.exit(main(["checkpoint", "--now", "after", "--next", "new action"]))
"""


def test_eight_processes_save_fifty_entries_each(task):
    argv = [sys.executable, "-c", WRITER]
    writers = [subprocess.Popen([*argv, str(n)], cwd=task.root) for n in range(8)]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert len(set(task.texts())) == 400
    assert task.onward("log").count("Noted fact") == 400


@pytest.mark.parametrize("call", range(1, 8))
def test_a_kill_at_any_step_leaves_the_old_task_or_the_new_with_its_timeline(task, call):
    task.onward("checkpoint", "--now", "before", "--next", "old action")
    task.run(sys.executable, "-c", KILLED_AT_CALL, call, status=-signal.SIGKILL)
    for _ in ("straight after the kill", "after the next write"):
        state = (
            task.json("show")["task"]["now"],
            task.texts(),
            task.onward("log").count("Now: after"),
        )
        assert state in (("before", ["old action"], 0), ("after", ["new action"], 1))
        task.note("event", "The lock is free again")
    assert task.read(".onward/tasks/migrate/timeline.md").count("Now: after") == state[2]


def test_a_torn_timeline_line_costs_no_other_event(task):
    path = ".onward/tasks/migrate/timeline.md"
    task.write(path, task.read(path) + 'A line of my own\n- 2026 UTC: torn <!-- {"id":"ab')
    task.note("event", "After the tear")
    texts = [event["text"] for event in task.json("log")["events"]]
    assert texts[1:] == ["A line of my own", "After the tear"]


def refuse_renames(monkeypatch, times):
    replace, refusals = os.replace, iter(range(times))

    def refusing(*paths):
        if next(refusals, None) is not None:
            raise PermissionError(13, "Access is denied")
        replace(*paths)

    monkeypatch.setattr(os, "replace", refusing)


def test_a_refused_rename_is_tried_again(task, monkeypatch):
    refuse_renames(monkeypatch, 2)
    note(Workspace(task.root), "fact", "Saved at the third try")
    assert task.texts() == ["Saved at the third try"]


def test_a_rename_that_always_fails_leaves_the_old_file_and_no_draft(task, monkeypatch):
    before = task.stored()
    refuse_renames(monkeypatch, 1000)
    with pytest.raises(OnwardError, match=r"cannot write .*task\.md \(Access is denied\)"):
        note(Workspace(task.root), "fact", "Never saved")
    assert task.stored() == before


def test_the_lock_holds_when_the_notes_are_deleted_and_times_out(task):
    store = Workspace(task.root).store
    with store.lock():
        task.git("clean", "-fdx")
        with pytest.raises(OnwardError, match="held the lock"), store.lock(timeout=0.05):
            pass


def test_a_folder_that_cannot_be_locked_falls_back_to_a_file(tmp_path):
    absent, spare = str(tmp_path / "absent"), str(tmp_path / "local/lock")
    with fs.lock(absent, spare), pytest.raises(OnwardError), fs.lock(absent, spare, 0.05):
        pass


def test_resume_does_not_need_the_lock(task):
    with Workspace(task.root).store.lock():
        assert "Goal: Move" in task.onward("resume")


def test_a_rewrite_keeps_the_file_private(task):
    path = task.root / ".onward/tasks/migrate/task.md"
    path.chmod(0o600)
    task.note("fact", "x")
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "link",
    ["", "tasks", "tasks/migrate", "tasks/migrate/task.md", "tasks/migrate/timeline.md", "local"],
)
def test_a_link_in_the_notes_is_not_followed(task, home, link):
    outside = home / "outside"
    outside.mkdir()
    target = shutil.move(task.root / ".onward" / link, outside / "moved")
    (task.root / ".onward" / link).symlink_to(target)
    before = {path: path.read_bytes() for path in outside.rglob("*") if path.is_file()}
    task.call("note", "fact", "x", status=None)
    task.call("resume", status=None)
    assert {path: path.read_bytes() for path in outside.rglob("*") if path.is_file()} == before
    assert "symbolic link" in task.error("log" if "timeline" in link else "checkpoint")


def test_stored_paths_and_ids_lead_nowhere_else(task, home):
    path = ".onward/tasks/migrate/task.md"
    task.note("fact", "About app/db.py:1-3")
    shutil.copy(task.root / "app/db.py", home / "private.py")
    task.edit(path, '"path":"app/db.py"', '"path":"../private.py"')
    task.edit(path, task.git("rev-parse", "HEAD").strip(), f"--output={home}/planted")
    (task.root / "app/db.py").unlink()
    assert task.json("resume")["entries"][0]["anchors"][0]["state"] == "missing"
    assert not list(home.glob("planted*"))
    task.edit(path, '{"task":{', '{"task":{"dir":"..",')
    assert "outside the project" in task.error("resume")


def test_notes_never_show_in_git(task):
    task.note("fact", "x")
    assert task.git("status", "--porcelain", "--untracked-files=all") == ""


def test_a_finished_task_is_looked_at_again_under_the_lock_and_after_a_write(task):
    task.onward("finish")
    store, path = Workspace(str(task.root)).store, ".onward/tasks/migrate/task.md"
    finished = task.read(path)
    assert store.headers()[0].finished
    task.edit(path, '"finished"', '"reopened"')
    with store.lock():
        assert not store.headers()[0].finished
        for text in (finished, task.read(path)):
            store.replace(str(task.root / path), text)
            assert bool(store.headers()[0].finished) == (text == finished)
