import pytest

from tests.project import Project


def line(project, label):
    return next(each for each in project.onward("status").splitlines() if each.startswith(label))


@pytest.fixture(params=["files", "reftable"])
def repo(repo, request):
    if request.param == "reftable":
        repo.needs_git("2.48", "to move refs and reflogs into a reftable")
        repo.git("refs", "migrate", "--ref-format=reftable")
    return repo


@pytest.fixture
def diverged(repo):
    repo.git("switch", "-c", "feature")
    repo.onward("start", "Raise the limit")
    for branch in ("feature", "main"):
        repo.git("switch", branch)
        repo.write("README.md", f"# On {branch}\n")
        repo.commit(branch)
    repo.git("switch", "feature")
    repo.onward("checkpoint", "--next", "Write the docs")
    return repo


@pytest.mark.parametrize("how", ["rebase", "rebase -C1", "merge", "cherry-pick", "revert"])
def test_what_has_stopped_at_a_conflict_is_in_the_five_lines(diverged, how):
    """With -C, a rebase applies patches."""
    diverged.run("git", *how.split(), "main", status=1)
    name = how.split()[0]
    assert (
        line(diverged, "Next") == f"Next: First finish or abort the {name}. Then: Write the docs."
    )
    assert (
        line(diverged, "Tree")
        == f"Tree: on feature. A {name} is under way. In conflict: README.md."
    )
    assert diverged.json("resume")["drift"] == []
    diverged.git(name, "--abort")
    assert line(diverged, "Tree") == "Tree: on feature. Nothing uncommitted."


def test_a_cherry_pick_belongs_to_its_work_tree(diverged, home):
    diverged.git("worktree", "add", home / "side", "main")
    side = Project(home / "side", home)
    side.onward("start", "Take the limit over")
    side.run("git", "cherry-pick", "feature", status=1)
    assert "A cherry-pick is under way" in line(side, "Tree")
    assert line(diverged, "Tree") == "Tree: on feature. Nothing uncommitted."


@pytest.mark.parametrize("is_committed", [True, False])
def test_the_reflog_tells_work_that_was_carried_on_from_work_that_was_reset(diverged, is_committed):
    diverged.write("README.md", "# A first draft\n")
    diverged.onward("checkpoint")
    if is_committed:
        diverged.write("README.md", "# Written anew\n")
        diverged.commit("Rewrite")
    else:
        diverged.git("reset", "--hard", "main")
    assert ("gone from README.md" in diverged.onward("resume")) != is_committed


def test_the_reflog_tells_which_branch_took_the_work(task):
    task.write("app/export.py", "rows = 1\n")
    task.onward("checkpoint")
    task.git("switch", "-c", "export")
    task.commit("Export")
    task.git("switch", "main")
    task.git("merge", "--no-ff", "--no-edit", "export")
    assert line(task, "Now") == "Now: the work on export has landed in main."


def test_a_bisect_keeps_the_task_s_branch(diverged):
    for number in range(3):
        diverged.git("commit", "--allow-empty", "-m", str(number))
    diverged.git("bisect", "start", "HEAD", "HEAD~3")
    assert line(diverged, "Tree").startswith("Tree: on feature. A bisect is under way.")


def test_work_that_is_unpushed_behind_or_stashed(diverged, home):
    diverged.git("clone", "--bare", ".", home / "remote")
    diverged.git("remote", "add", "origin", home / "remote")
    diverged.git("fetch", "origin", "main:refs/remotes/origin/main")
    assert line(diverged, "Tree").endswith("1 commit not pushed.")
    diverged.git("branch", "--set-upstream-to", "origin/main")
    assert line(diverged, "Tree").endswith("1 commit not pushed. 1 commit behind origin/main.")
    for branch in ("feature", "main"):
        diverged.git("switch", branch)
        diverged.write("app/db.py", "import pool\n")
        diverged.git("stash")
    diverged.git("switch", "feature")
    assert "is stashed, in stash@{1}." in line(diverged, "Tree")


def test_a_stash_that_was_applied_is_no_longer_told_of(diverged):
    diverged.write("app/db.py", "import pool\n")
    diverged.write("new.py", "import queue\n")
    diverged.git("stash", "-u")
    assert "stashed" in line(diverged, "Tree")
    diverged.git("stash", "apply")
    diverged.commit("Pool")
    assert "stashed" not in line(diverged, "Tree")


def test_verify_waits_for_the_conflicts_to_be_settled(diverged):
    diverged.run("git", "merge", "main", status=1)
    assert "conflicts in README.md" in diverged.error("verify")
