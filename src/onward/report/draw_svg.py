"""Have pygal draw the charts: for the page, and as a picture of their own."""

import math
import time
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import pygal
from pygal.style import Style

from onward.base import dates
from onward.errors import OnwardError
from onward.report import chart_data
from onward.report.chart_data import Chart, Point

WIDTH, HEIGHT = 420, 350
PLOT_WIDTH, PLOT_HEIGHT = 290, 190  # at the least, for telling which labels would overlap
FONT, LETTER = 12, 7.5  # a letter's height and width
MOST_TICKS, MOST_DATES = 5, 3.4  # steps along an axis
TINY = 1e-100  # a number that counts as 0
FONTS = "DejaVu Sans, Helvetica, Arial, Liberation Sans, Noto Sans, Noto Sans CJK SC, sans-serif"
ON_PAPER = {
    "accent": "#2a58c5",
    "good": "#12714e",
    "warn": "#8a5a00",
    "bad": "#b52f28",
    "muted": "#62676f",
    "text": "#1d2026",
    "line": "#e3e3de",
    "card": "#ffffff",
}
ON_THE_PAGE = {name: f"var(--{name})" for name in ON_PAPER}  # so that it follows the theme
# Each series with its colour, in the order of drawing.
INKS = {
    chart_data.BEST_SO_FAR: "good",
    chart_data.RUN: "accent",
    chart_data.DISCARDED: "muted",
    chart_data.OUTLIER: "bad",
    chart_data.OFF_SCALE: "warn",
    chart_data.BEST: "good",
    chart_data.PASSED: "good",
    chart_data.FAILED: "bad",
}
# Those whose labels are wanted however many points there are.
NAMED = (chart_data.OFF_SCALE, chart_data.OUTLIER)
TIME_STEPS = [60 * minutes for minutes in (20, 30, 60, 90, 120, 180, 240, 360, 480, 720)]

Span = tuple[float, float]


def as_svg(chart: Chart, inks: Mapping[str, str] = ON_THE_PAGE) -> str:
    names = [name for name in INKS if any(point.series == name for point in chart.points)]
    points = chart.points
    x_span = _span([point.x for point in points])
    y_span = _span([y for p in points for y in (p.y - p.error, p.y + p.error)])
    graph = pygal.XY(
        width=WIDTH,
        height=HEIGHT,
        margin=8,
        margin_bottom=34,  # pygal leaves no room for a last row of the legend that is not full
        margin_right=64,  # for the label of the last point
        title=chart.title,
        x_title=chart.x_title,
        xrange=x_span,
        range=y_span,
        x_labels=_x_ticks(chart.x_kind, x_span),
        y_labels=_ticks(_without_edges(points, y_span), is_whole=chart_data.PASSED in names),
        truncate_label=-1,
        truncate_legend=-1,
        legend_at_bottom=True,
        legend_at_bottom_columns=3,
        legend_box_size=9,
        print_labels=True,
        style=_style(names, inks),
        css=["file://style.css", "file://graph.css"],
        js=[],
        disable_xml_declaration=True,
    )
    labelled = _with_room_for_label(points, x_span, y_span)
    for name in names:
        is_line = name == chart_data.BEST_SO_FAR
        graph.add(
            name,
            [_value(point, point in labelled) for point in points if point.series == name],
            stroke=name in (chart_data.BEST_SO_FAR, chart_data.PASSED, chart_data.FAILED),
            show_dots=not is_line,
            dots_size=6 if name == chart_data.BEST else 3.5,
        )
    bars = [[(p.x, p.y - p.error), (p.x, p.y + p.error), None] for p in points if p.error]
    if bars:  # pygal has no error bars for dots, so they are one line with gaps
        graph.add(None, list(chain(*bars)), show_dots=False, allow_interruptions=True)
    return str(graph.render())


def picture(charts: Sequence[Chart], form: str) -> bytes:
    """Return the charts side by side, as "svg" or "png"."""
    frames = "".join(
        f'<svg x="{number * WIDTH}" width="{WIDTH}" height="{HEIGHT}">{as_svg(one, ON_PAPER)}</svg>'
        for number, one in enumerate(charts)
    )
    size = f'width="{WIDTH * len(charts)}" height="{HEIGHT}"'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{frames}</svg>'
    if form == "svg":
        return svg.encode()
    import resvg_py

    try:
        return bytes(resvg_py.svg_to_bytes(svg, zoom=2, background=ON_PAPER["card"]))
    except ValueError as error:
        raise OnwardError(f"the picture could not be made ({error}): try an .svg file") from None


