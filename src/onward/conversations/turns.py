"""What Onward keeps of a transcript, whichever host wrote it."""

from collections.abc import Mapping
from typing import NamedTuple

from onward.model import Outcome, Said

# The kinds of a remark.
DEAD_END, DECISION = "dead-end", "decision"  # a sentence that reports one
OPENING, MESSAGE = "opening", "message"  # the turn's first words, and its latest messages
POINTS = "points"  # an earlier message that lists findings or steps
PROPOSED, APPROVED = "proposed", "approved"  # a plan in writing
RECAP, SUMMED_NOW, SUMMED_NEXT = "recap", "summed now", "summed next"  # by the host's own model


class Edit(NamedTuple):
    date: str = ""
    path: str = ""


class ShellCommand(NamedTuple):
    date: str = ""
    text: str = ""
    exit_code: int | None = None
    unfinished: bool = False
    is_detached: bool = False  # the host runs it in the background, and has not told of its end


class CheckRun(NamedTuple):
    """The latest run of a command that tests, lints or builds."""

    date: str = ""
    command: str = ""
    folder: str = ""
    tests: bool = False
    outcome: Outcome = Outcome()
    branch: str = ""


class Remark(NamedTuple):
    """Words of the agent, or of the host's model."""

    date: str = ""
    text: str = ""
    kind: str = MESSAGE


class Step(NamedTuple):
    date: str = ""
    text: str = ""
    status: str = ""  # pending, in_progress or completed
    id: str = ""


class Errand(NamedTuple):
    """A subagent that has not reported back."""

    date: str = ""
    text: str = ""


class Turn(NamedTuple):
    """One prompt, and all that the agent said and did in answer."""

    number: int = 0  # from 1; one that was taken back keeps its number, so that cites stay true
    said: Said = Said()  # without a text where the transcript does not hold the prompt
    is_mid_turn: bool = False  # typed while the agent was at work
    ending: str = ""
    worked: bool = False  # it changed something
    has_plan: bool = False  # it set the plan, if only to nothing
    remarks: tuple[Remark, ...] = ()
    edits: tuple[Edit, ...] = ()
    commands: tuple[ShellCommand, ...] = ()
    runs: tuple[CheckRun, ...] = ()
    plan: tuple[Step, ...] = ()
    begun: tuple[Edit, ...] = ()  # edits whose outcome is not on record
    errands: tuple[Errand, ...] = ()

    def remark(self, *kinds: str) -> Remark:
        """The latest of those kinds, or an empty one."""
        return next((each for each in reversed(self.remarks) if each.kind in kinds), Remark())


# The fields above that hold dated records, the oldest first.
RECORDS = ("remarks", "edits", "commands", "runs", "plan", "begun", "errands")


class Conversation(NamedTuple):
    key: str = ""  # host:id
    path: str = ""
    cwd: str = ""  # where it began
    branch: str = ""
    parent: str = ""  # for a subagent, the key of the conversation that started it
    fork_of: str = ""  # the key of the one that it goes on from
    is_headless: bool = False
    is_closed: bool = False  # the user has left it
    ending: str = ""
    ended: str = ""
    turns: tuple[Turn, ...] = ()  # those that stand
    taken_back: tuple[str, ...] = ()  # the ids of the others' prompts
    oversized: int = 0  # lines passed over
    unknown: Mapping[str, int] = {}  # records passed over, by kind

    @property
    def prompts(self) -> list[Said]:
        return [turn.said for turn in self.turns if turn.said.text]

    @property
    def edits(self) -> list[Edit]:
        """The last one of each file, the oldest first."""
        every = sorted((edit for turn in self.turns for edit in turn.edits), key=_date)
        latest = {edit.path: edit for edit in every}
        return [edit for edit in every if latest[edit.path] is edit]

    @property
    def commands(self) -> list[ShellCommand]:
        return sorted((command for turn in self.turns for command in turn.commands), key=_date)

    @property
    def runs(self) -> list[CheckRun]:
        return sorted((run for turn in self.turns for run in turn.runs), key=_date)

    @property
    def plan(self) -> tuple[Step, ...]:
        return next((turn.plan for turn in reversed(self.turns) if turn.has_plan), ())

    @property
    def has_content(self) -> bool:
        return any(t.said.text or t.remarks or t.edits or t.commands for t in self.turns)


def _date(record: Edit | ShellCommand | CheckRun) -> str:
    return record.date
