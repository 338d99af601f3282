"""What each chart shows, whichever way it is then drawn."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from onward.base import dates
from onward.base.text import clip
from onward.experiments import analysis, scores
from onward.model import Event, Ledger

# How a series is drawn.
DOTS, STEPS, FLAGS, PASSES, FAILURES = "dots", "steps", "flags", "passes", "failures"
MOST_RUNS = 60


class Point(NamedTuple):
    x: float
    y: float
    label: str = ""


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
        wild = {pair.row.id for pair in found.outliers}
        points = {
            p.row.id: Point(p.local, p.public, f"#{p.row.n} {clip(p.row.change, 80)}")
            for p in found.pairs
        }
        series = [
            Series("experiment", DOTS, [point for id, point in points.items() if id not in wild]),
            Series("outlier", FLAGS, [point for id, point in points.items() if id in wild]),
        ]
        remark = "" if found.correlation is None else f"rank correlation {found.correlation:.2f}"
        charts.append(
            _in_view(
                Chart(
                    f"{found.local} against {found.public}",
                    found.local,
                    found.public,
                    series,
                    False,
                    remark,
                )
            )
        )
    return charts


def _progress(ledger: Ledger, name: str, found: analysis.Analysis) -> Chart:
    way = analysis.direction(ledger, name) or scores.HIGHER
    wild = {pair.row.id for pair in found.outliers if name == found.public}
    usual, flagged = list[Point](), list[Point]()
    for row, number in analysis.scored(ledger, name):
        label = f"#{row.n} {clip(row.change, 80)} {row.date}".strip()
        (flagged if row.id in wild else usual).append(Point(row.n, number, label))
    best = accumulate((point.y for point in usual), min if way == scores.LOWER else max)
    series = [
        Series("best so far", STEPS, [Point(p.x, y) for p, y in zip(usual, best, strict=True)]),
        Series("experiment", DOTS, usual),
        Series("outlier", FLAGS, flagged),
    ]
    days = [row.date[:10] for row in ledger.rows if row.date[:4].isdigit()]
    span = f", {' to '.join(dict.fromkeys((min(days), max(days))))}" if days else ""
    return _in_view(
        Chart(f"{name} over time", f"experiment{span}", name, series, remark=f"{way} is better")
    )


def _in_view(chart: Chart) -> Chart:
    """An outlier that would flatten the rest is drawn at the edge, with its value."""
    *others, flags = chart.series
    ys = [point.y for series in others for point in series.points]
    if ys:
        margin = (max(ys) - min(ys)) / 4 or abs(ys[0]) / 10 or 1
        edge = (min(max(point.y, min(ys) - margin), max(ys) + margin) for point in flags.points)
        points = [
            Point(p.x, y, f"{p.label.split()[0]}: {p.y:g}")
            for p, y in zip(flags.points, edge, strict=True)
        ]
        flags = flags._replace(name="outlier, not to scale", points=points)
    return chart._replace(series=[series for series in (*others, flags) if series.points])


def of_checks(events: Sequence[Event]) -> list[Chart]:
    """The runs of tests on the timeline, as bars of those that passed under those that failed."""
    runs = [event for event in events if event.passed is not None][-MOST_RUNS:]
    passes, totals = [], []
    for number, event in enumerate(runs, 1):
        label = f"{dates.local(event.date, '%b %d %H:%M')}: {clip(event.text, 160)}"
        passes.append(Point(number, event.passed or 0, label))
        totals.append(Point(number, passes[-1].y + (event.failed or 0), label))
    series = [Series("failed", FAILURES, totals), Series("passed", PASSES, passes)]
    days = dict.fromkeys(dates.local(event.date) for event in (*runs[:1], *runs[-1:]))
    return [Chart("Checks over time", f"run, {' to '.join(days)}", "tests", series)] if runs else []
