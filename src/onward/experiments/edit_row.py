"""Put what was given of an experiment into a task's ledger."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from onward.base import dates
from onward.base.redact import scrub_value
from onward.base.text import clip
from onward.errors import UsageError
from onward.experiments import (
    analysis,
    ledger_file,
    noise,
    objective,
    scores,
    select_rows,
    submissions,
    wording,
)
from onward.model import Experiment, Header, Json, Ledger
from onward.workspace import task_choice, user_input
from onward.workspace.new_task import start_from_conversation
from onward.workspace.task_choice import no_task
from onward.workspace.user_input import MAX_TEXT, typed_date
from onward.workspace.workspace import Reply, Workspace

MAX_NAME = 80
WARNINGS = ("WARNING", "Not copied")  # how the lines begin that a script is warned of


class Details(NamedTuple):
    """The flags that `experiment add` and `experiment set` share."""

    metrics: Mapping[str, object] = {}
    params: Mapping[str, object] = {}
    verdict: str | None = None
    lower: Sequence[str] = ()
    higher: Sequence[str] = ()
    date: str = ""
    folds: Mapping[str, object] = {}
    submitted: bool = False


def owners(workspace: Workspace) -> dict[str, Header]:
    """A tag names its experiment in whichever task it is."""
    store = workspace.store
    return {
        row.id: each
        for each in store.headers()
        for row in ledger_file.try_load(store, each.name).rows
    }


def located(workspace: Workspace, which: str | int) -> tuple[Header, Ledger, Experiment]:
    """A score may come in after its task was finished."""
    is_tag = str(which).startswith("exp-")
    header = (is_tag and owners(workspace).get(str(which)[4:])) or task_choice.choose_to_read(
        workspace
    )
    ledger = ledger_file.load(workspace.store, header.name)
    return header, ledger, select_rows.find(ledger, str(which), header.name)


def task_for_experiments(workspace: Workspace) -> Header:
    """Hours of training must not be lost for want of a task. The caller holds the lock."""
    if header := task_choice.choose_open(workspace):
        return header
    goal = f"Experiments in {os.path.basename(workspace.folder)}"
    header = start_from_conversation(workspace, "") or start_from_conversation(workspace, goal)
    workspace.notices += [f"no task was open, so {header.name} was started"] if header else []
    return header or no_task()


def save(workspace: Workspace, header: Header, ledger: Ledger, what: str) -> None:
    ledger_file.save(workspace.store, header.name, ledger, "Experiment")
    event = workspace.event("experiment", what)
    workspace.store.log_unless_repeated(header.name, event)


def told(row: Experiment) -> str:
    """Not cut short, or `forget` could no longer find the words."""
    return f"Experiment {wording.describe(row, MAX_TEXT, *list(row.metrics)[:3])}"


def as_json(row: Experiment, ledger: Ledger, task: str) -> Json:
    cells = {name: row.metrics.get(name, "") for name in ledger.metrics}
    return {
        "n": row.n, "change": row.change, "metrics": {k: scores.value(v) for k, v in cells.items()},
        "verdict": row.verdict or None, "task": task, "id": row.id, "tag": row.tag,
        "date": row.date or None, "params": dict(row.params), "commit": row.commit or None,
        "history": {name: scores.history(cell) for name, cell in row.metrics.items()},
        "snapshot": row.snapshot or None,
        "folds": {name: folds for name, cell in cells.items() if (folds := scores.folds(cell))},
    }  # fmt: skip


def reply_for(
    header: Header, ledger: Ledger, row: Experiment, lines: list[str], more: Json
) -> Reply:
    public = objective.setting(ledger, objective.OBJECTIVE) or objective.public(ledger.metrics)
    # A long ledger is worth analysing only once the row has the score that ranks it.
    found = analysis.analyse(ledger if not public or public in row.metrics else Ledger())
    if any(pair.row is row for pair in found.outliers):
        lines.append(
            f"WARNING: its {found.public} is far off for its {found.local}. Check the submission."
        )
    elif found.ranked[1:] and row in found.ranked[0].rows:
        lines.append(_lead(found))
    if (quota := submissions.quota(ledger)) and row in (sent := submissions.today(ledger)):
        lines.append(f"That makes {len(sent)} of {quota} submissions today (UTC).")
    if dates.seconds(row.date) > dates.seconds(dates.now()) + dates.DAY:
        lines.append(f"WARNING: its date, {row.date}, is in the future.")
    texts = [
        name
        for name, cell in row.metrics.items()
        if scores.value(cell) is None and cell != "pending"
    ]
    lines += [f"{name} is not a number, and is kept as text." for name in texts]
    unused = (
        n
        for n, way in ledger.metrics.items()
        if way and row.metrics and not any(n in r.metrics for r in ledger.rows)
    )
    lines += [f"{name} has a direction, but no score yet." for name in unused]
    warnings = [line for line in lines if line.startswith(WARNINGS)]
    return Reply(
        "\n".join(lines), as_json(row, ledger, header.name) | {"warnings": warnings} | more
    )


def _lead(found: analysis.Analysis) -> str:
    first, second = found.ranked[:2]
    compared, rival = noise.compare(second, first, found.direction), f"#{second.rows[0].n}"
    if compared.verdict == noise.NOISE:
        return f"It is within noise of {rival}: ahead by {wording.gain(compared)}."
    lead = f"ahead of {rival} by {wording.gain(compared)}"
    return f"It is the best so far by {wording.measure(found)}, {lead}."


def validated(workspace: Workspace, details: Details) -> Details:
    def name(given: object, *, is_metric: bool = True) -> str:
        text = " ".join(user_input.required(workspace, str(given), "a name").split())
        is_taken = is_metric and text.lower() in ledger_file.FIELDS
        if len(text) > MAX_NAME or is_taken or ledger_file.split_heading(text)[0] != text:
            raise UsageError(
                f"{clip(text, 40)!r} cannot name a column of the ledger: choose another name"
            )
        return text

    def value(key: object, given: object) -> str:
        return scrub_value(
            str(key), user_input.clean(workspace, _as_text(given), f"the value of {key}")
        )

    lower, higher = (tuple(map(name, names)) for names in (details.lower, details.higher))
    if both := set(map(str.lower, lower)) & set(map(str.lower, higher)):
        raise UsageError(f"{both.pop()} is given as both lower and higher: choose one")
    metrics = {name(key): value(key, given) for key, given in details.metrics.items()}
    for key, given in details.folds.items():
        metrics[name(key)] = scores.with_folds(_folds(key, given), metrics.get(name(key), ""))
    return Details(
        metrics,
        {name(key, is_metric=False): value(key, given) for key, given in details.params.items()},
        details.verdict and user_input.clean(workspace, details.verdict, "--verdict"),
        lower,
        higher,
        typed_date(details.date, is_ahead=False),
        submitted=details.submitted,
    )


def _folds(name: str, given: object) -> list[float]:
    texts = re.split(r"[,;\s]+", given.strip("[] ")) if isinstance(given, str) else given
    numbers = (
        [scores.value(_as_text(each)) for each in texts] if isinstance(texts, Iterable) else []
    )
    if len(numbers) < 2 or None in numbers:
        raise UsageError(f"the folds of {clip(name, 40)} must be two numbers or more: 0.81,0.83")
    return [number for number in numbers if number is not None]


def _as_text(value: object) -> str:
    """NumPy prints a number plainly; an array or a tensor of one is asked for it."""
    if getattr(value, "ndim", 0) or type(value).__name__ == "Tensor":
        value = value.tolist()  # type: ignore[attr-defined]
        value = value[0] if isinstance(value, list) and len(value) == 1 else value
    return "" if value is None else str(value)


def with_details(ledger: Ledger, row: Experiment, details: Details) -> Experiment:
    metrics, params = dict(row.metrics), {**row.params, **details.params}
    for name, cell in details.metrics.items():
        column = ledger.column(name)
        is_blank = str(cell).lower() in scores.BLANKS - {"nan"}
        old = metrics.get(column, "")
        is_fuller = scores.folds(str(cell)) and scores.is_same(old, str(cell))
        metrics[column] = (
            str(cell) if is_fuller else scores.moved(old, "" if is_blank else str(cell))
        )
    public = objective.public(ledger.metrics)
    if details.submitted or (metrics.get(public) == scores.PENDING != row.metrics.get(public)):
        metrics.setdefault(ledger.column(public or "lb"), scores.PENDING)
        params[noise.SUBMITTED] = dates.local(dates.now(), dates.MINUTE)
    for direction, names in ((scores.LOWER, details.lower), (scores.HIGHER, details.higher)):
        ledger.metrics |= {ledger.column(name): direction for name in names}
    return row._replace(
        date=details.date or row.date,
        metrics={name: cell for name, cell in metrics.items() if cell},
        params={name or "note": str(text) for name, text in params.items() if text},
        verdict=row.verdict if details.verdict is None else details.verdict,
    )
