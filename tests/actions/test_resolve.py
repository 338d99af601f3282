TASK_FILE = ".onward/tasks/migrate/task.md"


def test_resolving_leaves_the_entry_in_the_file_but_not_in_the_brief(task):
    rule, step = task.note("rule", "No new packages"), task.note("step", "Pin the version")
    task.onward("resolve", rule[:6], step, "--why", "agreed otherwise")
    report = task.json("resume")
    assert report["entries"] == []
    assert "No new packages" not in report["brief"]
    assert "- ~~No new packages~~" in task.read(TASK_FILE)
    assert "- [x] Pin the version" in task.read(TASK_FILE)
    assert "No new packages. Resolved: agreed otherwise" in task.onward("show")
    assert "already resolved" in task.onward("resolve", rule)


def test_an_ambiguous_prefix_is_refused(task):
    ids = task.notes([{"kind": "fact", "text": f"fact {n}"} for n in range(40)])
    letters = [id[0] for id in ids]
    shared = next(letter for letter in letters if letters.count(letter) > 1)
    assert "give more of the id" in task.error("resolve", shared)


def test_it_names_the_place_where_each_entry_lies(task):
    shared, own = task.note("rule", "Use uv", "--project"), task.note("rule", "Keep the engine")
    places = [line.partition(":")[0] for line in task.onward("resolve", shared, own).splitlines()]
    assert places == ["In project memory", "In migrate"]
