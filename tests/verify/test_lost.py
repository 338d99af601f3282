import re
import shlex

import pytest

from tests.project import numbered

WORK = numbered("refund", 30)


def losses(project):
    drift = project.json("resume")["drift"]
    return " ".join(each["detail"] for each in drift if each["kind"] == "lost-work")


@pytest.fixture
def work(task):
    task.write("app/db.py", task.read("app/db.py") + WORK)
    task.onward("checkpoint", "--now", "Refunds are written")
    return task


def test_a_later_edit_hides_no_loss(work):
    work.git("reset", "--hard")
    work.write("app/db.py", work.read("app/db.py") + "import logging\n")
    assert "gone from app/db.py" in losses(work)
    work.onward("restore")
    assert WORK in work.read("app/db.py")


def test_rewritten_work_is_not_lost(work):
    work.edit("app/db.py", WORK, numbered("repayment", 30))
    assert not losses(work)


def test_work_that_was_moved_and_edited_is_not_lost(work):
    work.write("app/store.py", work.read("app/db.py") + "import logging\n")
    (work.root / "app/db.py").unlink()
    assert not losses(work)


@pytest.mark.parametrize(
    ("begin", "stash"),
    [
        ("init", "stash --all"),
        ("init --object-format=sha256", "stash"),
        ("config core.autocrlf true", "stash"),
    ],
)
def test_stashed_work_is_called_so_and_the_named_command_brings_it_back(folder, begin, stash):
    folder.git(*(begin if begin.startswith("init") else "init").split())
    folder.git(*begin.split())
    folder.write("app.py", "a = 1\r\n")
    folder.commit("Begin")
    folder.onward("start", "Fix the app")
    folder.write("app.py", "a = 1\r\nb = 2\r\n")
    folder.onward("checkpoint", "--now", "Half done")
    folder.git(*stash.split())
    told = losses(folder)
    assert "is stashed" in told
    folder.run(*shlex.split(re.search("`(.+?)`", told)[1]))
    assert "b = 2" in folder.read("app.py")


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_an_edit_that_git_status_hides_outdates_a_check(task, flag):
    task.git("update-index", flag, "app/db.py")
    task.onward("check", "--", "true")
    task.write("app/db.py", "raise SystemExit\n")
    assert task.json("resume")["checks"][0]["state"] == "outdated"
