"""What each chart shows. `drawing.py` draws it."""

from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import NamedTuple

from onward.base import dates
from onward.base.text import clip
from onward.experiments import analysis, noise, objective, scores
from onward.model import Experiment, Ledger, TimelineEvent

# How a series is drawn.
DOTS, DISCARDS, STEPS, FLAGS = "dots", "discards", "steps", "flags"
PASSES, FAILURES = "passes", "failures"
MOST_RUNS, MOST_ASIDE = 60, 300


class Point(NamedTuple):
    x: float
    y: float
    label: str = ""  # for whoever points at it
    mark: str = ""  # written beside it
    error: float = 0


class Series(NamedTuple):
    name: str
    style: str
    points: Sequence[Point]


class Chart(NamedTuple):
    title: str
    x_title: str
    y_title: str
    series: Sequence[Series]
    is_counted: bool = True  # x is a row's number
    remark: str = ""


def of_ledger(ledger: Ledger, found: analysis.Analysis, *metrics: str) -> list[Chart]:
    """Scores in the order of the experiments, with the best so far; and local against public."""
    names = dict.fromkeys(metrics or (found.local, found.main))
    charts = [_progress(ledger, name, found) for name in names if analysis.scored(ledger, name)]
    if found.pairs:
        points = [(p.row, _point(p.row, p.local, p.public)) for p in found.pairs]
        remark = "" if found.correlation is None else f"rank correlation {found.correlation:.2f}"
        series = _sorted_out(points, {pair.row.id for pair in found.outliers}, is_counted=False)
        title = f"{found.local} against {found.public}"
        charts.append(Chart(title, found.local, found.public, series, False, remark))
    return charts


def _point(row: Experiment, x: float, y: float, error: float = 0) -> Point:
    return Point(x, y, f"#{row.n} {clip(row.change, 80)} {row.date}".strip(), f"#{row.n}", error)


def _progress(ledger: Ledger, name: str, found: analysis.Analysis) -> Chart:
    way = objective.direction(ledger, name) or scores.HIGHER
    wild = {pair.row.id for pair in found.outliers if name == found.public}
    points = [
        (row, _point(row, row.n, number, noise.group([(row, number)], name).spread))
        for row, number in analysis.scored(ledger, name)
    ]
    # The seeds of a change count with their mean, once the last of them is in.
    means = sorted((max(r.n for r in g.rows), g.mean) for g in analysis.ranked(ledger, name, wild))
    best = list(accumulate((mean for _, mean in means), min if way == scores.LOWER else max))
    steps = [Point(n, y) for at, (n, _) in enumerate(means) for y in best[max(at - 1, 0) : at + 1]]
    series = [Series("best so far", STEPS, steps)] * bool(steps) + _sorted_out(points, wild)
    days = [row.date[:10] for row in ledger.rows if row.date[:4].isdigit()]
    span = f", {' to '.join(dict.fromkeys((min(days), max(days))))}" if days else ""
    bars = "; bars: spread of the folds" * any(point.error for _, point in points)
    return Chart(
        f"{name} over time", f"experiment{span}", name, series, remark=f"{way} is better{bars}"
    )


def _sorted_out(
    points: Sequence[tuple[Experiment, Point]], wild: Collection[str], *, is_counted: bool = True
) -> list[Series]:
    """An outlier or a discard that would flatten the rest is drawn at the edge, with its value."""
    styles: dict[str, list[Point]] = {DOTS: [], DISCARDS: [], FLAGS: []}
    for row, point in points:
        usual = DOTS if scores.may_be_best(row.verdict) else DISCARDS
        styles[FLAGS if row.id in wild else usual].append(point)

    def in_view(point: Point) -> Point:
        y = _near(point.y, [p.y + side * p.error for p in styles[DOTS] for side in (-1, 1)])
        x = point.x if is_counted else _near(point.x, [p.x for p in styles[DOTS]])
        value = f"{point.y:.5g}" if y != point.y else f"{point.x:.5g}"
        return point if (x, y) == point[:2] else Point(x, y, point.label, f"{point.mark}: {value}")

    names = {DOTS: "experiment", DISCARDS: "discarded", FLAGS: "outlier"}
    return [
        Series(names[style], style, own if style == DOTS else list(map(in_view, own[-MOST_ASIDE:])))
        for style, own in styles.items()
        if own
    ]


def _near(value: float, others: Sequence[float]) -> float:
    low, high = min(others, default=value), max(others, default=value)
    margin = (high - low) / 4 or abs(low) / 10 or 1
    return min(max(value, low - margin), high + margin)


def of_checks(events: Sequence[TimelineEvent]) -> list[Chart]:
    """The runs of tests on the timeline, as bars of those that passed under those that failed."""
    runs = [event for event in events if event.passed is not None][-MOST_RUNS:]
    passes, failures = [], []
    for number, event in enumerate(runs, 1):
        label = f"{dates.local(event.date, '%b %d %H:%M')}: {clip(event.text, 160)}"
        passes.append(Point(number, event.passed or 0, label))
        failures.append(Point(number, event.failed or 0, label))
    series = [Series("passed", PASSES, passes), Series("failed", FAILURES, failures)]
    days = dict.fromkeys(dates.local(event.date) for event in (*runs[:1], *runs[-1:]))
    return [Chart("Checks over time", f"run, {' to '.join(days)}", "tests", series)] if runs else []
