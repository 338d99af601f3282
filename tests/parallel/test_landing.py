"""A task whose work has landed or rested, and the checks of the task after it."""

import re

import pytest

from tests.hooked import Hooked
from tests.parallel.agents import line, notes, work_tree
from tests.project import numbered
from tests.transcripts import Claude


@pytest.fixture
def branch(repo):
    """The task `export`, with two commits on its branch, and a main that has moved on."""
    repo.git("remote", "add", "origin", "../nowhere.git")
    repo.git("switch", "-c", "export")
    repo.onward("start", "Export orders as CSV", "--name", "export")
    repo.write("app/export.py", numbered("export"))
    repo.commit("Write the header")
    repo.write("app/db.py", repo.read("app/db.py") + "rows = 1\n")
    repo.commit("Write the rows")
    repo.onward("checkpoint", "--now", "It awaits approval", "--next", "Ask for approval")
    repo.git("switch", "main")
    repo.write("app/db.py", "import os\n" + repo.read("app/db.py"))
    repo.commit("Another's work in the same file")
    return repo


def squash(repo):
    repo.git("merge", "--squash", "export")
    repo.commit("Export orders (#41)")


WAYS = {
    "merge": lambda repo: repo.git("merge", "--no-edit", "export"),
    "squash": squash,
    "rebase": lambda repo: repo.git("cherry-pick", "main..export"),
}


@pytest.mark.parametrize("afterwards", ["kept", "deleted", "checked out", "edited again"])
@pytest.mark.parametrize("way", WAYS)
def test_work_has_landed_however_it_was_merged(branch, way, afterwards):
    assert branch.json("status")["task"]["landed"] is None
    WAYS[way](branch)
    if afterwards == "deleted":
        branch.git("branch", "-D", "export")
    elif afterwards == "checked out":
        branch.git("switch", "export")
    elif afterwards == "edited again":
        branch.write("app/export.py", "rewritten = 1\n")
        branch.commit("Rewrite the export")
    brief = branch.onward("resume")
    assert line(brief, "Now") == "Now: the work on export has landed in main."
    assert "`onward finish --task export`" in line(brief, "Next")
    assert "Ask for approval" not in brief
    assert ("not pushed" in brief) == (afterwards != "checked out")  # main's own commits
    assert "Write the rows" in branch.onward("summary")


def test_it_is_seen_in_what_was_fetched_and_after_a_fast_forward(branch):
    branch.git("update-ref", "refs/remotes/origin/main", "export")
    assert branch.json("status")["task"]["landed"] == "origin/main"


def test_a_landed_task_takes_no_notes_unless_it_is_named(branch):
    squash(branch)
    assert "has landed in main" in branch.error("note", "fact", "Late")
    assert "Late" not in notes(branch.root, "export")
    branch.note("fact", "Late", "--task", "export")
    told = Hooked(branch).start()
    assert "export has landed in main: `onward finish --task export` closes it" in told
    assert "Goal:" not in told
    assert "export has landed" in branch.onward("tasks")
    assert "Finished export" in branch.onward("finish")


@pytest.mark.parametrize("on", ["main", "export"])
def test_switch_goes_on_with_it(branch, on):
    squash(branch)
    branch.git("switch", on)
    branch.onward("switch", "export")
    assert "saved in export" in branch.onward("checkpoint")


def test_later_work_is_recovered_rather_than_the_landed_task(branch):
    squash(branch)
    Claude(branch).user("Reword the intro").edit("README.md").run_out()
    brief = branch.onward("resume")
    assert "Goal: Reword the intro" in brief
    assert "export has landed" in brief


@pytest.mark.parametrize("how", ["in part", "reverted", "reset", "more commits", "more edits"])
def test_what_has_not_landed(branch, how):
    if how == "in part":
        branch.git("cherry-pick", "export~")
    elif how == "reset":
        branch.git("branch", "-f", "export", "main")
    else:
        squash(branch)
    if how == "reverted":
        branch.git("revert", "--no-edit", "HEAD")
        branch.write("app/export.py", "other = 1\n")
        branch.commit("Other work in the same file")
    elif how.startswith("more"):
        branch.git("switch", "export")
        branch.write("app/export.py", "more = 1\n")
    if how == "more commits":
        branch.commit("More")
    assert branch.json("status")["task"]["landed"] is None


def test_a_new_branch_has_not_landed_although_main_has_all_of_it(task):
    task.write("README.md", "New\n")
    task.commit("Work on main")
    task.git("switch", "-c", "fresh")
    task.onward("checkpoint")
    assert task.json("status")["task"]["landed"] is None


