"""Load turns from the record: all of a range, or as much of a conversation as a brief needs."""

import json
import sqlite3
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from heapq import merge
from typing import Any

from onward.base.text import clip
from onward.conversations.guess_turn_end import guessed_ending
from onward.conversations.record_schema import (
    PART_COLUMNS,
    TURN_COLUMNS,
    part_from_row,
    turn_from_row,
)
from onward.conversations.sqlite_file import transaction
from onward.conversations.turn_types import (
    APPROVED,
    COMMAND,
    DEAD_END,
    EDIT,
    ERRAND,
    MESSAGE,
    OUTSIDE,
    PROPOSED,
    READ,
    RECAP,
    SUBAGENT_KINDS,
    SUBAGENT_MESSAGE,
    SUBAGENT_REPORT,
    SUBAGENT_TASK,
    SUMMARY,
    TOOL,
    UNTOLD,
    WHOLE_TURNS,
    Conversation,
    Part,
    Remark,
    ToolCall,
    Turn,
)
from onward.hosts.events import CUT_OFF, FINISHED
from onward.language import agent_messages, shell, user_prompts
from onward.model import from_json

LAST = 2**62  # as a turn's number
AFTER_EVERY_DATE = "~"

# What a brief gets, so that its cost does not grow with the conversation.
MOST_PROMPTS = 100  # the latest ones, and the first
MOST_RULES = 200  # older prompts that hold an instruction
MOST_PARTS = {
    MESSAGE: 1_000,
    COMMAND: 300,
    EDIT: 1_000,
    READ: 300,
    TOOL: 100,
    OUTSIDE: 100,
    ERRAND: 100,
    **dict.fromkeys(SUBAGENT_KINDS, 100),
    PROPOSED: WHOLE_TURNS,
    APPROVED: WHOLE_TURNS,
    RECAP: WHOLE_TURNS,
    SUMMARY: 1,
}
OF_EVERY_TURN = (COMMAND, EDIT, READ, OUTSIDE)  # older turns come without the other kinds
MOST_SUBAGENTS, SUBAGENT_MESSAGES = 30, 3
MOST_SEARCHED_MESSAGES = 200  # for dead ends
LONGEST_SEARCHED = 6_000


