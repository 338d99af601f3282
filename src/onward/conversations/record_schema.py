"""The record's tables, and turns and their parts as rows of them."""

import json
import re
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

from onward.base.redact import Scrub
from onward.conversations.sqlite_file import transaction
from onward.conversations.turn_types import (
    CALL_KINDS,
    SUBAGENT_KINDS,
    SUBAGENT_MESSAGE,
    CheckRun,
    Part,
    Remark,
    Step,
    ToolCall,
    Turn,
)
from onward.model import Said, from_json, to_json

# The tables' form is part of what users store: a change needs a migration.
# `transcript` has no declared type, so SQLite uses no index on it when it is compared with
# `transcripts.number`, which has one. A query writes `+number` there, which drops the type.
SCHEMA = """
create table if not exists transcripts (
    number integer primary key autoincrement,
    key unique,  -- host:id, and for a subagent's file also its name
    path,        -- as bytes, since a file's name need not be text
    cwd, modified,
    root,        -- of its work tree; empty if it began in another project
    parent,      -- the key of the conversation whose subagent it is, or empty
    stamp,       -- of the file when it was last read to its end
    made_with,   -- the release and the private strings
    is_kept,     -- its file has gone
    about,       -- a Conversation without its turns, as JSON
    bookmark     -- where reading goes on, as JSON
);
create index if not exists transcripts_by_parent on transcripts (parent);
create table if not exists turns (
    transcript, number, taken_back_in, ending, ended, worked, is_mid_turn,
    has_rule,    -- null until a brief has asked
    id, date, is_correction, is_choice, plan, asked, prompt,
    primary key (transcript, number)
);
create index if not exists turns_by_rule on turns (transcript, has_rule, number);
create index if not exists turns_by_id on turns (id);
create index if not exists turns_taken_back on turns (transcript) where taken_back_in;
create table if not exists parts (
    transcript, position, turn, kind, date, unfinished, is_detached, exit_code, error, run,
    findings,    -- null until a brief has asked
    folder, text, subagent default '', address default '',
    primary key (transcript, position)
);
create index if not exists parts_by_kind on parts (transcript, kind, position);
create table if not exists starting_folders (path primary key, folder) without rowid;

-- The digest, which `digest.py` explains. It is made from the tables above, and may be deleted.
create table if not exists summaries (transcript primary key, stamp, last_turn, summary);
create table if not exists sentences (
    transcript, turn, prompt, date, text, wanted, unwanted,
    is_lasting, may_recur, is_order, is_statement, changes_mind, template
);
create index if not exists sentences_by_turn on sentences (transcript, turn);
create table if not exists fixes (transcript, turn, date, cause, failed, error, worked);
create index if not exists fixes_by_turn on fixes (transcript, turn);
"""
_ID_OR_NUMBER = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{0,9}"
TURN_COLUMNS = """number, taken_back_in, ending, ended, worked, is_mid_turn,
    id, date, is_correction, is_choice, plan, asked, prompt"""
PART_COLUMNS = """kind, date, unfinished, is_detached, exit_code, error, run, folder, text,
    subagent, address"""
ON_JOBS = "kind = 'command' and (address != '' or is_detached)"
ADDED_COLUMNS = ("subagent", "address")  # which `parts` lacked in 0.3


def prepare(connection: sqlite3.Connection) -> None:
    """Create the tables that are missing, and add the columns that an earlier release lacked."""
    connection.executescript(SCHEMA)
    if _missing_columns(connection):
        with transaction(connection):
            for column in _missing_columns(connection):  # another process may have been quicker
                connection.execute(f"alter table parts add column {column} default ''")
    connection.execute(f"create index if not exists parts_on_jobs on parts (date) where {ON_JOBS}")


def _missing_columns(connection: sqlite3.Connection) -> list[str]:
    present = {row[1] for row in connection.execute("pragma table_info(parts)")}
    return [column for column in ADDED_COLUMNS if column not in present]


def turn_from_row(row: tuple[Any, ...], conversation: str) -> Turn:
    """Make a turn, without its parts, from TURN_COLUMNS."""
    number, taken_back_in, ending, ended, worked, is_mid_turn = row[:6]
    id, date, is_correction, is_choice, plan, asked, prompt = row[6:]
    said = Said(id, date, prompt, conversation, False, bool(is_correction), asked, bool(is_choice))
    steps = tuple(Step(*step) for step in json.loads(plan)) if plan else ()
    return Turn(
        number,
        said,
        bool(is_mid_turn),
        ending,
        ended,
        bool(worked),
        bool(plan),
        steps,
        taken_back_in,
    )


def part_from_row(row: Sequence[Any], subagent_key: str = "") -> Part:
    """Make a remark or a call from PART_COLUMNS. The key is given for a subagent's transcript."""
    kind, date, unfinished, is_detached, exit_code, error, run, folder, text = row[:9]
    subagent, address = subagent_key or row[9], row[10]
    if kind not in CALL_KINDS:
        if subagent_key and kind not in SUBAGENT_KINDS:
            kind = SUBAGENT_MESSAGE
        return Remark(date, text, kind, subagent)
    check = from_json(CheckRun, json.loads(run)) if run else None
    state = bool(unfinished), bool(is_detached)
    return ToolCall(date, text, kind, subagent, folder, exit_code, error, *state, check, address)


