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