class TurnLoader:
    """Of one conversation in the record, together with its subagents."""

    def __init__(self, connection: sqlite3.Connection, key: str) -> None:
        query = "select number, about from transcripts where key = ?"
        row = connection.execute(query, (key,)).fetchone()  # none if just deleted by another
        self._connection, self._key, self._number = connection, key, row[0] if row else 0
        self.about = from_json(Conversation, json.loads(row[1])) if row else Conversation()

    def whole_turns(self, first: int = 0, last: int = LAST) -> list[Turn]:
        """Return those turns with every part, the ones that were taken back too."""
        turns = self._turns("number between ? and ?", first, last)
        own = self._query(
            f"""select turn, {PART_COLUMNS} from parts
            where transcript = ? and turn between ? and ? order by position""",
            first,
            last,
        )
        parts = [(row[0], part_from_row(row[1:])) for row in own]
        following = self._turns("number = ?", last + 1)
        since = turns[0].date if turns and first > 1 else ""
        until = following[0].date if following else AFTER_EVERY_DATE
        of_subagents = self._subagent_parts(
            "and date >= ? and date < ? order by date, position", since, until
        )
        return _with_parts(turns, parts, of_subagents)

    def for_brief(self, last: int = LAST, *, every_prompt: bool = False) -> Conversation:
        """Return the conversation as it stood when turn `last` ended, within the limits above."""
        is_now = last >= self.about.turns_begun
        last = min(last, self.about.turns_begun)
        turns = self._turns("number <= ?", last) if every_prompt else self._telling_turns(last)
        standing = [turn for turn in turns if _stands(turn, last, is_now)]
        first_whole = standing[-WHOLE_TURNS:][0].number if standing else 0
        until = AFTER_EVERY_DATE if is_now or not standing else standing[-1].ended
        of_subagents = self._subagent_talk(until)
        for kind in OF_EVERY_TURN:
            latest = "and kind = ? and date <= ? order by date desc limit ?"
            of_subagents += self._subagent_parts(latest, kind, until, MOST_PARTS[kind])
        of_subagents.sort(key=lambda part: part.date)
        turns = _with_parts(turns, self._latest_parts(first_whole, last), of_subagents)
        standing = [turn for turn in turns if _stands(turn, last, is_now)]
        taken_back = self._query("select id from turns where transcript = ? and taken_back_in")
        conversation = self.about._replace(
            turns=tuple(standing), taken_back=tuple(id for (id,) in taken_back)
        )
        if not is_now and standing:
            end = standing[-1]
            conversation = conversation._replace(
                ending=end.ending, ended=end.ended, is_closed=False, queue=(), taken_back=()
            )
        return _as_if_nothing_follows(conversation)

    def edits(self) -> list[ToolCall]:
        """Return the latest finished edits, the subagents' too, the oldest first."""
        latest = "and kind = ? and not unfinished order by position desc limit ?"
        values = EDIT, MOST_PARTS[EDIT]
        own = self._query(
            f"select {PART_COLUMNS} from parts where transcript = ? {latest}", *values
        )
        parts = [*map(part_from_row, reversed(own)), *self._subagent_parts(latest, *values)]
        return sorted((p for p in parts if isinstance(p, ToolCall)), key=lambda call: call.date)

    def _query(self, sql: str, *values: object) -> list[Any]:
        """Run a query whose first parameter is the transcript's number."""
        return self._connection.execute(sql, (self._number, *values)).fetchall()

    def _turns(self, condition: str, *values: object) -> list[Turn]:
        sql = f"select {TURN_COLUMNS} from turns where transcript = ? and {condition}"
        turns = [turn_from_row(row, self.about.key) for row in self._query(sql, *values)]
        return sorted(turns, key=lambda turn: turn.number)

    def _telling_turns(self, last: int) -> list[Turn]:
        """Return the first turn, older ones that hold an instruction, and the latest ones."""
        oldest = last - MOST_PROMPTS + 1
        if oldest <= 1:
            return self._turns("number <= ?", last)
        self._mark_rules(oldest)
        with_rules = "has_rule = 1 and number between 2 and ? order by number desc limit ?"
        return [
            *self._turns("number <= 1"),
            *self._turns(with_rules, oldest - 1, MOST_RULES),
            *self._turns("number between ? and ?", oldest, last),
        ]

    def _mark_rules(self, before: int) -> None:
        """Judge each older prompt once, and keep the answer."""
        unjudged = self._query(
            """select rowid, is_choice, prompt from turns
            where transcript = ? and has_rule is null and number < ?""",
            before,
        )
        answers = [
            (bool(choice or user_prompts.rules(text)), row) for row, choice, text in unjudged
        ]
        self._save("update turns set has_rule = ? where rowid = ?", answers)

    def _latest_parts(self, first_whole: int, last: int) -> list[tuple[int, Part]]:
        """Return the latest parts of each kind. Of older turns, only some kinds of call."""
        findings = self._findings(first_whole, last)
        rows = []
        for kind, most in MOST_PARTS.items():
            latest = self._query(
                f"""select position, turn, {PART_COLUMNS} from parts
                where transcript = ? and kind = ? and turn <= ? order by position desc limit ?""",
                kind,
                last,
                most,
            )
            rows += [row for row in latest if kind in OF_EVERY_TURN or row[1] >= first_whole]
        parts: list[tuple[int, Part]] = []
        for position, turn, *columns in sorted(rows):
            part = part_from_row(tuple(columns))
            parts.append((turn, part))
            parts += [
                (turn, Remark(part.date, text, kind)) for kind, text in findings.get(position, ())
            ]
        return parts

    def _findings(self, first: int, last: int) -> dict[int, list[list[str]]]:
        """Return the dead ends in the latest messages, searching each only once."""
        messages = self._query(
            """select rowid, position, turn, findings, case when findings is null then text end
            from parts
            where transcript = ? and kind = ? and turn <= ? order by position desc limit ?""",
            MESSAGE,
            last,
            MOST_SEARCHED_MESSAGES,
        )
        by_position, new = {}, []
        for row, position, turn, saved, text in messages:
            if turn < first:
                break
            if saved is None:
                found = agent_messages.dead_ends(text[:LONGEST_SEARCHED])
                by_position[position] = [[DEAD_END, clip(sentence, 300)] for sentence in found]
                new.append(
                    (json.dumps(by_position[position]) if by_position[position] else "", row)
                )
            elif saved:
                by_position[position] = json.loads(saved)
        self._save("update parts set findings = ? where rowid = ?", new)
        return by_position

    def _save(self, sql: str, rows: Sequence[tuple[object, int]]) -> None:
        if rows:
            with transaction(self._connection):
                self._connection.executemany(sql, rows)

    def _subagent_talk(self, until: str) -> list[Part]:
        """Return the task and the last messages of each of the latest subagents with a file."""
        subagents = self._connection.execute(
            "select number, key, about from transcripts where parent = ? order by modified desc",
            (self._key,),
        ).fetchmany(MOST_SUBAGENTS)
        select = f"select {PART_COLUMNS} from parts where transcript = ? and date <= ?"
        talk: list[Part] = []
        for number, key, about in subagents:
            tasks = self._connection.execute(
                f"{select} and kind = ? order by position limit 1", (number, until, SUBAGENT_TASK)
            )
            messages = self._connection.execute(
                f"{select} and kind in (?, ?, ?) order by position desc limit ?",
                (number, until, MESSAGE, SUBAGENT_MESSAGE, SUBAGENT_REPORT, SUBAGENT_MESSAGES),
            )
            said = [part_from_row(row, key) for row in messages][::-1]
            end = from_json(Conversation, json.loads(about))
            if said and end.ending == FINISHED and end.ended <= until:
                said[-1] = said[-1]._replace(kind=SUBAGENT_REPORT)
            talk += [*(part_from_row(row, key) for row in tasks), *said]
        return talk

    def _subagent_parts(self, ending: str, *values: object) -> list[Part]:
        """Return parts from the transcripts of its subagents. `ending` ends the query."""
        rows = self._connection.execute(
            f"""select key, {PART_COLUMNS} from transcripts cross join parts on transcript = +number
            where parent = ? {ending}""",
            (self._key, *values),
        )
        parts = [part_from_row(row[1:], row[0]) for row in rows]
        return sorted(parts, key=lambda part: part.date)


