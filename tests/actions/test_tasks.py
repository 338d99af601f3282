def test_many_finished_tasks_are_listed_from_a_cache_that_follows_them(task):
    task.onward("finish")
    text = task.read(".onward/tasks/migrate/task.md")
    for number in range(40):
        task.write(f".onward/tasks/old-{number}/task.md", text)
    assert task.json("tasks")["tasks"] == []
    assert ".onward/local/headers.json" in task.stored()
    task.edit(".onward/tasks/old-7/task.md", '"finished"', '"reopened"')
    assert [each["name"] for each in task.json("tasks")["tasks"]] == ["old-7"]
