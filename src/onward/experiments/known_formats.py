"""Tables whose structure shows which tool wrote them, put into the plain form that `logs` reads.

In that form a column called metrics.X is a score, and one called params.X a setting.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from onward.experiments import ledger_file, objective, scores
from onward.experiments.read_tables import Table
from onward.model import Experiment, Ledger, derived_id

Record = dict[str, str]
# From the records and the file's name to the new records, and a remark on what was done.
Shape = Callable[[list[Record], str], tuple[list[Record], str] | None]
PARENTS = ("tags.mlflow.parentRunId", "mlflow.parentRunId", "Parent Run ID")
COUNTERS = ("step", "_step", "global_step", "iteration", "iter", "epoch")


def plain(table: Table, name: str) -> tuple[Table, list[str]]:
    if len(set(table.header)) == len(table.header):
        records = [
            dict(zip(table.header, [*row, *[""] * len(table.header)], strict=False))
            for row in table.rows
        ]
        for shape in SHAPES if records else ():
            if found := shape(records, name):
                return as_table(found[0])._replace(lines=table.lines, separator=table.separator), [
                    found[1]
                ] * bool(found[1])
    return table, []


def as_table(records: Sequence[Record]) -> Table:
    header = list(dict.fromkeys(key for record in records for key in record))
    return Table(header, [[record.get(key, "") for key in header] for record in records])


def _left_out(names: Iterable[str]) -> str:
    return f"left out as bookkeeping: {text}" if (text := ", ".join(names)) else ""


def _optuna(records: list[Record], name: str) -> tuple[list[Record], str] | None:
    """What `study.trials_dataframe()` writes."""
    keys = list(records[0])
    values = [key for key in keys if re.fullmatch(r"values?(?:_.+)?", key)]
    if not ({"number", "state"} <= {*keys} and values):
        return None
    left = [
        k
        for k in keys
        if k in ("", "duration", "datetime_complete") or k.startswith("system_attrs")
    ]
    new = {
        key: re.sub(r"^(?:params_|user_attrs_)", lambda m: "params." * (m[0] == "params_"), key)
        for key in keys
    }
    new |= {key: "metrics." + re.sub(r"^values?_(?!\d)", "", key) for key in values}
    new |= {"datetime_start": "date"}
    return [
        {
            "run_id": f"{each['number']} {each.get('datetime_start', '')[:19]}",
            "change": f"Trial {each['number']}",
        }
        | {new[key]: cell for key, cell in each.items() if key not in (*left, "number")}
        for each in records
    ], _left_out(filter(None, left))


def _search(records: list[Record], name: str) -> tuple[list[Record], str] | None:
    """The `cv_results_` of a search in scikit-learn."""
    keys = list(records[0])
    means = [key.removeprefix("mean_") for key in keys if re.match("mean_(?:test|train)_", key)]
    settings = [key for key in keys if key.startswith("param_") or key in ("iter", "n_resources")]
    if not (means and settings):
        return None

    def row(each: Record) -> Record:
        given = {key.removeprefix("param_"): each[key] for key in settings if each[key]}
        found = {"change": ledger_file.format_params(given)} | {
            f"params.{k}": v for k, v in given.items()
        }
        for metric in means:
            cells = [
                each[key] for key in keys if re.fullmatch(rf"split\d+_{re.escape(metric)}", key)
            ]
            # scikit-learn negates a loss, so that higher is always better.
            found[f"metrics.{metric} ↑"] = _with_folds(cells, each[f"mean_{metric}"])
        return found

    left = [
        key for key in keys if key and not re.match(r"param|split\d+_|mean_(?:test|train)_", key)
    ]
    return list(map(row, records)), _left_out(key for key in left if key not in settings)


def _with_folds(cells: Sequence[str], mean: str) -> str:
    numbers = [number for cell in cells if (number := scores.value(cell)) is not None]
    return scores.with_folds(numbers, mean) if len(numbers) == len(cells) > 1 else mean


def _nested(records: list[Record], name: str) -> tuple[list[Record], str] | None:
    """MLflow's runs, where each fold is a run under its model's."""
    link = next((key for key in PARENTS if key in records[0]), "")
    own = next((key for key in ("run_id", "Run ID") if key in records[0]), "")
    if not (link and own):
        return None
    parents, folds = (
        {each[own]: dict(each) for each in records},
        dict[str, list[tuple[int, Record]]](),
    )
    for each in records:
        labels = (
            f"{key} {cell}"
            for key, cell in each.items()
            if "name" in key.lower() or "fold" in key.lower()
        )
        number = re.search(r"(?i)\bfold\w{0,6}?[ _=-]?(\d{1,4})\b", "\n".join(labels))
        if number and each[link] in parents and not re.search(r"(?i)folds", number[0]):
            folds.setdefault(each[link], []).append((int(number[1]), each))
    for parent, children in folds.items():
        children.sort(key=lambda child: child[0])
        for key in (
            key
            for key in records[0]
            if key.startswith("metrics.") or (_is_score(key) and "." not in key)
        ):
            parents[parent][key] = _with_folds(
                [each[key] for _, each in children], parents[parent][key]
            )
    folded = {each[own] for children in folds.values() for _, each in children}
    kept = [each for id, each in parents.items() if id not in folded]
    return kept, f"{len(folded):,} nested runs were taken for folds" * bool(folded)


def _wandb(records: list[Record], name: str) -> tuple[list[Record], str] | None:
    """It does not say which columns are settings, but a logged score has a section or a name."""
    if not {"Name", "State", "Runtime"} <= {*records[0]}:
        return None
    numeric = [key for key in records[0] if any(scores.value(r[key]) is not None for r in records)]
    logged = [key for key in numeric if "/" in key or _is_score(key)]
    settings = {*numeric} - {*logged, "Name", "ID"} if logged[1:] else set()
    return [{"params." * (k in settings) + k: v for k, v in each.items()} for each in records], ""


def _epochs(records: list[Record], name: str) -> tuple[list[Record], str] | None:
    """The log of one training run, with a row for each step. It counts for its best one."""
    keys = [key for key in records[0] if key]
    counters = [key for key in keys if key.lower() in COUNTERS]
    cells = (cell for each in records for key, cell in each.items() if "time" not in key.lower())
    if not (counters and records[1:]) or any(
        c.lower() not in scores.BLANKS and scores.value(c) is None for c in cells
    ):
        return None
    steps = [n for each in records if (n := scores.value(each[counters[0]])) is not None]
    if any(a > b for a, b in pairwise(steps)) or len(set(steps)) < 2:
        return None
    return [best_step(records, name)], f"its {len(records):,} rows are the steps of one run"


def best_step(records: list[Record], name: str, at: int | None = None) -> Record:
    """With the latest value of every column by then."""
    ledger = Ledger()
    ledger.metrics = {
        key: "" for each in records for key in each if key and key.lower() not in COUNTERS
    }
    ledger.rows = [Experiment(metrics=each) for each in records]
    metric, way, _ = objective.of(ledger)
    sign = 1 if way == scores.LOWER else -1
    found = [
        (sign * n, at)
        for at, each in enumerate(records)
        if (n := scores.value(each.get(metric, ""))) is not None
    ]
    if at is None:
        at = min(found)[1] if found and way else len(records) - 1
    latest = {
        k: v
        for each in records[: at + 1]
        for k, v in each.items()
        if k and scores.value(v) is not None
    }
    is_setting = re.compile(
        r"(?i)(?:^|\W|_)(?:lr|learning_rate)\b|^(?:" + "|".join(COUNTERS) + ")$"
    ).search
    row = {
        ("params." if is_setting(key) else "metrics.") + key: cell for key, cell in latest.items()
    }
    start = sorted((key, cell) for key, cell in records[0].items() if cell)
    return {"run_id": derived_id(repr(start)), "change": f"The run in {name}"} | row


def _is_score(heading: str) -> bool:
    return not scores.SCORE_WORDS.isdisjoint(scores.words(heading))


SHAPES: tuple[Shape, ...] = (_optuna, _search, _nested, _wandb, _epochs)
