"""Change what the record has of one transcript. Each function is one transaction."""

import json
import os
import sqlite3
import time

from onward.base import dates
from onward.base.redact import Scrub
from onward.conversations import record_schema, transcript_reader
from onward.conversations.record_schema import TurnRows
from onward.conversations.sqlite_file import transaction
from onward.conversations.transcript_list import Listed
from onward.conversations.transcript_reader import Bookmark
from onward.conversations.turn_builder import BuilderState
from onward.conversations.turn_types import UNTOLD, Conversation
from onward.errors import OnwardError
from onward.hosts.events import CUT_OFF
from onward.model import from_json, to_json
from onward.store.project_data import is_forgotten


def read_slice(db: sqlite3.Connection, listed: Listed, scrub: Scrub, made_with: str) -> bool:
    """Read the next slice of a transcript, and return whether there is more."""
    with transaction(db):
        if is_forgotten(listed.key):  # asked under the lock, since `forget` may have just run
            return False
        number, about, bookmark, had_turns = _place_to_go_on(db, listed, made_with)
        about, bookmark, has_more = transcript_reader.read_slice(
            listed.source, TurnRows(db, number), about, bookmark, scrub
        )
        if had_turns and not about.turns_begun and not has_more:
            raise OnwardError(f"{listed.source.path} no longer holds any turn")
        is_whole = not has_more and not _may_change_unseen(listed, about)
        parent = _top_parent(db, listed.parent or about.parent)
        db.execute(
            """update transcripts set path = ?, cwd = ?, modified = ?,
            root = coalesce(nullif(?, ''), root), parent = ?, stamp = ?,
            is_kept = 0, about = ?, bookmark = ? where number = ?""",
            (
                *(os.fsencode(listed.source.path), listed.cwd, listed.modified, listed.root),
                *(parent, listed.stamp if is_whole else ""),
                json.dumps(to_json(about._replace(path=listed.source.path))),
                *(json.dumps(to_json(bookmark)), number),
            ),
        )
        if parent:  # its own subagents count for the same conversation
            db.execute("update transcripts set parent = ? where parent = ?", (parent, listed.key))
    return has_more


def _place_to_go_on(
    db: sqlite3.Connection, listed: Listed, made_with: str
) -> tuple[int, Conversation, Bookmark, bool]:
    """Return the transcript's number, how far it was read, and whether it had turns before.

    What was read of a file that has since been rewritten is cleared.
    """
    query = "select number, root, is_kept, about, bookmark from transcripts where key = ?"
    root, had_turns = "", False
    if row := db.execute(query, (listed.key,)).fetchone():
        number, root, is_kept = row[:3]
        about, bookmark = _parsed(*row[3:])
        had_turns = about.turns_begun > 0
        if bookmark.fits(listed.source.path):
            return number, about, bookmark, had_turns
        if is_kept and bookmark.offset:  # the conversation goes on after its file was cleared away
            follow_on = Bookmark(builder=bookmark.builder, follows_lost_file=True)
            return number, about, follow_on, had_turns
        _delete(db, number)
    inserted = db.execute(
        "insert into transcripts (key, root, made_with) values (?, ?, ?)",
        (listed.key, root, made_with),
    )
    about = transcript_reader.unread(listed.host, listed.source)._replace(parent=listed.parent)
    return inserted.lastrowid or 0, about, Bookmark(builder=BuilderState(about.cwd)), had_turns


def _parsed(about: str, bookmark: str) -> tuple[Conversation, Bookmark]:
    return from_json(Conversation, json.loads(about)), from_json(Bookmark, json.loads(bookmark))


def _may_change_unseen(listed: Listed, about: Conversation) -> bool:
    """Return whether it is in mid-turn, in a database whose time for it may then stand still."""
    is_recent = time.time() - listed.modified < dates.DAY
    return bool(listed.source.modified) and is_recent and about.ending in (CUT_OFF, UNTOLD, "")


def _top_parent(db: sqlite3.Connection, parent: str) -> str:
    row = db.execute("select parent from transcripts where key = ?", (parent,)).fetchone()
    return (row and row[0]) or parent


def scrub_again(db: sqlite3.Connection, key: str, scrub: Scrub, made_with: str) -> None:
    """Redact what is stored anew. If it can be without loss, have the transcript read anew too.

    That brings a new release's reading to it, and restores a string that is no longer private.
    """
    query = "select number, path, root, stamp, about, bookmark from transcripts where key = ?"
    with transaction(db):
        if not (row := db.execute(query, (key,)).fetchone()):
            return
        number, path, root, stamp = row[:4]
        about, bookmark = _parsed(*row[4:])
        drop_search_index(db)
        TurnRows(db, number).rewrite(scrub)
        queue = tuple(said._replace(text=scrub(said.text)) for said in about.queue)
        about = about._replace(queue=queue, branch=scrub(about.branch))
        # A removed work tree took its private strings with it.
        needed = [path, root or path, *(passage.path for passage in bookmark.history)]
        if all(map(os.path.exists, needed)) and not bookmark.follows_lost_file:
            stamp, bookmark = "", Bookmark()
        db.execute(
            """update transcripts set about = ?, stamp = ?, bookmark = ?, made_with = ?
            where key = ?""",
            (
                *(json.dumps(to_json(about)), stamp),
                *(json.dumps(record_schema.scrubbed(to_json(bookmark), scrub)), made_with, key),
            ),
        )


def delete(db: sqlite3.Connection, keys: list[str]) -> None:
    """Delete these conversations with their subagents, and the search index."""
    query = "select number from transcripts where key = ?1 or parent = ?1"
    with transaction(db):
        for number in {number for key in keys for (number,) in db.execute(query, (key,))}:
            _delete(db, number)
        drop_search_index(db)


def _delete(db: sqlite3.Connection, number: int) -> None:
    TurnRows(db, number).delete()
    db.execute("delete from transcripts where number = ?", (number,))


def drop_search_index(db: sqlite3.Connection) -> None:
    """Drop the index's tables, within the caller's transaction."""
    # A virtual table comes before its own shadow tables, and takes them with it.
    query = "select name from sqlite_master where type = 'table' and name like 'search%'"
    for (name,) in db.execute(f"{query} order by rootpage").fetchall():
        db.execute(f'drop table if exists "{name}"')
