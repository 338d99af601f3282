"""Word the pieces of a conversation for a brief: a message, a run of tool calls, a subagent."""

from collections.abc import Sequence
from itertools import groupby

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

EDITED, RAN = "edited", "ran"
MOST_FILES, MOST_CALLS, MOST_STEPS = 10, 12, 30  # that a line names
COMMAND_BYTES, TOOL_BYTES, STEP_BYTES, TASK_BYTES = 160, 60, 150, 400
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
    is_short = size(one.task) <= min(limit, TASK_BYTES)
    if one.task not in one.name and (is_short or len(one.name.split()) < 2):
        lines[0] += f" Its task: {quoted(one.task, min(limit, TASK_BYTES) or STEP_BYTES)}"
    has_room = one.state != FINISHED and limit > TASK_BYTES
    if did := folded(one.calls, folder) if has_room else files(one.calls, folder):
        lines.append(did)
    if not limit:
        return "\n".join(lines)
    if one.messages and one.state == FINISHED:
        lines.append(speech("  Its report", one.messages[-1], cite, limit))
    elif one.messages:
        lines.append(speech("  Its last words", "\n".join(one.messages[-3:]), cite, limit))
    return "\n".join(lines)


def to_do_list(steps: Sequence[Step]) -> str:
    items = [f"{MARKS.get(step.status, '[ ]')} {inline(step.text, STEP_BYTES)}" for step in steps]
    return f"  last wrote its to-do list here: {listing(items, MOST_STEPS)}"


def files(calls: Sequence[ToolCall], folder: str) -> str:
    """Fold tool calls into a line that names only the files read and edited."""
    deeds = _deeds(calls, folder)
    edited = [what for verb, what in deeds if verb == EDITED]
    read = [what for verb, what in deeds if verb == READ and what not in edited]
    return _line(
        [_listed(verb, paths) for verb, paths in ((READ, read), (EDITED, edited)) if paths]
    )


def folded(calls: Sequence[ToolCall], folder: str) -> str:
    """Fold a run of tool calls into a line, in their order: files, commands, and what failed."""
    early, late = calls[:-MOST_CALLS], calls[-MOST_CALLS:]
    parts = [files(early, folder).strip()]
    if commands := [call for call in early if call.kind == COMMAND]:
        failed = sum(bool(call.exit_code) for call in commands)
        parts.append(
            f"ran {count(len(commands), 'command')}" + (f", {failed} failing" if failed else "")
        )
    for verb, deeds in groupby(_deeds(late, folder), key=lambda deed: deed[0]):
        whats = [what for _, what in deeds]
        parts += [f"{verb} {what}" for what in whats] if verb == RAN else [_listed(verb, whats)]
    return _line(parts)


def _line(parts: Sequence[str]) -> str:
    return f"  {'; '.join(filter(None, parts))}" if any(parts) else ""


def _deeds(calls: Sequence[ToolCall], folder: str) -> list[tuple[str, str]]:
    """Return a verb and an object for each call. A command that only prints files read them."""
    deeds = []
    for call in calls:
        text = call.text.replace(f"{folder}/", "") if folder else call.text
        if call.kind in (EDIT, EDIT_ELSEWHERE):
            deeds.append(("began to edit" if call.unfinished else EDITED, text))
        elif call.kind == READ:
            deeds.append((READ, text))
        elif call.kind == TOOL:
            deeds.append(("used", inline(text, TOOL_BYTES)))
        elif call.kind == COMMAND and shell.only_reads(own := shell.without_onward(text)):
            deeds += [(READ, path) for path in shell.files_named(own)]
        elif call.kind == COMMAND:
            deeds.append((RAN, code(inline(shell.gist(text), COMMAND_BYTES)) + _outcome(call)))
    return deeds


def _listed(verb: str, names: Sequence[str]) -> str:
    """List the names in the order of their last use. Of too many, the earliest are counted."""
    unique = list(dict.fromkeys(reversed(names)))
    text = f"{verb} {inline(', '.join(reversed(unique[:MOST_FILES])))}"
    return f"{text} and {len(unique) - MOST_FILES} more" if len(unique) > MOST_FILES else text


def _outcome(call: ToolCall) -> str:
    if call.unfinished:
        return " in the background" if call.is_detached else ": its outcome is unknown"
    outcome = call.run.outcome if call.run else None
    if outcome and (outcome.passed is not None or outcome.exit_code is not None):
        return f": {inline(command_outcomes.describe(outcome), 160)}"
    if outcome:  # a pipe hid its status
        return f", which printed {quoted(outcome.line)}" if outcome.line else ""
    if call.exit_code:
        return f": FAILED, {quoted(call.error)}" if call.error else ": FAILED"
    if call.error:
        return f", which printed {quoted(call.error)}"
    return ": exit status 0" if call.exit_code == 0 and shell.has_own_status(call.text) else ""
