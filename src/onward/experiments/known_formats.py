"""Tables whose structure shows which tool wrote them, put into a form that needs no guessing.

In that form a column called metrics.X is a score, and one called params.X a setting.
"""

import re
from collections.abc import Iterable
from functools import partial
from itertools import pairwise

from onward.base import dates
from onward.errors import OnwardError
from onward.experiments import ledger_file, read_tables, scores
from onward.experiments.best_step import Goals, Steps
from onward.experiments.read_tables import Record, Table
from onward.experiments.scores import BLANKS, SCORE_WORDS, has_word
from onward.model import derived_id

# The new records and a remark on what was done; or None for another tool's table.
Converted = tuple[list[Record], str] | None
PARENTS = ("tags.mlflow.parentRunId", "mlflow.parentRunId", "Parent Run ID")
COUNTERS = ("step", "_step", "global_step", "iteration", "iter", "epoch")
_FIXED_IN_A_RUN = r"(?i)seed|fold|batch_size|bs|dropout|weight_decay|(?:\w+_)?(?:depth|layers)"
_LEARNING_RATE = r"(?i)(?:^|\W|_)(?:lr|learning_rate)\b"


def convert(table: Table, file: str, goals: Goals | None) -> tuple[Table, list[str]]:
    """Return the table in the plain form, with any remark; or as it is, if its tool is unknown.

    `goals` choose the best step of a training log. With None, there is nobody to ask for one.
    """
    if not table.rows or len(set(table.header)) < len(table.header):
        return table, []
    padding = [""] * len(table.header)
    records = [dict(zip(table.header, row + padding, strict=False)) for row in table.rows]
    training_log = partial(_training_log, file=file, goals=goals)
    for converter in (
        _optuna,
        _sklearn_search,
        _mlflow_nested,
        _wandb,
        _autoresearch,
        training_log,
    ):
        if converted := converter(table.header, records):
            records, remark = converted
            plain = read_tables.from_records(records)
            return table._replace(header=plain.header, rows=plain.rows), [remark] if remark else []
    return table, []


def _left_out(names: Iterable[str]) -> str:
    listed = ", ".join(filter(None, names))
    return f"left out as bookkeeping: {listed}" if listed else ""


def _optuna(keys: list[str], records: list[Record]) -> Converted:
    """Convert what Optuna's `study.trials_dataframe()` writes."""
    values = [key for key in keys if re.fullmatch(r"values?(?:_.+)?", key)]
    if not ("number" in keys and "state" in keys and values):
        return None
    left_out = [
        key for key in keys if re.fullmatch("duration|datetime_complete|system_attrs.*", key)
    ]
    renamed = {}
    for key in keys:
        if key in values:
            renamed[key] = "metrics." + re.sub(r"^values?_(?!\d)", "", key)
        elif key.startswith("params_"):
            renamed[key] = "params." + key.removeprefix("params_")
        elif key == "datetime_start":
            renamed[key] = "date"
        elif key not in ("", "number", *left_out):
            renamed[key] = key.removeprefix("user_attrs_")
    trials = []
    for record in records:
        number, began = record["number"], record.get("datetime_start", "")
        trial = {"run_id": f"{number} {began[:19]}", "change": f"Trial {number}"}
        trials.append(trial | {new: record[key] for key, new in renamed.items()})
    return trials, _left_out(left_out)


def _sklearn_search(keys: list[str], records: list[Record]) -> Converted:
    """Convert the `cv_results_` of a search in scikit-learn."""
    metrics = [key.removeprefix("mean_") for key in keys if re.match("mean_(?:test|train)_", key)]
    settings = [key for key in keys if key.startswith("param_") or key in ("iter", "n_resources")]
    if not (metrics and settings):
        return None
    candidates = []
    for record in records:
        params = {key.removeprefix("param_"): record[key] for key in settings if record[key]}
        candidate = {"change": ledger_file.format_params(params)}
        candidate |= {f"params.{name}": cell for name, cell in params.items()}
        for metric in metrics:
            split = rf"split\d+_{re.escape(metric)}"
            folds = scores.values(record[key] for key in keys if re.fullmatch(split, key))
            # scikit-learn negates a loss, so that higher is always better.
            candidate[f"metrics.{metric} ↑"] = scores.with_folds(folds, record[f"mean_{metric}"])
        candidates.append(candidate)
    unused = (key for key in keys if not re.match(r"param|split\d+_|mean_(?:test|train)_", key))
    return candidates, _left_out(key for key in unused if key not in settings)


