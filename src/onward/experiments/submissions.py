"""What has gone to the leaderboard: how much today, how its scores move, and which two to pick.

A row holds one submission, with its `ref`, `file` and `message`. `content` is the file's
fingerprint, and `read` and `earlier` are the last two readings of its score, as "869 at DATE".
"""

import time
from itertools import islice
from typing import NamedTuple

from onward.base import dates
from onward.experiments import analysis, objective, scores, seeds, verdicts
from onward.experiments.analysis import Analysis
from onward.model import Experiment, Ledger, new_id

SLUG = r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}"  # a competition's name
FIELDS = ("ref", "file", "message")


class Reading(NamedTuple):
    value: float
    date: str


class FinalPick(NamedTuple):
    row: Experiment
    metric: str
    place: int  # by that metric, among the submitted


def made(ledger: Ledger) -> list[Experiment]:
    """Return the rows that have a public score, or are waiting for one."""
    public = objective.public(ledger.metrics)
    return [row for row in ledger.rows if scores.is_number_or_pending(row.metrics.get(public, ""))]


def sent_at(row: Experiment) -> str:
    return row.params.get(seeds.SUBMITTED, row.date)


def is_of_today(date: str) -> bool:
    """Tell whether it is since midnight in UTC, when Kaggle's day begins."""
    return dates.seconds(date) >= time.time() // dates.DAY * dates.DAY


def today(ledger: Ledger) -> list[Experiment]:
    """Return the rows that were submitted today, whatever came of it."""
    public = objective.public(ledger.metrics)
    return [
        row
        for row in ledger.rows
        if row.submission or scores.is_number_or_pending(row.metrics.get(public, ""))
        if is_of_today(sent_at(row))
    ]


def another(row: Experiment, ledger: Ledger, id: str) -> Experiment:
    """Return a row for a further submission of this run, without the leaderboard's scores."""
    boards = objective.public(ledger.metrics), objective.private(ledger.metrics)
    return row._replace(
        id=id,
        n=0,
        metrics={name: cell for name, cell in row.metrics.items() if name not in boards},
        params={name: text for name, text in row.params.items() if name != seeds.SUBMITTED},
        keys=(),
        jobs={},
        outputs={},
        parents=(row.tag,),
        submission={},
    )


def set_refused_aside(ledger: Ledger, run: Experiment) -> Experiment:
    """If Kaggle refused the run's submission, give that a row of its own. Return the freed run."""
    public = objective.public(ledger.metrics)
    reason = run.metrics.get(public, "")
    if not verdicts.tells_of_failure(reason):
        return run
    freed = run._replace(metrics={n: cell for n, cell in run.metrics.items() if n != public})
    freed = freed._replace(submission={}, keys=())
    ledger.rows[ledger.rows.index(run)] = freed
    if run.submission or run.keys:
        aside = another(run, ledger, run.keys[-1] if run.keys else new_id())
        aside = aside._replace(n=ledger.next_number(), date=sent_at(run), metrics={}, status="")
        ledger.rows.append(aside._replace(verdict=reason, submission=run.submission))
    return freed


def with_reading(row: Experiment, public: str) -> Experiment:
    """Note that the public score was read just now, so that its trend is known if it moves."""
    cell, last = row.metrics.get(public, ""), row.submission.get("read", "")
    if not scores.is_number(cell):
        return row
    values, now = scores.history(cell), dates.local(dates.now(), dates.MINUTE)
    is_same = scores.is_same(last.partition(" at ")[0], values[-1])
    if is_same and len(values) == 1:  # most scores never move, and need no writing at each pull
        return row
    earlier = {} if is_same or not last else {"earlier": last}
    return row._replace(submission={**row.submission, **earlier, "read": f"{values[-1]} at {now}"})


def readings(row: Experiment, public: str) -> list[Reading]:
    """Return the last readings, the latest last; none if the score has been changed since."""
    texts = (row.submission.get(key, "").partition(" at ") for key in ("earlier", "read"))
    found = [Reading(n, date) for text, _, date in texts if (n := scores.value(text)) is not None]
    return found if found and found[-1].value == scores.value(row.metrics[public]) else []


def competition(ledger: Ledger) -> str:
    return objective.setting(ledger, objective.COMPETITION)


def quota(ledger: Ledger) -> int:
    """Return how many submissions a day allows, or 0 if that is not known."""
    text = objective.setting(ledger, objective.QUOTA)
    return int(text[:6]) if text.isdecimal() else 0


def final_picks(ledger: Ledger, analysed: Analysis) -> list[FinalPick]:
    """Pick one by the local score and one by the public, as either may mislead; or none."""
    public = analysis.scored(ledger, analysed.public)
    highest = max((number for _, number in public), default=0)
    at_chance = {row.id for row, number in public if analysed.is_chance(number, highest)}
    submitted = {row.id for row in made(ledger)} - analysed.outlier_ids - at_chance
    rankings = {analysed.local: analysed.ranked_locally, analysed.main: analysed.ranked}

    def best_two(metric: str) -> list[FinalPick]:
        ranking = rankings[metric] if metric in rankings else analysis.ranked(ledger, metric)
        sent = ([row for row in variant.rows if row.id in submitted] for variant in ranking)
        leaders = islice(filter(None, sent), 2)
        return [FinalPick(rows[0], metric, place) for place, rows in enumerate(leaders, 1)]

    candidates = best_two(analysed.local) + best_two(analysed.public)
    chosen: dict[str, FinalPick] = {}
    for pick in sorted(candidates, key=lambda pick: pick.place):
        chosen.setdefault(pick.row.id, pick)
    return list(chosen.values())[:2] if len(chosen) > 1 else []
