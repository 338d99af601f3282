def test_many_finished_tasks_are_listed_from_a_cache_that_follows_them(task):
    task.onward("finish")
    text = task.read(".onward/tasks/migrate/task.md")
    for number in range(40):
        task.write(f".onward/tasks/old-{number}/task.md", text)
    assert task.json("tasks")["tasks"] == []
    assert ".onward/local/headers.json" in task.stored()
    task.edit(".onward/tasks/old-7/task.md", '"finished"', '"reopened"')
    assert [each["name"] for each in task.json("tasks")["tasks"]] == ["old-7"]


def test_all_has_the_other_work_trees_tasks_under_a_key_of_their_own(task, home):
    task.git("worktree", "add", "-b", "side", home / "side")
    task.onward("start", "Fix the login", "-C", home / "side")
    listed = task.json("tasks", "--all")
    assert [each["name"] for each in listed["tasks"]] == ["migrate"]
    assert [each["goal"] for each in listed["other_work_trees"]] == ["Fix the login"]