def _mlflow_nested(keys: list[str], records: list[Record]) -> Converted:
    """Convert MLflow's runs, where each fold is a run under its model's."""
    parent_key = next((key for key in PARENTS if key in keys), "")
    id_key = next((key for key in ("run_id", "Run ID") if key in keys), "")
    if not (parent_key and id_key):
        return None
    runs = {record[id_key]: dict(record) for record in records}
    folds: dict[str, list[tuple[int, Record]]] = {}
    for record in records:
        if record[parent_key] in runs and (number := _fold_number(record)) is not None:
            folds.setdefault(record[parent_key], []).append((number, record))
    metrics = [key for key in keys if key.startswith("metrics.")]
    metrics += [key for key in keys if "." not in key and has_word(key, SCORE_WORDS)]
    for parent, children in folds.items():
        children.sort(key=lambda child: child[0])
        for key in metrics:
            numbers = scores.values(child[key] for _, child in children)
            runs[parent][key] = scores.with_folds(numbers, runs[parent][key])
    folded = {child[id_key] for children in folds.values() for _, child in children}
    remark = f"{len(folded):,} nested runs were taken for folds" if folded else ""
    return [run for id, run in runs.items() if id not in folded], remark


def _fold_number(record: Record) -> int | None:
    """Return the number of the fold that a run's name or one of its settings gives."""
    labels = [f"{key} {cell}" for key, cell in record.items() if re.search("(?i)name|fold", key)]
    match = re.search(r"(?i)\bfold\w{0,6}?[ _=-]?(\d{1,4})\b", "\n".join(labels))
    return int(match[1]) if match and "folds" not in match[0].lower() else None


def _wandb(keys: list[str], records: list[Record]) -> Converted:
    """Convert the runs of Weights & Biases. A logged score has a section or a telling name."""
    if not {"Name", "State", "Runtime"}.issubset(keys):
        return None
    numeric = {key for key in keys if any(scores.is_number(record[key]) for record in records)}
    logged = {key for key in numeric if "/" in key or has_word(key, SCORE_WORDS)}
    settings = numeric - logged - {"Name", "ID"} if len(logged) > 1 else set()
    renamed = {key: f"params.{key}" if key in settings else key for key in keys}
    return [{renamed[key]: cell for key, cell in record.items()} for record in records], ""


def _autoresearch(keys: list[str], records: list[Record]) -> Converted:
    """Convert an autoresearch.jsonl, where a line of settings names the runs' metric."""
    if not {"type", "metricName", "metric", "status"}.issubset(keys):
        return None
    runs, metric = [], "metrics.metric"
    for record in records:
        if record["type"] == "config":
            way = record.get("bestDirection", "")
            way = way if way in ledger_file.ARROWS else ""
            metric = f"metrics.{ledger_file.heading(record['metricName'], way)}"
        elif record["metric"]:
            run = {key: record.get(key, "") for key in ("commit", "status", "description")}
            if milliseconds := scores.value(record.get("timestamp", "")[:13]):
                run["date"] = dates.stamp(milliseconds / 1000)
            more = {key: cell for key, cell in record.items() if key.startswith("metrics.")}
            runs.append({**run, metric: record["metric"], **more})
    return runs, ""


def _training_log(
    keys: list[str], records: list[Record], file: str, goals: Goals | None
) -> Converted:
    """Convert the log of one training run, with a row for each step, into its best step."""
    counter = next((key for key in keys if key.lower() in COUNTERS), "")
    cells = (cell for step in records for key, cell in step.items() if "time" not in key.lower())
    if not counter or not all(cell.lower() in BLANKS or scores.is_number(cell) for cell in cells):
        return None
    settings = (key for key in keys if re.fullmatch(_FIXED_IN_A_RUN, key))
    if any(len({step[key] for step in records} - {""}) > 1 for key in settings):
        return None
    counts = [count for step in records if (count := scores.value(step[counter])) is not None]
    if any(a > b for a, b in pairwise(counts)) or len(set(counts)) < 2:
        return None
    return [as_one_run(records, file, goals)], f"its {len(records):,} rows are the steps of one run"


def as_one_run(records: list[Record], file: str, goals: Goals | None, own_best: str = "") -> Record:
    """Return a training run as it stood at its best step, with each column's latest value.

    `own_best` is the score that the trainer itself calls its best, which counts if no goal does.
    """
    steps, marked = Steps(), None
    for record in records:
        steps.add(record)
        if not marked and own_best and own_best in record.values():
            marked = steps.latest
    try:
        best = marked if marked and not steps.goal_among(goals or {}) else steps.best(goals or {})
    except OnwardError as error:
        if goals is not None:
            raise OnwardError(f"{file} is the log of one run, and {error}") from None
        best = steps.latest
    # The first step alone is often the same for every run with one seed.
    beginning = [sorted(pair for pair in record.items() if pair[1]) for record in records[:2]]
    tested = {key: cell for key, cell in steps.latest.items() if has_word(key, ["test"])}
    best = best | {key: cell for key, cell in tested.items() if key not in best}  # after the steps
    run = {"run_id": derived_id(repr(beginning)), "change": f"The run in {file}"}
    for key, cell in best.items():
        is_setting = key.lower() in COUNTERS or re.search(_LEARNING_RATE, key)
        run[f"params.{key}" if is_setting else f"metrics.{key}"] = cell
    return run
