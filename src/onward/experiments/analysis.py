"""What the numbers say: the best, what is waiting, and how local scores predict public ones."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import combinations
from statistics import correlation, median
from typing import NamedTuple

from onward.experiments import objective, scores, seeds, verdicts
from onward.experiments.seeds import Variant
from onward.model import Experiment, Ledger

LEAST_PAIRS = 5  # for a rank correlation, and for a line to be far off
MAGNITUDE = 50  # times apart, for scores that should be alike
SPREADS = 6  # off the line, in robust standard deviations
MAD_TO_DEVIATION = 1.4826  # turns a median absolute deviation into a standard one
SLOPE_SAMPLE = 40  # pairs, which are enough for the line's slope
CHANCE, NEAR_CHANCE, WELL_ABOVE_CHANCE = 0.5, 0.02, 0.6  # as for an AUC
# Among a few runs, a gap between the two scores is wild if it is this share of the local one, and
# so many times the largest of the other runs' gaps.
WILD_GAP, WILD_TIMES = 0.25, 5


class ScorePair(NamedTuple):
    row: Experiment
    local: float
    public: float


class Analysis:
    """What a ledger's numbers say. Each part is worked out when it is first asked for."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        goal = objective.of(ledger)
        self.main = goal.metric  # the metric that ranks the experiments; empty if none does
        self.direction = goal.direction or scores.HIGHER
        self.is_assumed = not goal.direction  # nothing said which way is better
        self.is_set = goal.is_set  # the user has chosen the objective
        self.local = objective.local(ledger)  # such as OOF, if there is one
        self.public = objective.public(ledger.metrics)

    @cached_property
    def pairs(self) -> list[ScorePair]:
        """List the runs that have both a local and a public score."""
        public = scored(self._ledger, self.public)
        local = {row.id: number for row, number in scored(self._ledger, self.local)}
        return [ScorePair(row, local[row.id], number) for row, number in public if row.id in local]

    @cached_property
    def outliers(self) -> list[ScorePair]:
        """List the pairs whose public score is far off for their local one."""
        pairs = self.pairs
        if len(pairs) < LEAST_PAIRS:
            far = {pair.row.id for pair in (*_off_scale(pairs), *_with_wild_gap(pairs))}
        else:
            far = {pair.row.id for pair in _off_line(pairs)}
        at_chance = {pair.row.id for pair in pairs if self.is_chance(pair.public, pair.local)}
        # If several are, and no other, the board has another scale.
        if len(at_chance) < len(pairs) or len(pairs) == 1:
            far |= at_chance
        return [pair for pair in pairs if pair.row.id in far]

    def is_chance(self, score: float, expected: float) -> bool:
        """Tell whether a score is no better than guessing, where a good one was to be expected."""
        is_expected_good = self.direction == scores.HIGHER and WELL_ABOVE_CHANCE <= expected <= 1
        return is_expected_good and score <= CHANCE + NEAR_CHANCE

    @cached_property
    def outlier_ids(self) -> set[str]:
        """Return the ids of the outliers' rows."""
        return {pair.row.id for pair in self.outliers}

    @cached_property
    def ranked(self) -> list[Variant]:
        """Rank the runs by the main metric, the best first."""
        # Where nobody said which way is better, a wild result is likelier a fault than a record.
        return ranked(self._ledger, self.main, self.outlier_ids if self.is_assumed else ())

    @cached_property
    def ranked_locally(self) -> list[Variant]:
        """Rank the runs by the local score, the best first."""
        if self.local == self.main:
            return self.ranked
        return ranked(self._ledger, self.local, self.outlier_ids)

    @property
    def best(self) -> Experiment | None:
        """Return the best run by the main metric, if any has that score."""
        return self.ranked[0].rows[0] if self.ranked else None

    @property
    def best_local(self) -> Experiment | None:
        """Return the best run by the local score, unless it is also the best by the main one."""
        leaders = self.ranked_locally[0].rows if self.ranked_locally else []
        return leaders[0] if leaders and self.best not in leaders else None

    @cached_property
    def waiting(self) -> list[Experiment]:
        """List the runs whose score is pending."""
        return [
            row
            for row in self._ledger.rows
            if row.metrics.get(self.public or self.main, "").lower() == scores.PENDING
            and not verdicts.was_rejected(row)
        ]

    @cached_property
    def correlation(self) -> float | None:
        """Return Spearman's correlation of local and public scores, if there are enough."""
        local = _ranks([pair.local for pair in self.pairs])
        public = _ranks([pair.public for pair in self.pairs])
        is_varied = len(set(local)) > 1 and len(set(public)) > 1
        return correlation(local, public) if len(self.pairs) >= LEAST_PAIRS and is_varied else None


def analyse(ledger: Ledger) -> Analysis:
    """Return what the ledger's numbers say."""
    return Analysis(ledger)


