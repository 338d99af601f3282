"""The fixtures are the real runners' output for two passing tests, a failing and a skipped one."""

from pathlib import Path

import pytest

from onward.language.command_outcomes import describe, has_passed, read_outcome

RUNNERS = Path(__file__).parents[1] / "fixtures/runners"
USUAL = "2 passed, 1 failed, 1 skipped"


@pytest.mark.parametrize(
    ("runner", "summary", "failing"),
    [
        ("jest", USUAL, "cart › totals"),
        ("vitest", USUAL, "cart.test.js > cart > totals"),
        ("cargo", USUAL, "totals"),
        ("cargo-quiet", USUAL, "totals"),
        ("go-verbose", USUAL, "TestTotals"),
        ("go", "1 package passed, 1 failed", "TestTotals"),
        ("bun", USUAL, "cart > totals"),
        ("node", USUAL, "totals"),
        ("node-tap", USUAL, "totals"),
        ("deno", USUAL, "totals"),
        ("playwright", USUAL, "cart.test.js:2:73 › cart › totals"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_counts_and_failing_names(runner, summary, failing, line_end):
    outcome = read_outcome(printed(runner).replace("\n", line_end), 1, str)
    assert (describe(outcome), outcome.failing) == (summary, (failing,))


def printed(runner):
    return (RUNNERS / f"{runner}.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("runner", ["jest", "vitest", "bun"])
def test_a_file_that_does_not_load_is_a_failure(runner):
    outcome = read_outcome(printed(f"{runner}-unloadable"), None, str)
    assert describe(outcome) == "2 passed, 1 failed"


@pytest.mark.parametrize("runner", ["jest", "vitest", "bun", "node", "mocha", "deno", "cargo"])
def test_a_green_suite_does_not_hide_an_earlier_red_one(runner):
    green = "===== 5 passed in 0.10s =====\n"
    outcome = read_outcome(printed(runner) + green, 0, str)
    assert describe(outcome) == "7 passed, 1 failed, 1 skipped"


@pytest.mark.parametrize(
    ("output", "summary"),
    [
        ("1 failed, 2 passed in 1.0s\n4 passed in 0.2s", "6 passed, 1 failed"),
        (
            "=== 1 failed, 2 passed, 3 warnings, 1 error in 75.0s (0:01:15) ===",
            "2 passed, 2 failed",
        ),
        ("2 errors in 0.31s", "0 passed, 2 failed"),
        ("5 passed in 1.0s\nFAIL Required coverage not reached", "5 passed, but exit status 1"),
        ("epoch 3: 12 passed the filter, 2 errors", "exit status 1"),
        ("3 failed", "exit status 1"),
        ("ok\tsaved\t3 files", "exit status 1"),
    ],
)
def test_only_a_runner_s_own_summary_counts(output, summary):
    assert describe(read_outcome(output, 1, str)) == summary


def test_a_failure_that_no_reader_counts_keeps_a_run_from_reading_green():
    outcome = read_outcome("12 examples, 2 failures\n5 passed in 1.0s", 0, str)
    assert describe(outcome) == '5 passed, but it also printed "12 examples, 2 failures"'
    assert not has_passed(outcome)
