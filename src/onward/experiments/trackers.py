"""Read the runs of MLflow, Optuna and Hugging Face's Trainer from where those keep them.

MLflow and Optuna are read through their own libraries, and from a copy, since both create and
upgrade tables in what they open.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from onward.base import dates, fs
from onward.errors import OnwardError
from onward.experiments import known_formats, read_tables
from onward.experiments.best_step import Goals
from onward.experiments.read_tables import Record, Table
from onward.hosts import read_sqlite


def read(path: str, name: str, goals: Goals) -> Table | None:
    """Return a tracker's runs as a table, or None for any other file."""
    trainer_state = os.path.join(path, "trainer_state.json")
    if os.path.isfile(trainer_state):
        path = trainer_state
    if not (os.path.isdir(path) or read_sqlite.is_database(path)):
        return _trainer_state(path, name, goals) if path.lower().endswith(".json") else None
    with tempfile.TemporaryDirectory(prefix="onward-import-", ignore_cleanup_errors=True) as folder:
        tool, address = _copy(path, name, os.path.join(folder, "copy"))
        if not find_spec(tool):
            raise OnwardError(
                f"reading {name} takes {tool}: install Onward with its extra [{tool}]"
            )
        try:
            records = list(_optuna(address) if tool == "optuna" else _mlflow(address))
        except Exception as error:  # of the library or its database layer, which share no class
            raise OnwardError(f"{tool} cannot read {name} ({error})") from error
    return read_tables.from_records(records)


def _copy(path: str, name: str, copy: str) -> tuple[str, str]:
    """Copy a tracker's folder or database. Return its tool, and the copy's address."""
    if os.path.isdir(path):
        if not any(os.path.isfile(f"{path}/{folder}/meta.yaml") for folder in fs.names_in(path)):
            raise OnwardError(f"{name} is a folder, and holds no runs of MLflow's: name a file")
        shutil.copytree(path, copy, ignore=shutil.ignore_patterns("artifacts", "traces", ".trash"))
        return "mlflow", Path(copy).as_uri()
    tables = {row[0] for row in read_sqlite.query(path, "SELECT name FROM sqlite_master")}
    if "trials" not in tables and "latest_metrics" not in tables:
        raise OnwardError(f"{name} is a database of neither MLflow nor Optuna")
    read_sqlite.query(path, "VACUUM INTO ?", copy)
    return "optuna" if "trials" in tables else "mlflow", f"sqlite:///{copy}"


def _optuna(address: str) -> Iterator[Record]:
    import optuna

    storage = optuna.storages.RDBStorage(address, skip_compatibility_check=True)
    for name in optuna.get_all_study_names(storage):
        study = optuna.load_study(study_name=name, storage=storage)
        arrows = ["↓" if direction.name == "MINIMIZE" else "↑" for direction in study.directions]
        unnamed = [f"values_{n}" for n in range(len(arrows))] if len(arrows) > 1 else ["value"]
        headings = [
            f"metrics.{metric} {arrow}"
            for metric, arrow in zip(study.metric_names or unnamed, arrows, strict=True)
        ]
        of_study = "" if name.startswith("no-name-") else f" of {name}"
        for trial in study.get_trials(deepcopy=False):
            began = str(trial.datetime_start or "")
            yield {
                "run_id": f"{trial.number} {began[:19]}",
                "change": f"Trial {trial.number}{of_study}",
                "date": began,
                "state": trial.state.name,
                **dict(zip(headings, map(repr, trial.values or ()), strict=False)),
                **{f"params.{key}": str(value) for key, value in trial.params.items()},
                **{key: str(value) for key, value in trial.user_attrs.items()},
            }


def _mlflow(address: str) -> Iterator[Record]:
    os.environ.setdefault("MLFLOW_ALLOW_FILE_STORE", "true")
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")  # Onward uses no network unasked
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")
    from mlflow import MlflowClient

    if address.startswith("sqlite"):  # the copy of an older release's must be brought up to date
        from mlflow.store.db import utils

        utils._upgrade_db(utils.create_sqlalchemy_engine(address))
    client = MlflowClient(address)
    for experiment in client.search_experiments():
        page = None
        while page is None or page.token:
            page = client.search_runs([experiment.experiment_id], page_token=page and page.token)
            for run in page:
                yield {
                    "run_id": run.info.run_id,
                    "start_time": dates.stamp((run.info.start_time or 0) / 1000),
                    "status": run.info.status,
                    **{f"metrics.{key}": repr(value) for key, value in run.data.metrics.items()},
                    **{f"params.{key}": value for key, value in run.data.params.items()},
                    **{f"tags.{key}": value for key, value in run.data.tags.items()},
                }


def _trainer_state(path: str, name: str, goals: Goals) -> Table | None:
    """Read the plain JSON of Hugging Face's Trainer as one run. None if it is other JSON."""
    with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
        state = json.loads(fs.read_text(path))
        steps = [
            {"train_loss" if key == "loss" else key: str(value) for key, value in step.items()}
            for step in state["log_history"]
        ]
        if not steps:
            raise OnwardError(f"{name} holds no step yet")
        run = known_formats.as_one_run(steps, name, goals, str(state.get("best_metric")))
        return read_tables.from_records([run])
    return None
