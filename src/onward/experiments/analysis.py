"""What the numbers say: the best, what is waiting, and how local scores predict public ones."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from statistics import correlation, median
from typing import NamedTuple

from onward.experiments import noise, objective, scores
from onward.experiments.noise import Variant
from onward.experiments.objective import direction
from onward.model import MINOR_WORDS, Experiment, Ledger

LEAST_PAIRS = 5  # for a rank correlation, and for a line to be far off
MAGNITUDE = 50  # times apart, for scores that should be alike
SAME_IDEA = 0.6  # of the words of two changes
SPREADS = 6  # off the line, in robust standard deviations


class Pair(NamedTuple):
    row: Experiment
    local: float
    public: float


class Analysis(NamedTuple):
    main: str  # the metric that ranks the experiments; empty if none does
    local: str  # such as OOF, if there is one
    public: str
    direction: str
    is_assumed: bool  # nothing said which way is better
    is_set: bool  # the user has chosen the objective
    ranked: list[Variant]  # by the main metric, the best first
    ranked_locally: list[Variant]
    waiting: list[Experiment]
    pairs: list[Pair]
    correlation: float | None
    outliers: list[Pair]

    @property
    def best(self) -> Experiment | None:
        return self.ranked[0].rows[0] if self.ranked else None

    @property
    def best_local(self) -> Experiment | None:
        """Where that is another one."""
        first = self.ranked_locally[0].rows if self.ranked_locally else []
        return first[0] if first and self.best not in first else None


def scored(ledger: Ledger, name: str) -> list[tuple[Experiment, float]]:
    """Without the runs that failed. One that did not say so has often logged 0.000000."""
    is_lower = direction(ledger, name) == scores.LOWER
    failures = set(filter(scores.has_failed, {row.verdict for row in ledger.rows}))
    found = []
    for row in ledger.rows:
        if (cell := row.metrics.get(name)) and (number := scores.value(cell)) is not None:
            is_blank = (
                number == 0 and is_lower and cell.startswith("0.0000") and row.verdict != "keep"
            )
            if not (is_blank or row.verdict in failures):
                found.append((row, number))
    return found


def ranked(ledger: Ledger, name: str, without: Collection[str] = ()) -> list[Variant]:
    """Those that may be called the best, with the seeds of a change as one."""
    verdicts = set(filter(scores.may_be_best, {row.verdict for row in ledger.rows}))
    found = [
        (r, n) for r, n in scored(ledger, name) if r.verdict in verdicts and r.id not in without
    ]
    found = [(row, n) for row, n in found if not row.params.get("fold", "").isdigit()]
    sign = 1 if direction(ledger, name) == scores.LOWER else -1
    found.sort(key=lambda each: sign * each[1])
    return sorted(noise.groups(found, name), key=lambda group: sign * group.mean)


def analyse(ledger: Ledger) -> Analysis:
    local, public = objective.local(ledger), objective.public(ledger.metrics)
    main, way, is_set = objective.of(ledger)
    at_home = {row.id: number for row, number in scored(ledger, local)} if public else {}
    pairs = [
        Pair(row, at_home[row.id], n) for row, n in scored(ledger, public) if row.id in at_home
    ]
    outliers = _outliers(pairs)
    # Where nobody said which way is better, a wild result is more likely a fault than a record.
    wild = {pair.row.id for pair in outliers}
    order = ranked(ledger, main, () if way else wild)
    waiting = [
        row
        for row in ledger.rows
        if row.metrics.get(public or main, "").lower() == scores.PENDING
        and not scores.was_rejected(row.verdict)
    ]
    return Analysis(
        main, local, public, way or scores.HIGHER, not way, is_set, order,
        order if local == main else ranked(ledger, local, wild),
        waiting, pairs, _spearman(pairs), outliers,
    )  # fmt: skip


def earlier_tries(ledger: Ledger, new: Experiment) -> list[Experiment]:
    """True repeats, and discarded runs of the same idea. A shared seed makes no repeat."""
    change, own = new.change.casefold().split(), noise.settings(new, with_seed=True)
    words, knobs = _stems(new.change), noise.settings(new)
    rejections = set(filter(scores.was_rejected, {row.verdict for row in ledger.rows}))

    def is_try(row: Experiment) -> bool:
        if row.verdict in rejections and not scores.has_failed(row.verdict):
            theirs = _stems(row.change)
            if len(words & theirs) > SAME_IDEA * len(words | theirs):
                return True
        is_same = row.change.casefold().split() == change
        if not (own and row.params):
            return is_same
        is_kin = is_same or (
            len(knobs) > 1 and len(row.params) >= len(own) and words & _stems(row.change)
        )
        return bool(is_kin) and noise.settings(row, with_seed=True) == own

    return list(filter(is_try, ledger.rows))


def _stems(change: str) -> set[str]:
    return {word[:5] for word in scores.words(change) if word not in MINOR_WORDS}


def _outliers(pairs: Sequence[Pair]) -> list[Pair]:
    """Far off the others' line or, while they are few, off by orders of magnitude."""
    if len(pairs) < LEAST_PAIRS:
        wild = [
            p
            for p in pairs
            if p.local
            and p.public
            and abs(math.log(abs(p.public)) - math.log(abs(p.local))) >= math.log(MAGNITUDE)
        ]
        # Several that are all alike are only on two scales, such as 0.87 and 87.
        ratios = [abs(pair.public / pair.local) for pair in wild]
        return [] if len(wild) == len(pairs) > 1 and max(ratios) < 2 * min(ratios) else wild
    # Medians throughout, so that an outlier cannot pull the line towards itself.
    ordered = sorted(pairs, key=lambda pair: pair.local)
    sample = ordered[:: max(len(ordered) // 40, 1)]
    slope = median(
        [
            (b.public - a.public) / (b.local - a.local)
            for a in sample
            for b in sample
            if b.local > a.local
        ]
        or [0]
    )
    offsets = [pair.public - slope * pair.local for pair in pairs]
    middle, centre = median(offsets), median([pair.public for pair in pairs])
    spread = 1.4826 * median([abs(offset - middle) for offset in offsets])
    # A few points can lie on a line by luck, so the gap must be large beside the scores' range too.
    least = max(
        SPREADS * spread, median([abs(p.public - centre) for p in pairs]), abs(centre) / 500
    )
    return [
        pair for pair, offset in zip(pairs, offsets, strict=True) if abs(offset - middle) > least
    ]


def _spearman(pairs: Sequence[Pair]) -> float | None:
    xs, ys = _ranks([pair.local for pair in pairs]), _ranks([pair.public for pair in pairs])
    is_varied = len(set(xs)) > 1 and len(set(ys)) > 1
    return correlation(xs, ys) if len(pairs) >= LEAST_PAIRS and is_varied else None


def _ranks(numbers: Sequence[float]) -> list[int]:
    """Doubled, so that ties share a whole number."""
    ordered = sorted(numbers)
    return [bisect_left(ordered, each) + bisect_right(ordered, each) for each in numbers]
