"""What each chart shows. `draw_svg.py` draws it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from onward.base import dates
from onward.base.text import clip
from onward.experiments import analysis, objective, scores, verdicts, wording
from onward.experiments.analysis import Analysis
from onward.experiments.seeds import Variant
from onward.model import Experiment, Ledger, TimelineEvent

# The series, by their names in the legend.
BEST, RUN, DISCARDED, OUTLIER, OFF_SCALE = "best", "run", "discarded", "outlier", "off scale"
BEST_SO_FAR, PASSED, FAILED = "best so far", "passed", "failed"
# What the x axis counts.
TIME, NUMBER, SCORE = "time", "number", "score"
MOST_RUNS, MOST_CHECKS = 1_000, 60  # points in a chart
FEW = 30  # runs, which then have their numbers and the spread of their folds
LEAST_PERIOD = 3_600  # seconds; what happened within less is drawn by its number
POOR = 2  # times the range of the better three quarters of the runs, and behind those


class Point(NamedTuple):
    x: float
    y: float
    series: str
    reading: str = ""  # for whoever points at it
    label: str = ""  # written beside it, if there is room
    error: float = 0


class Chart(NamedTuple):
    title: str
    x_kind: str
    x_title: str
    points: Sequence[Point]


def of_ledger(ledger: Ledger, analysed: Analysis, metric: str = "") -> list[Chart]:
    """Chart this metric, or else the main ones; and local scores against public ones."""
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
    if metric == analysed.main:
        ranking = analysed.ranked
    else:
        ranking = analysis.ranked(ledger, metric, outliers)
    best = ranking[0].rows[0] if ranking else None
    every = analysis.scored(ledger, metric)
    stride = math.ceil(len(every) / MOST_RUNS)
    runs = [run for at, run in enumerate(every) if at % stride == 0 or run[0] is best]
    is_timed = _spans_time([row.date for row, _ in every])
    places = {row.id: dates.seconds(row.date) if is_timed else row.n for row, _ in every}

    points = []
    for row, score in runs:
        series = _series(row, best, row.id in outliers)
        spread = Variant(metric, [row], [score]).spread
        reading = _reading(row, metric)
        points.append(Point(places[row.id], score, series, reading, _label(row, series), spread))
    if len(points) > FEW:
        points = [point._replace(error=0) for point in points]
    points += _best_so_far(ranking, places, direction)

    title = f"{clip(metric, 30)} {'over time' if is_timed else 'by run'}"
    remarks = [f"{direction} is better"]
    if any(point.error for point in points):
        remarks.append("bars: folds' spread")
    if stride > 1:
        remarks.append(f"one run in {stride} is drawn")
    kind = TIME if is_timed else NUMBER
    return Chart(title, kind, "; ".join(remarks), _in_scale(points, direction))


def _local_against_public(analysed: Analysis) -> Chart:
    points = []
    for row, local, public in analysed.pairs[-MOST_RUNS:]:
        series = _series(row, analysed.best, row.id in analysed.outlier_ids)
        reading = _reading(row, analysed.local, analysed.public)
        points.append(Point(local, public, series, reading, _label(row, series)))
    points = _in_scale(points, analysed.direction)
    points = _mirrored(_in_scale(_mirrored(points), analysed.direction))
    x_title = clip(analysed.local, 20)
    title = f"{clip(analysed.public, 20)} against {x_title}"
    if analysed.correlation is not None:
        x_title += f"; rank correlation {analysed.correlation:.2f}"
    return Chart(title, SCORE, x_title, points)


def of_checks(events: Sequence[TimelineEvent]) -> list[Chart]:
    """Chart how many tests passed and failed in each run on the timeline."""
    runs = [event for event in events if event.passed is not None][-MOST_CHECKS:]
    if len(runs) < 2:
        return []
    is_timed = _spans_time([event.date for event in runs])
    points = []
    for number, event in enumerate(runs, 1):
        x = dates.seconds(event.date) if is_timed else number
        reading = f"{dates.local(event.date, dates.MINUTE)}: {clip(event.text, 160)}"
        points.append(Point(x, event.passed or 0, PASSED, reading))
        points.append(Point(x, event.failed or 0, FAILED, reading))
    if is_timed:
        return [Chart("Tests over time", TIME, "", points)]
    return [Chart("Tests by run", NUMBER, "", points)]


def _spans_time(moments: Sequence[str]) -> bool:
    seconds = list(map(dates.seconds, moments))
    return all(seconds) and max(seconds) - min(seconds) >= LEAST_PERIOD


def _series(row: Experiment, best: Experiment | None, is_outlier: bool) -> str:
    if row is best:
        return BEST
    if is_outlier:
        return OUTLIER
    return RUN if verdicts.may_be_best(row) else DISCARDED


def _label(row: Experiment, series: str) -> str:
    return f"#{row.n} best" if series == BEST else f"#{row.n}"


def _reading(row: Experiment, *metrics: str) -> str:
    """Word a run from its own cells, so that the text is true wherever its point is drawn."""
    facts = [f"{clip(name, 40)} {clip(wording.short(row.metrics[name]), 60)}" for name in metrics]
    facts += [verdicts.status(row), row.date]
    return f"#{row.n} {clip(row.change, 80)}: {', '.join(filter(None, facts))}"


def _best_so_far(
    ranking: Sequence[Variant], places: dict[str, float], direction: str
) -> list[Point]:
    """Return the corners of a line of steps. Seeds count by their mean, once the last is in."""
    better = min if direction == scores.LOWER else max
    means = [(max(places[row.id] for row in one.rows), one.mean) for one in ranking]
    corners: list[Point] = []
    for x, mean in sorted(means):
        if not corners:
            corners.append(Point(x, mean, BEST_SO_FAR))
        elif (record := better(corners[-1].y, mean)) != corners[-1].y:
            corners += [corners[-1]._replace(x=x), Point(x, record, BEST_SO_FAR)]
    return [*corners, corners[-1]._replace(x=max(places.values()))] if corners else []


def _in_scale(points: Sequence[Point], direction: str) -> list[Point]:
    """Move each point that would flatten the rest to the edge, and label it with its score."""
    kept = _without_poor([point for point in points if point.series in (BEST, RUN)], direction)
    if not kept:
        return list(points)
    heights = [y for point in kept for y in (point.y - point.error, point.y + point.error)]
    margin = (max(heights) - min(heights)) / 4 or abs(heights[0]) / 10 or 1
    low, high = min(heights) - margin, max(heights) + margin
    moved = []
    for point in points:
        y = min(max(point.y, low), high)
        if y == point.y or point.series in (BEST_SO_FAR, OFF_SCALE):
            moved.append(point._replace(y=y))
        else:
            label = f"{point.label}: {point.y:.5g}"
            moved.append(Point(point.x, y, OFF_SCALE, point.reading, label))
    return moved


def _without_poor(points: Sequence[Point], direction: str) -> list[Point]:
    """Return the points but for those far behind the rest, such as a baseline's."""
    if not points:
        return []
    best_first = sorted((point.y for point in points), reverse=direction != scores.LOWER)
    best, usual = best_first[0], best_first[(len(points) - 1) * 3 // 4]
    reach = (1 + POOR) * abs(best - usual)
    return [p for p in points if not reach or abs(best - p.y) <= reach or p.series == BEST]


def _mirrored(points: Sequence[Point]) -> list[Point]:
    return [point._replace(x=point.y, y=point.x) for point in points]