def scored(ledger: Ledger, metric: str) -> list[tuple[Experiment, float]]:
    """Return each run that has this score, with its value, but for those that failed."""
    return scored_towards(ledger, metric, objective.direction(ledger, metric))


def scored_towards(ledger: Ledger, metric: str, direction: str) -> list[tuple[Experiment, float]]:
    """The same, for a caller that has the directions of many metrics at hand."""
    is_lower = direction == scores.LOWER
    runs = []
    for row in ledger.rows:
        cell = row.metrics.get(metric)
        if not cell or (number := scores.value(cell)) is None or verdicts.has_failed(row):
            continue
        # A run that failed without saying so has often logged 0.000000.
        is_blank = number == 0 and is_lower and cell.startswith("0.0000")
        if not is_blank or verdicts.status(row) == verdicts.KEEP:
            runs.append((row, number))
    return _in_one_unit(runs, metric)


def _in_one_unit(
    runs: list[tuple[Experiment, float]], metric: str
) -> list[tuple[Experiment, float]]:
    """Convert the values to the first unit that occurs, so that 900ms ranks below 1.2s."""
    cells = (row.metrics[metric] for row, _ in runs)
    units = ["" if cell[-1].isdigit() else scores.unit(cell) for cell in cells]
    first = next(filter(None, units), "")
    if not first:
        return runs
    return [
        (row, number * scores.UNITS[unit or first] / scores.UNITS[first])
        for (row, number), unit in zip(runs, units, strict=True)
    ]


def ranked(ledger: Ledger, metric: str, without: Collection[str] = ()) -> list[Variant]:
    """Rank the runs that may be called the best, with the seeds of a change as one."""
    runs = [
        (row, number)
        for row, number in scored(ledger, metric)
        if verdicts.may_be_best(row)
        and row.id not in without
        and not row.params.get("fold", "").isdigit()
    ]
    sign = 1 if objective.direction(ledger, metric) == scores.LOWER else -1
    return sorted(seeds.variants(runs, metric, sign), key=lambda variant: sign * variant.mean)


def _with_wild_gap(pairs: Sequence[ScorePair]) -> list[ScorePair]:
    """Return the pair whose two scores are far apart, if those of two others or more agree."""

    def gap(pair: ScorePair) -> float:
        return abs(pair.public / pair.local - 1)

    by_gap = sorted((pair for pair in pairs if pair.local), key=gap)
    if len(by_gap) < 3:
        return []
    *_, second, widest = by_gap
    return [widest] if gap(widest) > max(WILD_GAP, WILD_TIMES * gap(second)) else []


def _off_scale(pairs: Sequence[ScorePair]) -> list[ScorePair]:
    """Return the pairs whose two scores are orders of magnitude apart."""
    wild = [
        pair
        for pair in pairs
        if pair.local
        and pair.public
        and abs(math.log(abs(pair.public)) - math.log(abs(pair.local))) >= math.log(MAGNITUDE)
    ]
    # Several that are all alike are only on two scales, such as 0.87 and 87.
    ratios = [abs(pair.public / pair.local) for pair in wild]
    return [] if len(wild) == len(pairs) > 1 and max(ratios) < 2 * min(ratios) else wild


def _off_line(pairs: Sequence[ScorePair]) -> list[ScorePair]:
    """Return the pairs far off the line of all. It is fitted by medians, so none can pull it."""
    ordered = sorted(pairs, key=lambda pair: pair.local)
    sample = ordered[:: max(len(ordered) // SLOPE_SAMPLE, 1)]
    slopes = [
        (b.public - a.public) / (b.local - a.local)
        for a, b in combinations(sample, 2)
        if b.local > a.local
    ]
    slope = median(slopes) if slopes else 0
    offsets = [pair.public - slope * pair.local for pair in pairs]
    usual_offset = median(offsets)
    distances = [abs(offset - usual_offset) for offset in offsets]
    # A few points can lie on a line by luck, so the gap must be large beside the scores' range too.
    centre = median([pair.public for pair in pairs])
    scores_range = median([abs(pair.public - centre) for pair in pairs])
    limit = max(SPREADS * MAD_TO_DEVIATION * median(distances), scores_range, abs(centre) / 500)
    # The line says little of a run far from the others, such as a baseline: its own gap counts.
    usual_local = median([pair.local for pair in pairs])
    usual_gap = median([pair.public - pair.local for pair in pairs])
    return [
        pair
        for pair, distance in zip(pairs, distances, strict=True)
        if distance > limit
        and abs(pair.public - pair.local - usual_gap) > WILD_GAP * abs(pair.local - usual_local)
    ]


def _ranks(numbers: Sequence[float]) -> list[int]:
    """Return each number's rank, doubled so that ties share a whole number."""
    ordered = sorted(numbers)
    return [bisect_left(ordered, number) + bisect_right(ordered, number) for number in numbers]
