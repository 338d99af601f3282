"""How each test runner sums up. A new one is a function and a line of `READERS`.

One command may run several suites, so every summary in the output counts.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from onward.model import Outcome

# Every line that a reader below looks at holds one of these, in lower case.
TELLING = ("pass", "fail", "error", "skip", "ok", "test", "●", "✖", "›", "pending", "cancelled")
WORDS = {
    "passed": ("passed", "pass", "passing"),
    "failed": ("failed", "fail", "failing", "error", "errors", "cancelled"),
    "skipped": ("skipped", "skip", "ignored", "pending"),
}


def _all(pattern: str, text: str) -> tuple[str, ...]:
    return tuple(re.findall(f"(?m){pattern}", text))


def _sum(summaries: Iterable[str], failing: Iterable[str] = ()) -> Outcome | None:
    """Of lines such as "2 passed, 1 failed". None if there is none."""
    totals: Counter[str] = Counter()
    for number, word in re.findall(r"\b(\d{1,9}) ([a-z]+)", text := "\n".join(summaries)):
        totals[word] += int(number)
    passed, failed, skipped = (sum(totals[word] for word in words) for words in WORDS.values())
    return Outcome(None, passed, failed, skipped, failing=tuple(failing)) if text else None


def _with_unloaded(outcome: Outcome | None, files: Iterable[str], least: int) -> Outcome | None:
    """A file that could not be loaded has no test to count, so it counts as a failure itself."""
    if not outcome:
        return None
    failed = (outcome.failed or 0) + least
    return outcome._replace(failed=max(failed, (_sum(files) or Outcome()).failed or 0))


def _pytest(text: str) -> Outcome | None:
    counts = r"\d+ (?:subtests )?(?:x?passed|x?failed|errors?|skipped|deselected|warnings?|rerun)"
    summaries = re.findall(
        rf"(?m)^(?:=+ )?((?:{counts}(?:, )?)+)( in [\d.]+ ?s(?:econds)?(?: \(.*\))?)?(?: =+)?$",
        text,
    )
    # Without a duration, "2 errors" or "3 failed" could come from any program.
    sure = [summary for summary, timed in summaries if timed or "passed" in summary]
    return _sum(sure, pytest_failures(text))


def pytest_failures(text: str) -> tuple[str, ...]:
    """Under `-qq` it still names them, although it counts nothing."""
    return _all(r"^(?:FAILED|ERROR) (\S+\.\w+(?:::.+?)?)(?: - .*)?$", text)


def _unittest(text: str) -> Outcome | None:
    summaries = []
    for total, verdict in re.findall(
        r"(?m)^Ran (\d{1,9}) tests? in [\d.]+s\n(?:OK|FAILED)(.*)", text
    ):
        of = Counter({word: int(n) for word, n in re.findall(r"(\w[\w ]*)=(\d{1,9})", verdict)})
        failed = of["failures"] + of["errors"] + of["unexpected successes"]
        passed = max(int(total) - failed - of["skipped"] - of["expected failures"], 0)
        summaries.append(f"{passed} passed, {failed} failed, {of['skipped']} skipped")
    # Before Python 3.11 the name in brackets stops at the class.
    names = (
        place if place.endswith(name) else f"{place}.{name}"
        for name, place in re.findall(r"(?m)^(?:FAIL|ERROR): (\S+) \((\S+)\)", text)
    )
    return _sum(summaries, names)


def _jest(text: str) -> Outcome | None:
    outcome = _sum(_all(r"^Tests: +(.*\d+ total)$", text), _all(r"^ +● (?!Console$)(.+)", text))
    outcome = outcome and outcome._replace(places=_all(r"^ ?FAIL +(\S+)", text))
    unloaded = text.partition("Summary of all failing")[0].count("● Test suite failed to run")
    return _with_unloaded(outcome, _all(r"^Test Suites: (.*)", text), unloaded)


def _vitest(text: str) -> Outcome | None:
    summaries = _all(r"^ *(?:Tests|Errors)  +(\d+ [a-z].*|no tests)$", text)
    outcome = _sum(summaries, _all(r"^ *FAIL +(.+?)(?: \[ .* \])?$", text))
    unloaded = len(_all(r"^ *FAIL .* \[ .* \]$", text))
    return _with_unloaded(outcome, _all(r"^ *Test Files  +(.*)", text), unloaded)


def _bun(text: str) -> Outcome | None:
    # Its line "1 error" repeats a failure that is counted already.
    summaries = _all(r"^ *(\d+ (?:pass|fail|skip))$", text)
    return _sum(summaries, _all(r"^(?:\(fail\)|✗) (.+?)(?: \[[\d.]+m?s\])?$", text))


def _node(text: str) -> Outcome | None:
    counts = re.findall(r"(?m)^[#ℹ] (pass|fail|cancelled|skipped) (\d+)$", text)
    names = _all(r"^✖ (.+) \([\d.]+ms\)$", text.partition("✖ failing tests:")[2])
    # In TAP, a suite fails after the test that it holds.
    names += _all(
        r"^ *not ok \d+ - (.+)\n(?:(?!.*ok \d).*\n){0,3}?.*failureType: '(?!subtests)", text
    )
    return _sum((f"{number} {word}" for word, number in counts), names)


def _deno(text: str) -> Outcome | None:
    return _sum(
        _all(r"^(?:ok|FAILED) \| (\d+ passed.*)", text), _all(r"^(.+) \.\.\. FAILED \(", text)
    )


def _mocha(text: str) -> Outcome | None:
    return _sum(_all(r"^  (\d+ (?:passing \(\w+\)|failing|pending))$", text))


def _playwright(text: str) -> Outcome | None:
    summaries = _all(r"^  (\d+ (?:passed \([\d.]+m?[smh]\)|failed|skipped))$", text)
    names = _all(r"^    (\S.* › .+?)[ ─]*$", text)
    return _sum(summaries, names) if names or any("passed" in s for s in summaries) else None


def _cargo(text: str) -> Outcome | None:
    summaries = _all(r"^test result: (?:ok|FAILED)\. (.*)", text)
    return _sum(summaries, _all(r"^(?:test )?(\S.*?) (?:\.\.\.|---) FAILED$", text))


def _go(text: str) -> Outcome | None:
    packages = re.findall(
        r"(?m)^(ok  |FAIL)\t(\S+)[\t ](?:[\d.]+s|\(cached\)|\[\w+ (failed)\])", text
    )
    if not packages:
        return None
    verdicts = Counter(_all(r"^--- (PASS|FAIL|SKIP): ", text))
    names = _all(r"^--- FAIL: (\S+)", text)
    broken = tuple(name for verdict, name, _ in packages if verdict == "FAIL")
    unbuilt = tuple(name for _, name, failed in packages if failed)
    if verdicts["PASS"]:
        failed = max(len(names) + len(unbuilt), len(broken))
        return Outcome(None, verdicts["PASS"], failed, verdicts["SKIP"], failing=names + unbuilt)
    # Without -v, go names no passing test, so only packages can be counted.
    passed = len(packages) - len(broken)
    return Outcome(None, passed, len(broken), unit="package", failing=names + unbuilt or broken)


# A cue spares compiling the patterns of a runner that cannot have written the text.
READERS: tuple[tuple[str, Callable[[str], Outcome | None]], ...] = (
    ("test result: ", _cargo),
    ("Tests: ", _jest),
    ("Tests  ", _vitest),
    ("Ran ", _unittest),
    (" pass\n", _bun),
    (" fail ", _node),
    (" passed | ", _deno),
    (" passing (", _mocha),
    ("\n  ", _playwright),
    ("\t", _go),
)


def suites(text: str) -> list[Outcome]:
    """One for each runner that has written in the text."""
    found = [suite for cue, reader in READERS if cue in text and (suite := reader(text))]
    # A test may print what looks like pytest's bare summary, and that must not add to its passes.
    last = _pytest(text)
    return [*found, last] if last and (last.failed or not found or "=== " in text) else found