class TurnRows:
    """The rows of one transcript."""

    def __init__(self, connection: sqlite3.Connection, transcript: int) -> None:
        self._execute, self._transcript = connection.execute, transcript

    def put_turn(self, turn: Turn) -> None:
        said = turn.said
        plan = json.dumps(turn.plan) if turn.has_plan else None
        self._execute(
            f"replace into turns (transcript, {TURN_COLUMNS}) values ({_marks(14)})",
            (
                *(self._transcript, turn.number, turn.taken_back_in, turn.ending, turn.ended),
                *(turn.worked, turn.is_mid_turn, said.id, said.date, said.correction),
                *(said.choice, plan, said.asked, said.text),
            ),
        )

    def put_part(self, position: int, turn: int, part: Part) -> None:
        call = part if isinstance(part, ToolCall) else _NO_CALL
        run = json.dumps(to_json(call.run)) if call.run else None
        self._execute(
            _PUT_PART,
            (
                *(self._transcript, position, turn, part.kind, part.date, call.unfinished),
                *(call.is_detached, call.exit_code, call.error, run, call.folder, part.text),
                *(part.subagent, call.address),
            ),
        )

    def pop_part(self, position: int) -> tuple[int, Part]:
        """Delete a part, and return it with the number of its turn."""
        where, values = "where transcript = ? and position = ?", (self._transcript, position)
        row = self._execute(f"select turn, {PART_COLUMNS} from parts {where}", values).fetchone()
        self._execute(f"delete from parts {where}", values)
        return row[0], part_from_row(row[1:])

    def last_turn(self, conversation: str, *, with_plan: bool = False) -> Turn:
        """Return the last turn that stands, without its parts; or an empty turn."""
        row = self._execute(
            f"""select {TURN_COLUMNS} from turns
            where transcript = ? and not taken_back_in and (plan not null or not ?)
            order by number desc""",
            (self._transcript, with_plan),
        ).fetchone()
        return turn_from_row(row, conversation) if row else Turn()

    def last_text(self, turn: int, kind: str) -> str:
        """Return the text of the latest part of that kind, if it is of that turn."""
        row = self._execute(
            "select turn, text from parts where transcript = ? and kind = ? order by position desc",
            (self._transcript, kind),
        ).fetchone()
        return row[1] if row and row[0] == turn else ""

    def take_back(self, first: int, latest: int) -> None:
        self._execute(
            """update turns set taken_back_in = ?
            where transcript = ? and number >= ? and not taken_back_in""",
            (latest, self._transcript, first),
        )

    def delete(self, first: int = 0) -> None:
        """Delete the turns from that one on."""
        values = self._transcript, first
        self._execute("delete from turns where transcript = ? and number >= ?", values)
        self.delete_parts(first)
        self._delete_digest()

    def _delete_digest(self) -> None:
        for table in ("summaries", "sentences", "fixes"):
            self._execute(f"delete from {table} where transcript = ?", (self._transcript,))

    def delete_parts(self, first: int = 0) -> None:
        values = self._transcript, first
        self._execute("delete from parts where transcript = ? and turn >= ?", values)

    def rewrite(self, scrub: Scrub) -> None:
        """Pass every stored text through `scrub`."""
        self._delete_digest()
        self._rewrite("turns", scrub, texts=("prompt", "asked"), as_json=("plan",))
        self._rewrite(
            "parts", scrub, texts=("text", "error", "address"), as_json=("run", "findings")
        )

    def _rewrite(
        self, table: str, scrub: Scrub, texts: tuple[str, ...], as_json: tuple[str, ...]
    ) -> None:
        for column in (*texts, *as_json):
            for rowid, old in self._values(table, column):
                new = (
                    scrub(old) if column in texts else json.dumps(scrubbed(json.loads(old), scrub))
                )
                if new != old:
                    self._execute(f"update {table} set {column} = ? where rowid = ?", (new, rowid))

    def _values(self, table: str, column: str) -> Iterator[tuple[int, str]]:
        query = f"select rowid, {column} from {table} where transcript = ? and {column} != ''"
        return self._execute(query, (self._transcript,))


def scrubbed(value: Any, scrub: Scrub) -> Any:
    """Return plain data with every string in it passed through `scrub`."""
    if isinstance(value, dict):
        return {key: scrubbed(item, scrub) for key, item in value.items()}
    if isinstance(value, list):
        return [scrubbed(item, scrub) for item in value]
    # A reader's state is mostly ids, which redaction would leave as they are, and slowly.
    is_text = isinstance(value, str) and not re.fullmatch(_ID_OR_NUMBER, value)
    return scrub(value) if is_text else value


def _marks(count: int) -> str:
    return ", ".join("?" * count)


_NO_CALL = ToolCall()
_PUT_PART = f"replace into parts (transcript, position, turn, {PART_COLUMNS}) values ({_marks(14)})"
