from datetime import date, timedelta

import pytest


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2027-01-31", "2027-01-31"),
        ("2027/1/31", "2027-01-31"),
        ("2027年1月31日", "2027-01-31"),
        ("Jan 31, 2027", "2027-01-31"),
        ("31st January 2027 14:00", "2027-01-31 14:00"),
        ("2027-01-31T14:00:00+02:00", "2027-01-31 12:00"),
    ],
)
def test_date_spellings(task, typed, meant):
    task.note("next", "Submit", "--due", typed)
    assert task.json("show")["entries"][0]["due"] == meant


def test_a_date_without_a_year_looks_ahead(task):
    ahead = date.today() + timedelta(200)
    task.note("next", "Submit", "--due", ahead.strftime("%b %d"))
    assert task.json("show")["entries"][0]["due"] == ahead.isoformat()


@pytest.mark.parametrize(
    ("typed", "day"),
    [
        ("25/12/2025", "2025-12-25"),
        ("3.4.2025", "2025-04-03"),
        ("2025年1月31日", "2025-01-31"),
        ("31st January, 2025", "2025-01-31"),
        ("2025-01-31T23:30+09:00", "2025-01-31 14:30"),
    ],
)
def test_every_option_reads_a_date_in_the_same_way(task, typed, day):
    task.note("rule", "Freeze", "--due", typed, "--until", typed)
    (entry,) = task.json("show")["entries"]
    ran = task.json("experiment", "add", "Wider", "--date", typed)["date"]
    assert {entry["due"], entry["until"], ran} == {day}


def test_dates_with_and_without_a_zone_compare(folder):
    days = {"2026-07-08 14:00 UTC": "Profile the loop", "2026-07-09 16:30": "Cache the vocabulary"}
    parts = (f"## {day}\n### Next Actions\n- {action}\n" for day, action in days.items())
    folder.write("HANDOFF.md", "# Handoff\n" + "".join(parts))
    assert "Next: Cache the vocabulary" in folder.onward("resume")
