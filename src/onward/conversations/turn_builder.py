"""From events to turns, in bounded memory, so that reading can stop and go on.

Redaction and the reading of words wait for the end, and are done only for the little that is kept.
"""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from onward.base.redact import Scrub, printable
from onward.base.text import clip
from onward.conversations import keeping
from onward.conversations.turns import (
    APPROVED,
    OPENING,
    PROPOSED,
    RECAP,
    Conversation,
    Edit,
    Errand,
    Remark,
    ShellCommand,
    Step,
    Turn,
)
from onward.hosts import events
from onward.hosts.events import CUT_OFF, FINISHED, INTERRUPTED, Event
from onward.language import replies, shell
from onward.model import Said

MOST_OPEN_CALLS = 100
MOST_UNKNOWN_KINDS = 50
MAX_OUTPUT = 200_000


class OpenCall(NamedTuple):
    id: str = ""
    date: str = ""
    turn: int = 0
    command: str = ""
    folder: str = ""
    paths: tuple[str, ...] = ()
    errand: str = ""
    is_detached: bool = False

    def as_event(self) -> events.Call:
        call = events.Call(
            self.id, command=self.command, folder=self.folder, paths=self.paths, errand=self.errand
        )
        call.date, call.is_detached = self.date, self.is_detached
        return call


class Progress(NamedTuple):
    """The turns so far, and what it takes to go on from there."""

    conversation: Conversation = Conversation()
    begun: int = 0  # turns, those taken back too
    cwd: str = ""
    calls: tuple[OpenCall, ...] = ()
    marks: Mapping[str, int] = {}  # each with the number of the turn that followed it
    queue: tuple[Said, ...] = ()
    is_aside: bool = False  # the agent is on an errand that no person gave it
    summary: Remark = Remark()  # of a compaction between two turns
    marks_ends: bool = False  # the host marked the end of the last turn that ended in a reply


def as_it_stands(progress: Progress) -> Conversation:
    """With what only holds if no record follows: calls that never ended, prompts never given."""
    conversation = progress.conversation
    turns = list(conversation.turns)
    for at in range(max(len(turns) - keeping.WHOLE_TURNS, 0), len(turns)) if progress.calls else ():
        calls = [call for call in progress.calls if call.turn == turns[at].number]
        begun = (
            ShellCommand(c.date, clip(c.command, 500), None, True, c.is_detached)
            for c in calls
            if c.command
        )
        is_cut = turns[at].ending != FINISHED
        turns[at] = turns[at]._replace(
            commands=(*turns[at].commands, *begun),
            begun=tuple(Edit(call.date, path) for call in calls for path in call.paths)
            if is_cut
            else (),
            errands=tuple(Errand(call.date, call.errand) for call in calls if call.errand),
        )
    if turns and turns[-1].ending == keeping.UNTOLD:
        ending = keeping.guessed_ending(turns[-1], is_doubted=progress.marks_ends)
        turns[-1], conversation = (
            turns[-1]._replace(ending=ending),
            conversation._replace(ending=ending),
        )
    for number, said in enumerate(progress.queue, progress.begun + 1):
        turns.append(Turn(number, said, is_mid_turn=True, ending=CUT_OFF))
    return conversation._replace(turns=tuple(turns))


