"""The report, in a real browser."""

import shutil
from itertools import combinations

import pytest

from tests import showcase
from tests.project import Project

pytestmark = pytest.mark.browser
HOSTILE = "</script><img src=x onerror=\"document.title='x'\"> `<b>` {{ 7*7 }} $\\frac$"
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "color_scheme": "dark"}


@pytest.fixture(scope="module")
def chromium():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on the PATH")
    with showcase.browser() as browser:
        yield browser


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    home = tmp_path_factory.mktemp("showcase")
    return showcase.build(Project(home / "orders", home))


@pytest.fixture
def open_page(chromium):
    """Open a page. It must ask for nothing but itself, and the browser must not complain."""
    pages, complaints = [], []

    def open(path, anchor="", **options):
        page = chromium.new_page(**{"viewport": {"width": 1280, "height": 800}} | options)
        page.on("request", lambda sent: sent.url == path.as_uri() or complaints.append(sent.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.goto(path.as_uri() + anchor)
        pages.append(page)
        return page

    yield open
    for page in pages:
        page.close()
    assert complaints == []


def is_on_screen(page, locator):
    box, header = locator.bounding_box(), page.locator("header").bounding_box()
    return header["height"] <= box["y"] <= page.viewport_size["height"] - box["height"]


def column(page, heading):
    at = page.locator("th").all_inner_texts().index(heading)
    return page.locator(f"tbody td:nth-child({at + 1})").all_inner_texts()


def test_the_first_screen_says_what_needs_attention_and_what_to_do(open_page, report):
    page = open_page(report)
    assert page.locator(".attention .badge").all_inner_texts() == [
        "Cut off",
        "Overdue",
        "Job failed",
        "Check failing",
        "Landed",
    ]
    actions = page.locator(".attention .action code").all()
    assert len(actions) == 5
    assert all(is_on_screen(page, action) for action in actions)
    assert is_on_screen(page, page.get_by_text("Add a changelog line with each commit"))
    ids = page.locator(".group").evaluate_all("groups => groups.map(group => group.id)")
    assert ids == ["attention", "rules", "tasks", "conversations"]


def test_the_table_has_the_settings_that_vary_and_sorts_by_any_column(open_page, report):
    page = open_page(report)
    headings = ["#", "Change", "oof", "lb", "lr", "depth", "Verdict", "Date"]
    assert page.locator("th").all_inner_texts() == headings
    assert page.locator(".scroll").bounding_box()["height"] > 15 * 31
    assert column(page, "#")[0] == "58 best"

    def sorted_by(heading):
        page.get_by_role("button", name=heading).first.press("Enter")
        return column(page, heading)

    for heading in ("oof", "lb", "lr", "depth"):
        for is_reversed in (False, True):
            cells = sorted_by(heading)
            filled = sorted(filter(None, cells), key=float, reverse=is_reversed)
            assert cells == filled + [""] * (61 - len(filled))
    assert sorted_by("#")[:3] == ["1", "2", "3"]
    assert sorted_by("Change")[0] == "Blend of three"
    assert sorted_by("Verdict")[:2] == ["died", "discard"]
    assert (dates := sorted_by("Date")) == sorted(dates, reverse=True)


def test_every_point_can_be_read_by_keyboard_by_mouse_and_by_a_tap(open_page, report):
    page = open_page(report)
    figure, caption = page.locator("figure").first, page.locator("figcaption").first
    readings = []
    for _ in range(60):
        figure.press("ArrowRight")
        readings.append(caption.inner_text())
    assert [text.split()[0] for text in readings] == [f"#{n}" for n in range(1, 61)]
    assert readings[0].startswith("#1 Predict the mean: oof 0.4076")  # though it is at the edge

    seventh = ".dots:has(title:text-matches('^#7 ')) circle"
    figure.locator(seventh).hover(force=True)
    assert readings[6] in caption.inner_text()
    phone = open_page(report, **PHONE)
    phone.locator(seventh).first.tap(force=True)
    assert readings[6] in phone.locator("figcaption").first.inner_text()


def test_no_text_of_a_chart_covers_another_or_is_cut(open_page, report):
    page = open_page(report)
    boxes_of = "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"
    charts = page.locator("figure svg")
    assert charts.count() == 3
    for chart, frame in zip(charts.all(), charts.evaluate_all(boxes_of), strict=True):
        boxes = chart.locator("text").evaluate_all(boxes_of)
        for one, other in combinations(boxes, 2):
            across = min(one["right"], other["right"]) - max(one["left"], other["left"])
            down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
            assert across <= 0 or down <= 0
        assert all(box["right"] <= frame["right"] for box in boxes)
        assert all(box["bottom"] <= frame["bottom"] for box in boxes)


def test_the_filter_marks_what_it_finds_and_goes_there(open_page, report):
    page = open_page(report)
    before = page.inner_text("main")
    page.keyboard.type("/five FOLDS")
    assert page.inner_text("#matches") == "1 of 6"
    assert set(page.locator("mark").all_inner_texts()) == {"Five", "folds"}
    assert page.locator("h3:visible").all_inner_texts() == ["prices"]

    page.fill("#filter", "2026-")
    page.fill("#filter", "e")
    page.keyboard.press("Shift+Enter")  # to the last of hundreds
    assert is_on_screen(page, page.locator(".current mark").first)
    page.fill("#filter", "addresses")  # in a finished task, which was closed
    assert page.locator("#task-csv-export mark").first.is_visible()
    page.fill("#filter", "zzz (")
    assert page.inner_text("#matches") == "Nothing matches."
    page.keyboard.press("Escape")
    assert (page.inner_text("main"), page.locator("mark").count()) == (before, 0)


def test_a_link_and_a_reload_open_a_finished_task(open_page, report):
    linked = open_page(report, "#task-csv-export")
    assert is_on_screen(linked, linked.locator("#task-csv-export dd").first)

    page = open_page(report)
    assert not page.locator("#task-csv-export dd").first.is_visible()
    page.click("#task-csv-export > summary")
    page.reload()
    assert page.locator("#task-csv-export dd").first.is_visible()


def test_it_fits_a_phone_and_follows_the_dark(open_page, report):
    page, phone = open_page(report), open_page(report, **PHONE)
    assert phone.evaluate("document.documentElement.scrollWidth") == 390
    assert is_on_screen(phone, phone.locator(".attention .action").first)
    colours = """[getComputedStyle(document.body).backgroundColor,
        getComputedStyle(document.querySelector('.plot_title')).fill]"""
    assert page.evaluate(colours) == ["rgb(245, 245, 242)", "rgb(29, 32, 38)"]
    assert phone.evaluate(colours) == ["rgb(17, 19, 23)", "rgb(229, 231, 235)"]


def test_users_text_stays_text(open_page, repo):
    repo.onward("start", HOSTILE, "--name", "日本語")
    repo.note("rule", HOSTILE, "--why", HOSTILE)
    repo.note("blocker", HOSTILE)
    scores = "--metric", "</script><i>oof=1", "--metric", "lb=1e308", "--param", "<b>=<i>"
    repo.onward("experiment", "add", HOSTILE, *scores)
    repo.onward("finish")
    repo.onward("report", "--out", "page.html")
    page = open_page(repo.root / "page.html", "#task-日本語")
    assert page.locator("img, b, i").count() == 0
    assert page.inner_text("td.change") == HOSTILE
    page.locator("figure").press("End")
    assert HOSTILE in page.inner_text("figcaption")
    assert page.title() == "project · Onward"
