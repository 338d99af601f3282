import re
import shlex

import pytest

from tests.hooked import Hooked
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
    if "sha256" in begin:
        folder.needs_git("2.29", "to name files by SHA-256")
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


@pytest.fixture
def filtered(repo):
    """Notebooks lose their outputs on the way into git, as with nbstripout."""
    repo.git("config", "filter.strip.clean", "sed /^output/d")
    repo.write(".gitattributes", "*.ipynb filter=strip\n")
    repo.write("train.ipynb", "fit(4)\noutput 0.81\n")
    repo.commit("Train")
    repo.git("checkout", "-b", "deeper")
    repo.onward("start", "Try deeper trees")
    repo.write("train.ipynb", "fit(8)\noutput 0.84\n")
    repo.onward("checkpoint")
    return repo


@pytest.mark.parametrize("has_copy", [True, False])
def test_filtered_work_that_git_holds_is_not_gone(filtered, has_copy):
    for copy in [] if has_copy else filtered.root.glob(".git/onward/*/objects/*"):
        copy.unlink()
    filtered.git("stash")
    assert "is stashed" in losses(filtered)
    for command in ("stash pop", "checkout -b other", "commit -am Deeper", "checkout main"):
        filtered.git(*command.split())
    assert not losses(filtered)


def test_filtered_work_that_was_reset_is_gone(filtered):
    filtered.git("reset", "--hard")
    assert "gone from train.ipynb" in losses(filtered)


@pytest.mark.parametrize("ref", ["refs/tags/wip", "refs/remotes/origin/wip", "refs/wip/one"])
def test_work_that_any_ref_holds_is_not_gone(work, ref):
    work.commit("Wip")
    work.git("update-ref", ref, "HEAD")
    work.git("reset", "--hard", "HEAD~")
    assert not losses(work)
    work.git("update-ref", "-d", ref)
    assert "gone from app/db.py" in losses(work)


def test_work_that_was_finished_on_its_branch_is_not_gone_on_another(work):
    work.git("branch", "other")
    work.edit("app/db.py", "refund_1 = 1", "refund_1 = 100")
    work.commit("Refunds")
    work.git("checkout", "other")
    assert not losses(work)


def test_hundreds_of_files_on_another_branch_are_not_gone(task):
    for number in range(250):
        task.write(f"locales/{number}.py", f"word = {number}\n")
    task.onward("checkpoint")
    task.git("checkout", "-b", "locales")
    task.commit("Translate")
    task.git("checkout", "main")
    assert not losses(task)


@pytest.mark.parametrize(
    "command", ["reset --hard HEAD~", "checkout -f other", "reset --hard other"]
)
def test_work_is_gone_although_head_has_moved_across_its_file(repo, command):
    repo.write("app/db.py", repo.read("app/db.py") + "import sys\n")
    repo.commit("Second")
    repo.git("checkout", "-b", "other")
    repo.edit("app/db.py", "db_1 = 1", "db_1 = 100")
    repo.commit("Other")
    repo.git("checkout", "main")
    repo.onward("start", "Add refunds")
    repo.write("app/db.py", mine := repo.read("app/db.py") + WORK)
    repo.onward("checkpoint")
    repo.git(*command.split())
    Hooked(repo).stop()
    assert "gone from app/db.py" in losses(repo)
    assert "see `git diff`" in repo.onward("restore")
    assert repo.read("app/db.py") == mine


@pytest.mark.parametrize("then", ["status", "checkout main"])
def test_work_that_was_rewritten_and_committed_on_a_new_branch_is_not_gone(work, then):
    work.git("checkout", "-b", "refunds")
    work.edit("app/db.py", WORK, numbered("repayment", 30))
    work.commit("Repayments")
    work.git(*then.split())
    assert not losses(work)


def test_a_file_that_has_been_ignored_and_edited_since_is_not_gone(task):
    task.write("local.py", "first\n")
    task.onward("checkpoint")
    task.write(".git/info/exclude", "local.py\n")
    task.write("local.py", "second\n")
    assert not losses(task)
    assert task.json("restore")["restored"] == []


def test_the_same_lines_in_a_file_that_always_had_them_hide_no_loss(work):
    work.write("app/twin.py", work.read("app/db.py"))
    work.onward("checkpoint")
    work.git("checkout", "app/db.py")
    assert "gone from app/db.py" in losses(work)


@pytest.mark.parametrize("has_task", [True, False])
def test_the_conflicts_of_an_aborted_merge_are_nobody_s_work(repo, has_task):
    for branch in ("other", "main"):
        repo.git("checkout", "-B", branch, "main")
        repo.write("README.md", f"{branch}\n")
        repo.commit(branch)
    if has_task:
        repo.onward("start", "Merge")
    repo.run("git", "merge", "other", status=1)
    Hooked(repo).stop()
    repo.git("merge", "--abort")
    assert not losses(repo)
    assert repo.json("restore")["restored"] == []
