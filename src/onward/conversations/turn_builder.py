"""Turn a host's events into turns, redact them, and write them to the record.

This is the only code that numbers turns, so every cite means the same everywhere.
"""

import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from onward.base import dates, fs
from onward.base.redact import Scrub, printable
from onward.base.text import clip, ends
from onward.conversations import gaps, tool_calls
from onward.conversations.guess_turn_end import guessed_ending
from onward.conversations.record_schema import TurnRows
from onward.conversations.turn_types import (
    APPROVED,
    ASIDE,
    COMMAND,
    EDIT,
    ERRAND,
    MESSAGE,
    OUTSIDE,
    PROPOSED,
    RECAP,
    SUBAGENT_MESSAGE,
    SUBAGENT_REPORT,
    SUBAGENT_TASK,
    SUMMARY,
    UNTOLD,
    Conversation,
    Part,
    Remark,
    Step,
    ToolCall,
    Turn,
)
from onward.hosts import events
from onward.hosts.events import CUT_OFF, FINISHED, INTERRUPTED
from onward.language import agent_messages, shell
from onward.model import Said, derived_id

LONGEST_TEXT = 40_000  # characters of a prompt or a message; a longer one loses its middle
BYTES_IN_PROMPT_ID = 20_000  # notes hold prompts' ids, so this must stay as it is
MOST_OPEN_CALLS = 100
MOST_MARKS = 1_000
MOST_UNKNOWN_KINDS = 50


class BuilderState(NamedTuple):
    """What the builder needs, besides the rows that it wrote, to go on where it stopped."""

    cwd: str = ""
    parts_written: int = 0
    open_calls: Mapping[str, list[int]] = {}  # the positions of their parts
    marks: Mapping[str, int] = {}  # each with the number of the turn that followed it
    is_aside: bool = False  # the agent is on an errand that no person gave it
    summary: Remark = Remark()  # of a compaction between two turns
    last_message: int = 0  # its checksum


class _OpenCall(NamedTuple):
    turn: int
    parts: dict[int, ToolCall]  # by position; an edit has one for each file
    raw_command: str = ""  # whole, since a check may follow a long here-document