def _style(names: Sequence[str], inks: Mapping[str, str]) -> Style:
    colours = [*(inks[INKS[name]] for name in names), inks["muted"]]  # the last for error bars
    return Style(
        background=inks["card"],
        plot_background=inks["card"],
        foreground=inks["muted"],
        foreground_strong=inks["text"],
        foreground_subtle=inks["muted"],
        guide_stroke_color=inks["line"],
        major_guide_stroke_color=inks["line"],
        guide_stroke_dasharray="none",
        major_guide_stroke_dasharray="none",
        colors=colours,
        value_colors=[inks["text"] for _ in colours],
        opacity=1,
        stroke_width=1.5,
        font_family=FONTS,
        title_font_size=FONT,
        legend_font_size=FONT,
        label_font_size=FONT,
        major_label_font_size=FONT,
        value_label_font_size=FONT - 1,
        value_font_size=7,  # pygal sets a label this far from its point
    )


def _value(point: Point, is_labelled: bool) -> dict[str, Any]:
    value: dict[str, Any] = {"value": (point.x, point.y), "tooltip": point.reading}
    if is_labelled:
        value["label"] = point.label
    if point.series in (chart_data.OFF_SCALE, chart_data.DISCARDED):
        value["node"] = {"style": "fill-opacity: 0.15"}
    return value


def _with_room_for_label(points: Sequence[Point], x_span: Span, y_span: Span) -> list[Point]:
    """Return the best point, and those whose labels would cover no other label and no dot."""

    def gap(one: Point, other: Point) -> tuple[float, float]:
        """Return how far the other lies to the right and below, in pixels."""
        across = (other.x - one.x) / (x_span[1] - x_span[0]) * PLOT_WIDTH
        return across, (one.y - other.y) / (y_span[1] - y_span[0]) * PLOT_HEIGHT

    def labels_overlap(one: Point, other: Point) -> bool:
        left, right = sorted((one, other))
        across, down = gap(left, right)
        return across < LETTER * (len(left.label) + 1) and abs(down) < FONT + 3

    def covers_dot(one: Point, other: Point) -> bool:
        across, down = gap(one, other)
        return 2 < across < LETTER * (len(one.label) + 1) and -3 < down < FONT + 3

    dots = [point for point in points if point.label]
    chosen = [dot for dot in dots if dot.series == chart_data.BEST]
    wanted = [dot for dot in dots if dot.series in NAMED]
    if len(dots) <= chart_data.FEW:
        wanted += dots
    for point in wanted:
        is_clear = not any(labels_overlap(point, other) for other in chosen)
        if is_clear and not any(covers_dot(point, other) for other in dots):
            chosen.append(point)
    return chosen


def _span(values: Sequence[float]) -> Span:
    """Return a range that holds the values with a margin, and is never empty."""
    low, high = min(values), max(values)
    margin = (high - low) * 0.08
    if math.isclose(low, high, abs_tol=TINY):
        margin = abs(high) / 10 if abs(high) > TINY else 1
    return low - margin, high + margin


def _without_edges(points: Sequence[Point], span: Span) -> Span:
    """Return the part of the y axis that gets numbers: none beside a point off the scale."""
    low, high = span
    gap = (high - low) / 7
    edges = [point.y for point in points if point.series == chart_data.OFF_SCALE]
    if any(y < low + gap for y in edges):
        low += gap
    if any(y > high - gap for y in edges):
        high -= gap
    return low, high


def _x_ticks(kind: str, span: Span) -> list[dict[str, Any]]:
    if kind != chart_data.TIME:
        return _ticks(span, is_whole=kind == chart_data.NUMBER)
    start, end = span
    least = (end - start) / MOST_DATES
    step = next((s for s in TIME_STEPS if s >= least), math.ceil(least / dates.DAY) * dates.DAY)
    form = "%b %d"
    if step < dates.DAY:
        form = "%b %d %H:%M"
    elif step > 90 * dates.DAY:
        form = "%b %Y"
    offset = time.localtime(start).tm_gmtoff  # so that the ticks fall on round local times
    moments = [tick - offset for tick in _multiples(step, (start + offset, end + offset))]
    return [{"value": at, "label": time.strftime(form, time.gmtime(at + offset))} for at in moments]


def _ticks(span: Span, *, is_whole: bool) -> list[dict[str, Any]]:
    """Return a few round values, 1, 2 or 5 times a power of ten apart. pygal's are 4 or 8 too."""
    least = max((span[1] - span[0]) / MOST_TICKS, 1 if is_whole else 0)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
    return [{"value": tick, "label": f"{tick:.7g}"} for tick in _multiples(step, span)]


def _multiples(step: float, span: Span) -> list[float]:
    return [n * step for n in range(math.ceil(span[0] / step), math.floor(span[1] / step) + 1)]