class Builder:
    """The one place that numbers turns. `talk.py` builds on it, so that cites agree."""

    def __init__(self, progress: Progress) -> None:
        self.about = progress.conversation._asdict()
        self.host = progress.conversation.key.partition(":")[0]
        self.count, self.cwd = progress.begun, progress.cwd
        self.calls = {call.id: (call.as_event(), call.turn, "") for call in progress.calls}
        self.marks, self.queue = dict(progress.marks), progress.queue
        self.ended, self.is_closed = progress.conversation.ended, progress.conversation.is_closed
        self.is_aside = progress.is_aside
        self.summary = progress.summary if progress.summary.text else None
        self.marks_ends = progress.marks_ends
        self.unknown = Counter(progress.conversation.unknown)
        self.log = keeping.Log()
        self.turns = list(progress.conversation.turns)
        self.settled = len(self.turns)  # those before this one hold no new text
        self.thinned = max(self.settled - keeping.WHOLE_TURNS, 0)
        self._reopen()

    def take(self, happened: Iterable[Event]) -> None:
        handlers = {kind: getattr(self, name) for kind, name in _HANDLERS.items()}
        for event in happened:
            if handle := handlers.get(type(event)):
                handle(event)

    def _reopen(self) -> None:
        """Make the last turn the one that is being built."""
        self.turn = keeping.Draft(self.turns.pop() if self.turns else Turn())
        self.settled = min(self.settled, len(self.turns))
        self.thinned = min(self.thinned, len(self.turns))

    def _close(self) -> None:
        turn = self.turn.done()
        if turn.number or turn.remarks or turn.edits or turn.has_plan or self.turn.has_called:
            self.turns.append(turn)
        if len(self.turns) - self.thinned > 3 * keeping.WHOLE_TURNS:
            self.thinned = keeping.thin(self.turns, self.thinned)

    def _open(self, said: Said, *, is_mid_turn: bool = False) -> None:
        self.marks_ends &= self.turn.ending != keeping.UNTOLD
        self._close()
        self.count += 1
        self.turn = keeping.Draft(Turn(self.count, said, is_mid_turn))
        self.is_aside, self.summary = False, None
        self._end(CUT_OFF, said.date)

    def _end(self, how: str, date: str) -> None:
        """How the turn has ended, should nothing follow."""
        self.ended, self.is_closed = date, False
        if not self.is_aside:
            self.turn.ending = how

    def _go_on(self, date: str) -> None:
        # Where the prompt after a finished turn set off a compaction, only the summary has it.
        if summary := self.summary:
            self._open(Said(date=date))
            self.turn.remarks.append(summary)
        self._end(CUT_OFF, date)

    def session(self, event: events.ConversationInfo) -> None:
        def key(id: str) -> str:
            return id and f"{self.host}:{printable(id)}"

        if event.id:
            self.about |= {"key": key(event.id), "parent": key(event.parent)}
            self.about["is_headless"] = event.is_headless
        self.about["fork_of"] = key(event.fork_of) or self.about["fork_of"]

    def place(self, event: events.Place) -> None:
        self.cwd = printable(event.folder) or self.cwd
        self.about["cwd"] = self.about["cwd"] or self.cwd
        self.about["branch"] = event.branch or self.about["branch"]

    def prompt(self, event: events.Prompt) -> None:
        if text := event.text.strip():
            corrects = self.turn.ending == INTERRUPTED and self.turn.number > 0
            said = Said(date=event.date, text=keeping.cut(text), correction=corrects)
            said = said._replace(asked=keeping.cut(event.question), choice=bool(event.question))
            self._open(said, is_mid_turn=event.is_mid_turn)

    def queued(self, event: events.Queue) -> None:
        dates = {said.text: said.date for said in self.queue}
        texts = map(keeping.cut, event.texts)
        self.queue = tuple(Said(date=dates.get(text, event.date), text=text) for text in texts)

    def notice(self, event: events.Notice) -> None:
        if event.is_aside and self.turn.number and self.turn.ending != CUT_OFF:
            self.is_aside = True
        self.summary = None if event.is_aside else self.summary

    def reply(self, event: events.AgentMessage) -> None:
        if self.is_aside or not event.text.strip():
            return
        self._go_on(event.date)
        turn, text = self.turn, keeping.cut(event.text)
        if text != turn.last.text:  # some hosts record each message twice, in two forms
            if not turn.last.text:
                turn.remarks.append(Remark(event.date, text[: keeping.MAX_OPENING], OPENING))
            turn.last = Remark(event.date, text)
            self.log.messages.append((turn.number, turn.last))
        if event.is_final is None:
            turn.ending = keeping.UNTOLD
        elif event.is_final:
            turn.ending = FINISHED

    def call(self, event: events.Call) -> None:
        if not event.is_background:
            self._go_on(event.date)
        self.turn.has_called = True
        if event.command or event.paths or (event.errand and not event.is_background):
            self.calls[event.id] = event, self.turn.number, self.cwd
            if len(self.calls) > MOST_OPEN_CALLS:
                del self.calls[next(iter(self.calls))]

    def result_of_call(self, event: events.Result) -> None:
        if event.id not in self.calls:
            return
        (call, _, cwd), turn = self.calls.pop(event.id), self.turn
        if event.is_refused:
            return
        if call.paths:
            self._edit(call.paths, cwd, event.date)
        elif command := call.command:
            self.log.commands.append((turn.number, event.date, command[:5_000], event.exit_code))
            turn.worked = turn.worked or shell.changes_something(command)
            if "git " in command and (
                branch := shell.switched_to(command, event.output)
            ):  # some hosts tell it only once
                self.about["branch"] = branch
            if check := shell.checking(command, event.output):
                folder = joined(joined(cwd, call.folder), check.folder)
                key = turn.number, folder, check.command, self.about["branch"]
                self.log.ran(key, (event.date, check, event.exit_code, event.output[-MAX_OUTPUT:]))

    def edited(self, event: events.Edited) -> None:
        self._edit(event.paths, self.cwd, event.date)

    def _edit(self, paths: Iterable[str], cwd: str, date: str) -> None:
        self.is_aside, self.turn.worked = False, True
        for path in paths:
            self.turn.edits[joined(cwd, path)] = date

    def plan(self, event: events.TodoList) -> None:
        plans = (t.plan for t in reversed(self.turns) if t.has_plan)
        before = self.turn.plan if self.turn.plan is not None else next(plans, ())
        steps = {} if event.is_whole else {step.id: step for step in before}
        for at, (text, status, id) in enumerate(event.steps):
            old = steps.get(id := id or f"step {at}", Step())
            steps[id] = Step("", text or old.text, status or old.status, id)
        live = (s for s in steps.values() if s.text and s.status not in ("cancelled", "deleted"))
        self.turn.plan = tuple(step._replace(date=event.date) for step in live)

    def proposal(self, event: events.Proposal) -> None:
        if event.opens:
            self._open(Said(date=event.date, text=replies.title(event.text)))
        self._go_on(event.date)
        proposed = (each.text for each in reversed(self.turn.remarks) if each.kind == PROPOSED)
        if text := keeping.cut(event.text) or next(proposed, ""):
            self._remark(Remark(event.date, text, APPROVED if event.is_approved else PROPOSED))

    def compaction(self, event: events.Compaction) -> None:
        summary = Remark(event.date, keeping.cut(event.summary), keeping.SUMMARY)
        if self.turn.ending in (FINISHED, keeping.UNTOLD):
            self.summary = summary if summary.text else None
        elif summary.text:
            self._remark(summary)

    def recap(self, event: events.Recap) -> None:
        self._remark(Remark(event.date, keeping.cut(event.text), RECAP))

    def _remark(self, remark: Remark) -> None:
        self.turn.remarks = [*(r for r in self.turn.remarks if r.kind != remark.kind), remark]

    def mark(self, event: events.Mark) -> None:
        self.marks[event.id] = self.count + 1

    def rollback(self, event: events.Rollback) -> None:
        first = self.marks.get(event.mark)
        if first is None or first > self.turn.number:
            return
        self._close()
        gone = []
        while self.turns and self.turns[-1].number >= first:
            gone.append(self.turns.pop().said)
        self.log.forget(first)
        self.calls = {id: call for id, call in self.calls.items() if call[1] < first}
        self.is_aside, self.summary = False, None
        if event.was_misread:
            self.count = first - 1
        else:
            self.about["taken_back"] += tuple(said.id for said in gone if said.id)
            self.log.taken_back += [said for said in gone if not said.id]
        self._reopen()

    def end(self, event: events.End) -> None:
        self.marks_ends |= event.how == FINISHED and self.turn.ending == keeping.UNTOLD
        # Hosts mark the end of a turn that failed, too.
        if event.how != FINISHED or self.turn.ending in (CUT_OFF, keeping.UNTOLD):
            self._end(event.how, event.date)
        self.is_aside = False

    def closed(self, event: events.Close) -> None:
        self.is_closed = True

    def count_unknown(self, event: events.Unknown) -> None:
        is_listed = event.kind in self.unknown or len(self.unknown) < MOST_UNKNOWN_KINDS
        self.unknown[printable(event.kind) if is_listed else "others"] += 1

    def result(self, scrub: Scrub, is_dated: bool) -> Progress:
        self._close()
        keeping.thin(self.turns, self.thinned)
        keeper = keeping.Keeper(scrub, self.about["key"], is_dated)
        turns = keeper.turns(self.turns, self.settled, self.log)
        conversation = Conversation(**self.about)
        conversation = conversation._replace(
            branch=scrub(conversation.branch),
            ending=turns[-1].ending if turns else "",
            ended=keeper.date(self.ended),
            is_closed=self.is_closed,
            turns=turns,
            taken_back=(
                *conversation.taken_back,
                *(keeper.said(s).id for s in self.log.taken_back),
            ),
            unknown={scrub(kind): number for kind, number in self.unknown.items()},
        )
        calls = tuple(
            OpenCall(
                call.id,
                keeper.date(call.date),
                number,
                scrub(call.command[: keeping.MAX_TEXT]),
                joined(cwd, call.folder),
                tuple(scrub(joined(cwd, path)) for path in call.paths),
                scrub(call.errand[: keeping.MAX_OPENING]),
                call.is_detached,
            )
            for call, number, cwd in self.calls.values()
        )
        queue = tuple(map(keeper.said, self.queue))
        summary = self.summary._replace(text=scrub(self.summary.text)) if self.summary else Remark()
        flags = self.is_aside, summary, self.marks_ends
        return Progress(conversation, self.count, self.cwd, calls, self.marks, queue, *flags)


