from xml.etree import ElementTree

import pytest

from onward.experiments.analysis import analyse
from onward.model import Experiment, Ledger
from onward.report import chart_data, draw_svg
from onward.report.chart_data import OFF_SCALE, RUN, SCORE, Chart, Point


def chart_of(scores, dates=(), direction="higher"):
    ledger = Ledger()
    ledger.metrics["oof"] = direction
    for n, score in enumerate(scores, 1):
        date = dates[n - 1] if dates else ""
        ledger.rows.append(Experiment(f"id{n}", n, date, "A change", {"oof": str(score)}))
    (chart,) = chart_data.of_ledger(ledger, analyse(ledger))
    return chart


def dots(chart):
    return [point for point in chart.points if point.reading]


def texts_of(svg):
    return {node.text for node in ElementTree.XML(svg).iterfind(".//{*}text")}


@pytest.mark.parametrize(
    ("scores", "direction", "off_scale"),
    [
        ([0.5, 0.85, 0.851, 0.853], "higher", ["#1: 0.5"]),
        ([9, 0.13, 0.12, 0.125], "lower", ["#1: 9"]),
        ([0.5, 0.6, *(0.85 + n / 1000 for n in range(20))], "higher", ["#1: 0.5", "#2: 0.6"]),
        ([0.80, 0.82, 0.84, 0.86], "higher", []),
        ([0.5, 0.51, 0.52, 0.9], "higher", []),  # a leap ahead is what the chart is for
        ([0.5, 0.9], "higher", []),
        ([0.5, 0.9, 0.9, 0.9], "higher", []),
    ],
)
def test_only_poor_runs_go_off_the_scale_and_each_reads_as_its_own_score(
    scores, direction, off_scale
):
    points = dots(chart_of(scores, direction=direction))
    assert [point.label for point in points if point.series == OFF_SCALE] == off_scale
    read = [float(point.reading.split()[-1]) for point in points]
    assert read == pytest.approx(scores)


def test_a_point_off_the_scale_lies_beyond_every_error_bar():
    folds = [f"{mean} (folds {mean - 0.05} {mean + 0.05})" for mean in (0.3, 0.85, 0.851, 0.853)]
    poor, *others = dots(chart_of(folds))
    assert poor.series == OFF_SCALE
    assert all(other.error and poor.y < other.y - other.error for other in others)


def test_over_time_means_time():
    chart = chart_of([1, 2, 3], ["2026-03-01", "2026-03-02", "2026-03-11"])
    first, second, third = (point.x for point in dots(chart))
    assert (chart.title, (third - second) / (second - first)) == ("oof over time", 9)
    assert any(text.startswith("Mar ") for text in texts_of(draw_svg.as_svg(chart)))


@pytest.mark.parametrize(
    "dates",
    [["2026-03-01"] * 2, ["2026-03-01 10:00", "2026-03-01 10:20"], ["2026-03-01", "last week"]],
)
def test_runs_that_time_cannot_tell_apart_are_drawn_by_number(dates):
    chart = chart_of([1, 2], dates)
    assert (chart.title, [point.x for point in dots(chart)]) == ("oof by run", [1, 2])


def test_of_very_many_runs_a_sample_and_the_best_are_drawn():
    chart = chart_of([0, 2, *(n / 2000 for n in range(1500))])
    assert [point.label for point in dots(chart)][:4] == ["#1", "#2 best", "#3", "#5"]
    assert "one run in 2" in chart.x_title


@pytest.mark.parametrize(
    "values",
    [[0], [0.8, 0.8], [0.1 + 0.2, 0.3], [-3, 2], [5e-324, 0], [1e-90, 3e-90], [-9e99, 9e99]],
)
def test_any_scores_are_drawn_inside_the_chart(values):
    chart = Chart("A title", SCORE, "", [Point(value, value, RUN) for value in values])
    circles = ElementTree.XML(draw_svg.as_svg(chart)).findall(".//{*}circle")
    assert len(circles) == len(values)
    assert all(0 < float(dot.get("cx")) < draw_svg.WIDTH for dot in circles)
    assert all(0 < float(dot.get("cy")) < draw_svg.HEIGHT for dot in circles)


def test_plots(task):
    assert "no score to plot" in task.error("experiment", "plot")
    task.onward(
        "experiment", "import", stdin="change,$oof$ <b>,lb\na,0.8,0.81\nb,0.82,0.83\nc,0.9,900"
    )
    assert "end it in .png or .svg" in task.error("experiment", "plot", "--out", "a.py", status=2)
    task.onward("experiment", "plot", "--out", "a.svg")
    assert {"best so far", "lb against $oof$ <b>", "#3: 900"} <= texts_of(task.read("a.svg"))
    with open(task.json("experiment", "plot")["path"], "rb") as file:
        assert file.read(4) == b"\x89PNG"


def test_a_plot_numbers_its_points_and_keeps_a_discard_from_flattening_it(task):
    task.onward("experiment", "add", "Ridge", "--folds", "oof=0.80,0.82")
    task.onward("experiment", "add", "Leak", "--metric", "oof=99", "--verdict", "discard")
    task.onward("experiment", "plot", "--out", "a.svg")
    texts = texts_of(task.read("a.svg"))
    assert {"#1 best", "#2: 99", OFF_SCALE} <= texts
    assert not {"10", "20", "50"} & texts, "the axis reaches the discard"
