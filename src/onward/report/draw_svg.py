"""Charts as SVG: for the page, and as a picture of their own."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from onward.base.text import clip
from onward.errors import OnwardError
from onward.report.chart_data import DISCARDS, FAILURES, PASSES, STEPS, Chart, Series, heights

WIDTH, HEIGHT, TITLE = 440, 300, 40
TOP, RIGHT, BOTTOM = 12, 392, 222  # of the plot, whose left edge depends on the labels
TINY = 1e-100  # a number that counts as 0
LETTER = 7  # the width of one, roughly
MOST_POINTS, MOST_MARKS, MOST_TICKS = 1_000, 40, 7  # more would only crowd it
FONTS = "DejaVu Sans, Helvetica, Arial, Liberation Sans, Noto Sans, Noto Sans CJK SC, sans-serif"
ON_PAPER = {
    "accent": "#2a58c5",
    "good": "#12714e",
    "bad": "#b52f28",
    "muted": "#8a8f98",
    "text": "#1d2026",
    "line": "#e3e3de",
}
ON_THE_PAGE = {name: f"var(--{name})" for name in ON_PAPER}  # so that it follows the theme


class Axis(NamedTuple):
    """Maps the values from `low` to `high` onto the pixels from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def pixel(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self, *, whole: bool) -> list[float]:
        """Return a few round values, 1, 2 or 5 times a power of ten apart."""
        least = max((self.high - self.low) / MOST_TICKS, 1 if whole else 0)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
        return [n * step for n in range(math.ceil(self.low / step), int(self.high // step) + 1)]


def as_svg(chart: Chart) -> str:
    return tostring(_draw(chart, ON_THE_PAGE), encoding="unicode")


def picture(title: str, charts: Sequence[Chart], form: str) -> bytes:
    """Return the charts side by side, as "svg" or "png"."""
    size = {"width": str(WIDTH * len(charts)), "height": str(HEIGHT + 2 * TITLE)}
    root = Element("svg", size | {"xmlns": "http://www.w3.org/2000/svg", "font-family": FONTS})
    _add(root, "rect", fill="white", **size)
    _add(root, "text", title, x=12, y=26, font_size=17)
    for number, chart in enumerate(charts):
        heading = f"{chart.title} ({chart.remark})" if chart.remark else chart.title
        _add(root, "text", clip(heading, 68), x=number * WIDTH + 12, y=TITLE + 24, font_size=12)
        frame = _add(root, "svg", x=number * WIDTH, y=2 * TITLE, width=WIDTH, height=HEIGHT)
        frame.append(_draw(chart, ON_PAPER))
    svg = tostring(root, encoding="unicode")
    if form == "svg":
        return svg.encode()
    import resvg_py

    try:
        return bytes(resvg_py.svg_to_bytes(svg, zoom=1.5))
    except ValueError as error:
        raise OnwardError(f"the picture could not be made ({error}): try an .svg file") from None


def _draw(chart: Chart, inks: Mapping[str, str]) -> Element:
    svg = Element("svg", viewBox=f"0 0 {WIDTH} {HEIGHT}", role="img")
    svg.set("aria-label", f"{chart.title}. {chart.remark}")
    svg.set("style", f"font-family: {FONTS}; font-size: 12px; fill: {inks['text']}")
    x, y = _draw_axes(svg, chart, inks["line"])
    legend_x = 20
    for series in chart.series:
        fill = "none" if series.style == DISCARDS else inks[series.ink]
        paint = f"stroke: {inks[series.ink]}; fill: {fill}"
        group = SubElement(svg, "g", {"class": f"of-{series.style}", "style": paint})
        stride = math.ceil(len(series.points) / MOST_POINTS)
        shown = series._replace(points=series.points[::-stride][::-1])  # the latest is among them
        if series.style == STEPS:
            corners = " ".join(f"{x.pixel(point.x)},{y.pixel(point.y)}" for point in shown.points)
            _add(group, "polyline", points=corners, fill="none", stroke_width=2)
        elif series.style in (PASSES, FAILURES):
            _draw_bars(group, shown, x, y)
        else:
            _draw_dots(svg, group, shown, x, y)
        _add(svg, "rect", x=legend_x, y=HEIGHT - 22, width=12, height=12, style=paint)
        _add(svg, "text", series.name, x=legend_x + 17, y=HEIGHT - 12)
        legend_x += 35 + LETTER * len(series.name)
    return svg


def _draw_axes(svg: Element, chart: Chart, ink: str) -> tuple[Axis, Axis]:
    """Draw the grid with its labels, and return the two axes."""
    points = [point for series in chart.series for point in series.points]
    has_bars = chart.series[0].style == PASSES
    if has_bars:
        x_span = 0.5, points[-1].x + 0.5
        y_span = 0.0, max(point.base + point.y for point in points) or 1
    else:
        x_span, y_span = _span([point.x for point in points]), _span(heights(points))
    y = Axis(*y_span, BOTTOM, TOP)
    labels = {f"{tick:.5g}": y.pixel(tick) for tick in y.ticks(whole=has_bars)}
    x = Axis(*x_span, 18 + LETTER * max(map(len, labels), default=0), RIGHT)
    grid = f"M{x.start} {TOP}V{BOTTOM}H{RIGHT}"
    for label, pixel in labels.items():
        grid += f"M{x.start} {pixel}H{RIGHT}"
        _add(svg, "text", label, x=x.start - 5, y=pixel + 4, text_anchor="end")
    for tick in x.ticks(whole=chart.is_counted):
        grid += f"M{x.pixel(tick)} {TOP}V{BOTTOM}"
        _add(svg, "text", f"{tick:.5g}", x=x.pixel(tick), y=BOTTOM + 16, text_anchor="middle")
    _add(svg, "path", d=grid, style=f"stroke: {ink}; fill: none")
    middle = (x.start + RIGHT) / 2
    _add(svg, "text", clip(chart.x_title, 60), x=middle, y=BOTTOM + 42, text_anchor="middle")
    return x, y


def _draw_bars(group: Element, series: Series, x: Axis, y: Axis) -> None:
    for point in series.points:
        left, right = x.pixel(point.x - 0.44), x.pixel(point.x + 0.44)
        top, bottom = y.pixel(point.base + point.y), y.pixel(point.base)
        bar = _add(group, "rect", x=left, y=top, width=right - left, height=bottom - top)
        _add(bar, "title", f"{point.label}: {point.y:.5g}")


def _draw_dots(svg: Element, group: Element, series: Series, x: Axis, y: Axis) -> None:
    are_few = len(series.points) <= MOST_MARKS
    for point in series.points:
        cx, cy = x.pixel(point.x), y.pixel(point.y)
        if point.error:
            error_bar = f"M{cx} {y.pixel(point.y - point.error)}V{y.pixel(point.y + point.error)}"
            _add(group, "path", d=error_bar, stroke_width=2, stroke_opacity=0.3)
        dot = _add(group, "circle", cx=cx, cy=cy, r=3.5 if are_few else 2)
        _add(dot, "title", f"{point.label}: {point.y:.5g}")
        if are_few:
            _add(svg, "text", point.mark, x=cx + 5, y=cy + 13, font_size=10)


def _add(parent: Element, tag: str, text: str = "", **attributes: object) -> Element:
    """Append an element. An underscore in an attribute's name stands for a hyphen."""
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    element = SubElement(parent, tag, named)
    element.text = text
    return element


def _span(values: Sequence[float]) -> tuple[float, float]:
    """Return a range that holds the values with a margin, and is never empty."""
    low, high = min(values), max(values)
    margin = (high - low) * 0.06
    if math.isclose(low, high, abs_tol=TINY):
        margin = abs(high) / 10 if abs(high) > TINY else 1
    return low - margin, high + margin
