"""Which project and which task a command means."""

import shutil

from tests.project import Project, pytest_like
from tests.transcripts import Claude, Codex


def two_tasks(repo):
    first, second = Claude(repo), Codex(repo)
    repo.onward("start", "Migrate", "--name", "a", agent=first)
    repo.onward("start", "Export", "--name", "b", agent=second)
    return first, second


def test_each_conversation_keeps_its_own_task(repo):
    first, second = two_tasks(repo)
    repo.note("rule", "Rule of a", agent=first)
    repo.note("rule", "Rule of b", agent=second)
    brief = repo.onward("resume", agent=first)
    assert "Rule of a" in brief
    assert "Rule of b" not in brief
    assert "## Other tasks\n- b: Export" in brief


def test_a_new_conversation_gets_a_list_not_a_guess(repo):
    two_tasks(repo)
    report = repo.json("resume", agent=Claude(repo))
    assert report["task"] is None
    assert "- a: Migrate\n- b: Export" in report["brief"]
    assert "several tasks are open (a, b)" in repo.error("note", "fact", "x", agent=Claude(repo))


def test_resuming_switching_and_writing_take_a_task_up_but_showing_does_not(repo):
    two_tasks(repo)
    for arguments in (["resume", "a"], ["switch", "b"], ["note", "fact", "x", "--task", "a"]):
        newcomer = Claude(repo)
        repo.onward(*arguments, agent=newcomer)
        expected = "b" if "b" in arguments else "a"
        assert repo.json("note", "fact", "y", agent=newcomer)["task"] == expected
    repo.onward("show", "a")
    assert "several" in repo.error("note", "fact", "z")


def test_the_only_task_on_this_branch_is_chosen(repo):
    repo.onward("start", "Migrate", "--name", "a", agent=Claude(repo))
    repo.git("switch", "-c", "export")
    repo.onward("start", "Export", "--name", "b", agent=Claude(repo))
    repo.git("switch", "main")
    assert repo.json("resume")["task"]["name"] == "a"


def test_the_folder_outranks_the_conversation_and_the_flag_outranks_both(repo):
    repo.onward("start", "Repos", "--name", "repos", "--dir", "app/repos")
    repo.onward("start", "App", "--name", "app", "--dir", "app")
    assert repo.json("note", "fact", "x", cwd="app/repos")["task"] == "repos"
    assert repo.json("-C", "app", "note", "fact", "x")["task"] == "app"
    assert repo.json("note", "fact", "x", "--task", "app", cwd="app/repos")["task"] == "app"


def test_a_subdirectory_and_a_renamed_checkout_are_the_same_project(task, home):
    task.note("fact", "See repos/orders.py:3-4", cwd="app")
    moved = Project(shutil.move(task.root, home / "renamed"), home)
    (entry,) = moved.json("resume", cwd="app/repos")["entries"]
    assert entry["anchors"] == [{"path": "app/repos/orders.py", "lines": [3, 4], "state": "same"}]


def test_two_repositories_of_one_name_share_nothing(home):
    one, other = Project(home / "x/app", home), Project(home / "y/app", home)
    one.init()
    other.init()
    Claude(one).user("Work in the first")
    one.onward("start", "First")
    assert "No open task here, and no conversation" in other.onward("resume")


def test_a_cache_left_in_the_home_folder_claims_no_project(folder, home):
    above = Project(home, home)
    Claude(above).user("Tidy my dotfiles")
    assert "Tidy my dotfiles" in above.onward("resume")
    folder.onward("start", "A project of its own")
    assert (folder.root / ".onward/tasks").is_dir()


def test_work_trees_keep_their_tasks_and_share_project_memory(task, home):
    rule = task.note("rule", "Never push to main", "--project")
    task.note("fact", "Moves with the task")
    task.git("worktree", "add", "-b", "side", str(home / "side"))
    side = Project(home / "side", home)
    brief = side.onward("resume")
    assert "`onward switch migrate` moves it here" in brief
    assert "Never push to main" in brief
    side.onward("switch", "migrate")
    assert side.texts() == ["Moves with the task", "Never push to main"]
    assert task.json("tasks")["tasks"] == []
    side.onward("resolve", rule)
    assert task.json("resume")["entries"] == []


def test_three_competitions_without_git_stay_apart(folder):
    names = ("ptcg", "rogii", "neurogolf")
    for name in names:
        folder.write(f"{name}/train.py", f"name = {name!r}\n")
        folder.write(f"{name}/test.sh", pytest_like(3))
        with (folder.root / name / "train.parquet").open("wb") as data:
            data.truncate(5 * 2**30)
        folder.onward("start", f"Win {name}", "--dir", name)
    for name in names:
        folder.note("rule", f"Rule for train.py of {name}", cwd=name)
        folder.onward("check", "--", "sh", "test.sh", cwd=name)
        folder.onward("checkpoint", cwd=name)
    Claude(folder, "rogii").user("Never clip the predictions").edit("train.py")
    folder.write("ptcg/submission.csv", "id,y\n")
    for name in names:
        report = folder.json("resume", cwd=name)
        edited = name == "rogii"
        (entry,) = report["entries"]
        assert entry["text"] == f"Rule for train.py of {name}"
        assert entry["anchors"][0]["path"] == f"{name}/train.py"
        assert report["checks"][0]["state"] == ("outdated" if edited else "current")
        assert report["changes"] == ([{"path": "rogii/train.py", "by": "task"}] if edited else [])
        assert ("Never clip" in report["brief"]) == edited


def test_without_git_a_task_started_in_a_subfolder_belongs_to_it(folder):
    folder.write("one/a.py", "")
    folder.write("two/a.py", "")
    folder.onward("start", "One", "--dir", "one")
    folder.onward("start", "Two", cwd="two")
    assert [task["dir"] for task in folder.json("tasks")["tasks"]] == ["one", "two"]


def test_the_folder_of_a_finished_task_does_not_write_to_its_neighbour(folder):
    for name in ("one", "two"):
        folder.write(f"{name}/a.py", "")
        folder.onward("start", name, "--dir", name)
    folder.onward("finish", cwd="one")
    assert "no open task" in folder.error("note", "fact", "About one", cwd="one")


def test_a_write_follows_the_branch_unless_the_task_was_switched_to_there(task):
    task.git("switch", "-c", "hotfix")
    task.onward("start", "Fix the login", "--name", "login")
    task.git("switch", "main")
    assert "--task" in task.error("finish")
    assert "goes to migrate" in task.call("note", "fact", "First").stderr
    task.onward("switch", "login")
    task.note("fact", "Second")
    assert (task.texts("migrate"), task.texts("login")) == (["First"], ["Second"])
