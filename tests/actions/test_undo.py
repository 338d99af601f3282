import shutil

FILE = ".onward/tasks/migrate/task.md"


def test_history_shows_each_change_and_undo_steps_back(task):
    task.note("rule", "First")
    task.edit(FILE, "First", "First, by hand")
    task.note("fact", "Second")
    changes = [version["changes"] for version in task.json("history")["versions"]]
    assert changes[:2] == [["+## Facts", "+- Second"], ["-- First", "+- First, by hand"]]
    assert "-- Second" in task.onward("undo")
    task.onward("undo")
    assert task.texts() == ["First"]
    task.note("fact", "Third")
    for expected in (["First"], []):
        task.onward("undo")
        assert task.texts() == expected
    assert "nothing to undo" in task.error("undo")
    assert "Undo" in task.onward("log")


def test_undo_takes_back_whichever_changed_last(task):
    task.note("fact", "Of the task")
    task.note("rule", "Old", "--project")
    task.note("rule", "Wrong", "--project")
    assert task.onward("undo").startswith("In project memory")
    assert task.texts() == ["Of the task", "Old"]


def test_one_missing_task_is_a_deletion_that_undo_can_take_back(task):
    task.onward("start", "Another", "--name", "other")
    shutil.rmtree(task.root / ".onward/tasks/migrate")
    assert task.call("resume").stderr == ""
    task.git("clean", "-fdx")
    assert [each["name"] for each in task.json("tasks")["tasks"]] == ["other"]
    task.onward("undo", "--task", "migrate")
    assert task.json("show", "migrate")["task"]["goal"].startswith("Move the orders")


def test_the_last_change_is_taken_back_in_whichever_file(task):
    task.note("fact", "The build needs make")
    task.note("rule", "Squash all commits", "--project")
    task.onward("undo")
    assert task.texts() == ["The build needs make"]


def test_an_earlier_edit_by_hand_is_not_the_last_change(task):
    task.note("rule", "Squash all commits", "--project")
    task.edit(".onward/memory.md", "Squash all", "Sign all")
    task.note("fact", "The build needs make")
    task.onward("undo")
    assert task.texts() == ["Sign all commits"]


def test_a_save_that_cannot_be_read_is_one_change(task):
    task.note("rule", "Amounts are in cents")
    path = task.root / ".onward/tasks/migrate/task.md"
    path.write_bytes(path.read_bytes() + b"\n## Facts\n- caf\xe9\n")
    assert "onward undo" in task.error("show", "migrate")
    task.onward("undo")
    assert task.texts() == ["Amounts are in cents"]


def test_the_first_note_in_an_empty_memory_can_be_taken_back(task):
    task.write(".onward/memory.md", "")
    task.note("rule", "Squash all commits", "--project")
    task.onward("undo")
    assert task.texts() == []


def test_history_begins_with_the_change_to_an_experiment_that_undo_would_take_back(task):
    task.onward("experiment", "add", "Ridge")
    task.note("fact", "Between the two")
    task.onward("experiment", "set", "1", "--metric", "cv=0.8")
    _, scored, noted, added = task.onward("history", "--limit", "3").split("\n## ")
    assert "| 0.8 |" in scored
    assert noted.endswith("+- Between the two")
    assert "| Ridge |" in added
    latest = task.json("history")["experiment_versions"][0]
    assert task.onward("undo").startswith(f"In migrate: Undo: {latest['why']}")
