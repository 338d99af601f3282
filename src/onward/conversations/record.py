"""The record: Onward's own copy of a project's conversations, in one SQLite database.

It follows the transcripts, and outlives those that their host clears away. The search index lies
in the same database, in tables whose names begin with "search". They are derived, so they are
dropped whenever text has to go. A transcript that is read anew from its start gets a new `number`;
while the number stays, only its last turns and `taken_back_in` change.
"""

import json
import math
import os
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import NamedTuple

from onward.base import dates
from onward.base.redact import Scrub
from onward.conversations import tables, transcript_list, transcript_reader
from onward.conversations.database import Database, transaction
from onward.conversations.load_turns import LAST, TurnLoader
from onward.conversations.tables import TurnRows
from onward.conversations.transcript_list import Listed
from onward.conversations.transcript_reader import Bookmark
from onward.conversations.turn_builder import BuilderState
from onward.conversations.turns import UNTOLD, Conversation, Turn
from onward.errors import OnwardError
from onward.hosts.events import CUT_OFF
from onward.model import from_json, to_json

MOST_STARTING_FOLDERS = 20_000


class Recorded(NamedTuple):
    """A row of the table `transcripts`, which `tables.SCHEMA` explains."""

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
        self.database = Database(path, tables.SCHEMA, report)
        self._scrub, self._made_with = scrub, made_with

    def transcripts(self) -> dict[str, Recorded]:
        return self._select("")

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

    def refresh(self, listed: Listed, root: str, deadline: float = math.inf) -> Recorded:
        """Read what is new in a transcript and in its subagents' files.

        `root` is the work tree in which it began, or empty if that is none of this project's.
        """
        family = self._select("where key = ?1 or parent = ?1", listed.key)
        if not listed.is_gone:
            self._read(listed, root, "", family.pop(listed.key, None), deadline)
            for helper in transcript_list.subagent_files(listed):
                self._read(helper, root, listed.key, family.pop(helper.key, None), deadline)
        # The rest cannot be read again just now, so newly private strings are cut out in place.
        for recorded in family.values():
            if recorded.made_with != self._made_with:
                self.database.use(partial(self._rewrite, [recorded], self._scrub, reread=True))
        return self._select("where key = ?", listed.key)[listed.key]

    def is_current(self, listed: Listed, recorded: Recorded | None) -> bool:
        if not recorded or recorded.made_with != self._made_with:
            return False
        is_same = (recorded.stamp, recorded.path) == (listed.stamp, listed.source.path)
        return listed.is_gone or is_same

    def _read(
        self, listed: Listed, root: str, parent: str, recorded: Recorded | None, deadline: float
    ) -> None:
        has_more = not self.is_current(listed, recorded)
        while has_more:
            if time.monotonic() > deadline:
                raise OutOfTime(f"{listed.source.path} is still being read: `onward resume` has it")
            has_more = self.database.use(partial(self._read_slice, listed, root, parent))

    def _read_slice(self, listed: Listed, root: str, parent: str, db: sqlite3.Connection) -> bool:
        """Return whether there is more to read."""
        with transaction(db):
            number, about, bookmark = self._place_to_go_on(db, listed, root, parent)
            about, bookmark, has_more = transcript_reader.read_slice(
                listed.source, TurnRows(db, number), about, bookmark, self._scrub
            )
            is_whole = not has_more and not _may_change_unseen(listed, about)
            db.execute(
                """update transcripts set path = ?, cwd = ?, modified = ?,
                root = coalesce(nullif(?, ''), root), parent = ?, stamp = ?,
                is_kept = 0, about = ?, bookmark = ? where number = ?""",
                (
                    *(os.fsencode(listed.source.path), listed.cwd, listed.modified),
                    *(root, parent or about.parent),
                    listed.stamp if is_whole else "",
                    json.dumps(to_json(about._replace(path=listed.source.path))),
                    json.dumps(to_json(bookmark)),
                    number,
                ),
            )
        return has_more

    def _place_to_go_on(
        self, db: sqlite3.Connection, listed: Listed, root: str, parent: str
    ) -> tuple[int, Conversation, Bookmark]:
        """Return the transcript's number and how far it was read, clearing it if that is void."""
        query = "select number, root, made_with, about, bookmark from transcripts where key = ?"
        if row := db.execute(query, (listed.key,)).fetchone():
            number, earlier_root, made_with, about, saved = row
            if made_with != self._made_with:
                drop_search_index(db)
            elif transcript_reader.can_go_on(listed.source.path, bookmark := _bookmark(saved)):
                return number, from_json(Conversation, json.loads(about)), bookmark
            _delete(db, number)
            root = root or earlier_root  # its work tree may have been removed since
        inserted = db.execute(
            "insert into transcripts (key, root, made_with) values (?, ?, ?)",
            (listed.key, root, self._made_with),
        )
        about = transcript_reader.unread(listed.host, listed.source)._replace(parent=parent)
        return inserted.lastrowid or 0, about, Bookmark(builder=BuilderState(about.cwd))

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

    def keep(self, key: str) -> None:
        """Note that a transcript has gone, and that its talk stays."""
        update = "update transcripts set is_kept = 1 where key = ?"
        self.database.use(lambda db: db.execute(update, (key,)))

    def delete(self, keys: Collection[str]) -> None:
        """Delete these conversations with their subagents."""

        def work(db: sqlite3.Connection) -> None:
            query = "select number from transcripts where key = ?1 or parent = ?1"
            with transaction(db):
                for number in {n for key in keys for (n,) in db.execute(query, (key,))}:
                    _delete(db, number)
                drop_search_index(db)

        if keys:
            self.database.use(work)

    def cut_out(self, cut: Scrub, made_before: str) -> None:
        """Pass all text through `cut`. What was made with `made_before` is then current."""
        recorded = self.transcripts().values()
        current = [one for one in recorded if one.made_with == made_before]
        others = [one for one in recorded if one.made_with != made_before]
        self.database.use(partial(self._rewrite, current, cut, reread=False))
        self.database.use(partial(self._rewrite, others, self._scrub, reread=True))

    def _rewrite(
        self, chosen: Iterable[Recorded], scrub: Scrub, db: sqlite3.Connection, *, reread: bool
    ) -> None:
        """Scrub them in place. With `reread`, each is also read anew when it is next there."""
        with transaction(db):
            drop_search_index(db)
            for recorded in chosen:
                TurnRows(db, recorded.number).rewrite(scrub)
                self._rewrite_row(db, recorded, scrub, reread)

    def _rewrite_row(
        self, db: sqlite3.Connection, recorded: Recorded, scrub: Scrub, reread: bool
    ) -> None:
        query = "select about, bookmark from transcripts where number = ?"
        saved, bookmark = db.execute(query, (recorded.number,)).fetchone()
        about = from_json(Conversation, json.loads(saved))
        queue = tuple(said._replace(text=scrub(said.text)) for said in about.queue)
        about = about._replace(queue=queue, branch=scrub(about.branch))
        stamp = recorded.stamp
        if reread or tables.scrubbed_json(bookmark, scrub) != bookmark:
            stamp, bookmark = "", "{}"
        db.execute(
            """update transcripts set about = ?, stamp = ?, bookmark = ?, made_with = ?
            where key = ?""",
            (json.dumps(to_json(about)), stamp, bookmark, self._made_with, recorded.key),
        )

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


def _bookmark(saved: str) -> Bookmark:
    return from_json(Bookmark, json.loads(saved))


def _may_change_unseen(listed: Listed, about: Conversation) -> bool:
    """Return whether it is in mid-turn, in a database whose time for it may then stand still."""
    is_recent = time.time() - listed.modified < dates.DAY
    return bool(listed.source.modified) and is_recent and about.ending in (CUT_OFF, UNTOLD, "")


def _delete(db: sqlite3.Connection, number: int) -> None:
    TurnRows(db, number).delete()
    db.execute("delete from transcripts where number = ?", (number,))


def drop_search_index(db: sqlite3.Connection) -> None:
    # A virtual table comes before its own shadow tables, and takes them with it.
    query = "select name from sqlite_master where type = 'table' and name like 'search%'"
    for (name,) in db.execute(f"{query} order by rootpage").fetchall():
        db.execute(f'drop table if exists "{name}"')
