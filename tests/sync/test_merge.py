from onward.sync import merge
from tests.actions.test_experiment_add import add, rows
from tests.project import Project

FILE = ".onward/tasks/migrate/experiments.md"


def test_rows_stay_distinct_when_two_machines_sync(task, home):
    task.git("init", "--bare", home / "remote.git")
    add(task, "Shared", "oof=1")
    other = Project(home / "other", home)
    other.init()
    for clone in (task, other):
        clone.onward("sync", home / "remote.git")
    add(task, "Mine", "auc=2")
    add(other, "Theirs", "AUC=3")
    task.onward("experiment", "set", "1", "--metric", "lb=5")
    other.onward("experiment", "set", "1", "--verdict", "keep")
    for clone in (task, other, task):
        clone.onward("sync", home / "remote.git")
    assert task.read(FILE) == other.read(FILE)
    first, *rest = rows(task)
    assert (first["metrics"]["lb"], first["verdict"], len(first["metrics"])) == (5, "keep", 3)
    assert ([r["n"] for r in rest], {r["change"] for r in rest}) == ([2, 3], {"Mine", "Theirs"})


def test_two_later_scores_are_both_kept_by_a_merge():
    base, one, other = (
        f"| Change | lb | Id |\n|-|-|-|\n| a | {lb} | abc |" for lb in ("1", "1→2", "1→3")
    )
    assert merge.experiments(base, one, other) == merge.experiments(base, other, one)
    assert "| 1→2→3 |" in merge.experiments(base, one, other)
