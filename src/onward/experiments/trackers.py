"""Trackers where they lie, through their own libraries. Each reads a copy, since both would
create and upgrade tables in what they open."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from onward.base import dates, fs
from onward.errors import OnwardError
from onward.experiments import known_formats
from onward.experiments.known_formats import Record
from onward.experiments.read_tables import Table
from onward.hosts import database, reading


def read(path: str, name: str) -> Table | None:
    """None for any other file."""
    if os.path.isdir(path) and os.path.isfile(state := os.path.join(path, "trainer_state.json")):
        path = state
    if os.path.isdir(path) or reading.starts_with(path, reading.SQLITE_MARK):
        with tempfile.TemporaryDirectory(
            prefix="onward-import-", ignore_cleanup_errors=True
        ) as scratch:
            return known_formats.as_table(_tracked(path, name, os.path.join(scratch, "copy")))
    return _trainer_state(path, name) if path.lower().endswith(".json") else None


def _tracked(path: str, name: str, copy: str) -> list[Record]:
    if os.path.isdir(path):
        if not any(os.path.isfile(f"{path}/{each}/meta.yaml") for each in fs.names_in(path)):
            raise OnwardError(f"{name} is a folder, and holds no runs of MLflow's: name a file")
        tool, address = "mlflow", copy
        shutil.copytree(path, copy, ignore=shutil.ignore_patterns("artifacts", "traces", ".trash"))
    else:
        names = {row[0] for row in database.query(path, "SELECT name FROM sqlite_master")}
        tool = "optuna" if "trials" in names else "mlflow" if "latest_metrics" in names else ""
        if not tool:
            raise OnwardError(f"{name} is a database of neither MLflow nor Optuna")
        address = f"sqlite:///{copy}"
        database.query(path, "VACUUM INTO ?", copy)
    if not find_spec(tool):
        raise OnwardError(f"reading {name} takes {tool}: install Onward with its extra [{tool}]")
    try:
        return list((_optuna if tool == "optuna" else _mlflow)(address))
    except Exception as error:  # of the library or its database layer, which share no class
        raise OnwardError(f"{tool} cannot read {name} ({error})") from error


def _optuna(address: str) -> Iterator[Record]:
    import optuna

    storage = optuna.storages.RDBStorage(address, skip_compatibility_check=True)
    for name in optuna.get_all_study_names(storage):
        study = optuna.load_study(study_name=name, storage=storage)
        usual = (
            [f"values_{at}" for at in range(len(study.directions))]
            if study.directions[1:]
            else ["value"]
        )
        arrows = ("↓" if way.name == "MINIMIZE" else "↑" for way in study.directions)
        metrics = [
            f"metrics.{m} {a}" for m, a in zip(study.metric_names or usual, arrows, strict=True)
        ]
        for trial in study.get_trials(deepcopy=False):
            began = str(trial.datetime_start or "")
            yield {
                "run_id": f"{trial.number} {began[:19]}",
                "change": f"Trial {trial.number}"
                + f" of {name}" * (not name.startswith("no-name-")),
                "date": began,
                "state": trial.state.name,
                **dict(zip(metrics, map(repr, trial.values or ()), strict=False)),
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
    client = MlflowClient(address if address.startswith("sqlite") else Path(address).as_uri())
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


def _trainer_state(path: str, name: str) -> Table | None:
    """Hugging Face's Trainer writes plain JSON, so its library is not needed."""
    with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
        state = json.loads(fs.read_text(path))
        steps = [
            {re.sub("^loss$", "train_loss", k): str(v) for k, v in each.items()}
            for each in state["log_history"]
        ]
        best = [each for each in steps if str(state.get("best_metric")) in each.values()]
        if not steps:
            raise OnwardError(f"{name} holds no step yet")
        chosen = known_formats.best_step(steps, name, steps.index(best[0]) if best else None)
        return known_formats.as_table([chosen])
    return None
