"""Word the pieces of a conversation for a brief: a message, a run of tool calls, a subagent."""

import re
from collections.abc import Sequence

from onward.base.text import code, count, ends, inline, listing, quoted, size, without_sources
from onward.conversations.subagents import FINISHED, Subagent
from onward.conversations.turn_types import (
    COMMAND,
    EDIT,
    EDIT_ELSEWHERE,
    READ,
    TOOL,
    Step,
    ToolCall,
)
from onward.language import command_outcomes, shell, user_prompts

MOST_FILES, MOST_COMMANDS, MOST_TOOLS, MOST_STEPS = 10, 6, 3, 30  # in one line
COMMAND_BYTES, TOOL_BYTES, STEP_BYTES, TASK_BYTES = 120, 60, 150, 400
LOST_RULES_BYTES = 600
MARKS = {"completed": "[x]", "in_progress": "[in progress]"}


def speech(speaker: str, text: str, cite: str, limit: int) -> str:
    """Word a message. Its further lines are quoted, so that none passes for a heading or a speaker.

    Beyond `limit` bytes it loses its middle.
    """
    if size(text) > limit:
        text = ends(text, limit, f"[… {size(text) - limit:,} bytes more in {cite} …]")
    lines = [line.rstrip() for line in without_sources(text).splitlines() if line.strip()]
    return f"{speaker}: " + "\n> ".join(lines)


def prompt(speaker: str, text: str, cite: str, limit: int) -> str:
    """Word a prompt in the same way. Rules in the middle that it loses follow it."""
    said = speech(speaker, text, cite, limit)
    lost = [
        r for r in user_prompts.rules(text) if size(text) > limit and r not in ends(text, limit)
    ]
    if not lost:
        return said
    return f"{said}\n  In the part left out: {quoted(' '.join(lost), LOST_RULES_BYTES)}"


def subagent(one: Subagent, folder: str, cite: str, limit: int) -> str:
    """Word a subagent: its task, whether it finished, what it did, and its last words."""
    name = f" {quoted(one.name, 100)}" if one.name else ""
    lines = [f"Subagent{name}, {one.state}."]
    # A name of several words sums up a long task better than the task's first lines do.
    if one.task not in one.name and (size(one.task) <= TASK_BYTES or len(one.name.split()) < 2):
        lines[0] += f" Its task: {quoted(one.task, min(limit, TASK_BYTES))}"
    has_room = one.state != FINISHED and limit > TASK_BYTES
    if did := folded(one.calls, folder) if has_room else files(one.calls):
        lines.append(did)
    if one.messages and one.state == FINISHED:
        lines.append(speech("  Its report", one.messages[-1], cite, limit))
    elif one.messages:
        lines.append(speech("  Its last words", "\n".join(one.messages[-3:]), cite, limit))
    return "\n".join(lines)


def to_do_list(steps: Sequence[Step]) -> str:
    items = [f"{MARKS.get(step.status, '[ ]')} {inline(step.text, STEP_BYTES)}" for step in steps]
    return f"  last wrote its to-do list here: {listing(items, MOST_STEPS)}"


def files(calls: Sequence[ToolCall]) -> str:
    """Fold tool calls into a line that names only the files read and edited."""
    return _line(_file_parts(calls))


def folded(calls: Sequence[ToolCall], folder: str) -> str:
    """Fold a run of tool calls into a line: the files, the commands, and what failed."""
    parts = _file_parts(calls)
    commands = {_shortened(call, folder): call for call in calls if _runs_something(call)}
    latest = list(commands)[-MOST_COMMANDS:]
    shown = [c for c, call in commands.items() if c in latest or call.run or call.exit_code]
    shown = shown[-2 * MOST_COMMANDS :]
    if len(shown) < len(commands):
        parts.append(f"ran {count(len(commands) - len(shown), 'other command')}")
    parts += [f"ran {command}{_outcome(commands[command])}" for command in shown]
    tools = [call.text.replace(f"{folder}/", "") for call in calls if call.kind == TOOL]
    if tools := [inline(tool, TOOL_BYTES) for tool in dict.fromkeys(reversed(tools))]:
        parts.append(f"used {listing(tools, MOST_TOOLS)}")
    return _line(parts)


def _line(parts: Sequence[str]) -> str:
    return f"  {'; '.join(parts)}" if parts else ""


def _file_parts(calls: Sequence[ToolCall]) -> list[str]:
    paths: dict[str, list[str]] = {"read": [], "edited": [], "began to edit": []}
    for call in calls:
        if call.kind in (EDIT, EDIT_ELSEWHERE):
            paths["began to edit" if call.unfinished else "edited"].append(call.text)
        elif call.kind == READ:
            paths["read"].append(call.text)
        elif call.kind == COMMAND and shell.only_reads(call.text):
            paths["read"] += shell.files_named(call.text)
    paths["read"] = [path for path in paths["read"] if path not in paths["edited"]]
    return [f"{verb} {_latest(found)}" for verb, found in paths.items() if found]


def _latest(paths: Sequence[str]) -> str:
    """List the paths in the order of their last use. Of too many, the earliest are counted."""
    unique = list(dict.fromkeys(reversed(paths)))
    text = inline(", ".join(reversed(unique[:MOST_FILES])))
    return f"{text} and {len(unique) - MOST_FILES} more" if len(unique) > MOST_FILES else text


def _runs_something(call: ToolCall) -> bool:
    """Return whether it is a command that does more than print files or ask Onward."""
    return call.kind == COMMAND and not shell.only_reads(shell.without_onward(call.text))


def _shortened(call: ToolCall, folder: str) -> str:
    command = call.text
    if folder:
        command = re.sub(rf'^cd "?{re.escape(folder)}"? *(?:&&|;|\n)', "", command)
        command = command.replace(f"{folder}/", "")
    return code(inline(command, COMMAND_BYTES))


def _outcome(call: ToolCall) -> str:
    if call.unfinished:
        return " in the background" if call.is_detached else ": its outcome is unknown"
    if call.run:
        return f": {inline(command_outcomes.describe(call.run.outcome), 160)}"
    if call.exit_code:
        return f": FAILED, {quoted(call.error)}" if call.error else ": FAILED"
    return ""
