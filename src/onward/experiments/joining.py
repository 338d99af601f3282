"""Bring the rows of another log into a ledger, so that importing again adds nothing."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from onward import scores
from onward.experiments.analysis import public_metric
from onward.layouts.logs import PENDING, PRIVATE, PUBLIC, Found
from onward.model import Experiment, Ledger

PASSING_STATES = ("", "running", "scheduled", "pending", "error")  # a later report replaces these


class Joined(NamedTuple):
    """The rows as they are now, by their ids."""

    added: dict[str, Experiment]
    updated: dict[str, Experiment]
    unjoined: dict[str, Experiment]  # submissions that matched no experiment, and so were added


def tagged(found: Found) -> list[str]:
    """The ids that its description, or its column for tags, names."""
    text = f"{found.experiment.id} {found.experiment.change}".lower()
    return re.findall(r"exp-([a-z0-9]{8})\b", text)


def join(ledger: Ledger, rows: Iterable[Found], directions: Mapping[str, str]) -> Joined:
    result, before = Joined({}, {}, {}), {row.id: row for row in ledger.rows}
    places = {key: at for at, row in enumerate(ledger.rows) for key in (row.id, *row.keys)}
    rows = list(rows)
    incoming = {key for found in rows for key in found.experiment.keys}
    # Each row is joined by its description at most once, and not if this log has a claim on it.
    free: dict[str, list[int]] = {}
    for at, row in enumerate(ledger.rows):
        if incoming.isdisjoint(row.keys):
            free.setdefault(_words(row.change), []).append(at)
    for found in rows:
        new = _in_terms_of(ledger, found)
        known = [places[key] for key in (*new.keys, *tagged(found)) if key in places]
        alike = (
            []
            if known
            else [
                at
                for at in free.get(_words(new.change), ())
                if _may_be(ledger.rows[at], new, found.is_submission)
            ]
        )
        if alike:
            free[_words(new.change)].remove(alike[0])
        if known or alike:
            at = (known or alike)[0]
            ledger.rows[at] = _updated(ledger.rows[at], new)
        else:
            ledger.rows.append(new._replace(id=new.keys[0], keys=()))
            if found.is_submission:
                result.unjoined[new.keys[0]] = new
    for name, direction in directions.items():
        column = ledger.column(name)
        ledger.metrics[column] = ledger.metrics[column] or direction
    ledger.renumber()
    for row in ledger.rows:
        if row != before.get(row.id):
            (result.updated if row.id in before else result.added)[row.id] = row
    return result._replace(unjoined={id: result.added[id] for id in result.unjoined})


def _in_terms_of(ledger: Ledger, found: Found) -> Experiment:
    """With the ledger's own names for the metrics."""
    names = {}
    if found.is_submission:
        is_lower = bool(ledger.metrics) and all(name.islower() for name in ledger.metrics)
        names = {name: name.lower() if is_lower else name for name in (PUBLIC, PRIVATE)}
        names[PUBLIC] = public_metric(ledger.metrics) or names[PUBLIC]
    metrics = found.experiment.metrics
    return found.experiment._replace(
        metrics={ledger.column(names.get(name, name)): cell for name, cell in metrics.items()}
    )


def _may_be(old: Experiment, new: Experiment, is_submission: bool) -> bool:
    """A second run of the same change, with another score, is another experiment."""
    pairs = ((old.metrics.get(name, ""), cell) for name, cell in new.metrics.items())
    agrees = all(
        scores.value(ours) is None
        or scores.joined(theirs, ours) == theirs
        or scores.joined(ours, theirs) == ours
        for ours, theirs in pairs
    )
    return bool(new.change) and (
        agrees or (is_submission and not old.keys and bool(old.snapshot or old.commit))
    )


def _updated(old: Experiment, new: Experiment) -> Experiment:
    metrics = dict(old.metrics)
    for name, cell in new.metrics.items():
        metrics[name] = scores.joined(metrics.get(name, ""), cell)
    if scores.has_failed(new.verdict):
        metrics = {name: cell for name, cell in metrics.items() if cell != PENDING}
    is_passing = old.verdict.lower() in PASSING_STATES
    return old._replace(
        date=old.date or new.date,
        metrics=metrics,
        params={**new.params, **old.params},
        verdict=new.verdict if is_passing or (new.verdict and old.id in new.keys) else old.verdict,
        commit=old.commit or new.commit,
        keys=tuple(dict.fromkeys(key for key in (*old.keys, *new.keys) if key != old.id)),
    )


def _words(change: str) -> str:
    return " ".join(change.casefold().split())
