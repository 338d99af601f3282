"""What other tools' notes keep, but no longer mean."""

import pytest

HEAD = "# Handoff\n\n## Goal\nShip the export.\n\n"
NEXT = "## Next steps\n- Add the totals row\n\n"


def current(repo, text):
    repo.write("HANDOFF.md", text)
    return [entry["text"] for entry in repo.json("resume")["entries"]]


@pytest.mark.parametrize(
    "stale",
    [
        "## Next steps (old)\n- Rename the sheet",
        "## Previous next steps\n- Rename the sheet",
        "## Previous session\n### To do\n- [ ] Rename the sheet",
        "## Next steps (after this task)\n1. Rename the sheet",
        "## Future work\n- [ ] Rename the sheet",
        "## 上次会话\n### 下一步\n- 重命名表格",
        "## Blockers\n- No known blockers.\n- Nothing is blocking the release.",
        "## Blockers\n- [Resolved 3 May] No login\n- No licence — fixed in 2.1\n- ~~No font~~ ok",
        "## Known issues\n### Slow start (RESOLVED)\n- The cache is cold",
        "## To do\n- Rename the sheet\n\n## Done\n- Renamed the sheet to Orders",
    ],
)
def test_what_is_not_current_is_kept_out(repo, stale):
    assert current(repo, HEAD + NEXT + stale) == ["Add the totals row"]


def test_headings_that_number_steps_are_the_steps(repo):
    text = "## What you need to do\n### Step 1 — Sum the rows\n### Step 2: Tax\n"
    assert current(repo, HEAD + text) == ["Sum the rows", "Tax"]


def test_what_only_sounds_stale_stays(repo):
    text = (
        "## Blockers\n- The fixed rate is not resolved\n## Earlier decisions\n- CSV is the format"
    )
    assert current(repo, HEAD + text) == ["The fixed rate is not resolved", "CSV is the format"]


@pytest.mark.parametrize(
    "titles",
    [
        ("Session 1", "Session 2"),
        ("Handoff of 2026-03-01", "Handoff of 2026-03-04"),
        ("US-1: Rows", "US-2: Totals"),
    ],
)
def test_of_parts_that_follow_one_another_the_latest_says_what_is_next(repo, titles):
    old, new = f"## {titles[0]}\n- Next: US-2, totals\n", f"## {titles[1]}\n- Next: US-3, tax\n"
    assert current(repo, HEAD + old + new) == ["US-3, tax"]
    assert "US" in titles[0] or current(repo, HEAD + new + old) == ["US-3, tax"]
