"""What the record keeps of a tool call: its command or path, its place, and a short outcome."""

import json
import os
from contextlib import suppress
from functools import lru_cache

from onward.base.redact import Scrub, printable
from onward.base.text import clip, ends, one_line
from onward.conversations.turn_types import EDIT, ERRAND, OUTSIDE, READ, TOOL, CheckRun, ToolCall
from onward.hosts import events
from onward.language import command_outcomes, job_commands, outside_actions, shell
from onward.model import Json

LONGEST_COMMAND = 2_000
LONGEST_TOOL_LINE = 200
LONGEST_OUTPUT = 200_000  # the end of it that is read for a check's outcome
LONGEST_OUTSIDE_OUTPUT = 20_000
# Text is redacted with this much more than is kept, so that no secret is cut beyond recognition.
MARGIN = 500
# The hosts' tools that read one file, and their names for its path.
READ_TOOLS = ("read", "read_file", "readfile", "view", "view_file", "file_editor")
PATH_KEYS = ("file_path", "filePath", "absolute_path", "AbsolutePath", "targetFile", "path")


def begun(event: events.Call, cwd: str, scrub: Scrub) -> list[ToolCall]:
    """Return what the call adds to the record, as it stands until its result.

    That is an edit for each file, an errand, or a command with what it does outside.
    """
    call = ToolCall(
        event.date,
        subagent=printable(event.subagent),
        folder=joined(cwd, printable(event.folder)),
        unfinished=True,
        is_detached=event.is_detached,
    )
    if event.paths:
        return [call._replace(kind=EDIT, text=scrub(joined(cwd, path))) for path in event.paths]
    if event.command:
        outside = [
            call._replace(kind=OUTSIDE, text=_short_line(action.command, scrub))
            for action in outside_actions.in_command(event.command)
        ]
        text = _shortened(event.command, scrub)
        jobs = job_commands.to_text(job_commands.signs(text))
        return [call._replace(text=text, address=jobs), *outside]
    if event.errand and not event.is_background:
        text = _shortened(f"{one_line(event.errand)}\n{event.task}", scrub)
        return [call._replace(kind=ERRAND, text=text, subagent=printable(event.id))]
    if event.tool and outside_actions.is_tool(event.tool):
        return [call._replace(kind=OUTSIDE, text=other_tool(event, cwd, scrub).text)]
    return []


def _short_line(text: str, scrub: Scrub) -> str:
    return clip(scrub(text[: LONGEST_TOOL_LINE + MARGIN]), LONGEST_TOOL_LINE)


def _shortened(text: str, scrub: Scrub) -> str:
    return scrub(text[: LONGEST_COMMAND + MARGIN]).strip()[:LONGEST_COMMAND]


def other_tool(event: events.Call, cwd: str, scrub: Scrub) -> ToolCall:
    """Return the file that a tool read, or else its name and the first text that it was given."""
    given = event.given
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            given = json.loads(given)
    arguments = given if isinstance(given, dict) else {}
    texts = {key: value for key, value in arguments.items() if isinstance(value, str)}
    path = next((texts[key] for key in PATH_KEYS if key in texts), "")
    if path and event.tool.lower().rpartition(".")[2] in READ_TOOLS:
        kind, text = READ, joined(cwd, path)
    else:
        about = _question(arguments) or texts.get("title") or next(iter(texts.values()), "")
        kind, text = TOOL, f"{event.tool} {about}"
    return ToolCall(event.date, _short_line(text, scrub), kind, printable(event.subagent))


def _question(arguments: Json) -> str:
    """Return what a tool asks of the user. If no answer comes, nothing else holds it."""
    match arguments:
        case {"questions": [{"question": str(question)}, *_]}:
            return question
    return ""


def outside_outcomes(
    calls: list[ToolCall], command: str, result: events.Result, scrub: Scrub
) -> list[ToolCall]:
    """Add its outcome and address to each thing that a command, or else a tool, did outside."""
    output = printable(ends(result.output, LONGEST_OUTSIDE_OUTPUT))
    if command:
        found = outside_actions.in_command(command, result.exit_code, output)
    else:
        address = outside_actions.address_in(output)
        found = [outside_actions.OutsideAction("", int(bool(result.exit_code)), address)]
    if len(found) != len(calls):  # an earlier reading kept only the start of a long command
        return calls
    ended = []
    for call, action in zip(calls, found, strict=True):
        cause = action.refusal or (output if action.exit_code else "")
        error = command_outcomes.most_telling_line(cause, scrub)
        address = _short_line(action.address, scrub)
        ended.append(call._replace(exit_code=action.exit_code, address=address, error=error))
    return ended


def with_outcome(
    call: ToolCall, command: str, result: events.Result, branch: str, scrub: Scrub
) -> ToolCall:
    """Add a command's exit code, its error if it failed, and its counts if it was a check."""
    code = result.exit_code
    if code and abs(code) >= 2**32:  # no system has such a code, and SQLite may have no room
        code = None
    # In `cat -A x | head`, the pipe hides that cat has refused.
    may_have_failed = code or not shell.has_own_status(command)
    misuse = command_outcomes.misuse(command, result.output) if may_have_failed else ""
    error = (
        command_outcomes.most_telling_line(misuse or result.output, scrub) if code or misuse else ""
    )
    call = call._replace(exit_code=code, error=error, address=_jobs(call, code, result, scrub))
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


def _jobs(call: ToolCall, code: int | None, result: events.Result, scrub: Scrub) -> str:
    """Return what it shows of jobs. They are found in the stored command, which is redacted."""
    output = ends(result.output, LONGEST_OUTPUT)
    if "\x1b" in output or "\r" in output:
        output = printable(output)
    found = job_commands.signs(call.text, code, output)
    return scrub(job_commands.to_text(found)) if found else ""


@lru_cache(maxsize=4096)
def joined(folder: str, path: str) -> str:
    """Join with forward slashes, since the transcript may come from another system than this."""
    if ":\\" in (folder[1:3], path[1:3]):
        folder, path = folder.replace("\\", "/"), path.replace("\\", "/")
    if not path or not folder or path.startswith("/") or path[1:3] == ":/":
        return path or folder
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path))).replace("\\", "/")
