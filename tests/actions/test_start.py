def test_starting_a_task_that_exists_loses_nothing(task):
    task.note("fact", "A day of notes")
    before = task.stored()
    for name in ("migrate", "MIGRATE"):
        assert "onward resume migrate" in task.error("start", "Something else", "--name", name)
    assert task.stored() == before


def test_names_are_made_from_the_goal(repo):
    assert repo.json("start", "Fix the CSV export of invoices")["name"] == "fix-csv-export-invoices"
    assert "exists already" in repo.error("start", "Fix the CSV export of invoices")
    assert repo.json("start", "Fix CSV export, invoices too")["name"] == "fix-csv-export-invoices-2"
    assert repo.json("start", "整理技能仓库")["name"] == "整理技能仓库"
    assert repo.json("start", "???")["name"] == "task"
