from tests.actions.test_experiment_add import add, rows

FILE = ".onward/tasks/migrate/experiments.md"


def test_a_score_arrives_late_and_moves(task):
    row = add(task, "Target encoding", "oof=0.41", more=["--lower", "oof", "--date", "Mar 2 2026"])
    assert row["tag"] in task.onward("experiment", "list", "--csv")
    for score in ("600", "869", "869.0"):
        task.onward("experiment", "set", "1", "--metric", f"lb={score}")
    task.onward("experiment", "set", row["tag"], "--verdict", "keep")
    assert "| 1 | 2026-03-02 | Target encoding | 0.41 | 600→869 |  | keep |" in task.read(FILE)
    assert rows(task)[0]["metrics"] == {"oof": 0.41, "lb": 869}
    assert "no experiment 7" in task.error("experiment", "set", "7", "--verdict", "x")
    assert "NAME=VALUE" in task.error("experiment", "add", "x", "--metric", "oof", status=2)
    assert "cannot name" in task.error("experiment", "add", "x", "--metric", "date=1", status=2)
    task.onward("undo")
    assert rows(task)[0]["verdict"] is None
