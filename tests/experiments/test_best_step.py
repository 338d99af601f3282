import json

import pytest

from onward import api

YOLO = """epoch,train/box_loss,metrics/mAP50-95(B),val/box_loss,lr/pg0
1,1.7,0.31,1.60,0.003
2,1.4,0.40,1.45,0.006
3,1.1,0.61,1.55,0.009
4,1.0,0.58,1.56,0.009
"""


def rows(task):
    return task.json("experiment", "list")["experiments"]


def test_a_log_counts_at_its_best_step_by_the_objective_or_asks(task):
    task.write("results.csv", YOLO)
    refusal = task.error("experiment", "import", "results.csv")
    assert "metrics/mAP50-95(B), val/box_loss" in refusal
    assert "--score" in refusal
    assert rows(task) == []
    task.onward("experiment", "import", "results.csv", "--score", "val/box_loss")
    assert rows(task)[0]["params"]["epoch"] == "2"
    assert task.json("experiment", "objective")["assumed"] is False
    task.onward("experiment", "objective", "metrics/mAP50-95(B)", "--higher")
    task.onward("experiment", "import", "results.csv")
    assert [row["metrics"]["metrics/mAP50-95(B)"] for row in rows(task)] == [0.61]


def test_json_lines_are_read_as_json(task):
    lines = [
        {"type": "config", "metricName": "total", "bestDirection": "lower"},
        {"metric": 940, "metrics": {"draw": 3}, "status": "keep", "description": "A, cold"},
        {"metric": 710, "status": "keep", "description": "Cache", "timestamp": 1767000200000},
        {"metric": 0, "status": "crash", "description": "Threads"},
    ]
    task.onward("experiment", "import", stdin="\n".join(map(json.dumps, lines)))
    found = [(row["change"], row["metrics"]["total"]) for row in rows(task)]
    assert found == [("A, cold", 940), ("Cache", 710), ("Threads", None)]
    assert "#2 Cache" in task.onward("experiment", "objective")
    for text in ('{"name": "a, b", "auc": 1}\n{"name": "c, d', '{\n"name": "a, b",\n"auc": 1\n}'):
        assert "JSON object" in task.error("experiment", "import", stdin=text)


def test_logged_steps_leave_the_best_one_on_the_row(task):
    api.experiment_objective("acc", higher=True, folder=task.root)
    with api.run("Net", folder=task.root) as run:
        for step, (loss, accuracy) in enumerate([(0.9, 0.6), (0.5, 0.8), (0.4, 0.7)]):
            run.log({"acc": accuracy}, step=step)
            run.log({"val_loss": loss}, step=step)
    (row,) = rows(task)
    assert (row["history"], row["params"]) == ({"acc": ["0.8"], "val_loss": ["0.5"]}, {"step": "1"})


def test_steps_on_which_the_scores_disagree_warn_and_do_not_stop_the_training(task):
    with api.run("Net", folder=task.root) as run:
        run.log({"acc": 0.8, "val_loss": 0.5}, step=0)
        with pytest.warns(UserWarning, match="last step"):
            run.log({"acc": 0.7, "val_loss": 0.4}, step=1)
    assert rows(task)[0]["params"] == {"step": "1"}


def test_a_run_s_own_direction_ranks_its_steps_and_a_new_fold_voids_them(task):
    api.experiment_add("Earlier", metrics={"val_loss": 1}, lower=["val_loss"], folder=task.root)
    with api.run("Net", higher="acc", folder=task.root) as run:
        run.log({"acc": 0.6, "val_loss": 0.4}, step=0)
        assert run.log({"acc": 0.9, "val_loss": 0.5}, step=1)["metrics"]["acc"] == 0.9
        with pytest.warns(UserWarning, match="began again"):
            assert run.log({"acc": 0.95}, step=0)["metrics"]["acc"] is None


def test_runs_are_not_taken_for_one_another_or_for_steps(task):
    for loss in (1.5, 2.2):
        task.onward("experiment", "import", stdin=f"step,val_loss\n0,4.2\n100,{loss}\n")
    task.onward("experiment", "import", stdin="epoch,batch_size,val_loss\n5,32,3\n10,64,4\n")
    assert [row["metrics"]["val_loss"] for row in rows(task)] == [1.5, 2.2, 3, 4]


def test_a_test_score_after_the_last_step_is_kept_and_chooses_no_step(task):
    task.onward("experiment", "import", stdin="step,val_loss,test_acc\n1,0.3,\n2,0.4,\n3,,0.9\n")
    assert rows(task)[0]["metrics"] == {"val_loss": 0.3, "test_acc": 0.9}
