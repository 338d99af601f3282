"""A conversation's subagents: the task of each, whether it finished, and what it said and did."""

from collections.abc import Sequence
from typing import NamedTuple

from onward.conversations.turn_types import (
    ERRAND,
    SUBAGENT_KINDS,
    SUBAGENT_MESSAGE,
    SUBAGENT_REPORT,
    SUBAGENT_TASK,
    Part,
    ToolCall,
    Turn,
)

FINISHED, UNFINISHED, STOPPED = "finished", "not finished", "stopped before it finished"
UNKNOWN = "not known to have finished"
SAME_TASK = 1_000  # characters that tell two tasks apart; an errand holds only the start of one


class Subagent(NamedTuple):
    """All that is known of one, from its parent's transcript and from its own."""

    parts: list[Part]  # the first is where it began

    @property
    def errand(self) -> ToolCall | None:
        first = self.parts[0]
        return first if isinstance(first, ToolCall) and first.kind == ERRAND else None

    @property
    def name(self) -> str:
        return self.errand.text.partition("\n")[0] if self.errand else ""

    @property
    def task(self) -> str:
        told = [part.text for part in self.parts if part.kind == SUBAGENT_TASK]
        if told:
            return told[0]
        return self.errand.text.partition("\n")[2].strip() if self.errand else ""

    @property
    def messages(self) -> list[str]:
        """Return what it said, oldest first. A report is in two transcripts, and counts once."""
        kinds = (SUBAGENT_MESSAGE, SUBAGENT_REPORT)
        return list(dict.fromkeys(part.text for part in self.parts if part.kind in kinds))

    @property
    def calls(self) -> list[ToolCall]:
        return [part for part in self.parts if isinstance(part, ToolCall) and part.kind != ERRAND]

    @property
    def state(self) -> str:
        errand = self.errand
        if any(part.kind == SUBAGENT_REPORT for part in self.parts):
            return FINISHED
        if not errand:
            return UNKNOWN
        if errand.unfinished:
            return UNFINISHED
        return STOPPED if errand.exit_code else FINISHED


def is_subagent_part(part: Part) -> bool:
    return bool(part.subagent) or part.kind in (ERRAND, *SUBAGENT_KINDS)


def of_turns(turns: Sequence[Turn]) -> list[Subagent]:
    """Return the subagents of these turns, each errand joined to the transcript that it led to."""
    parts = [part for turn in turns for part in turn.parts if is_subagent_part(part)]
    errands = [Subagent([part]) for part in parts if part.kind == ERRAND]
    by_name: dict[str, Subagent] = {}
    for part in parts:
        if part.kind != ERRAND:
            # Where a host does not say whose a report is, it stands alone.
            by_name.setdefault(part.subagent or part.text, Subagent([])).parts.append(part)
    unclaimed, others = list(errands), []
    prompts = {turn.said.text for turn in turns}  # in a subagent's own transcript, its tasks
    for name, found in by_name.items():
        sender = next((errand for errand in errands if _has_id(errand, name)), None)
        if not sender and found.task:
            sender = next((e for e in unclaimed if _is_same_task(e.task, found.task)), None)
            unclaimed = [errand for errand in unclaimed if errand is not sender]
        if sender:
            sender.parts.extend(found.parts)
        elif found.messages or found.calls or found.task not in prompts:
            others.append(found)
    for errand in errands:
        errand.parts[1:] = sorted(errand.parts[1:], key=lambda part: part.date)
    return [*errands, *others]


def _has_id(errand: Subagent, name: str) -> bool:
    """Tell whether the name is the errand's id, or the key of a transcript with that id."""
    id = errand.parts[0].subagent
    return bool(id) and id in (name, name.partition(":")[2])


def _is_same_task(one: str, other: str) -> bool:
    return one[:SAME_TASK] == other[:SAME_TASK]
