"""What the commands that change a row share: find it, check what was given, save it, and reply."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from onward.base import dates
from onward.base.redact import scrub_value
from onward.base.text import clip
from onward.errors import UsageError
from onward.experiments import (
    ledger_file,
    noise,
    objective,
    outputs,
    scores,
    seeds,
    select_rows,
    submissions,
    sweeps,
    verdicts,
    wording,
)
from onward.experiments.analysis import analyse
from onward.model import Experiment, Header, Json, Ledger
from onward.workspace import task_choice, user_input
from onward.workspace.workspace import Reply, Workspace

MAX_NAME = 80
WARNINGS = ("WARNING", "Not copied")  # how the lines begin that a script is warned of


class Details(NamedTuple):
    """The flags that `experiment add` and `experiment set` share."""

    metrics: Mapping[str, object] = {}
    params: Mapping[str, object] = {}
    folds: Mapping[str, object] = {}
    verdict: str | None = None
    submitted: bool = False
    lower: Sequence[str] = ()
    higher: Sequence[str] = ()
    date: str = ""
    status: str | None = None
    outputs: Sequence[str] = ()
    parents: Sequence[str] = ()


def owners(workspace: Workspace) -> dict[str, Header]:
    """Return the task of every experiment, by the experiment's id."""
    store = workspace.store
    return {
        row.id: header
        for header in store.headers()
        for row in ledger_file.try_load(store, header.name).rows
    }


def located(workspace: Workspace, which: str) -> tuple[Header, Ledger, Experiment]:
    """Find a row by its number or its tag. A tag is found in any task, even a finished one."""
    owner = owners(workspace).get(which.removeprefix("exp-")) if which.startswith("exp-") else None
    header = owner or task_choice.choose_to_read(workspace)
    ledger = ledger_file.load(workspace.store, header.name)
    return header, ledger, select_rows.find(ledger, which, header.name)


def task_for_experiments(workspace: Workspace) -> Header:
    """Return the current task, or start one, lest hours of training be lost for want of it.

    The caller holds the lock.
    """
    if header := task_choice.choose_open(workspace):
        return header
    from onward.workspace.new_task import start_from_conversation  # loads the conversations

    goal = f"Experiments in {os.path.basename(workspace.folder)}"
    header = start_from_conversation(workspace, "") or start_from_conversation(workspace, goal)
    if not header:
        task_choice.no_task()
    workspace.notices.append(f"no task was open, so {header.name} was started")
    return header


def validated(workspace: Workspace, details: Details) -> Details:
    """Return the details as redacted text, with the folds in their metrics' cells."""
    lower = tuple(_name(workspace, name) for name in details.lower)
    higher = tuple(_name(workspace, name) for name in details.higher)
    if both := set(map(str.lower, lower)) & set(map(str.lower, higher)):
        raise UsageError(f"{both.pop()} is given as both lower and higher: choose one")
    metrics = {
        _name(workspace, key): _cell(workspace, key, given)
        for key, given in details.metrics.items()
    }
    for key, given in details.folds.items():
        name = _name(workspace, key)
        metrics[name] = scores.with_folds(_folds(key, given), metrics.get(name, ""))
    params = {
        _name(workspace, key, is_metric=False): _cell(workspace, key, given)
        for key, given in details.params.items()
    }
    return Details(
        metrics=metrics,
        params=params,
        verdict=details.verdict and user_input.clean(workspace, details.verdict, "--verdict"),
        lower=lower,
        higher=higher,
        date=user_input.typed_date(details.date, is_ahead=False),
        submitted=details.submitted,
        status=details.status and _status(details.status),
        outputs=tuple(outputs.named(workspace, path) for path in details.outputs),
        parents=tuple(details.parents),
    )


def _status(given: str) -> str:
    if given.strip().lower() not in verdicts.STATUSES:
        raise UsageError(
            f"{clip(given, 40)!r} is not a status: use keep, discard or invalid, and --verdict for "
            "your own words"
        )
    return given.strip().lower()


def _name(workspace: Workspace, given: object, *, is_metric: bool = True) -> str:
    name = " ".join(user_input.required(workspace, str(given), "a name").split())
    is_taken = is_metric and name.lower() in ledger_file.FIELDS
    if len(name) > MAX_NAME or is_taken or ledger_file.split_heading(name)[0] != name:
        raise UsageError(
            f"{clip(name, 40)!r} cannot name a column of the ledger: choose another name"
        )
    return name


