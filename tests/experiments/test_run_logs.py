"""Where runs' logs lie, and how they get there."""

import errno
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from onward.base import fs
from onward.experiments import run_state
from onward.store.notes_folder import Store
from tests.actions.test_experiment_run import shown, until
from tests.project import CHECKOUT, Project
from tests.release import store as released

RUN = ("experiment", "run", "Try", "--", "sh", "-c", "echo Quill''fern")


def log_of(project, n=1):
    return Path(shown(project, n)["run"]["log"])


def is_in_data_folder(log, home):
    return log.parents[2] == home / ".local/share/onward/records"


def store_of(project):
    return Store(str(project.root))


@pytest.fixture
def old_log(task):
    """A log where release 0.2 left it."""
    id = task.json("experiment", "add", "Old")["id"]
    task.write(f".onward/local/runs/{id}.out", "epoch 1\n")
    return task.root / f".onward/local/runs/{id}.out"


def test_a_log_is_private_and_outside_the_work_tree(task, home):
    task.onward(*RUN)
    log = log_of(task)
    assert is_in_data_folder(log, home) and log.read_text() == "Quillfern\n"
    assert [path.stat().st_mode & 0o077 for path in (log, *log.parents[:2])] == [0, 0, 0]
    assert not any(b"Quillfern" in content for content in task.stored().values())


def test_it_is_found_after_git_clean_a_rename_and_a_move_of_the_task(task, home):
    task.onward(*RUN)
    log = log_of(task)
    task.git("clean", "-fdx")
    assert log_of(task) == log
    renamed = Project(task.root.rename(home / "renamed"), home)
    log = log_of(renamed)
    assert log.read_text() == "Quillfern\n"
    renamed.git("worktree", "add", home / "side")
    side = Project(home / "side", home)
    side.onward("switch", "migrate")
    assert log_of(side) == log


def test_it_is_found_after_git_init(folder):
    folder.onward(*RUN)
    log = log_of(folder)
    folder.init()
    assert log_of(folder) == log


def test_a_task_of_a_removed_work_tree_is_forgotten_with_its_logs(task, home):
    task.git("worktree", "add", home / "side")
    side = Project(home / "side", home)
    side.onward("start", "Aside", "--name", "aside")
    side.onward(*RUN)
    log, tag = log_of(side), shown(side)["tag"]
    task.git("worktree", "remove", "--force", home / "side")
    task.onward("forget", tag, "--yes")
    assert not log.exists()


def test_another_project_with_the_same_notes_cannot_reach_it(task, home):
    task.onward(*RUN)
    log, tag = log_of(task), shown(task)["tag"]
    copy = Project(shutil.copytree(task.root, home / "copy"), home)
    assert shown(copy)["run"]["log"] is None
    copy.onward("forget", tag, "--yes")
    copy.onward("purge", "--yes")
    assert log.read_text() == "Quillfern\n"


def test_it_is_found_after_a_move_to_another_disk(task, home):
    task.onward(*RUN)
    moved = Project(shutil.copytree(task.root, home / "moved"), home)
    shutil.rmtree(task.root)
    assert log_of(moved).read_text() == "Quillfern\n"


def test_deleting_all_logs_spares_those_of_other_work_trees(task, home, sandboxed):
    task.git("worktree", "add", home / "side")
    side = Project(home / "side", home)
    side.onward("start", "Aside")
    side.onward(*RUN)
    spared = log_of(side)
    task.onward(*RUN)
    sandboxed(*RUN)
    task.write(".onward/local/runs/old.out", "epoch 1\n")
    assert len(run_state.logs(store_of(task))) == 4
    run_state.delete_logs(store_of(task))
    assert run_state.logs(store_of(task)) == [str(spared)]


def test_a_sandbox_s_log_waits_in_a_private_temporary_folder(task, home, temporary, sandboxed):
    sandboxed(*RUN)
    (log,) = temporary.rglob("*.out")
    assert [path.stat().st_mode & 0o077 for path in (log, *log.parents[:2])] == [0, 0, 0]
    assert f"Log: {log}" in sandboxed("experiment", "show", "1")
    del task.environment["TMPDIR"]  # a hook need not have the sandbox's
    assert is_in_data_folder(log_of(task), home) and not log.exists()
    assert log_of(task).read_text() == "Quillfern\n"


