"""Charts as a PNG or SVG file, by Matplotlib."""

import io
import warnings
from collections.abc import Sequence

from matplotlib import font_manager, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from onward.base.text import clip
from onward.report.charts import DOTS, STEPS, Chart

BLUE, GREEN, RED = "#2f62d6", "#17805a", "#c2372f"
FONTS = ("DejaVu Sans", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei")
MOST_LABELS = 5


def draw(title: str, charts: Sequence[Chart], form: str) -> bytes:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    style = {
        "text.parse_math": False,  # a $ in a user's text is a $
        "font.family": [name for name in FONTS if name in installed],
        "svg.fonttype": "none",
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with rc_context(style), warnings.catch_warnings(action="ignore"):  # type: ignore[arg-type]
        figure = Figure(figsize=(5.2 * len(charts), 4.2), dpi=140, layout="constrained")
        figure.suptitle(title, x=0.01, ha="left", fontweight="bold")
        for at, chart in enumerate(charts, 1):
            _draw(figure.add_subplot(1, len(charts), at), chart)
        figure.savefig(picture := io.BytesIO(), format=form)
    return picture.getvalue()


def _draw(axes: Axes, chart: Chart) -> None:
    for series in chart.series:
        xs, ys, _ = zip(*series.points, strict=True)
        if series.style == STEPS:
            axes.step(xs, ys, where="post", color=GREEN, label=series.name)
        elif series.style == DOTS:
            size = 22 if len(xs) < 300 else 4
            axes.scatter(xs, ys, s=size, color=BLUE, alpha=0.7, linewidths=0, label=series.name)
        else:
            axes.scatter(xs, ys, marker="D", color=RED, label=series.name)
            for x, y, label in series.points[-MOST_LABELS:]:
                axes.annotate(
                    clip(label, 24),
                    (x, y),
                    xytext=(0, 7),
                    textcoords="offset points",
                    color=RED,
                    ha="center",
                )
    axes.set_title(
        chart.title + (f" ({chart.remark})" if chart.remark else ""), loc="left", fontsize=10
    )
    axes.set(xlabel=chart.x_title, ylabel=chart.y_title)
    axes.margins(0.08)
    axes.grid(alpha=0.25)
    axes.ticklabel_format(useOffset=False)
    axes.legend(fontsize=8, framealpha=0.6)
    if chart.is_counted:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
