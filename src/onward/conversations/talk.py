"""All that was said and done in each turn, for reading and searching. A brief keeps far less."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from onward.base import dates
from onward.base.redact import Scrub
from onward.base.text import clip
from onward.conversations import keeping, transcript_reader, turn_builder
from onward.conversations.transcript_list import Listed
from onward.conversations.transcript_reader import Reading
from onward.conversations.turn_builder import Progress
from onward.conversations.turns import Turn
from onward.hosts import events, table
from onward.model import Said

USER, AGENT, TOOL = "user", "agent", "tool"
LONGEST_CALL = 200  # bytes


class Exchange(NamedTuple):
    """A turn, or what has been added to it since the last reading."""

    number: int
    date: str
    lines: list[tuple[str, str]]  # who, and what
    edits: dict[str, str]  # each path, and when


class Talk(NamedTuple):
    exchanges: list[Exchange]
    reading: Reading
    kept: int  # the last turn of the earlier reading that these add to; -1 if they are all
    ends: dict[int, int]  # for each turn, how many events there were up to its last

    @property
    def standing(self) -> set[int]:
        return {0, *(turn.number for turn in self.reading.progress.conversation.turns)}


def read(
    listed: Listed, scrub: Scrub, earlier: Reading | None = None, *, with_tools: bool = False
) -> Talk:
    """Redacted. A tool's output and the model's reasoning are never in it."""
    form, used = table.transcript_format(listed.host), list[_Listener]()

    def listener(progress: Progress) -> _Listener:
        used.append(_Listener(progress, with_tools))
        return used[0]

    reading = transcript_reader.read(listed.source, listed.host, form, scrub, earlier, listener)
    if not used:
        return Talk([], reading, reading.progress.begun, {})
    exchanges = [
        Exchange(
            number,
            dates.normalised(date),
            [(w, clip(scrub(t), LONGEST_CALL) if w == TOOL else scrub(t)) for w, t in lines],
            {scrub(path): dates.normalised(moment) for path, moment in edits.items()},
        )
        for number, date, lines, edits in used[0].heard.values()
    ]
    goes_on = earlier and used[0].start is earlier.progress
    return Talk(exchanges, reading, used[0].kept if goes_on else -1, used[0].ends)


class _Listener(turn_builder.Builder):
    """It notes every word, and leaves the builder only what numbering the turns needs."""

    def __init__(self, progress: Progress, with_tools: bool) -> None:
        super().__init__(progress)
        self.start, self.kept, self._with_tools = progress, progress.begun, with_tools
        self.heard: dict[int, Exchange] = {}
        self.ends: dict[int, int] = {}
        self._call_lines: dict[str, tuple[list[tuple[str, str]], int]] = {}

    def take(self, happened: Iterable[events.Event]) -> None:
        def counted() -> Iterable[events.Event]:
            for at, event in enumerate(happened, 1):
                yield event
                if self.turn.number == self.count:  # not after it was taken back
                    self.ends[self.count] = at

        super().take(counted() if self._with_tools else happened)

    def _exchange(self, date: str) -> Exchange:
        if (number := self.turn.number) not in self.heard:
            self.heard[number] = Exchange(number, date, [], {})
        return self.heard[number]

    def _say(self, who: str, text: str, date: str) -> None:
        line, lines = (who, keeping.cut(text.strip())), self._exchange(date).lines
        if line[1] and line not in lines[-1 if who == TOOL else -4 :]:  # some hosts record it twice
            lines.append(line)

    def _open(self, said: Said, *, is_mid_turn: bool = False) -> None:
        super()._open(Said(date=said.date))
        self._say(AGENT, said.asked, said.date)
        self._say(USER, said.text, said.date)

    def reply(self, event: events.AgentMessage) -> None:
        super().reply(event)
        if not self.is_aside:
            self._say(AGENT, event.text, event.date)

    def proposal(self, event: events.Proposal) -> None:
        super().proposal(event)
        self._say(AGENT, event.text, event.date)

    def call(self, event: events.Call) -> None:
        super().call(event)
        if self._with_tools and (line := _line(event, self.cwd)):
            self._say(TOOL, line, event.date)
            lines = self._exchange(event.date).lines
            if lines[-1] == (TOOL, line) and event.id:
                self._call_lines[event.id] = lines, len(lines) - 1

    def result_of_call(self, event: events.Result) -> None:
        call, _, cwd = self.calls.pop(event.id, (None, 0, ""))
        if call and call.paths and not event.is_refused:
            self._edit(call.paths, cwd, event.date)
        if (place := self._call_lines.pop(event.id, None)) and event.exit_code:
            lines, at = place
            lines[at] = TOOL, f"(exit {event.exit_code}) {lines[at][1]}"

    def edited(self, event: events.Edited) -> None:
        paths = (turn_builder.joined(self.cwd, path) for path in event.paths)
        new = [path for path in paths if path not in self._exchange(event.date).edits]
        super().edited(event)
        if self._with_tools and new:
            self._say(TOOL, f"Edit {', '.join(new)}", event.date)

    def _edit(self, paths: Iterable[str], cwd: str, date: str) -> None:
        self.is_aside = False
        self._exchange(date).edits.update({turn_builder.joined(cwd, path): date for path in paths})

    def rollback(self, event: events.Rollback) -> None:
        super().rollback(event)
        if event.was_misread:
            self.kept = min(self.kept, self.count)
            self.heard = {
                number: each for number, each in self.heard.items() if number <= self.count
            }

    def result(self, scrub: Scrub, is_dated: bool) -> Progress:
        self.turns = [_bare(turn) for turn in (*self.turns, self.turn.done())]
        self.turn, self.log, self.settled = keeping.Draft(Turn()), keeping.Log(), len(self.turns)
        self.calls = {id: call for id, call in self.calls.items() if call[0].paths}
        self.queue, self.summary = (), self.summary and self.summary._replace(text="…")
        return super().result(scrub, is_dated)


def _bare(turn: Turn) -> Turn:
    return Turn(turn.number, ending=turn.ending)


def _line(call: events.Call, cwd: str) -> str:
    paths = ", ".join(turn_builder.joined(cwd, path) for path in call.paths)
    if call.command or call.paths or call.errand:
        verb = "Run" if call.command else "Edit" if call.paths else "Subagent:"
        return f"{verb} {call.command or paths or call.errand}".strip()[:5_000]
    given = call.given
    with suppress(ValueError):
        given = json.loads(given) if isinstance(given, str) else given
    texts = [v for v in given.values() if isinstance(v, str)] if isinstance(given, dict) else []
    return f"{call.tool} {''.join(texts[:1])[:5_000]}".strip()
