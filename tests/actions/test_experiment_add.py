import pytest

from tests.project import blocks


def add(project, change, *metrics, more=(), **options):
    flags = [part for metric in metrics for part in ("--metric", metric)]
    return project.json("experiment", "add", change, *flags, *more, **options)


def rows(project, *flags, **options):
    return project.json("experiment", "list", *flags, **options)["experiments"]


def test_the_brief_and_add_say_what_the_numbers_do(task):
    add(task, "Baseline", "oof=13.1", "lb=13.8", more=["--lower", "oof", "--param", "lr=0.001"])
    assert "far off" in task.onward(
        "experiment", "add", "Stacker", "--metric", "oof=10.38", "--metric", "lb=19545"
    )
    assert "already tried (1 time): #2 Stacker (oof 10.38, lb 19545)" in task.onward(
        "experiment", "add", " stacker"
    )
    assert add(task, "baseline", "lb=pending", more=["--param", "LR=1e-3"])["tried"] == [1]
    brief = task.onward("resume")
    for line in (
        "Best of 4 by lb (lower is better): #1",
        "Latest: #4",
        "Outlier: #2",
        "Waiting for a score (lb): #4 baseline\n",
    ):
        assert line in brief


def test_the_page_on_python_runs_as_written(folder):
    folder.run("python", "-c", "".join(blocks("docs/python.md", "python")))
    assert rows(folder)[0]["folds"] == {"oof": [0.131, 0.128, 0.130]}


@pytest.mark.parametrize(("date", "is_warned"), [("2099-03-02", True), ("2026-03-02", False)])
def test_a_date_in_the_future_is_kept_and_pointed_out(task, date, is_warned):
    assert ("in the future" in task.onward("experiment", "add", "x", "--date", date)) == is_warned
    assert rows(task)[0]["date"] == date


def test_an_objective_with_a_bare_name_is_the_local_score(task):
    add(task, "Baseline", "auc=0.80", "lb=0.79")
    task.onward("experiment", "objective", "auc", "--higher")
    add(task, "Deeper", "auc=0.82", "lb=0.81")
    add(task, "Shuffled ids", "auc=0.85", "lb=0.5")
    assert "lb is no better than chance, and far off for its auc" in task.onward("resume")
