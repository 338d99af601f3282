"""Bring the rows of another log into a ledger, so that importing again adds nothing."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from onward.experiments import objective, scores, submissions, verdicts
from onward.experiments.guess_columns import PRIVATE, PUBLIC, ImportedRow
from onward.experiments.seeds import SUBMITTED
from onward.model import Experiment, Ledger

PASSING_STATES = ("", "running", "scheduled", "pending", "error")  # a later report replaces these


class Joined(NamedTuple):
    """What an import did. The rows are as they are now."""

    added: list[Experiment]
    updated: list[Experiment]
    unjoined: list[Experiment]  # submissions that were added as rows of their own
    outdated: list[Experiment]  # whose score in the log is one that they had before


def tagged_id(row: ImportedRow) -> str:
    """Return the id in the row's own tag, if any. A description may also mention others' tags."""
    text = f"{row.experiment.id} {row.experiment.change}".lower().lstrip(" [(")
    ids: list[str] = re.findall(r"exp-([a-z0-9]{8})\b", text)
    is_own = text.startswith("exp-") or (row.is_submission and len(set(ids)) == 1)
    return ids[0] if ids and is_own else ""


def join(
    ledger: Ledger,
    rows: Sequence[ImportedRow],
    directions: Mapping[str, str],
    *,
    is_live: bool = False,
) -> Joined:
    """Update the experiments that these rows match, and add the other rows.

    If the rows are live from the leaderboard, even a score that has moved back is the latest.
    """
    before = {row.id: row for row in ledger.rows}
    outdated: set[str] = set()
    by_key = _index(ledger.rows)
    unclaimed = _unclaimed(ledger, rows)
    for given in rows:
        row = _with_ledger_names(ledger, given)
        new, public = row.experiment, objective.public(ledger.metrics)
        (key,) = new.keys
        index = _match(ledger, row, by_key, unclaimed.get(_description(new), []))
        old = Experiment() if index is None else ledger.rows[index]
        if _is_another_submission(old, row, public):
            old = submissions.set_refused_aside(ledger, old)
            by_key |= _index(ledger.rows[-1:], len(ledger.rows) - 1)
        if index is None or _is_another_submission(old, row, public):
            first = _first_row(ledger, old, new)
            ledger.rows.append(submissions.with_reading(first, public) if is_live else first)
            continue
        if not row.is_submission:
            if new.id:  # from Onward's own CSV, whose tag is key enough
                new = new._replace(keys=())
        elif old.id != key:
            old = old._replace(params={**old.params, SUBMITTED: new.date or old.date})
            if _was_refused(row):  # the experiment is none the worse for it
                new = new._replace(verdict=old.verdict, metrics={public: new.verdict})
        merged = _updated(old, new, scores.moved if is_live else scores.joined)
        ledger.rows[index] = submissions.with_reading(merged, public) if is_live else merged
        for name, cell in new.metrics.items():
            if scores.is_number(cell) and not scores.is_same(cell, merged.metrics.get(name, "")):
                outdated.add(old.id)
    for name, direction in directions.items():
        column = ledger.column(name)
        ledger.metrics[column] = ledger.metrics[column] or direction
    ledger.renumber()
    sent = {row.experiment.keys[0] for row in rows if row.is_submission}
    return Joined(
        added=[row for row in ledger.rows if row.id not in before],
        updated=[row for row in ledger.rows if row.id in before and row != before[row.id]],
        unjoined=[row for row in ledger.rows if row.id in sent and row.id not in before],
        outdated=[row for row in ledger.rows if row.id in outdated],
    )


def _index(rows: Sequence[Experiment], first: int = 0) -> dict[str, int]:
    """Return each row's index by its id, by its keys and by its submission's ref."""
    keys = ((index, (row.id, *row.keys, _ref(row))) for index, row in enumerate(rows, first))
    return {key: index for index, names in keys for key in names if key}


def _unclaimed(ledger: Ledger, rows: Sequence[ImportedRow]) -> dict[str, list[int]]:
    """Return the indexes of the experiments that this log has no key of, by their description."""
    claims = {row.experiment.keys[0] for row in rows if not _was_refused(row)}
    unclaimed: dict[str, list[int]] = {}
    for index, row in enumerate(ledger.rows):
        if claims.isdisjoint((row.id, *row.keys)):
            unclaimed.setdefault(_description(row), []).append(index)
    return unclaimed


def _match(
    ledger: Ledger, row: ImportedRow, by_key: Mapping[str, int], namesakes: list[int]
) -> int | None:
    """Find the row's experiment by an earlier import, else by its tag, else by its description."""
    keys = _ref(row.experiment), *row.experiment.keys, tagged_id(row)
    known = (by_key[key] for key in keys if key in by_key)
    alike = (index for index in namesakes if _may_be(ledger.rows[index], row))
    index = next(chain(known, alike), None)
    if index in namesakes and not _was_refused(row):
        namesakes.remove(index)  # each is joined by its description at most once
    return index


