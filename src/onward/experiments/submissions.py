"""What has gone to the leaderboard: how much today, which two to pick, and how it ended."""

import time
from itertools import islice
from typing import NamedTuple

from onward.base import dates
from onward.experiments import analysis, noise, objective, scores
from onward.experiments.analysis import Analysis
from onward.model import Experiment, Ledger


class Pick(NamedTuple):
    row: Experiment
    metric: str
    place: int  # by that metric, among the submitted


def made(ledger: Ledger) -> list[Experiment]:
    public = objective.public(ledger.metrics)
    cells = ((row, row.metrics.get(public, "")) for row in ledger.rows)
    return [row for row, cell in cells if cell == scores.PENDING or scores.value(cell) is not None]


def today(ledger: Ledger) -> list[Experiment]:
    """Kaggle's day is UTC's."""
    midnight = time.time() // dates.DAY * dates.DAY
    return [
        r for r in made(ledger) if dates.seconds(r.params.get(noise.SUBMITTED, r.date)) >= midnight
    ]


def quota(ledger: Ledger) -> int:
    text = objective.setting(ledger, objective.QUOTA)
    return int(text[:6]) if text.isdecimal() else 0


def picks(ledger: Ledger, found: Analysis) -> list[Pick]:
    """One trusts the local score and one the public, since either may mislead."""
    sent = {row.id for row in made(ledger)} - {pair.row.id for pair in found.outliers}
    known = {found.local: found.ranked_locally, found.main: found.ranked}

    def in_order(metric: str) -> list[Pick]:
        groups = known[metric] if metric in known else analysis.ranked(ledger, metric)
        firsts = (next((r for r in group.rows if r.id in sent), None) for group in groups)
        return [Pick(row, metric, at) for at, row in enumerate(islice(filter(None, firsts), 2), 1)]

    local, public = in_order(found.local), in_order(found.public)
    chosen: dict[str, Pick] = {}
    for pick in (*local[:1], *public[:1], *local[1:2], *public[1:2]):
        chosen.setdefault(pick.row.id, pick)
    return list(chosen.values())[:2] if len(chosen) > 1 else []