def _cell(workspace: Workspace, key: object, given: object) -> str:
    text = user_input.clean(workspace, _as_text(given), f"the value of {key}")
    return scrub_value(str(key), text)


def _folds(name: str, given: object) -> list[float]:
    items = _split_folds(name, given.strip("[] ")) if isinstance(given, str) else given
    numbers = scores.values(map(_as_text, items)) if isinstance(items, Iterable) else []
    if len(numbers) < 2:
        raise UsageError(f"the folds of {clip(name, 40)} must be two numbers or more: 0.81,0.83")
    return numbers


def _split_folds(name: str, text: str) -> list[str]:
    """Split at spaces or semicolons if there are any, since a number may then hold a comma."""
    if re.search(r"[;\s]", text):
        return re.split(r",?[;\s]+", text)
    if re.search(r"(?:^|,)\d{1,3},\d{3}\.|^0,\d+,0,\d", text):
        raise UsageError(f"the folds of {clip(name, 40)} can be read in two ways: part them with ;")
    return text.split(",")


def _as_text(value: object) -> str:
    """Return a value as text. An array or a tensor of one number gives that number."""
    if getattr(value, "ndim", 0) or type(value).__name__ == "Tensor":
        value = value.tolist()  # type: ignore[attr-defined]
        value = value[0] if isinstance(value, list) and len(value) == 1 else value
    return "" if value is None else str(value)


def with_details(
    workspace: Workspace, ledger: Ledger, row: Experiment, details: Details
) -> Experiment:
    """Return the row with these validated details, and give the ledger their columns."""
    metrics, params = dict(row.metrics), {**row.params, **details.params}
    for name, given in details.metrics.items():
        column = ledger.column(name)
        metrics[column] = _next_cell(metrics.get(column, ""), str(given))
    public = objective.public(ledger.metrics)
    was_pending = row.metrics.get(public) == scores.PENDING
    if details.submitted or (metrics.get(public) == scores.PENDING and not was_pending):
        metrics.setdefault(ledger.column(public or "lb"), scores.PENDING)
        params[seeds.SUBMITTED] = dates.local(dates.now(), dates.MINUTE)
    for direction, names in ((scores.LOWER, details.lower), (scores.HIGHER, details.higher)):
        for name in names:
            ledger.metrics[ledger.column(name)] = direction
    parents = [_parent(workspace, ledger, row, which).tag for which in details.parents]
    is_written = details.verdict != verdicts.RUNNING
    written = {
        path: outputs.fingerprint(workspace.root, path) if is_written else ""
        for path in details.outputs
    }
    changed = row._replace(
        status=row.status if details.status is None else details.status,
        parents=tuple(dict.fromkeys([*row.parents, *parents])),
        outputs={**row.outputs, **written},
        date=details.date or row.date,
        metrics={name: cell for name, cell in metrics.items() if cell},
        params={name or "note": str(text) for name, text in params.items() if text},
        verdict=row.verdict if details.verdict is None else details.verdict,
    )
    has_moved = changed.metrics.get(public) != row.metrics.get(public) and public in row.metrics
    return submissions.with_reading(changed, public) if has_moved and row.submission else changed


def _parent(workspace: Workspace, ledger: Ledger, row: Experiment, which: str) -> Experiment:
    if which.startswith("exp-"):
        parent = located(workspace, which)[2]
    else:
        parent = select_rows.find(ledger, which, "this task")
    if parent.id == row.id:
        raise UsageError("an experiment cannot be its own parent")
    return parent


def _next_cell(old: str, given: str) -> str:
    if scores.folds(given) and scores.is_same(old, given):  # the same score, now with its folds
        return given
    if given.lower() in scores.BLANKS - {"nan"}:
        return ""
    return scores.moved(old, given)


def save(workspace: Workspace, header: Header, ledger: Ledger, event_text: str) -> None:
    """Write the ledger, and an event on the task's timeline. The caller holds the lock."""
    ledger_file.save(workspace.store, header.name, ledger, "Experiment")
    event = workspace.event("experiment", event_text)
    workspace.store.log_unless_repeated(header.name, event)


def save_row(workspace: Workspace, header: Header, ledger: Ledger, row: Experiment) -> None:
    """Save the ledger, with an event that describes this row of it."""
    # Not cut short, or `forget` could no longer find the words.
    described = wording.describe(row, user_input.MAX_TEXT, *list(row.metrics)[:3])
    save(workspace, header, ledger, f"Experiment {described}")


