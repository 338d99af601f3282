"""Bring the rows of another log into a ledger, so that importing again adds nothing."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from onward.experiments import scores
from onward.experiments.guess_columns import PENDING, PRIVATE, PUBLIC, Found
from onward.experiments.noise import SUBMITTED
from onward.experiments.objective import public as public_metric
from onward.model import Experiment, Ledger

PASSING_STATES = ("", "running", "scheduled", "pending", "error")  # a later report replaces these


class Joined(NamedTuple):
    """The rows as they are now."""

    added: list[Experiment]
    updated: list[Experiment]
    unjoined: list[Experiment]  # submissions that matched no experiment, and so were added
    outdated: list[Experiment]  # whose score in the log is one that they had before


def tagged(found: Found) -> str:
    """The id of the experiment that the row is. A description may also just mention others."""
    text = f"{found.experiment.id} {found.experiment.change}".lower().lstrip(" [(")
    ids: list[str] = re.findall(r"exp-([a-z0-9]{8})\b", text)
    is_own = text.startswith("exp-") or (found.is_submission and len(set(ids)) == 1)
    return ids[0] if ids and is_own else ""


def join(ledger: Ledger, rows: Sequence[Found], directions: Mapping[str, str]) -> Joined:
    before, unjoined, outdated = {row.id: row for row in ledger.rows}, set[str](), set[str]()
    matcher = _Matcher(ledger, rows)
    for given in rows:
        found = _in_terms_of(ledger, given)
        new, public = found.experiment, public_metric(ledger.metrics)
        (key,) = new.keys
        if (at := matcher.place_of(found)) is None:
            ledger.rows.append(new._replace(id=key, keys=()))
            unjoined |= {key} if found.is_submission else set()
            continue
        old = ledger.rows[at]
        if _was_refused(found) and old.id != key:  # the experiment is none the worse for it
            new = new._replace(verdict=old.verdict, metrics={public: new.verdict})
        elif found.is_submission and old.keys and not matcher.knows(key) and _is_taken(old, public):
            ledger.rows.append(_resubmitted(old, new, public))
            continue
        elif new.id and not found.is_submission:  # from Onward's own CSV, whose tag is key enough
            new = new._replace(keys=())
        if found.is_submission and not _was_refused(found) and old.id != key and new.date:
            old = old._replace(params={**old.params, SUBMITTED: new.date})
        ledger.rows[at] = _updated(old, new)
        outdated |= {old.id} if _is_behind(new, ledger.rows[at]) else set()
    for name, direction in directions.items():
        column = ledger.column(name)
        ledger.metrics[column] = ledger.metrics[column] or direction
    ledger.renumber()
    return Joined(
        [row for row in ledger.rows if row.id not in before],
        [row for row in ledger.rows if row != before.get(row.id, row)],
        [row for row in ledger.rows if row.id in unjoined],
        [row for row in ledger.rows if row.id in outdated],
    )


class _Matcher:
    """Finds a row's experiment by an earlier import, else by its tag, else by its description."""

    def __init__(self, ledger: Ledger, rows: Sequence[Found]) -> None:
        self._rows = ledger.rows
        self._places = {
            key: at for at, row in enumerate(ledger.rows) for key in (row.id, *row.keys)
        }
        claims = {each.experiment.keys[0] for each in rows if not _was_refused(each)}
        # Each is joined by its description at most once, and not if this log has a claim on it.
        self._free: dict[str, list[int]] = {}
        for at, row in enumerate(ledger.rows):
            if claims.isdisjoint((row.id, *row.keys)):
                self._free.setdefault(_words(row.change), []).append(at)

    def knows(self, key: str) -> bool:
        return key in self._places

    def place_of(self, found: Found) -> int | None:
        new = found.experiment
        namesakes = self._free.get(_words(new.change), [])
        known = (self._places[key] for key in (*new.keys, tagged(found)) if self.knows(key))
        alike = (at for at in namesakes if _may_be(self._rows[at], new, found.is_submission))
        at = next(chain(known, alike), None)
        if at in namesakes and not _was_refused(found):
            namesakes.remove(at)
        return at


def _resubmitted(old: Experiment, new: Experiment, public: str) -> Experiment:
    """A second submission of one experiment has a score, and so a row, of its own."""
    theirs = (public, PRIVATE, PRIVATE.lower())
    metrics = {name: cell for name, cell in old.metrics.items() if name not in theirs}
    params = {name: text for name, text in old.params.items() if name != SUBMITTED}
    metrics |= new.metrics
    return old._replace(id=new.keys[0], n=0, date=new.date, metrics=metrics, params=params, keys=())


def _is_behind(new: Experiment, joined: Experiment) -> bool:
    return any(
        scores.value(cell) not in (None, scores.value(joined.metrics.get(name, "")))
        for name, cell in new.metrics.items()
    )


def _was_refused(found: Found) -> bool:
    return found.is_submission and scores.has_failed(found.experiment.verdict)


def _is_taken(row: Experiment, public: str) -> bool:
    cell = row.metrics.get(public, "")
    return cell == PENDING or scores.value(cell) is not None


def _in_terms_of(ledger: Ledger, found: Found) -> Found:
    """With the ledger's own names for the metrics."""
    names = {}
    if found.is_submission:
        is_lower = bool(ledger.metrics) and all(name.islower() for name in ledger.metrics)
        names = {name: name.lower() if is_lower else name for name in (PUBLIC, PRIVATE)}
        names[PUBLIC] = ledger.column(public_metric(ledger.metrics) or names[PUBLIC])
    cells = found.experiment.metrics.items()
    metrics = {ledger.column(names.get(name, name)): cell for name, cell in cells}
    return found._replace(experiment=found.experiment._replace(metrics=metrics))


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
        params={**old.params, **new.params} if old.id in new.keys else {**new.params, **old.params},
        verdict=new.verdict if is_passing or (new.verdict and old.id in new.keys) else old.verdict,
        commit=old.commit or new.commit,
        keys=tuple(dict.fromkeys(key for key in (*old.keys, *new.keys) if key != old.id)),
    )


def _words(change: str) -> str:
    return " ".join(change.casefold().split())
