"""The record: Onward's own copy of a project's conversations, in one SQLite database.

It follows the transcripts, and outlives those that their host clears away. The search index lies
in the same database, in tables whose names begin with "search". They are derived, so they are
dropped whenever text has to go. A transcript that is read anew from its start gets a new `number`;
while the number stays, only its last turns and `taken_back_in` change.
"""

import math
import os
import sqlite3
import time
from collections.abc import Callable
from typing import NamedTuple

from onward.base.redact import Scrub
from onward.conversations import record_schema, record_update, transcript_list
from onward.conversations.load_turns import LAST, TurnLoader
from onward.conversations.sqlite_file import Database, transaction
from onward.conversations.transcript_list import Listed
from onward.conversations.turn_types import Conversation, ToolCall, Turn
from onward.errors import OnwardError

MOST_STARTING_FOLDERS = 20_000


class Recorded(NamedTuple):
    """A row of the table `transcripts`, which `record_schema.SCHEMA` explains."""

    number: int
    key: str
    path: str
    cwd: str
    modified: float
    root: str
    parent: str
    stamp: str
    made_with: str
    is_kept: bool


_RECORDED = f"select {', '.join(Recorded._fields)} from transcripts"


class OutOfTime(OnwardError):
    """A hook's time has run out. What was read until then is saved."""


class Record:
    """With an empty `path` nothing is stored. `made_with` names all that `scrub` keeps out."""

    def __init__(
        self, path: str, scrub: Scrub, made_with: str, report: Callable[[str], object]
    ) -> None:
        self.database = Database(path, record_schema.prepare, report)
        self._scrub, self._made_with = scrub, made_with

    def transcripts(self) -> dict[str, Recorded]:
        return self._select("")

    def get(self, key: str) -> Recorded | None:
        return self._select("where key = ?", key).get(key)

    def _select(self, condition: str, *values: object) -> dict[str, Recorded]:
        if self.database.is_unmade:
            return {}
        rows = self.database.use(
            lambda db: db.execute(f"{_RECORDED} {condition}", values).fetchall()
        )
        return {
            key: Recorded(number, key, os.fsdecode(path), *rest)
            for number, key, path, *rest in rows
        }

    def refresh(self, listed: Listed, deadline: float = math.inf) -> None:
        """Read what is new in a transcript and in its subagents' files.

        No work is begun after `deadline`, by `time.monotonic`.
        """

        def check_time() -> None:
            if time.monotonic() > deadline:
                raise OutOfTime(f"{listed.source.path} is still being read: `onward resume` has it")

        for recorded in self._family(listed.key).values():
            if recorded.made_with != self._made_with:
                check_time()
                self.scrub_again(recorded.key)
        family = self._family(listed.key)
        for file in transcript_list.with_subagent_files(listed):
            has_more = not self.is_current(file, family.get(file.key))
            while has_more:
                check_time()
                has_more = self.database.use_with(
                    record_update.read_slice, file, self._scrub, self._made_with
                )

    def _family(self, key: str) -> dict[str, Recorded]:
        return self._select("where key = ?1 or parent = ?1", key)

    def scrub_again(self, key: str) -> None:
        self.database.use_with(record_update.scrub_again, key, self._scrub, self._made_with)

    def delete(self, keys: list[str]) -> None:
        """Delete these conversations with their subagents, and the search index."""
        self.database.use_with(record_update.delete, keys)

    def is_current(self, listed: Listed, recorded: Recorded | None) -> bool:
        if not recorded or recorded.made_with != self._made_with:
            return False
        is_same = (recorded.stamp, recorded.path) == (listed.stamp, listed.source.path)
        return listed.is_gone or is_same

    def conversation(
        self, key: str, last: int = LAST, *, every_prompt: bool = False
    ) -> Conversation:
        """Return what a brief needs of a conversation, as it stood when turn `last` ended."""
        return self.database.use(
            lambda db: TurnLoader(db, key).for_brief(last, every_prompt=every_prompt)
        )

    def turns(self, key: str, first: int = 0, last: int = LAST) -> list[Turn]:
        """Return those turns whole, with the subagents' parts, and those taken back too."""
        return self.database.use(lambda db: TurnLoader(db, key).whole_turns(first, last))

    def about(self, key: str) -> Conversation:
        """Return a conversation without its turns."""
        return self.database.use(lambda db: TurnLoader(db, key).about)

    def edits(self, key: str) -> list[ToolCall]:
        """Return a conversation's latest edits, its subagents' too, the oldest first."""
        return self.database.use(lambda db: TurnLoader(db, key).edits())

    def job_commands(self, since: str) -> list[tuple[str, ToolCall]]:
        """Return the commands that tell of jobs, the oldest first, each with its conversation.

        A launch stands even if its turn was taken back. A subagent's counts as its conversation's.
        """
        query = f"""select key, parent, {record_schema.PART_COLUMNS}
            from parts join transcripts on transcript = number
            where {record_schema.ON_JOBS} and date >= ? and root != '' order by date, position"""
        if self.database.is_unmade:
            return []
        rows = self.database.use(lambda db: db.execute(query, (since,)).fetchall())
        parts = ((parent or key, record_schema.part_from_row(row)) for key, parent, *row in rows)
        return [(key, part) for key, part in parts if isinstance(part, ToolCall)]

    def prompt_dates(self, key: str) -> dict[str, str]:
        """Return the date of each of its prompts, by their ids, the oldest first."""
        query = """select id, date from transcripts join turns on transcript = +transcripts.number
            where key = ? and id != '' order by turns.number"""
        return dict(self.database.use(lambda db: db.execute(query, (key,)).fetchall()))

    def twins(self, key: str) -> list[str]:
        """Return the other conversations that have its first prompt, typed at the same moment.

        A fork of a compacted conversation begins with one of that one's later prompts.
        """
        first_prompt = """select id from turns
            where transcript = (select +number from transcripts where key = ?1) and number = 1"""
        query = f"""select key from turns cross join transcripts on transcript = transcripts.number
            where key != ?1 and parent = '' and id = ({first_prompt})"""
        rows = self.database.use(lambda db: db.execute(query, (key,)).fetchall())
        return [twin for (twin,) in rows]

    def keep(self, key: str) -> None:
        """Note that a transcript has gone, and that its talk stays."""
        update = "update transcripts set is_kept = 1 where key = ?"
        self.database.use(lambda db: db.execute(update, (key,)))

    def starting_folders(self) -> dict[str, str]:
        """Return where other projects' transcripts began, so that none is opened twice for that."""
        if self.database.is_unmade:
            return {}
        rows = self.database.use(lambda db: db.execute("select * from starting_folders").fetchall())
        return {os.fsdecode(path): folder for path, folder in rows}

    def add_starting_folders(self, folders: dict[str, str]) -> None:
        def work(db: sqlite3.Connection) -> None:
            with transaction(db):
                (count,) = db.execute("select count(*) from starting_folders").fetchone()
                if count > MOST_STARTING_FOLDERS:  # most are of files that have gone by now
                    db.execute("delete from starting_folders")
                rows = [(os.fsencode(path), folder) for path, folder in folders.items()]
                db.executemany("replace into starting_folders values (?, ?)", rows)

        self.database.use(work)
