"""Where a chart's points and ticks lie in the page's own SVG, which takes its colours from CSS."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from onward.report.charts import FAILURES, PASSES, Chart

WIDTH, HEIGHT = 360, 200
LEFT, RIGHT, TOP, BOTTOM = 48, 348, 16, 174
MOST_POINTS = 1_000  # of a series; more would only make the page heavy


class Axis(NamedTuple):
    low: float
    high: float
    start: int
    end: int
    ticks: Sequence[float]

    def place(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)


class Drawing(NamedTuple):
    chart: Chart
    x: Axis
    y: Axis
    bar: float  # the width of one


def lay_out(chart: Chart) -> Drawing:
    xs = [point.x for series in chart.series for point in series.points]
    ys = [point.y for series in chart.series for point in series.points]
    has_bars = any(series.style in (PASSES, FAILURES) for series in chart.series)
    x = _axis([*xs, 0.6, max(xs) + 0.4] if has_bars else xs, LEFT, RIGHT, whole=chart.is_counted)
    y = _axis([0, 1, *ys] if has_bars else ys, BOTTOM, TOP, whole=has_bars)
    thinned = [
        each._replace(points=each.points[:: -math.ceil(len(each.points) / MOST_POINTS)][::-1])
        for each in chart.series
    ]
    bar = min(round(0.7 * (x.place(2) - x.place(1)), 1), 28)
    return Drawing(chart._replace(series=thinned), x, y._replace(low=0) if has_bars else y, bar)


def _axis(values: Sequence[float], start: int, end: int, *, whole: bool) -> Axis:
    low, high = (max(-1e300, min(each, 1e300)) for each in (min(values), max(values)))
    margin = max((high - low) * 0.06, abs(high) * 1e-9) if high > low else abs(high) / 10 or 1
    low, high = low - margin, high + margin
    rough = max((high - low) / 5, 1e-300)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = max(next(unit * n for n in (1, 2, 5, 10, 20) if unit * n >= rough), whole)
    ticks = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return Axis(low, high, start, end, ticks)
