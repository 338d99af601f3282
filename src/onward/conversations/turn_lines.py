"""A turn as the lines that `read` prints and `recall` searches: who said or did what."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from onward.base.text import code, inline, quoted
from onward.conversations import subagents
from onward.conversations.turn_types import (
    APPROVED,
    ASIDE,
    COMMAND,
    EDIT,
    ERRAND,
    MESSAGE,
    OUTSIDE,
    PROPOSED,
    READ,
    SUBAGENT_TASK,
    ToolCall,
    Turn,
)

USER, AGENT, PLAN, TOOL = "user", "agent", "approved plan", "tool"
_SPEAKERS = {
    MESSAGE: AGENT,
    ASIDE: "agent, woken by its host",
    PROPOSED: AGENT,
    APPROVED: PLAN,
}
_VERBS = {COMMAND: "Run ", EDIT: "Edit ", READ: "Read "}
_OUTCOMES = {0: "done", 1: "FAILED", None: "outcome unknown"}
OUTSIDE_BYTES = 90
# A brief that was pasted or repeated: its title, its five lines and its sections.
_BRIEF = (
    r"(?m)^(?:# .*\n)?\W{0,6}Goal\W*:.*\n+\W{0,6}Now\W*:.*\n+\W{0,6}Next\W*:.*\n+"
    r"\W{0,6}Check\W*:.*\n+\W{0,6}Tree\W*:.*"
    r"(?:\n+## .*(?:\n(?:- |> |  |User \(|Agent: |Plan |Subagent|\[Left out).*)+)*"
    r"(?:\n+(?:Left out|The whole talk): .*)?"
)


class Line(NamedTuple):
    speaker: str
    text: str


def lines_of(turn: Turn, roots: Sequence[str] = ()) -> list[Line]:
    """Return the talk and a line for each call, with paths as seen from `roots`.

    The host's own summaries are left out, and so is what only repeats an earlier line.
    """
    lines = [Line(AGENT, turn.said.asked), Line(USER, turn.said.text)]
    names: dict[int, str] = {}  # by the part's identity
    untold_tasks = {}
    for number, one in enumerate(subagents.of_turns([turn]), 1):
        name = f"subagent {quoted(one.name, 60) if one.name else number}"
        names |= {id(part): name for part in one.parts}
        if all(part.kind != SUBAGENT_TASK for part in one.parts):
            untold_tasks[id(one.parts[0])] = one.task
    for part in turn.parts:
        name = names.get(id(part), "")
        if isinstance(part, ToolCall):
            line, earlier = Line(TOOL, _describe(part, name, roots)), lines[-1:]
        elif part.kind == SUBAGENT_TASK:
            line, earlier = Line(f"agent, to {name or 'this subagent'}", part.text), lines
        elif name:  # a report is in both transcripts
            line = Line(name, part.text)
            earlier = [line for other in lines if other.text == part.text]
        elif part.kind in _SPEAKERS:
            line, earlier = Line(_SPEAKERS[part.kind], part.text), lines[-4:]
        else:
            continue
        if line not in earlier:
            lines.append(line)
        if task := untold_tasks.get(id(part)):
            lines.append(Line(f"agent, to {name}", task))
    return [line for line in lines if line.text]


def _describe(call: ToolCall, subagent: str, roots: Sequence[str]) -> str:
    if call.kind == ERRAND:
        return f"Start {subagent}" + (", which did not finish" if call.exit_code else "")
    if call.kind == OUTSIDE:
        return f"Outside the repository: {outside_action(call)}"
    text = f"{_VERBS.get(call.kind, '')}{call.text}"
    for root in roots:
        text = text.replace(f" {root}/", " ")
    if call.exit_code:
        text = f"(exit {call.exit_code}) {text}"
    return f"({subagent}) {text}" if subagent else text


def outside_action(call: ToolCall) -> str:
    """Word a push, a pull request or the like, with its outcome and its address."""
    facts = [_OUTCOMES[call.exit_code], call.address, call.error]
    return f"{code(inline(call.text, OUTSIDE_BYTES))}: {inline(', '.join(filter(None, facts)))}"


def without_briefs(text: str) -> str:
    return re.sub(_BRIEF, "", text) if "Tree" in text else text
