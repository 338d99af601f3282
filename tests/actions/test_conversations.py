import shutil

import pytest

from tests.project import Project
from tests.transcripts import Claude, Codex

HOUR = 3_600


def listed(project, *arguments, **options):
    found = project.json("conversations", *arguments, **options)["conversations"]
    return [(each["about"], each["state"], each["turns"]) for each in found]


def test_each_is_told_by_its_present_subject_and_state(repo):
    done = Claude(repo, age=4 * HOUR).user("Add paging").edit("a.py").finish("Paging is added.")
    done.user("Rename the invoice table").edit("b.py").finish("The table is renamed.")
    Codex(repo, age=3 * HOUR).user("Add a cache for orders").finish("Redis or memcached?")
    Claude(repo, age=2 * HOUR).user("Port the importer").edit("c.py").run_out()
    Claude(repo).user("Profile the export").begin("pytest")
    assert listed(repo) == [
        ("Profile the export", "working", 1),
        ("Port the importer", "cut off", 1),
        ("Add a cache for orders", "waiting", 1),
        ("Rename the invoice table", "done", 2),
    ]
    assert listed(repo, "--host", "codex") == listed(repo)[2:3]
    assert listed(repo, "--limit", "2") == listed(repo)[:2]
    assert "--limit 10" in repo.onward("conversations", "--limit", "2")
    assert not (repo.root / ".onward").exists()


@pytest.mark.parametrize("since", ["yesterday", "2d", "1 week ago", "monday"])
def test_since_looks_back(repo, since):
    Claude(repo, age=400 * HOUR).user("Add paging").finish("Done.")
    Claude(repo).user("Port the importer").run_out()
    assert listed(repo, "--since", since) == [("Port the importer", "cut off", 1)]


def test_an_unknown_host_is_named(repo):
    assert "give one of codex" in repo.error("conversations", "--host", "vim", status=2)


def test_those_of_other_work_trees_and_former_names_are_there(task, home):
    task.needs_git("2.29", "to repair a work tree")
    task.git("worktree", "add", "-b", "side", home / "side")
    Codex(Project(home / "side", home)).user("Add paging").run_out()
    Claude(task).user("Port the importer").run_out()
    assert [about for about, *_ in listed(task)] == ["Port the importer", "Add paging"]
    renamed = Project(task.root.rename(home / "renamed"), home)
    renamed.git("worktree", "repair")
    renamed.note("fact", "The folder has a new name")
    assert len(listed(renamed)) == 2


def test_a_copy_of_the_folder_is_another_project(task, home):
    Claude(task).user("Port the importer").run_out()
    assert listed(Project(shutil.copytree(task.root, home / "copy"), home)) == []


def test_only_a_person_sees_all_projects(repo, home):
    agent = Claude(repo).user("Add paging").run_out()
    Codex(Project(home / "other", home)).user("Port the importer").run_out()
    assert len(listed(repo, "--all-projects")) == 2
    assert listed(repo, "--all-projects", agent=agent) == [("Add paging", "cut off", 1)]
    assert "all_conversations" in repo.error("conversations", cwd="../other", agent=agent)
    repo.write(".onward/config.toml", "all_conversations = true\n")
    assert len(listed(repo, "--all-projects", agent=agent)) == 1
    repo.write("../.config/onward/config.toml", "all_conversations = true\n")
    assert len(listed(repo, "--all-projects", agent=agent)) == 2