def test_a_log_is_moved_only_once_its_run_has_ended(task, home, temporary, sandboxed):
    script = f"echo one; until [ -e {home}/go ]; do sleep 0.05; done; echo auc=0.8"
    sandboxed("experiment", "run", "Try", "--detach", "--score", "auc", "--", "sh", "-c", script)
    try:
        until(lambda: shown(task)["run"]["last_line"])
        task.git("clean", "-fdx")
        assert temporary in log_of(task).parents
    finally:
        (home / "go").touch()
    until(lambda: shown(task)["metrics"] == {"auc": 0.8})
    assert is_in_data_folder(log_of(task), home)
    assert log_of(task).read_text() == "one\nauc=0.8\n"


@pytest.mark.parametrize("flaw", ["open to all", "a link", "another user's"])
def test_a_temporary_folder_that_is_not_private_is_not_used(task, temporary, sandboxed, flaw):
    (planted := temporary / "planted").mkdir(mode=0o700)
    expected = temporary / f"onward-logs-{os.getuid()}"
    if flaw == "a link":
        expected.symlink_to(planted)
    elif flaw == "open to all":
        planted.rename(expected).chmod(0o777)
    elif os.geteuid() == 0:
        os.chown(planted.rename(expected), 12345, -1)
    else:
        pytest.skip("only root can give a folder away")
    sandboxed(*RUN)
    assert list(expected.iterdir()) == []
    assert log_of(task).read_text() == "Quillfern\n"


def test_the_log_of_release_0_2_is_moved(folder, home):
    released.lay_out_repository(folder, CHECKOUT / "tests/fixtures/released-0.2")
    log = Path(folder.json("experiment", "show", "1", "--task", "demand")["run"]["log"])
    assert is_in_data_folder(log, home) and log.stat().st_mode & 0o077 == 0
    assert log.read_text() == "epoch 1\noof=0.61\n"
    assert list(folder.root.rglob("*.out")) == []


def test_an_old_log_stays_and_is_found_in_a_sandbox(task, old_log, sandboxed):
    assert f"Log: {old_log}" in sandboxed("experiment", "show", "1")


def test_an_old_log_stays_while_its_run_lives(task, old_log):
    lock = fs.hold(str(old_log.with_suffix(".lock")))
    assert log_of(task) == old_log
    os.close(lock)
    assert log_of(task) != old_log


def test_a_link_among_the_old_logs_is_left_alone(task, home, old_log):
    (home / "diary").write_text("private\n")
    old_log.unlink()
    old_log.symlink_to(home / "diary")
    assert shown(task)["run"] is None
    assert run_state.logs(store_of(task)) == []


@pytest.fixture
def data_on_another_disk(home, monkeypatch):
    places = filter(os.path.isdir, ["/dev/shm", "/var/tmp"])
    others = [place for place in places if os.stat(place).st_dev != home.stat().st_dev]
    if not others:
        pytest.skip("there is no second file system")
    with tempfile.TemporaryDirectory(dir=others[0]) as data:
        monkeypatch.setenv("XDG_DATA_HOME", data)
        yield Path(data)


def test_a_log_crosses_file_systems_with_its_time(task, old_log, data_on_another_disk):
    os.utime(old_log, (1000, 1000))
    run_state.move_logs(store_of(task))
    (moved,) = map(Path, run_state.logs(store_of(task)))
    assert data_on_another_disk in moved.parents
    assert (moved.read_text(), moved.stat().st_mtime) == ("epoch 1\n", 1000)


def test_a_full_disk_leaves_the_log_where_it_is(task, old_log, data_on_another_disk, monkeypatch):
    def no_room(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_room)
    run_state.move_logs(store_of(task))
    assert run_state.logs(store_of(task)) == [str(old_log)]