def test_nor_has_one_that_was_only_brought_up_to_date_and_renamed(repo):
    repo.git("switch", "-c", "wip")
    repo.onward("start", "Export orders")
    repo.git("switch", "main")
    repo.write("README.md", "New\n")
    repo.commit("Work on main")
    repo.git("switch", "wip")
    repo.git("merge", "main")
    repo.onward("checkpoint")
    repo.git("branch", "-m", "注文\u3000出力")
    assert repo.json("status")["task"]["landed"] is None
    repo.onward("checkpoint")
    assert repo.json("status")["task"]["landed"] is None


@pytest.mark.parametrize(("file", "into"), [("app/db.py", "main"), ("README.md", None)])
def test_work_that_was_saved_on_main_lands_by_the_branch_that_took_it(task, file, into):
    task.write("app/db.py", "converted = 1\n")
    task.onward("checkpoint", "--next", "Commit and open a pull request")
    task.git("switch", "-c", "export")
    task.write(file, "converted = 2\n")
    task.commit("Some work", file)
    task.git("switch", "main")
    task.git("merge", "--squash", "export")
    task.commit("Some work (#41)", file)
    task.git("branch", "-D", "export")
    assert task.json("status")["task"]["landed"] == into


def test_a_branch_that_was_deleted_unmerged_is_said_to_be_gone(branch):
    branch.git("branch", "-D", "export")
    assert "The branch export is gone, and its work was not found" in branch.onward("resume")


@pytest.mark.parametrize("is_removed", [True, False])
def test_a_task_of_another_work_tree_can_be_finished_from_anywhere(repo, is_removed):
    tree = work_tree(repo, "export")
    repo.onward("start", "Export orders as CSV", "--name", "export", cwd=tree)
    (tree / "export.py").write_text(numbered("export"))
    repo.onward("checkpoint", cwd=tree)  # its last, and before the commit
    repo.git("-C", tree, "add", ".")
    repo.git("-C", tree, "commit", "-m", "Export")
    squash(repo)
    if is_removed:
        repo.git("worktree", "remove", tree)
        repo.git("branch", "-D", "export")
    assert "export has landed in main" in Hooked(repo).start()
    assert "Finished export" in repo.onward("finish", "--task", "export")
    assert "export" not in Hooked(repo).start()


def test_a_task_that_has_rested_for_weeks_is_a_line_in_the_opening(task):
    task.onward("checkpoint", "--now", "Half done", "--next", "Convert the refunds")
    file = ".onward/tasks/migrate/task.md"
    task.write(file, re.sub(r'("updated": ?")\d{4}', r"\g<1>2020", task.read(file)))
    told = Hooked(task).start()
    assert "migrate: Half done. Only if asked for: `onward resume migrate`" in told
    assert "Convert the refunds" not in told
    assert "Convert the refunds" in task.onward("resume")


def runner(project, name, passed):
    project.write(f"tests/{name}", f'print("{passed} passed in 0.10s")\n')
    return "python3", f"tests/{name}"


def test_a_new_task_has_the_last_one_s_command_and_its_own_results_and_tests(repo):
    repo.git("switch", "-c", "old")
    repo.onward("start", "Old work")
    repo.onward("check", "--keep", "--", *runner(repo, "test_old.py", 90))
    repo.commit("Old work")
    repo.onward("finish")
    repo.git("switch", "-C", "main")
    repo.git("branch", "-D", "old")
    repo.onward("start", "New work")
    assert line(repo.onward("status"), "Check") == (
        "Check: `python3 tests/test_old.py` has not run for this task yet."
    )
    assert "90 passed" not in repo.onward("summary")
    repo.onward("check", "--", *runner(repo, "test_big.py", 7))
    repo.onward("check", "--", *runner(repo, "test_small.py", 2))
    runner(repo, "test_forgotten.py", 1)
    done = repo.onward("verify")
    for text in (done, repo.onward("summary")):
        assert [n for n in (90, 7, 2) if f"{n} passed" not in text] == []
    assert "No check names the task's own tests/test_forgotten.py" in done


@pytest.mark.parametrize("kept", [("echo", "app", "tests"), ("python3", "--", "tests/test_new.py")])
def test_a_linter_or_a_run_with_more_options_does_not_stand_for_the_task_s_tests(repo, kept):
    new = runner(repo, "test_new.py", 2)
    repo.onward("start", "Old work")
    repo.onward("check", "--keep", "--", *kept)
    repo.onward("finish")
    repo.onward("start", "New work")
    repo.onward("check", "--", *new)
    assert "`python3 tests/test_new.py`: 2 passed" in repo.onward("verify")