def change(
    workspace: Workspace, which: str, details: Details, text: str = "", *, anew: bool = False
) -> Reply:
    """Give a row these validated details. With `anew`, its scores do not follow earlier ones."""
    with workspace.store.lock():
        header, ledger, old = located(workspace, which)
        row = old._replace(change=text or old.change)
        if anew:
            given = {name.casefold() for name in details.metrics}
            kept = {
                name: cell for name, cell in old.metrics.items() if name.casefold() not in given
            }
            row = row._replace(metrics=kept)
        row = with_details(workspace, ledger, row, details)
        ledger.rows[ledger.rows.index(old)] = row
        save_row(workspace, header, ledger, row)
    return reply_for(header, ledger, row, [f"In {header.name}: {wording.describe(row, 200)}"])


def as_json(row: Experiment, ledger: Ledger, task: str) -> Json:
    cells = {name: row.metrics.get(name, "") for name in ledger.metrics}
    return {
        "n": row.n,
        "change": row.change,
        "metrics": {name: scores.value(cell) for name, cell in cells.items()},
        "verdict": row.verdict or None,
        "task": task,
        "id": row.id,
        "tag": row.tag,
        "date": row.date or None,
        "params": dict(row.params),
        "commit": row.commit or None,
        "history": {name: scores.history(cell) for name, cell in row.metrics.items()},
        "snapshot": row.snapshot or None,
        "status": verdicts.status(row) or None,
        "jobs": list(sweeps.launched(row)),
        "outputs": list(row.outputs),
        "parents": [_number_or_tag(ledger, parent) for parent in row.parents],
        "submission": _submission(row),
        "folds": {name: folds for name, cell in cells.items() if (folds := scores.folds(cell))},
    }


def _number_or_tag(ledger: Ledger, parent: str) -> int | str:
    """Return a parent's number, or its tag if it is in another task."""
    numbers = (row.n for row in ledger.rows if parent.lstrip("#") in (row.tag, str(row.n)))
    return next(numbers, parent)


def _submission(row: Experiment) -> Json | None:
    facts = {name: row.submission.get(name) for name in submissions.FIELDS}
    return facts | {"time": submissions.sent_at(row)} if row.submission else None


def reply_for(header: Header, ledger: Ledger, row: Experiment, opening: Sequence[str]) -> Reply:
    """Reply with the opening lines, then with how the row stands and what is odd about it."""
    lines = [*opening, *_standing(ledger, row), *_remarks(ledger, row)]
    warnings = [line for line in lines if line.startswith(WARNINGS)]
    return Reply("\n".join(lines), as_json(row, ledger, header.name) | {"warnings": warnings})


def _standing(ledger: Ledger, row: Experiment) -> list[str]:
    """Return a line if the row is an outlier or the best."""
    ranking = objective.setting(ledger, objective.OBJECTIVE) or objective.public(ledger.metrics)
    if ranking and ranking not in row.metrics:  # then a long ledger is not worth analysing
        return []
    analysed = analyse(ledger)
    if analysed.public in row.metrics and row.id in analysed.outlier_ids:
        return [f"WARNING: its {wording.gap(row, analysed)}. Check the submission."]
    if len(analysed.ranked) < 2 or row not in analysed.ranked[0].rows:
        return []
    first, second = analysed.ranked[:2]
    compared = noise.compare(second, first, analysed.direction)
    rival, gain = f"#{second.rows[0].n}", wording.gain(compared)
    if compared.is_unproven:
        return [f"Its lead over {rival} is {wording.unproven(compared)}, by {gain}."]
    if compared.verdict == noise.NOISE:
        return [f"It is within noise of {rival}: ahead by {gain}."]
    return [f"It is the best so far by {wording.measure(analysed)}, ahead of {rival} by {gain}."]


def _remarks(ledger: Ledger, row: Experiment) -> list[str]:
    lines = []
    quota = submissions.quota(ledger)
    if quota and row in (sent := submissions.today(ledger)):
        lines.append(f"That makes {len(sent)} of {quota} submissions today (UTC).")
    if dates.seconds(row.date) > dates.seconds(dates.now()) + dates.DAY:
        lines.append(f"WARNING: its date, {row.date}, is in the future.")
    for name, cell in row.metrics.items():
        if not scores.is_number_or_pending(cell):
            lines.append(f"{name} is not a number, and is kept as text.")
    for name, direction in ledger.metrics.items():
        if direction and row.metrics and not any(name in other.metrics for other in ledger.rows):
            lines.append(f"{name} has a direction, but no score yet.")
    return lines
