"""What the numbers say: the best, what is waiting, and how local scores predict public ones."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from statistics import correlation, median
from typing import NamedTuple

from onward.experiments import scores
from onward.model import Experiment, Ledger

LEAST_PAIRS = 5  # for a rank correlation, and for a line to be far off
MAGNITUDE = 50  # times apart, for scores that should be alike
SPREADS = 6  # off the line, in robust standard deviations


class Pair(NamedTuple):
    row: Experiment
    local: float
    public: float


class Analysis(NamedTuple):
    main: str  # the metric that ranks the experiments; empty if none has a number
    local: str  # such as OOF, if there is one
    public: str
    direction: str
    is_assumed: bool  # nothing said which way is better
    best: Experiment | None
    best_local: Experiment | None  # where that is another one
    waiting: list[Experiment]
    pairs: list[Pair]
    correlation: float | None
    outliers: list[Pair]


def public_metric(names: Iterable[str]) -> str:
    return next(
        (n for n in names if _has(n, scores.PUBLIC_WORDS) and not _has(n, {"private", "rank"})), ""
    )


def direction(ledger: Ledger, name: str) -> str:
    """As given, else by its name, else that of its counterpart: OOF and LB are one measure."""
    pair = (_local_metric(ledger.metrics), public_metric(ledger.metrics))
    names = [name, *(pair if name in pair else ())]
    ways = (way for n in names for way in (ledger.metrics.get(n), scores.usual_direction(n)) if way)
    given = (way for n in names if (way := ledger.metrics.get(n)))
    return next(given, "") or next(ways, "")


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


def analyse(ledger: Ledger) -> Analysis:
    local, public = _local_metric(ledger.metrics), public_metric(ledger.metrics)
    others = sorted(ledger.metrics, key=lambda name: _has(name, scores.RESOURCE_WORDS))
    values = {name: scored(ledger, name) for name in filter(None, (public, local))}
    main = next(
        (
            n
            for n in (public, local, *others)
            if n and (values.get(n) or values.setdefault(n, scored(ledger, n)))
        ),
        "",
    )
    at_home = {row.id: number for row, number in values.get(local, ())}
    pairs = [
        Pair(row, at_home[row.id], n) for row, n in values.get(public, ()) if row.id in at_home
    ]
    outliers, way = _outliers(pairs), direction(ledger, main)
    # Where nobody said which way is better, a wild result is more likely a fault than a record.
    wild = {pair.row.id for pair in outliers}
    doubtful = set() if way else wild
    best = _best([each for each in values.get(main, ()) if each[0].id not in doubtful], way)
    best_local = _best(
        [each for each in values.get(local, ()) if each[0].id not in wild], direction(ledger, local)
    )
    awaited = public or main
    waiting = [
        row
        for row in ledger.rows
        if row.metrics.get(awaited, "pending").lower() == "pending"
        and not (row.verdict and scores.was_rejected(row.verdict))
    ]
    return Analysis(
        main, local, public, way or scores.HIGHER, not way, best,
        None if best_local is best else best_local, waiting, pairs, _spearman(pairs), outliers,
    )  # fmt: skip


def earlier_tries(ledger: Ledger, new: Experiment) -> list[Experiment]:
    """Those with the same change, in any letter case, or with the same parameters."""
    change = new.change.casefold().split()
    wanted = {name.casefold(): _setting(text) for name, text in new.params.items()}

    def is_alike(params: Mapping[str, str]) -> bool:
        same = (wanted.get(name.casefold()) == _setting(text) for name, text in params.items())
        return len(params) == len(wanted) > 0 and all(same)

    return [r for r in ledger.rows if r.change.casefold().split() == change or is_alike(r.params)]


def _setting(text: str) -> str | float:
    """So that 1e-3 is 0.001."""
    number = scores.value(text) if text[-1:].isdigit() else None
    return text.casefold() if number is None else number


def _has(name: str, words: Iterable[str]) -> bool:
    return not set(scores.words(name)).isdisjoint(words)


def _local_metric(names: Iterable[str]) -> str:
    found = [n for n in names if _has(n, scores.LOCAL_WORDS) and not _has(n, {"std", "time"})]
    return min(found, key=lambda name: not _has(name, ("oof", "cv")), default="")


def _best(found: Sequence[tuple[Experiment, float]], way: str) -> Experiment | None:
    choose = min if way == scores.LOWER else max
    return choose(found, key=lambda each: each[1])[0] if found else None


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
