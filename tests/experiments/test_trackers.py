"""On files that the real libraries write."""

import json
import sys

import pytest

MLFLOW = """
import mlflow, sys
mlflow.set_tracking_uri(sys.argv[1])
for name, folds in (("forest", [50, 70, 60]), ("ridge", [54, 56, 55])):
    with mlflow.start_run(run_name=name):
        mlflow.log_param("n_folds", 3)
        for fold, rmse in enumerate(folds):
            with mlflow.start_run(run_name=f"fold-{fold}", nested=True):
                mlflow.log_metric("val_rmse", rmse)
mlflow.search_runs().to_csv("runs.csv", index=False)
"""
OPTUNA = """
import optuna
def objective(trial):
    x = trial.suggest_float("x", 1, 2)
    if trial.number == 1:
        trial.report(-5, 0)
        raise optuna.TrialPruned
    return abs(trial.number - 2) + x / 10
study = optuna.create_study(storage="sqlite:///study.db", study_name="tune")
study.optimize(objective, n_trials=4)
study.trials_dataframe().to_csv("trials.csv")
"""
SEARCH = """
import pandas
from sklearn import datasets, linear_model, model_selection
search = model_selection.GridSearchCV(
    linear_model.Ridge(), {"alpha": [100, 0.01, 10]}, return_train_score=True
).fit(*datasets.load_diabetes(return_X_y=True))
pandas.DataFrame(search.cv_results_).to_csv("search.csv")
"""
QUIET = {"MLFLOW_ALLOW_FILE_STORE": "true", "MLFLOW_DISABLE_TELEMETRY": "true"}


def imported(task, name):
    """The rows and the best one's number. Doing it twice adds nothing, and touches nothing."""
    files = [
        p for p in task.root.rglob("*") if p.is_file() and not {".git", ".onward"} & {*p.parts}
    ]
    before = [path.read_bytes() for path in files]
    task.onward("experiment", "import", name)
    assert "0 added, 0 updated" in task.onward("experiment", "import", name)
    assert [path.read_bytes() for path in files] == before
    data = task.json("experiment", "list")
    return data["experiments"], data["summaries"]["migrate"]["best"]


@pytest.mark.ml
@pytest.mark.parametrize(
    ("address", "name"), [("sqlite:///mlflow.db", "mlflow.db"), ("mlruns", "mlruns")]
)
def test_mlflow(task, address, name):
    task.run(sys.executable, "-c", MLFLOW, address, env=QUIET)
    rows, best = imported(task, name)
    folds = {row["change"]: row["folds"]["val_rmse"] for row in rows}
    assert folds == {"forest": [50, 70, 60], "ridge": [54, 56, 55]}
    assert rows[best - 1]["change"] == "ridge"
    assert len(imported(task, "runs.csv")[0]) == 2


@pytest.mark.ml
def test_optuna(task):
    task.run(sys.executable, "-c", OPTUNA)
    rows, best = imported(task, "study.db")
    assert (rows[best - 1]["change"], rows[1]["verdict"]) == ("Trial 2 of tune", "pruned")
    assert len(imported(task, "trials.csv")[0]) == 4


@pytest.mark.ml
def test_a_search_of_scikit_learn(task):
    task.run(sys.executable, "-c", SEARCH)
    rows, best = imported(task, "search.csv")
    assert (rows[best - 1]["params"], len(rows[0]["folds"]["test_score"])) == ({"alpha": "0.01"}, 5)


def test_a_trainer_s_state_is_one_run(task):
    history = [
        {"step": n, "eval_loss": loss, "loss": 1 / n} for n, loss in ((1, 9), (2, 4), (3, 6))
    ]
    task.write("out/trainer_state.json", json.dumps({"log_history": history, "best_metric": None}))
    (row,), _ = imported(task, "out")
    assert (row["metrics"], row["params"]) == ({"eval_loss": 4, "train_loss": 0.5}, {"step": "2"})


def test_the_columns_are_named_and_can_be_overruled(task):
    table = "name,width,spin,user\na,1,2,me\n"
    told = task.onward("experiment", "import", "-", "--setting", "Width", stdin=table)
    assert "Scores: spin\nSettings: width\nLeft out: user\n" in told
    assert "no column size" in task.error(
        "experiment", "import", "-", "--score", "size", stdin=table
    )
