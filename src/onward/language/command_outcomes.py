"""What a command's output came to, and how to say so. Where it is unsure, it says less."""

import re
from collections.abc import Sequence

from onward.base.redact import Scrub, printable
from onward.base.text import clip, count
from onward.language import runner_output
from onward.model import Outcome, derived_id

MOST_NAMES = 10
MOST_PLACES = 5
MOST_IDS = 300
# A failure that no reader has counted: another runner's, or one of the build around the tests.
_TROUBLE = (
    r"(?m)^(?:(?:--- )?FAIL(?:ED|URES?)?\b|not ok \d|npm (?:error|ERR!)|make\S*: \*\*\*"
    r"|error: (?:could not compile|test failed)"
    r"|.*(?:\b[1-9]\d* fail(?:ed|ing|ures?)?(?:$|[,;)| ] ?[\d(])"
    r"|\bFail(?:ed|ures): +[1-9])).*"
)
# A complaint at the command itself, rather than at the code that it ran.
_MISUSE = (
    r"(?i)command not found|: not found$|is not recognized as|script not found|missing script"
    r"|no module named|no such (?:command|option)|: no such file or directory: \S+$"
    r"|(?:illegal|invalid|unknown|unrecogni[sz]ed|unexpected) "
    r"(?:option|flag|argument|(?:sub)?command)"
)
FIRST_LINES = 4  # of an output, where such a complaint stands


def telling_lines(output: str) -> list[str]:
    """The lines that may bear on the outcome, so that the rest need not be held in memory."""
    lines = (line[:1000].rstrip() for line in printable(output).split("\n"))
    return [line for line in lines if any(word in line.lower() for word in runner_output.TELLING)]


def read_outcome(output: str, exit_code: int | None, scrub: Scrub) -> Outcome:
    text = "\n".join(["", *telling_lines(output), ""])
    suites = runner_output.suites(text)
    if not suites:
        is_pytest = "short test summary info" in text
        return _naming(
            Outcome(exit_code), runner_output.pytest_failures(text) if is_pytest else (), scrub
        )
    names = list(dict.fromkeys(name.strip() for suite in suites for name in suite.failing))
    files = (re.match(r"([^\s:]+\.\w+)(?:::| > )", name) for name in names)
    places = [*(file[1] for file in files if file), *(p for suite in suites for p in suite.places)]
    failed = sum(suite.failed or 0 for suite in suites)
    may_hide = not (failed or exit_code) and any(
        w in text.lower() for w in ("fail", "err", "not ok")
    )
    trouble = re.search(_TROUBLE, text) if may_hide else None
    counted = Outcome(
        exit_code=exit_code,
        passed=sum(suite.passed or 0 for suite in suites),
        failed=failed,
        skipped=sum(suite.skipped for suite in suites),
        unit=suites[0].unit if len(suites) == 1 else "",
        places=tuple(map(scrub, list(dict.fromkeys(places))[:MOST_PLACES])),
        line=clip(scrub(trouble[0]), 100) if trouble else "",
    )
    return _naming(counted, names, scrub)


def _naming(outcome: Outcome, failing: Sequence[str], scrub: Scrub) -> Outcome:
    return outcome._replace(
        failing=tuple(clip(scrub(name), 200) for name in failing[:MOST_NAMES]),
        failing_ids=" ".join(derived_id(name)[:4] for name in failing[:MOST_IDS]),
    )


def has_passed(outcome: Outcome) -> bool:
    if outcome.passed is None:
        return outcome.exit_code == 0
    return bool(outcome.passed) and not (outcome.failed or outcome.exit_code or outcome.line)


def most_telling_line(output: str, scrub: Scrub) -> str:
    lines = [line for line in scrub(output[-4000:]).split("\n") if any(map(str.isalpha, line))]
    alarming = [line for line in lines if "error" in line.lower() or "fail" in line.lower()]
    return clip("".join((alarming or lines)[-1:]), 100)


def misuse(command: str, output: str) -> str:
    """Return the line by which a shell or a program refused the command as it was written.

    It must name a word of the command, so that a log which the command printed does not count.
    """
    for line in output[:1000].split("\n")[:FIRST_LINES]:
        complaint = re.search(_MISUSE, line)
        if complaint and complaint[0] not in command and named_in(line, command.split()):
            return line
    return ""


def named_in(error: str, words: Sequence[str]) -> list[str]:
    """Return those words of a command that an error names."""
    named = set(re.split(r"""[\s:'"`]+""", error))
    return [word for word in words if word in named and word.strip("-")]


def describe(outcome: Outcome) -> str:
    """For example "97 passed, 21 failed", or "exit status 3"."""
    code = outcome.exit_code
    status = f"exit status {code}" if code is None or code >= 0 else f"death by signal {-code}"
    if outcome.passed is None:
        status = "no recorded exit status" if code is None else status
        return f'{status}, and printed "{outcome.line}"' if outcome.line else status
    parts = [f"{count(outcome.passed, outcome.unit) if outcome.unit else outcome.passed} passed"]
    if outcome.failed:
        parts.append(f"{outcome.failed} failed")
    if outcome.skipped:
        parts.append(f"{outcome.skipped} skipped")
    if code and not outcome.failed:
        parts.append(f"but {status}")
    elif outcome.line:
        parts.append(f'but it also printed "{outcome.line}"')
    return ", ".join(parts)
