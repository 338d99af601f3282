import shutil
import time

import pytest

from tests.project import Project


def with_work(project):
    project.write("main.py", "print(1)\n")
    project.onward("start", "Add refunds")
    project.write("refunds.py", "def refund(): pass\n")
    project.onward("checkpoint", "--now", "Refunds are written")
    return project.json("snapshots")["snapshots"][0]["id"]


def restores(project, snapshot):
    (project.root / "refunds.py").unlink()
    project.onward("restore", snapshot)
    return project.read("refunds.py") == "def refund(): pass\n"


def test_the_vault_follows_git_init(folder):
    snapshot = with_work(folder)
    folder.git("init")
    assert restores(folder, snapshot)


def test_the_vault_follows_a_renamed_folder(folder, home):
    snapshot = with_work(folder)
    assert restores(Project(folder.root.rename(home / "renamed"), home), snapshot)


def test_purge_spares_a_work_tree_that_was_moved(repo, home):
    repo.git("worktree", "add", "-b", "side", home / "side")
    snapshot = with_work(Project(home / "side", home))
    repo.git("worktree", "move", home / "side", home / "moved")
    repo.onward("purge", "--yes")
    assert restores(Project(home / "moved", home), snapshot)


def test_dotfiles_at_home_claim_no_project(folder, home):
    dotfiles = Project(home, home)
    dotfiles.git("init")
    dotfiles.write(".bashrc", "set -o vi\n")
    dotfiles.commit("Dotfiles", ".bashrc")
    with_work(folder)
    assert (folder.root / ".onward").is_dir()
    assert not (home / ".git/onward").exists()


@pytest.mark.parametrize("how", ["moved away", "deleted"])
@pytest.mark.parametrize("successor", ["folder", "repository"])
def test_another_project_at_the_same_path_gets_none_of_it(folder, home, how, successor):
    snapshot = with_work(folder)
    folder.root.rename(home / "old") if how == "moved away" else shutil.rmtree(folder.root)
    time.sleep(0.02)  # for a file system's coarse clock
    new = Project(folder.root, home)
    if successor == "repository":
        new.init()
    assert new.json("tasks")["tasks"] == []
    new.onward("start", "Fix a typo", "--name", "typo")
    assert [task["name"] for task in new.json("tasks")["tasks"]] == ["typo"]
    assert "refunds.py" not in new.onward("snapshots")
    assert how == "deleted" or restores(Project(home / "old", home), snapshot)


def test_a_clone_into_the_emptied_folder_gets_none_of_it(folder, home):
    with_work(folder)
    (public := Project(home / "public", home)).init()
    folder.run("sh", "-c", "rm -rf .onward *")
    folder.git("clone", public.root, ".")
    assert folder.json("tasks")["tasks"] == []


def test_two_projects_that_swap_paths_keep_their_own_vaults(folder, home):
    other = Project(home / "other", home)
    first, second = with_work(folder), with_work(other)
    folder.root.rename(home / "spare")
    other.root.rename(folder.root)
    (home / "spare").rename(other.root)
    assert restores(folder, second) and restores(other, first)


@pytest.mark.parametrize("is_recorded", [True, False])
def test_wiped_notes_come_back_in_the_same_folder(folder, home, is_recorded):
    with_work(folder)
    for birth in [] if is_recorded else home.glob(".local/share/onward/vaults/*/birth"):
        birth.unlink()  # as release 0.2 left it
    shutil.rmtree(folder.root / ".onward")
    assert "Refunds are written" in folder.onward("resume")


def test_a_vault_of_release_0_2_goes_to_no_younger_folder(folder, home):
    snapshot = with_work(folder)
    for birth in home.glob(".local/share/onward/vaults/*/birth"):
        birth.unlink()
    folder.root.rename(home / "old")
    time.sleep(0.02)
    assert Project(folder.root, home).json("tasks")["tasks"] == []
    assert restores(Project(home / "old", home), snapshot)