class Until(Builder):
    """For a conversation as it stood after so many events."""

    def __init__(self, most: int, progress: Progress) -> None:
        super().__init__(progress)
        self._most = most

    def take(self, happened: Iterable[Event]) -> None:
        super().take(islice(happened, self._most))
        self.queue = ()


_HANDLERS: dict[type, str] = {
    events.ConversationInfo: "session",
    events.Place: "place",
    events.Prompt: "prompt",
    events.Queue: "queued",
    events.Notice: "notice",
    events.AgentMessage: "reply",
    events.Call: "call",
    events.Result: "result_of_call",
    events.Edited: "edited",
    events.TodoList: "plan",
    events.Proposal: "proposal",
    events.Compaction: "compaction",
    events.Recap: "recap",
    events.Mark: "mark",
    events.Rollback: "rollback",
    events.End: "end",
    events.Close: "closed",
    events.Unknown: "count_unknown",
}


@lru_cache(maxsize=4096)
def joined(folder: str, path: str) -> str:
    """With forward slashes, since the transcript may come from another system than this."""
    if ":\\" in (folder[1:3], path[1:3]):
        folder, path = folder.replace("\\", "/"), path.replace("\\", "/")
    if not path or not folder or path.startswith("/") or path[1:3] == ":/":
        return path or folder
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path))).replace("\\", "/")
