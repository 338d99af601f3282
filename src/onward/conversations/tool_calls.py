"""What the record keeps of a tool call: its command or path, its place, and a short outcome."""

import json
import os
from contextlib import suppress
from functools import lru_cache

from onward.base.redact import Scrub, printable
from onward.base.text import clip
from onward.conversations.turn_types import EDIT, ERRAND, TOOL, CheckRun, ToolCall
from onward.hosts import events
from onward.language import command_outcomes, shell

LONGEST_COMMAND = 2_000
LONGEST_TOOL_LINE = 200
LONGEST_OUTPUT = 200_000  # the end of it that is read for a check's outcome
# Text is redacted with this much more than is kept, so that no secret is cut beyond recognition.
MARGIN = 500


def begun(event: events.Call, cwd: str, scrub: Scrub) -> list[ToolCall]:
    """Return a command or an errand, or an edit for each file, as it stands until its result."""
    folder = joined(cwd, printable(event.folder))
    call = ToolCall(event.date, folder=folder, unfinished=True, is_detached=event.is_detached)
    if event.paths:
        return [call._replace(kind=EDIT, text=scrub(joined(cwd, path))) for path in event.paths]
    if event.command:
        return [call._replace(text=_shortened(event.command, scrub))]
    if event.errand and not event.is_background:
        return [call._replace(kind=ERRAND, text=_shortened(event.errand, scrub))]
    return []


def _shortened(text: str, scrub: Scrub) -> str:
    return scrub(text[: LONGEST_COMMAND + MARGIN]).strip()[:LONGEST_COMMAND]


def other_tool(event: events.Call, scrub: Scrub) -> ToolCall:
    """Return a tool's name with the first text that it was given, which is usually its subject."""
    given = event.given
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            given = json.loads(given)
    values = list(given.values()) if isinstance(given, dict) else []
    subject = next((value for value in values if isinstance(value, str)), "")
    line = scrub(f"{event.tool} {subject[: LONGEST_TOOL_LINE + MARGIN]}")
    return ToolCall(event.date, clip(line, LONGEST_TOOL_LINE), TOOL)


def with_outcome(
    call: ToolCall, command: str, result: events.Result, branch: str, scrub: Scrub
) -> ToolCall:
    """Add a command's exit code, its error if it failed, and its counts if it was a check."""
    code = result.exit_code
    if code and abs(code) >= 2**32:  # no system has such a code, and SQLite may have no room
        code = None
    error = command_outcomes.most_telling_line(result.output, scrub) if code else ""
    call = call._replace(exit_code=code, error=error)
    check = shell.checking(command, result.output)
    if not check:
        return call
    output = result.output[-LONGEST_OUTPUT:]
    outcome = command_outcomes.read_outcome(output, code if check.own_status else None, scrub)
    is_tests = check.kind == "tests" or outcome.passed is not None
    if not is_tests and check.kind != "build":
        return call
    if outcome.passed is None and outcome.exit_code != 0:
        outcome = outcome._replace(line=error or command_outcomes.most_telling_line(output, scrub))
    folder = printable(joined(call.folder, check.folder))
    run = CheckRun(call.date, scrub(check.command), folder, is_tests, outcome, branch)
    return call._replace(run=run)


@lru_cache(maxsize=4096)
def joined(folder: str, path: str) -> str:
    """Join with forward slashes, since the transcript may come from another system than this."""
    if ":\\" in (folder[1:3], path[1:3]):
        folder, path = folder.replace("\\", "/"), path.replace("\\", "/")
    if not path or not folder or path.startswith("/") or path[1:3] == ":/":
        return path or folder
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path))).replace("\\", "/")