def _ref(row: Experiment) -> str:
    return f"ref {row.submission['ref']}" if row.submission.get("ref") else ""


def _is_another_submission(old: Experiment, row: ImportedRow, public: str) -> bool:
    """Tell whether the experiment holds a submission already, and this is a further one."""
    new = row.experiment
    if not row.is_submission or new.keys[0] in (old.id, *old.keys):
        return False
    if _ref(old) and _ref(new):
        return _ref(old) != _ref(new)
    if old.submission.get("content") and not old.keys:  # sent by a client that told no ref
        return any(
            old.submission.get(key) != new.submission.get(key) for key in ("file", "message")
        )
    has_score = scores.is_number_or_pending(old.metrics.get(public, ""))
    was_refused = verdicts.tells_of_failure(old.metrics.get(public, ""))
    return bool(old.keys) and (has_score or was_refused or "file" in old.submission)


def _first_row(ledger: Ledger, run: Experiment, new: Experiment) -> Experiment:
    """Return the row to add. A further submission of a run has that run's settings and code."""
    if not run.id:
        return new._replace(id=new.keys[0], keys=())
    row = submissions.another(run, ledger, new.keys[0])
    if verdicts.tells_of_failure(new.verdict):
        row = row._replace(metrics={}, status="")
    return row._replace(
        date=new.date,
        metrics={**row.metrics, **new.metrics},
        verdict=new.verdict or row.verdict,
        submission=new.submission,
    )


def _was_refused(row: ImportedRow) -> bool:
    return row.is_submission and verdicts.tells_of_failure(row.experiment.verdict)


def _with_ledger_names(ledger: Ledger, row: ImportedRow) -> ImportedRow:
    """Return the row with its metrics named as the ledger names them."""
    names = {}
    if row.is_submission:
        is_lower = bool(ledger.metrics) and all(name.islower() for name in ledger.metrics)
        names = {name: name.lower() if is_lower else name for name in (PUBLIC, PRIVATE)}
        names[PUBLIC] = ledger.column(objective.public(ledger.metrics) or names[PUBLIC])
    cells = row.experiment.metrics.items()
    metrics = {ledger.column(names.get(name, name)): cell for name, cell in cells}
    return row._replace(experiment=row.experiment._replace(metrics=metrics))


def _may_be(old: Experiment, row: ImportedRow) -> bool:
    """Tell whether a namesake may be this run. With another score or setting, it is another."""
    new = row.experiment
    if not (new.change or new.params):
        return False
    was_logged_here = not old.keys and bool(old.snapshot or old.commit)
    if row.is_submission and was_logged_here:
        return True
    for name, cell in new.metrics.items():
        had = old.metrics.get(name, "")
        # Two scores agree if either cell has all the values of the other.
        agree = scores.joined(cell, had) == cell or scores.joined(had, cell) == had
        if scores.is_number(had) and not agree:
            return False
    settings = new.params.items()
    return all(scores.is_same(old.params.get(name, text), text) for name, text in settings)


def _updated(
    old: Experiment, new: Experiment, join_scores: Callable[[str, str], str]
) -> Experiment:
    """Merge the log's row into the ledger's. The log wins only where the row came from it."""
    metrics = dict(old.metrics)
    for name, cell in new.metrics.items():
        metrics[name] = join_scores(metrics.get(name, ""), cell)
    if verdicts.tells_of_failure(new.verdict):
        metrics = {name: cell for name, cell in metrics.items() if cell != scores.PENDING}
    came_from_log = old.id in new.keys
    takes_verdict = old.verdict.lower() in PASSING_STATES or (came_from_log and new.verdict)
    return old._replace(
        date=old.date or new.date,
        metrics=metrics,
        params={**old.params, **new.params} if came_from_log else {**new.params, **old.params},
        verdict=new.verdict if takes_verdict else old.verdict,
        commit=old.commit or new.commit,
        status=old.status or new.status,
        submission={**old.submission, **new.submission},
        keys=tuple(dict.fromkeys(key for key in (*old.keys, *new.keys) if key != old.id)),
    )


def _description(row: Experiment) -> str:
    return " ".join(row.change.casefold().split())
