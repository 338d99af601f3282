"""Conversations, their turns and the parts of a turn, whichever host recorded them."""

from collections.abc import Mapping
from typing import NamedTuple

from onward.model import Outcome, Said

# The kinds of a remark.
MESSAGE = "message"
ASIDE = "aside"  # a message on an errand from a timer or a hook, which no brief quotes
PROPOSED, APPROVED = "proposed", "approved"  # a plan in writing
RECAP, SUMMARY = "recap", "summary"  # by the host's own model: for the user, and at a compaction
SUBAGENT_TASK, SUBAGENT_MESSAGE = "subagent task", "subagent message"
SUBAGENT_REPORT = "subagent report"  # the message with which one has finished
SUBAGENT_KINDS = (SUBAGENT_TASK, SUBAGENT_MESSAGE, SUBAGENT_REPORT)
DEAD_END = "dead-end"  # a sentence of a message that reports one

# The kinds of a call.
COMMAND, EDIT, READ, TOOL = "command", "edit", "read", "tool"
ERRAND = "errand"  # the start of a subagent: a line that names it, and then its task
OUTSIDE = "outside"  # a push, a pull request or the like; exit code 0 if done, and 1 if failed
EDIT_ELSEWHERE = "edit elsewhere"  # of a file that is not in the work tree; never stored
CALL_KINDS = (COMMAND, EDIT, READ, TOOL, ERRAND, OUTSIDE)

UNTOLD = "untold"  # the ending after a reply that may or may not have been the turn's last
WHOLE_TURNS = 40  # the latest ones, whose talk a brief is made from


class Remark(NamedTuple):
    """Words of the agent, of a subagent, or of the host's model."""

    date: str = ""
    text: str = ""
    kind: str = MESSAGE
    subagent: str = ""  # whose words they are: its transcript's key, or its errand's id


class CheckRun(NamedTuple):
    """A run of a command that tests, lints or builds."""

    date: str = ""
    command: str = ""
    folder: str = ""
    tests: bool = False
    outcome: Outcome = Outcome()
    branch: str = ""


class ToolCall(NamedTuple):
    """One use of a tool. Its date is that of its result, once it has one."""

    date: str = ""
    text: str = ""  # the command, the file's path, the errand, or another tool's name and argument
    kind: str = COMMAND
    subagent: str = ""  # the one that made the call; for an errand, the one that it starts
    folder: str = ""
    exit_code: int | None = None
    error: str = ""  # the most telling line of a failed command's output
    unfinished: bool = False
    is_detached: bool = False  # the host runs it in the background, and has not told of its end
    run: CheckRun | None = None
    address: str = ""  # of a pull request or the like; of a command, its `job_commands.to_text`


Part = Remark | ToolCall


class Edit(NamedTuple):
    date: str = ""
    path: str = ""


class Step(NamedTuple):
    """An item of the agent's to-do list."""

    date: str = ""
    text: str = ""
    status: str = ""  # pending, in_progress or completed
    id: str = ""


class Turn(NamedTuple):
    """One prompt, and all that the agent said and did in answer."""

    number: int = 0  # from 1; one that was taken back keeps its number, so that cites stay true
    said: Said = Said()  # without a text where the transcript does not hold the prompt
    is_mid_turn: bool = False  # typed while the agent was at work
    ending: str = ""
    ended: str = ""
    worked: bool = False  # it changed something
    has_plan: bool = False  # it set the to-do list, if only to nothing
    plan: tuple[Step, ...] = ()
    taken_back_in: int = 0  # the latest turn at the time when the user took this one back
    parts: tuple[Part, ...] = ()  # in the order in which they happened

    @property
    def date(self) -> str:
        if self.said.date or not self.parts:
            return self.said.date
        return self.parts[0].date

    @property
    def remarks(self) -> list[Remark]:
        """Return what the agent and its host said, without the subagents' words."""
        return [
            part
            for part in self.parts
            if isinstance(part, Remark) and part.kind not in (ASIDE, *SUBAGENT_KINDS)
        ]

    def remark(self, *kinds: str) -> Remark:
        """Return the latest remark of those kinds, or an empty one."""
        for part in reversed(self.parts):
            if part.kind in kinds and isinstance(part, Remark):
                return part
        return Remark()

    def calls(self, kind: str) -> list[ToolCall]:
        return [part for part in self.parts if part.kind == kind and isinstance(part, ToolCall)]

    @property
    def commands(self) -> list[ToolCall]:
        """Return the commands, with those that have not ended last."""
        return sorted(self.calls(COMMAND), key=lambda call: call.unfinished)

    @property
    def edits(self) -> list[Edit]:
        """Return the last finished edit of each file, the oldest first."""
        dates = {call.text: call.date for call in self.calls(EDIT) if not call.unfinished}
        return sorted(Edit(date, path) for path, date in dates.items())

    @property
    def runs(self) -> list[CheckRun]:
        """Return the last run of each check."""
        runs = [call.run for call in self.commands if call.run]
        latest = {(run.folder, run.command, run.branch): run for run in runs}
        return [run for run in runs if latest[run.folder, run.command, run.branch] is run]


class Conversation(NamedTuple):
    key: str = ""  # host:id
    path: str = ""
    cwd: str = ""  # where it began
    last_cwd: str = ""  # where its host has it now
    place: str = ""  # the work tree in which it last worked; never stored
    branch: str = ""
    parent: str = ""  # for a subagent, the key of the conversation that started it
    fork_of: str = ""  # the key of the one that it goes on from
    copied: str = ""  # when its host imported that one from another host
    is_headless: bool = False
    is_closed: bool = False  # the user has left it
    ending: str = ""
    ended: str = ""
    marks_ends: bool = False  # the host marked the end of the last turn that ended in a reply
    queue: tuple[Said, ...] = ()  # typed, and not yet given to the agent
    turns_begun: int = 0  # those that were taken back too
    turns: tuple[Turn, ...] = ()  # those that stand; of a long conversation, not all
    taken_back: tuple[str, ...] = ()  # the ids of the others' prompts
    oversized: int = 0  # lines passed over
    unknown: Mapping[str, int] = {}  # records passed over, by kind
    unknown_tools: Mapping[str, int] = {}  # their calls, by name
    has_hidden_work: bool = False  # one of those looks like an edit or a command
    calls: int = 0  # of any tool
    messages: int = 0  # of the user and the agent

    @property
    def prompts(self) -> list[Said]:
        return [turn.said for turn in self.turns if turn.said.text]

    @property
    def edits(self) -> list[Edit]:
        """Return the last edit of each file, the oldest first."""
        every = sorted((edit for turn in self.turns for edit in turn.edits), key=_date)
        latest = {edit.path: edit for edit in every}
        return [edit for edit in every if latest[edit.path] is edit]

    @property
    def commands(self) -> list[ToolCall]:
        return sorted((command for turn in self.turns for command in turn.commands), key=_date)

    @property
    def runs(self) -> list[CheckRun]:
        return sorted((run for turn in self.turns for run in turn.runs), key=_date)

    @property
    def outside(self) -> list[ToolCall]:
        return [call for turn in self.turns for call in turn.calls(OUTSIDE)]

    @property
    def plan(self) -> tuple[Step, ...]:
        return next((turn.plan for turn in reversed(self.turns) if turn.has_plan), ())

    @property
    def has_content(self) -> bool:
        return any(turn.said.text or turn.parts for turn in self.turns)


def _date(record: Edit | ToolCall | CheckRun) -> str:
    return record.date