def _stands(turn: Turn, last: int, is_now: bool) -> bool:
    return not turn.taken_back_in or (not is_now and turn.taken_back_in >= last)


def _with_parts(
    turns: list[Turn], own: Iterable[tuple[int, Part]], of_subagents: Sequence[Part]
) -> list[Turn]:
    """Put each part into its turn, and a subagent's into the turn that was under way.

    A part of a turn that is not among these goes to the nearest one before it.
    """
    if not turns:
        return [Turn(parts=tuple(of_subagents))] if of_subagents else []
    numbers, starts = [turn.number for turn in turns], [turn.said.date for turn in turns]
    parts: list[list[Part]] = [[] for _ in turns]
    for number, part in own:
        parts[max(bisect_right(numbers, number) - 1, 0)].append(part)
    delegated: list[list[Part]] = [[] for _ in turns]
    for part in of_subagents:
        delegated[max(bisect_right(starts, part.date) - 1, 0)].append(part)
    whole = map(_joined, turns, parts, delegated)
    return [turn for turn in whole if turn.number or turn.parts or turn.has_plan]


def _joined(turn: Turn, own: list[Part], delegated: list[Part]) -> Turn:
    if not delegated:
        return turn._replace(parts=tuple(own))
    worked = turn.worked or any(map(_changes_something, delegated))
    parts = merge(own, delegated, key=lambda part: part.date)
    return turn._replace(parts=tuple(parts), worked=worked)


def _changes_something(part: Part) -> bool:
    return part.kind == EDIT or (part.kind == COMMAND and shell.changes_something(part.text))


def _as_if_nothing_follows(conversation: Conversation) -> Conversation:
    """Guess an ending that the host did not record, and add the queued prompts as turns."""
    turns = list(conversation.turns)
    if turns and turns[-1].ending == UNTOLD:
        last_message = turns[-1].remark(MESSAGE).text
        ending = guessed_ending(last_message, is_doubted=conversation.marks_ends)
        turns[-1] = turns[-1]._replace(ending=ending)
        conversation = conversation._replace(ending=ending)
    for number, said in enumerate(conversation.queue, conversation.turns_begun + 1):
        turns.append(Turn(number, said, is_mid_turn=True, ending=CUT_OFF))
    return conversation._replace(turns=tuple(turns))
