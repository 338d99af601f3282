"""The report, in a real browser, and the plots."""

import shutil
from xml.etree import ElementTree

import pytest

from onward.report import chart_data, draw_svg
from tests import showcase
from tests.cli.test_run import in_terminal
from tests.project import Project
from tests.transcripts import Claude

HOSTILE = "</script><img src=x onerror=\"document.title='x'\"> `<b>` {{ 7*7 }} $\\frac$"


@pytest.fixture(scope="module")
def chromium():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on the PATH")
    with showcase.browser() as browser:
        yield browser


def opened(chromium, path, **options):
    page, problems = chromium.new_page(**options), []
    page.on("request", lambda request: problems.append(request.url))
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.goto(path.as_uri())
    assert problems == [path.as_uri()]
    return page


@pytest.mark.browser
def test_the_page_shows_every_task_and_works_by_keyboard_and_on_a_phone(chromium, home):
    path = showcase.build(Project(home / "orders", home))
    page = opened(chromium, path)
    assert page.locator("h2").all_inner_texts() == [
        "prices",
        "sqlalchemy-2",
        "csv-export",
        "Project memory",
    ]
    text = page.inner_text("main")
    for fact in (
        "1 of 3 steps",
        "invoices.py:41-96 (moved from 40-95)",
        "Keep the sync engine",
        "conflicts with",
        "Claude Code",
        "Codex",
        "rank correlation",
        "Outlier",
    ):
        assert fact in text
    assert (page.locator("svg").count(), page.locator("g.of-passes rect").count()) == (4, 4)
    page.keyboard.type("/shim")
    assert page.locator("h2:visible").all_inner_texts() == ["sqlalchemy-2"]
    assert page.locator(".item:visible").count() == 2  # the dead end, and its line on the timeline
    page.keyboard.type("zzz")
    assert page.inner_text("#matches") == "Nothing matches."
    page.keyboard.press("Escape")
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector("#task-3[open]")
    phone = opened(chromium, path, color_scheme="dark", viewport={"width": 340, "height": 700})
    assert phone.evaluate("document.documentElement.scrollWidth") == 340
    colour = "getComputedStyle(document.body).backgroundColor"
    assert (page.evaluate(colour), phone.evaluate(colour)) == (
        "rgb(245, 245, 242)",
        "rgb(17, 19, 23)",
    )


@pytest.mark.browser
def test_users_text_stays_text_on_the_page(chromium, repo):
    repo.onward("start", HOSTILE, "--name", "x")
    repo.note("rule", HOSTILE, "--why", HOSTILE)
    repo.onward("experiment", "add", HOSTILE, "--metric", "<i>oof=1", "--metric", "lb=1e308")
    repo.onward("report", "--out", "page.html")
    page = opened(chromium, repo.root / "page.html")
    assert page.locator("img, b, i").count() == 0
    assert page.inner_text("td.change") == HOSTILE


def test_a_terminal_opens_the_page_and_a_pipe_does_not(task):
    task.write("browser", '#!/bin/sh\necho "$1" > opened\n')
    (task.root / "browser").chmod(0o755)
    task.onward("report", env={"BROWSER": "./browser"})
    assert not (task.root / "opened").exists()
    in_terminal(task, "report", BROWSER="./browser")
    assert task.read("opened").endswith("/report.html\n")


def test_plots(task):
    assert "no score to plot" in task.error("experiment", "plot")
    task.onward(
        "experiment", "import", stdin="change,$oof$ <b>,lb\na,0.8,0.81\nb,0.82,0.83\nc,0.9,900"
    )
    assert "end it in .png or .svg" in task.error("experiment", "plot", "--out", "a.py", status=2)
    task.onward("experiment", "plot", "--out", "a.svg")
    texts = list(ElementTree.parse(task.root / "a.svg").getroot().itertext())
    assert {"best so far", "$oof$ <b> against lb", "#3: 900"} <= set(texts)
    with open(task.json("experiment", "plot")["path"], "rb") as file:
        assert file.read(4) == b"\x89PNG"


def test_a_task_lists_its_conversations(task):
    agent = Claude(task).user("Convert <the> refunds").edit("app/db.py")
    task.onward("report", "--out", "page.html")
    assert f"Convert &lt;the&gt; refunds <code>onward read {agent.id[:8]}<" in task.read(
        "page.html"
    )


def test_a_plot_numbers_its_points_and_keeps_a_discard_from_flattening_it(task):
    task.onward("experiment", "add", "Ridge", "--folds", "oof=0.80,0.82")
    task.onward("experiment", "add", "Leak", "--metric", "oof=99", "--verdict", "discard")
    task.onward("experiment", "plot", "--out", "a.svg")
    texts = {text.strip() for text in ElementTree.parse(task.root / "a.svg").getroot().itertext()}
    assert {"#1", "#2: 99", "discarded"} <= texts
    assert not {"10", "20", "50"} & texts, "the axis reaches the discard"


@pytest.mark.parametrize(
    "values",
    [[0], [0.8, 0.8], [0.1 + 0.2, 0.3], [-3, 2], [5e-324, 0], [1e-90, 3e-90], [-9e99, 9e99]],
)
def test_any_scores_are_drawn_inside_the_chart(values):
    points = [chart_data.Point(value, value) for value in values]
    chart = chart_data.Chart(
        "", "", [chart_data.Series("runs", chart_data.DOTS, "accent", points)], False
    )
    dots = list(ElementTree.fromstring(draw_svg.as_svg(chart)).iter("circle"))
    assert len(dots) == len(values)
    assert all(0 < float(dot.get("cx")) < draw_svg.RIGHT for dot in dots)
    assert all(draw_svg.TOP < float(dot.get("cy")) < draw_svg.BOTTOM for dot in dots)