class TurnBuilder:
    """Call `take` with the events, and then `finish`."""

    def __init__(
        self, rows: TurnRows, about: Conversation, state: BuilderState, scrub: Scrub, is_dated: bool
    ) -> None:
        self._rows, self._about, self._scrub, self._is_dated = rows, about, scrub, is_dated
        self._cwd, self._parts_written = state.cwd, state.parts_written
        self._marks, self._is_aside = dict(state.marks), state.is_aside
        self._summary, self._last_message = state.summary, state.last_message
        self._ended, self._is_closed = about.ended, about.is_closed
        self._calls, self._messages = about.calls, about.messages
        self._open_calls = {id: self._reload_call(at) for id, at in state.open_calls.items()}
        self._reopen_last_turn()

    def take(self, happened: Iterable[events.Event]) -> None:
        handlers: dict[type, Callable[[Any], None]] = {
            events.ConversationInfo: self._on_info,
            events.Copy: self._on_copy,
            events.Place: self._on_place,
            events.Prompt: self._on_prompt,
            events.Queue: self._on_queue,
            events.Notice: self._on_notice,
            events.AgentMessage: self._on_message,
            events.SubagentMessage: self._on_subagent_message,
            events.Call: self._on_call,
            events.Result: self._on_result,
            events.Edited: self._on_edited,
            events.TodoList: self._on_todo_list,
            events.Proposal: self._on_proposal,
            events.Compaction: self._on_compaction,
            events.Recap: self._on_recap,
            events.Mark: self._on_mark,
            events.Rollback: self._on_rollback,
            events.Spawned: self._on_spawned,
            events.End: self._on_end,
            events.Close: self._on_close,
            events.Unknown: self._on_unknown,
        }
        for event in happened:
            if handle := handlers.get(type(event)):
                if type(event) not in _RAW_DATE:
                    event.date = dates.normalised(event.date)
                handle(event)

    def finish(self) -> tuple[Conversation, BuilderState]:
        """Write the turn and the calls that are still open, and return where things stand."""
        self._write_turn()
        for call in self._open_calls.values():
            self._write_call(call)
        about = self._about._replace(
            last_cwd=self._cwd,
            ending=self._ending,
            ended=self._ended,
            is_closed=self._is_closed,
            calls=self._calls,
            messages=self._messages,
        )
        state = BuilderState(
            self._cwd,
            self._parts_written,
            {id: list(call.parts) for id, call in self._open_calls.items()},
            dict(list(self._marks.items())[-MOST_MARKS:]),
            self._is_aside,
            self._summary,
            self._last_message,
        )
        return about, state

    # Turns

    def _reopen_last_turn(self) -> None:
        self._turn = self._rows.last_turn(self._about.key)
        self._ending, self._worked = self._turn.ending, self._turn.worked
        self._turn_ended = self._turn.ended

    def _write_turn(self) -> None:
        turn = self._turn
        if turn.number or turn.has_plan or self._parts_written:
            self._rows.put_turn(
                turn._replace(ending=self._ending, ended=self._turn_ended, worked=self._worked)
            )

    def _begin_turn(self, said: Said, *, is_mid_turn: bool = False) -> None:
        if self._ending == UNTOLD:
            self._ending = guessed_ending(self._rows.last_text(self._turn.number, MESSAGE))
            self._about = self._about._replace(marks_ends=False)
        self._write_turn()
        number = self._about.turns_begun + 1
        self._about = self._about._replace(turns_begun=number)
        self._turn = Turn(number, self._cleaned_prompt(said, number), is_mid_turn)
        self._worked, self._is_aside = False, False
        self._summary, self._last_message = Remark(), 0
        self._set_ending(CUT_OFF, self._turn.said.date)

    def _cleaned_prompt(self, said: Said, number: int = 0) -> Said:
        text = self._clean(said.text)
        when = said.date if self._is_dated else f"{self._about.key} {number - 1}"
        return said._replace(
            # A fork repeats its parent's prompts, and the same date and text give the same id.
            id=derived_id(when, ends(text, BYTES_IN_PROMPT_ID)),
            date=dates.normalised(said.date),
            text=text,
            asked=clip(self._clean(said.asked), 300),
            conversation=self._about.key,
        )

    def _set_ending(self, how: str, date: str) -> None:
        """Note how the turn has ended, should nothing follow."""
        self._ended = self._turn_ended = date
        self._is_closed = False
        if not self._is_aside:
            self._ending = how

    def _note_activity(self, date: str) -> None:
        # Where the prompt after a finished turn set off a compaction, only the summary has it.
        if (summary := self._summary).text:
            self._begin_turn(Said(date=date))
            self._add(summary)
        self._set_ending(CUT_OFF, date)

    def _add(self, part: Part) -> None:
        self._rows.put_part(self._next_position(), self._turn.number, part)

    def _next_position(self) -> int:
        self._parts_written += 1
        return self._parts_written

    def _clean(self, text: str) -> str:
        if len(text) > LONGEST_TEXT:
            half = LONGEST_TEXT // 2
            text = f"{text[:half]}\n{text[-half:]}"
        return text and self._scrub(text).strip()

    # The conversation as a whole

    def _on_info(self, event: events.ConversationInfo) -> None:
        host = self._about.key.partition(":")[0]
        if event.id:
            self._about = self._about._replace(
                key=f"{host}:{printable(event.id)}",
                parent=event.parent and f"{host}:{printable(event.parent)}",
                is_headless=event.is_headless,
            )
        if event.fork_of:
            self._about = self._about._replace(fork_of=f"{host}:{printable(event.fork_of)}")

    def _on_copy(self, event: events.Copy) -> None:
        self._about = self._about._replace(fork_of=printable(event.original), copied=event.date)

    def _on_place(self, event: events.Place) -> None:
        self._cwd = printable(event.folder) or self._cwd
        if not self._about.cwd:
            self._about = self._about._replace(cwd=self._cwd)
        self._set_branch(event.branch)

    def _set_branch(self, branch: str) -> None:
        if branch and branch != self._about.branch:
            self._about = self._about._replace(branch=self._scrub(branch))

    def _on_close(self, event: events.Close) -> None:
        self._is_closed = True

    def _on_unknown(self, event: events.Unknown) -> None:
        self._about = self._about._replace(unknown=self._counted(self._about.unknown, event.kind))

    def _count_unknown_tool(self, call: events.Call) -> None:
        self._about = self._about._replace(
            unknown_tools=self._counted(self._about.unknown_tools, call.tool[:60]),
            has_hidden_work=self._about.has_hidden_work or gaps.looks_like_work(call),
        )

    def _counted(self, counts: Mapping[str, int], name: str) -> dict[str, int]:
        name = self._scrub(name)
        if name not in counts and len(counts) >= MOST_UNKNOWN_KINDS:
            name = "others"
        return {**counts, name: counts.get(name, 0) + 1}

    # What is said

    def _on_prompt(self, event: events.Prompt) -> None:
        if not event.text.strip():
            return
        self._messages += 1
        said = Said(
            date=event.date,
            text=event.text.strip(),
            correction=self._ending == INTERRUPTED and self._turn.number > 0,
            asked=event.question,
            choice=bool(event.question),
        )
        self._begin_turn(said, is_mid_turn=event.is_mid_turn)
        if self._about.parent:
            self._add(Remark(self._turn.said.date, self._turn.said.text, SUBAGENT_TASK))

    def _on_queue(self, event: events.Queue) -> None:
        waiting = {said.text: said for said in self._about.queue}
        typed = (self._cleaned_prompt(Said(date=event.date, text=text)) for text in event.texts)
        self._about = self._about._replace(
            queue=tuple(waiting.get(said.text, said) for said in typed)
        )

    def _on_notice(self, event: events.Notice) -> None:
        if event.is_aside:
            self._summary = Remark()
            if self._turn.number and self._ending != CUT_OFF:
                self._is_aside = True

    def _on_message(self, event: events.AgentMessage) -> None:
        if not event.text.strip():
            return
        self._messages += 1
        if self._is_aside:
            self._add(Remark(event.date, self._clean(event.text), ASIDE))
            return
        self._note_activity(event.date)
        # Codex records each message twice, as an event and as a response.
        if (checksum := zlib.crc32(fs.encode(event.text))) != self._last_message:
            self._last_message = checksum
            self._add(Remark(event.date, self._clean(event.text)))
        if event.is_final is None:
            self._ending = UNTOLD
        elif event.is_final:
            self._ending = FINISHED

    def _on_subagent_message(self, event: events.SubagentMessage) -> None:
        kind = SUBAGENT_REPORT if event.is_report else SUBAGENT_MESSAGE
        kind = SUBAGENT_TASK if event.is_task else kind
        self._add(Remark(event.date, self._clean(event.text), kind, printable(event.subagent)))

    def _on_todo_list(self, event: events.TodoList) -> None:
        steps: dict[str, Step] = {}
        if not event.is_whole:
            last = self._turn if self._turn.has_plan else self._rows.last_turn("", with_plan=True)
            steps = {step.id: step for step in last.plan}
        for index, (text, status, given_id) in enumerate(event.steps):
            id = given_id or f"step {index}"
            old = steps.get(id, Step())
            steps[id] = Step("", self._clean(text) or old.text, status or old.status, id)
        plan = tuple(
            step._replace(date=event.date)
            for step in steps.values()
            if step.text and step.status not in ("cancelled", "deleted")
        )
        self._turn = self._turn._replace(has_plan=True, plan=plan)

    def _on_proposal(self, event: events.Proposal) -> None:
        if event.opens:
            self._begin_turn(Said(date=event.date, text=agent_messages.title(event.text)))
        date = dates.normalised(event.date)
        self._note_activity(date)
        if text := self._clean(event.text) or self._rows.last_text(self._turn.number, PROPOSED):
            self._add(Remark(date, text, APPROVED if event.is_approved else PROPOSED))

    def _on_compaction(self, event: events.Compaction) -> None:
        summary = Remark(event.date, self._clean(event.summary), SUMMARY)
        if self._ending in (FINISHED, UNTOLD):
            self._summary = summary
        elif summary.text:
            self._add(summary)

    def _on_recap(self, event: events.Recap) -> None:
        self._add(Remark(event.date, self._clean(event.text), RECAP))

    # What is done

    def _on_call(self, event: events.Call) -> None:
        if not event.is_background:
            self._note_activity(event.date)
        self._calls += bool(event.tool or event.id)
        if event.tool and gaps.is_unknown(event):
            self._count_unknown_tool(event)
        calls = tool_calls.begun(event, self._cwd, self._scrub)
        if not calls:
            if event.tool:
                self._add(tool_calls.other_tool(event, self._cwd, self._scrub))
            return
        parts = {self._next_position(): call for call in calls}
        if not event.id and event.tool:  # the reader will give it no result
            self._write_call(_OpenCall(self._turn.number, parts), unfinished=False)
            return
        self._open_calls[event.id] = _OpenCall(self._turn.number, parts, event.command)
        if len(self._open_calls) > MOST_OPEN_CALLS:
            oldest = self._open_calls.pop(next(iter(self._open_calls)))
            self._write_call(oldest, unfinished=False)

    def _on_result(self, event: events.Result) -> None:
        call = self._open_calls.pop(event.id, None)
        if not call or event.is_refused:
            return
        parts = dict(call.parts)
        first = parts[min(parts)]
        command = call.raw_command or (first.text if first.kind == COMMAND else "")
        if outside := {at: part for at, part in parts.items() if part.kind == OUTSIDE}:
            ended = tool_calls.outside_outcomes(list(outside.values()), command, event, self._scrub)
            parts.update(zip(outside, ended, strict=True))
        for position, begun in parts.items():
            part = begun._replace(date=event.date, unfinished=False, is_detached=False)
            if part.kind == EDIT:
                self._is_aside, self._worked = False, True
            elif part.kind == COMMAND:
                part = self._ended_command(part, command, event)
            elif part.kind == ERRAND:
                part = part._replace(exit_code=int(bool(event.exit_code)))
            # An errand belongs to the turn that sent it, and the rest to the one that saw it end.
            turn = call.turn if part.kind == ERRAND else self._turn.number
            self._rows.put_part(position, turn, part)

    def _ended_command(self, call: ToolCall, command: str, result: events.Result) -> ToolCall:
        self._worked = self._worked or shell.changes_something(command)
        if "git " in command:  # Codex tells the branch only once
            self._set_branch(shell.switched_to(command, result.output))
        return tool_calls.with_outcome(call, command, result, self._about.branch, self._scrub)

    def _on_edited(self, event: events.Edited) -> None:
        self._calls += 1
        self._is_aside, self._worked = False, True
        for path in event.paths:
            self._add(ToolCall(event.date, self._scrub(tool_calls.joined(self._cwd, path)), EDIT))

    def _write_call(self, call: _OpenCall, *, unfinished: bool = True) -> None:
        for position, part in call.parts.items():
            self._rows.put_part(position, call.turn, part._replace(unfinished=unfinished))

    def _reload_call(self, positions: Iterable[int]) -> _OpenCall:
        turn, parts = 0, {}
        for position in positions:
            turn, part = self._rows.pop_part(position)
            assert isinstance(part, ToolCall)
            parts[position] = part
        return _OpenCall(turn, parts)

    # How turns end, and are taken back

    def _on_end(self, event: events.End) -> None:
        if event.how == FINISHED and self._ending == UNTOLD:
            self._about = self._about._replace(marks_ends=True)
        # Hosts mark the end of a turn that failed, too.
        if event.how != FINISHED or self._ending in (CUT_OFF, UNTOLD):
            self._set_ending(event.how, event.date)
        self._is_aside = False

    def _on_spawned(self, event: events.Spawned) -> None:
        """Keep only the prompts of the copy, or the parent would seem to have done it all twice."""
        if self._about.parent:
            self._open_calls.clear()
            self._rows.delete_parts()
            self._ending = FINISHED

    def _on_mark(self, event: events.Mark) -> None:
        self._marks[event.id] = self._about.turns_begun + 1

    def _on_rollback(self, event: events.Rollback) -> None:
        first = self._marks.get(event.mark)
        if first is None or first > self._turn.number:
            return
        self._write_turn()
        for id, call in list(self._open_calls.items()):
            if call.turn >= first:
                self._write_call(self._open_calls.pop(id))
        if event.was_misread:
            self._rows.delete(first)
            self._about = self._about._replace(turns_begun=first - 1)
        else:
            self._rows.take_back(first, self._about.turns_begun)
        self._is_aside, self._summary, self._last_message = False, Remark(), 0
        self._reopen_last_turn()


# The id of a prompt is made from its date as the host wrote it.
_RAW_DATE = (events.Prompt, events.Queue, events.Proposal)
