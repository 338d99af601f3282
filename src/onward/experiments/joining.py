"""Bring the rows of another log into a ledger, so that importing again adds nothing."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain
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
    outdated: dict[str, Experiment]  # whose score in the log is one that they had before


def tagged(found: Found) -> list[str]:
    """The ids that its description, or its column for tags, names."""
    text = f"{found.experiment.id} {found.experiment.change}".lower()
    return re.findall(r"exp-([a-z0-9]{8})\b", text)


def join(ledger: Ledger, rows: Sequence[Found], directions: Mapping[str, str]) -> Joined:
    before, unjoined, outdated = {row.id: row for row in ledger.rows}, set[str](), set[str]()
    places = {key: at for at, row in enumerate(ledger.rows) for key in (row.id, *row.keys)}
    claims = {each.experiment.keys[0] for each in rows if not _was_refused(each)}
    # Each row is joined by its description at most once, and not if this log has a claim on it.
    free: dict[str, list[int]] = {}
    for at, row in enumerate(ledger.rows):
        if claims.isdisjoint((row.id, *row.keys)):
            free.setdefault(_words(row.change), []).append(at)
    for found in rows:
        new = _in_terms_of(ledger, found)
        (key,), namesakes = new.keys, free.get(_words(new.change), [])
        known = (places[each] for each in (key, *tagged(found)) if each in places)
        alike = (at for at in namesakes if _may_be(ledger.rows[at], new, found.is_submission))
        if (at := next(chain(known, alike), -1)) < 0:
            ledger.rows.append(new._replace(id=key, keys=()))
            unjoined |= {key} if found.is_submission else set()
            continue
        old, public = ledger.rows[at], public_metric(ledger.metrics)
        if at in namesakes and not _was_refused(found):
            namesakes.remove(at)
        if _was_refused(found) and old.id != key:  # the experiment is none the worse for it
            new = new._replace(verdict=old.verdict, metrics={public: new.verdict})
        elif found.is_submission and key not in places and old.keys and _is_taken(old, public):
            # A second submission of one experiment has a score, and so a row, of its own.
            metrics = {
                name: cell
                for name, cell in old.metrics.items()
                if name not in (public, PRIVATE, PRIVATE.lower())
            }
            ledger.rows.append(
                old._replace(
                    id=key, n=0, date=new.date, metrics=metrics | dict(new.metrics), keys=()
                )
            )
            continue
        new = new if found.is_submission or not found.experiment.id else new._replace(keys=())
        ledger.rows[at] = now = _updated(old, new)
        pairs = (
            (scores.value(cell), scores.value(now.metrics.get(name, "")))
            for name, cell in new.metrics.items()
        )
        outdated |= {old.id} if any(theirs not in (None, ours) for theirs, ours in pairs) else set()
    for name, direction in directions.items():
        column = ledger.column(name)
        ledger.metrics[column] = ledger.metrics[column] or direction
    ledger.renumber()
    changed = {row.id: row for row in ledger.rows if row != before.get(row.id)}
    return Joined(
        {id: row for id, row in changed.items() if id not in before},
        {id: row for id, row in changed.items() if id in before},
        {id: row for id, row in changed.items() if id in unjoined},
        {row.id: row for row in ledger.rows if row.id in outdated},
    )


def _was_refused(found: Found) -> bool:
    return found.is_submission and scores.has_failed(found.experiment.verdict)


def _is_taken(row: Experiment, public: str) -> bool:
    cell = row.metrics.get(public, "")
    return cell == PENDING or scores.value(cell) is not None


def _in_terms_of(ledger: Ledger, found: Found) -> Experiment:
    """With the ledger's own names for the metrics."""
    names = {}
    if found.is_submission:
        is_lower = bool(ledger.metrics) and all(name.islower() for name in ledger.metrics)
        names = {name: name.lower() if is_lower else name for name in (PUBLIC, PRIVATE)}
        names[PUBLIC] = ledger.column(public_metric(ledger.metrics) or names[PUBLIC])
    metrics = found.experiment.metrics
    return found.experiment._replace(
        metrics={ledger.column(names.get(name, name)): cell for name, cell in metrics.items()}
    )


def _may_be(old: Experiment, new: Experiment, is_submission: bool) -> bool:
    """A second run of the same change, with another score or setting, is another experiment."""
    pairs = ((old.metrics.get(name, ""), cell) for name, cell in new.metrics.items())
    agrees = all(
        scores.value(a) is None or scores.joined(b, a) == b or scores.joined(a, b) == a
        for a, b in pairs
    )
    agrees &= all(
        scores.is_same(old.params.get(name, text), text) for name, text in new.params.items()
    )
    is_own = not old.keys and bool(old.snapshot or old.commit)  # logged here, and not yet joined
    return bool(new.change or new.params) and (agrees or (is_submission and is_own))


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
