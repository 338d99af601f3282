"""Charts as SVG, by pygal: for the page, and as a picture of their own."""

import math
from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree import ElementTree

import pygal
from pygal.style import Style

from onward.base.text import clip
from onward.errors import OnwardError
from onward.report.charts import DISCARDS, DOTS, FAILURES, FLAGS, PASSES, STEPS, Chart, Point

WIDTH, HEIGHT, TITLE = 440, 300, 40
MOST_POINTS, MOST_MARKS, MOST_TICKS = 1_000, 40, 8  # of a series; more would only crowd it
SVG = "http://www.w3.org/2000/svg"
INKS = {
    DOTS: "accent",
    DISCARDS: "muted",
    STEPS: "good",
    FLAGS: "bad",
    PASSES: "good",
    FAILURES: "bad",
}
ON_PAPER = {
    "accent": "#2a58c5",
    "good": "#12714e",
    "bad": "#b52f28",
    "muted": "#8a8f98",
    "text": "#1d2026",
    "line": "#e3e3de",
}
ON_THE_PAGE = {name: f"var(--{name})" for name in ON_PAPER}  # so that it follows the theme
FONTS = "DejaVu Sans, Helvetica, Arial, Liberation Sans, Noto Sans, Noto Sans CJK SC, sans-serif"
STYLE = """
{id} text {{ font-family: {fonts}; font-size: 12px; fill: {text}; stroke: none }}
{id} .background {{ fill: none }}
{id} .title, {id} .axis.x text {{ text-anchor: middle }}
{id} .axis.y text {{ text-anchor: end }}
{id} .axis .line {{ stroke: {line}; fill: none }}
{id} .series .line {{ fill: none; stroke-width: 2 }}
{id} text.label {{ font-size: 10px }}
{id} text.value, {id} .tooltip {{ display: none }}
"""


def as_svg(chart: Chart, inks: Mapping[str, str] = ON_THE_PAGE) -> str:
    return ElementTree.tostring(_drawn(chart, inks), encoding="unicode")


def picture(title: str, charts: Sequence[Chart], form: str) -> bytes:
    """The charts side by side, as "svg" or "png"."""
    size = {"width": str(WIDTH * len(charts)), "height": str(HEIGHT + 2 * TITLE)}
    root = ElementTree.Element("svg", size | {"xmlns": SVG, "font-family": FONTS})
    ElementTree.SubElement(root, "rect", size | {"fill": "white"})
    ElementTree.SubElement(root, "text", {"x": "12", "y": "26", "font-size": "17"}).text = title
    for at, chart in enumerate(charts):
        heading = chart.title + f" ({chart.remark})" * bool(chart.remark)
        place = {"x": str(at * WIDTH + 12), "y": str(TITLE + 24), "font-size": "12"}
        ElementTree.SubElement(root, "text", place).text = clip(heading, 68)
        root.append(drawn := _drawn(chart, ON_PAPER))
        drawn.attrib |= {
            "x": str(at * WIDTH),
            "y": str(2 * TITLE),
            "width": str(WIDTH),
            "height": str(HEIGHT),
        }
    text = ElementTree.tostring(root, encoding="unicode")
    if form == "svg":
        return text.encode()
    import resvg_py

    try:
        return bytes(resvg_py.svg_to_bytes(text, zoom=1.5))
    except ValueError as error:
        raise OnwardError(f"the picture could not be made ({error}): try an .svg file") from None


def _drawn(chart: Chart, inks: Mapping[str, str]) -> ElementTree.Element:
    has_bars = chart.series[0].style == PASSES
    graph = (pygal.StackedBar if has_bars else pygal.XY)(
        width=WIDTH, height=HEIGHT, margin=12, margin_right=48, x_title=clip(chart.x_title, 60),
        style=Style(label_font_size=12, legend_font_size=12, title_font_size=12), css=[], js=[],
        legend_at_bottom=True, legend_at_bottom_columns=len(chart.series), truncate_label=-1,
        print_labels=True, max_scale=MOST_TICKS, value_formatter="{:.5g}".format,
        x_value_formatter="{:.5g}".format, allow_interruptions=True,
    )  # fmt: skip
    points = [point for series in chart.series for point in series.points]
    if not has_bars:
        graph.range = _span([p.y + side * p.error for p in points for side in (-1, 1)])
        graph.xrange = _span([point.x for point in points])
    if chart.is_counted and not has_bars:
        first, last = (int(each(point.x for point in points)) for each in (min, max))
        graph.x_labels = range(first, last + 1, math.ceil((last - first + 1) / MOST_TICKS))
    shown = [s.points[:: -math.ceil(len(s.points) / MOST_POINTS)][::-1] for s in chart.series]
    for series, own in zip(chart.series, shown, strict=True):
        is_line, is_few = series.style == STEPS, len(own) <= MOST_MARKS
        values = [p.y if has_bars else _value(p, is_marked=is_few) for p in own]
        graph.add(
            series.name,
            values,
            stroke=is_line,
            show_dots=not is_line,
            dots_size=3.5 if is_few else 2,
        )
    # pygal has no error bars for a scatter plot, so they are a line with gaps.
    uncertain = [point for point in points if point.error][-MOST_POINTS:]
    bars = [xy for p in uncertain for xy in ((p.x, p.y - p.error), (p.x, p.y + p.error), None)]
    if bars:
        graph.add(None, bars, show_dots=False)
    return _finished(graph, chart, shown, inks)


def _finished(
    graph: Any, chart: Chart, shown: Sequence[Sequence[Point]], inks: Mapping[str, str]
) -> ElementTree.Element:
    """With our colours, a tooltip on each point, and none of pygal's scripts."""
    root = ElementTree.fromstring(graph.render(is_unicode=True))
    for node in root.iter():
        node.tag = node.tag.rpartition("}")[2]
        node[:] = [
            each for each in node if each.tag.rpartition("}")[2] not in ("defs", "desc", "title")
        ]
    style = STYLE.format(id=(id := f"#{root.get('id')}"), fonts=FONTS, **inks)
    for at, (series, own) in enumerate(zip(chart.series, shown, strict=True)):
        ink = inks[INKS[series.style]]
        fill = "none" if series.style == DISCARDS else ink
        style += f"{id} .color-{at} {{ stroke: {ink}; fill: {fill} }}\n"
        groups = root.findall(f".//g[@class='series serie-{at} color-{at}']")
        marks = (
            each for group in groups for each in group.iter() if each.tag in ("circle", "rect")
        )
        for mark, point in zip(marks, own, strict=False):
            ElementTree.SubElement(mark, "title").text = f"{point.label}: {point.y:.5g}"
        for group in groups:
            group.set("class", f"{group.get('class')} of-{series.style}")
    style += f"{id} .color-{len(shown)} {{ stroke: {inks['accent']}; stroke-opacity: 0.3 }}"
    ElementTree.SubElement(root, "style").text = style
    root.attrib |= {"role": "img", "aria-label": f"{chart.title}. {chart.remark}"}
    return root


def _value(point: Point, *, is_marked: bool) -> dict[str, object]:
    value: dict[str, object] = {"value": (point.x, point.y)}
    if is_marked and point.mark:
        value["label"] = point.mark
    return value


def _span(values: Sequence[float]) -> tuple[float, float]:
    low, high = min(values), max(values)
    margin = (high - low) * 0.06 or abs(high) / 10 or 1
    return low - margin, high + margin
