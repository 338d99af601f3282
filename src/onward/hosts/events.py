"""What any host's transcript or hook payload says, in terms that all hosts share.

Plain classes, since a hook loads them at every turn. A record of an unknown shape fails in their
constructors, and so never reaches the rooms above.
"""

from collections.abc import Iterable, Iterator

from onward.base import places

# How a turn ended.
FINISHED = "finished"
INTERRUPTED = "interrupted"
USAGE_LIMIT = "usage limit"
API_ERROR = "API error"
CUT_OFF = "cut off"

UNNAMED = "unnamed"  # an errand for which the agent gave no short name


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("a record of an unknown shape")
    return value


def _path(value: object) -> str:
    return places.from_host(_text(value))


class Event:
    """Something that happened in a conversation."""

    date = ""  # by default, that of its record
    is_background = False  # a subagent's, or told late: no sign that the agent itself is at work
    subagent = ""  # which one, where their records lie among the agent's: its errand's id if known


class ConversationInfo(Event):
    """Which conversation this is."""

    def __init__(
        self, id: str, *, parent: str = "", fork_of: str = "", is_headless: bool = False
    ) -> None:
        self.id = _text(id)
        self.parent = _text(parent)  # for a subagent, the conversation that started it
        self.fork_of = _text(fork_of)  # the one whose history it goes on from
        self.is_headless = is_headless  # started by a program or a script


class Copy(Event):
    """The history until this moment was copied from another host's conversation, `host:id`."""

    def __init__(self, original: str) -> None:
        self.original = _text(original)


class Place(Event):
    """The folder and the branch in which the agent works from here on. Empty if not known."""

    def __init__(self, folder: str | None, branch: str | None = "") -> None:
        self.folder, self.branch = _path(folder or ""), _text(branch or "")


class Prompt(Event):
    """Words that a person typed, or picked in answer to `question`."""

    def __init__(self, text: str, *, question: str = "", is_mid_turn: bool = False) -> None:
        self.text, self.question = _text(text), _text(question)
        self.is_mid_turn = is_mid_turn or bool(question)


class Queue(Event):
    """All that a person has typed and the agent has not been given yet."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = list(map(_text, texts))


class Notice(Event):
    """Machine text in the user's role."""

    def __init__(self, *, is_aside: bool = False) -> None:
        self.is_aside = is_aside  # a timer or a hook wakes the agent for an errand of its own


class AgentMessage(Event):
    """The agent's words. `is_final` is None if the host does not say that they end the turn."""

    def __init__(self, text: str, is_final: bool | None = False) -> None:
        self.text, self.is_final = _text(text), is_final


class SubagentMessage(Event):
    """What a subagent was told (`is_task`), said on its way, or ended with (`is_report`)."""

    def __init__(
        self, text: str, subagent: str = "", *, is_task: bool = False, is_report: bool = False
    ) -> None:
        self.text, self.subagent = _text(text), _text(subagent)
        self.is_task, self.is_report = is_task, is_report


class Call(Event):
    """A tool begins: a command, an edit of `paths`, a subagent's errand, or some other `tool`."""

    def __init__(
        self,
        id: str = "",
        *,
        command: str = "",
        folder: str | None = "",
        paths: Iterable[str] = (),
        errand: str = "",
        task: str | None = "",
        tool: str = "",
        given: object = None,
        is_detached: bool = False,
    ) -> None:
        self.id, self.command, self.folder = _text(id), _text(command), _path(folder or "")
        self.paths = tuple(map(_path, paths))
        self.errand, self.tool = _text(errand), _text(tool)
        self.task = _text(task or "")  # what the subagent is told; the errand is its short name
        self.given = given  # the tool's arguments
        self.is_detached = is_detached  # its result comes only when it has ended


class Result(Event):
    """A call has ended. One that was refused did nothing."""

    def __init__(
        self, id: str, exit_code: object = None, output: str = "", *, is_refused: bool = False
    ) -> None:
        self.id, self.output, self.is_refused = _text(id), _text(output), is_refused
        self.exit_code = exit_code if isinstance(exit_code, int) else None


class Edited(Event):
    """Files that the host itself says were changed."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = list(map(_path, paths))


class TodoList(Event):
    """The agent's to-do list: each step's text, status and id. One without a text is a change."""

    def __init__(self, steps: Iterable[tuple[object, object, object]], *, is_whole: bool) -> None:
        self.steps = [(str(text or ""), str(status or ""), str(id)) for text, status, id in steps]
        self.is_whole = is_whole


class Proposal(Event):
    """A plan in writing, or an objective that the host keeps."""

    def __init__(self, text: str, *, is_approved: bool = False, opens: bool = False) -> None:
        self.text, self.is_approved = _text(text), is_approved
        self.opens = opens  # the host passed it on in place of a prompt


class Compaction(Event):
    """The host has shortened the history that the model sees."""

    def __init__(self, summary: str | None = "") -> None:
        self.summary = _text(summary or "")


class Recap(Event):
    """Where the work stands, as the host put it for a user who was away."""

    def __init__(self, text: str) -> None:
        self.text = _text(text)


class Mark(Event):
    """A place that the user can go back to."""

    def __init__(self, id: str) -> None:
        self.id = _text(id)


class Rollback(Event):
    """All that followed that mark is taken back."""

    def __init__(self, mark: str, *, was_misread: bool = False) -> None:
        self.mark = _text(mark)
        self.was_misread = was_misread  # a later record shows that it was no prompt at all


class Spawned(Event):
    """A subagent begins. What its transcript has held so far is a copy of its parent's history."""


class End(Event):
    """A turn has ended: FINISHED, INTERRUPTED, and so on."""

    def __init__(self, how: str) -> None:
        self.how = how


class Start(Event):
    """From a hook: the conversation begins, or begins again after "compact" or "clear"."""

    def __init__(self, after: str = "") -> None:
        self.after = after


class Close(Event):
    """The user has left the conversation."""


class Unknown(Event):
    """A record that the reader does not understand. `doctor` counts them."""

    def __init__(self, kind: object) -> None:
        self.kind = str(kind)[:60]


def todo_list(steps: Iterable[tuple[object, object]]) -> TodoList:
    """Return a whole to-do list, from the text and the status of each step."""
    return TodoList(((text, status, "") for text, status in steps), is_whole=True)


def at(date: str, events: Iterable[Event]) -> Iterator[Event]:
    """Give this date to the events that have none, where a record spans many moments."""
    for event in events:
        event.date = event.date or _text(date)
        yield event


def taken_back(events: Iterable[Event]) -> Iterator[Event]:
    """Yield turns that the user has undone. What comes before their first prompt is left out."""
    has_begun = False
    for event in events:
        if not has_begun and isinstance(event, Prompt):
            has_begun = True
            yield Mark("undone")
        if has_begun:
            yield event
    if has_begun:
        yield Rollback("undone")
