"""What each chart shows. `draw_svg.py` draws it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from onward.base import dates
from onward.base.text import clip
from onward.experiments import analysis, objective, scores, verdicts
from onward.experiments.analysis import Analysis
from onward.experiments.seeds import Variant
from onward.model import Experiment, Ledger, TimelineEvent

# How a series is drawn.
DOTS, DISCARDS, STEPS, FLAGS = "dots", "discards", "steps", "flags"
PASSES, FAILURES = "passes", "failures"
MOST_RUNS = 60  # of checks
MOST_ASIDE = 300  # discards, and outliers


class Point(NamedTuple):
    x: float
    y: float
    label: str = ""  # for whoever points at it
    mark: str = ""  # written beside it
    error: float = 0
    base: float = 0  # on which a bar stands


class Series(NamedTuple):
    name: str
    style: str
    ink: str  # a colour of the theme
    points: Sequence[Point]


class Chart(NamedTuple):
    title: str
    x_title: str
    series: Sequence[Series]
    is_counted: bool = True  # x is a row's number
    remark: str = ""


def of_ledger(ledger: Ledger, analysed: Analysis, metric: str = "") -> list[Chart]:
    """Chart this metric, or else the main ones, over time; and local scores against public."""
    metrics = [metric] if metric else dict.fromkeys((analysed.local, analysed.main))
    charts = [
        _progress(ledger, analysed, name) for name in metrics if analysis.scored(ledger, name)
    ]
    if analysed.pairs:
        charts.append(_local_against_public(analysed))
    return charts


def _progress(ledger: Ledger, analysed: Analysis, metric: str) -> Chart:
    direction = objective.direction(ledger, metric) or scores.HIGHER
    outliers = analysed.outlier_ids if metric == analysed.public else set()
    points = [
        (row, _point(row, row.n, number, Variant(metric, [row], [number]).spread))
        for row, number in analysis.scored(ledger, metric)
    ]
    series = _by_verdict(points, outliers, is_counted=True)
    if steps := _best_so_far(analysis.ranked(ledger, metric, outliers), direction):
        series.insert(0, Series("best so far", STEPS, "good", steps))
    remark = f"{direction} is better"
    if any(point.error for _, point in points):
        remark += "; bars: spread of the folds"
    days = sorted(row.date[:10] for row in ledger.rows if row.date[:4].isdigit())
    return Chart(f"{metric} over time", _with_period("experiment", days), series, remark=remark)


def _best_so_far(variants: Sequence[Variant], direction: str) -> list[Point]:
    """Return the corners of a line of steps. Seeds count by their mean, once the last is in."""
    better = min if direction == scores.LOWER else max
    means = [(max(row.n for row in variant.rows), variant.mean) for variant in variants]
    corners: list[Point] = []
    for n, mean in sorted(means):
        if corners:
            best = corners[-1].y
            corners += [Point(n, best), Point(n, better(best, mean))]
        else:
            corners.append(Point(n, mean))
    return corners


def _local_against_public(analysed: Analysis) -> Chart:
    points = [(pair.row, _point(pair.row, pair.local, pair.public)) for pair in analysed.pairs]
    series = _by_verdict(points, analysed.outlier_ids, is_counted=False)
    remark = "" if analysed.correlation is None else f"rank correlation {analysed.correlation:.2f}"
    title = f"{analysed.local} against {analysed.public}"
    return Chart(title, analysed.local, series, is_counted=False, remark=remark)


def _point(row: Experiment, x: float, y: float, error: float = 0) -> Point:
    return Point(x, y, f"#{row.n} {clip(row.change, 80)} {row.date}".strip(), f"#{row.n}", error)


def _by_verdict(
    points: Sequence[tuple[Experiment, Point]], outliers: Collection[str], *, is_counted: bool
) -> list[Series]:
    """Part the points into ordinary runs, discards and outliers."""
    ordinary, discards, flagged = [], [], []
    for row, point in points:
        if row.id in outliers:
            flagged.append(point)
        elif verdicts.may_be_best(row):
            ordinary.append(point)
        else:
            discards.append(point)
    xs = [] if is_counted else [point.x for point in ordinary]
    ys = heights(ordinary)

    def in_view(point: Point) -> Point:
        """Move a point that would flatten the rest to the edge, and mark it with its value."""
        x, y = _near(point.x, xs), _near(point.y, ys)
        if (x, y) == (point.x, point.y):
            return point
        value = point.y if y != point.y else point.x
        return Point(x, y, point.label, f"{point.mark}: {value:.5g}")

    every = [
        Series("experiment", DOTS, "accent", ordinary),
        Series("discarded", DISCARDS, "muted", list(map(in_view, discards[-MOST_ASIDE:]))),
        Series("outlier", FLAGS, "bad", list(map(in_view, flagged[-MOST_ASIDE:]))),
    ]
    return [series for series in every if series.points]


def heights(points: Sequence[Point]) -> list[float]:
    """Return the lower and the upper end of each point's error bar."""
    return [y for point in points for y in (point.y - point.error, point.y + point.error)]


def _near(value: float, others: Sequence[float]) -> float:
    """Return the value, or the nearest to it that is not far outside the others' range."""
    low, high = min(others, default=value), max(others, default=value)
    margin = (high - low) / 4 or abs(low) / 10 or 1
    return min(max(value, low - margin), high + margin)


def _with_period(title: str, days: Sequence[str]) -> str:
    if not days:
        return title
    return f"{title}, {days[0]}" if days[0] == days[-1] else f"{title}, {days[0]} to {days[-1]}"


def of_checks(events: Sequence[TimelineEvent]) -> list[Chart]:
    """Chart the runs of tests on the timeline, as bars of those passed under those failed."""
    runs = [event for event in events if event.passed is not None][-MOST_RUNS:]
    if not runs:
        return []
    passes, failures = [], []
    for number, event in enumerate(runs, 1):
        label = f"{dates.local(event.date, '%b %d %H:%M')}: {clip(event.text, 160)}"
        passes.append(Point(number, event.passed or 0, label))
        failures.append(Point(number, event.failed or 0, label, base=event.passed or 0))
    series = [Series("passed", PASSES, "good", passes), Series("failed", FAILURES, "bad", failures)]
    days = [dates.local(event.date) for event in runs]
    return [Chart("Checks over time", _with_period("run", days), series)]
