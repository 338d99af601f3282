"""What has gone to the leaderboard: how much today, and which two to pick at the end."""

import time
from itertools import islice
from typing import NamedTuple

from onward.base import dates
from onward.experiments import analysis, noise, objective, scores
from onward.experiments.analysis import Analysis
from onward.model import Experiment, Ledger


class FinalPick(NamedTuple):
    row: Experiment
    metric: str
    place: int  # by that metric, among the submitted


def made(ledger: Ledger) -> list[Experiment]:
    """Return the rows that have a public score, or are waiting for one."""
    public = objective.public(ledger.metrics)
    return [row for row in ledger.rows if scores.is_number_or_pending(row.metrics.get(public, ""))]


def today(ledger: Ledger) -> list[Experiment]:
    """Return those submitted since midnight in UTC, when Kaggle's day begins."""
    midnight = time.time() // dates.DAY * dates.DAY
    return [
        row
        for row in made(ledger)
        if dates.seconds(row.params.get(noise.SUBMITTED, row.date)) >= midnight
    ]


def quota(ledger: Ledger) -> int:
    """Return how many submissions a day allows, or 0 if that is not known."""
    text = objective.setting(ledger, objective.QUOTA)
    return int(text[:6]) if text.isdecimal() else 0


def final_picks(ledger: Ledger, analysed: Analysis) -> list[FinalPick]:
    """Pick one by the local score and one by the public, as either may mislead; or none."""
    submitted = {row.id for row in made(ledger)} - analysed.outlier_ids
    rankings = {analysed.local: analysed.ranked_locally, analysed.main: analysed.ranked}

    def best_two(metric: str) -> list[FinalPick]:
        ranking = rankings[metric] if metric in rankings else analysis.ranked(ledger, metric)
        sent = ([row for row in variant.rows if row.id in submitted] for variant in ranking)
        leaders = islice(filter(None, sent), 2)
        return [FinalPick(seeds[0], metric, place) for place, seeds in enumerate(leaders, 1)]

    candidates = best_two(analysed.local) + best_two(analysed.public)
    chosen: dict[str, FinalPick] = {}
    for pick in sorted(candidates, key=lambda pick: pick.place):
        chosen.setdefault(pick.row.id, pick)
    return list(chosen.values())[:2] if len(chosen) > 1 else []
