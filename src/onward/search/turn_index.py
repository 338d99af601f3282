"""The index of a project's turns, in the record's database."""

import json
import sqlite3
import sys
import zlib
from collections.abc import Iterable
from functools import partial

from onward.conversations.database import transaction
from onward.conversations.project import Project
from onward.conversations.record import Recorded
from onward.conversations.transcript_list import Listed
from onward.conversations.turn_lines import lines_of, without_briefs
from onward.conversations.turns import Turn
from onward.search import terms

TURN_BITS = 20  # a row's number is its transcript's and then its turn's, so neighbours adjoin
MUCH = 8 * 2**20  # bytes of transcripts
SCHEMA = f"""
create table if not exists search_sources (number integer primary key, stamp);
create table if not exists search_turns (number integer primary key, date, digest, edits);
create virtual table if not exists search_words using fts5 (text, tokenize = '{terms.TOKENIZER}');
"""


def refresh(project: Project) -> dict[int, Recorded]:
    """Bring the record and its index up to date. Return the conversations by their numbers."""
    for listed in _with_progress(project.unread()):
        project.refresh(listed)
    recorded = project.record.transcripts().values()
    conversations = {one.number: one for one in recorded if one.root and not one.parent}
    stamps = {one.key: [one.stamp] for one in conversations.values()}
    for one in recorded:
        stamps.get(one.parent, []).append(one.stamp)

    def known(db: sqlite3.Connection) -> dict[int, str]:
        db.executescript(SCHEMA)
        return dict(db.execute("select number, stamp from search_sources"))

    indexed = project.record.database.use(known)
    for number in indexed.keys() - conversations.keys():
        project.record.database.use(partial(_put, number, "", []))
    for number, one in conversations.items():
        if indexed.get(number) != (stamp := " ".join(stamps[one.key]) + "."):
            turns = project.record.turns(one.key)
            project.record.database.use(partial(_put, number, stamp, turns))
    return conversations


def _with_progress(unread: list[Listed]) -> Iterable[Listed]:
    if sum(listed.size for listed in unread) < MUCH or not sys.stderr.isatty():
        return unread
    from rich.console import Console
    from rich.progress import track

    return track(unread, "Indexing conversations", console=Console(stderr=True))


def _put(number: int, stamp: str, turns: list[Turn], db: sqlite3.Connection) -> None:
    first = number << TURN_BITS
    with transaction(db):
        for table in ("search_words", "search_turns"):
            db.execute(
                f"delete from {table} where rowid between ? and ?",
                (first, first + 2**TURN_BITS - 1),
            )
        db.execute("delete from search_sources where number = ?", (number,))
        for turn in turns:
            text = "\n".join(without_briefs(line.text) for line in lines_of(turn))
            row, edits = first + turn.number, json.dumps([edit.path for edit in turn.edits])
            values = row, turn.date, zlib.crc32(text.encode(errors="replace")), edits
            db.execute("insert into search_turns values (?, ?, ?, ?)", values)
            db.execute(
                "insert into search_words (rowid, text) values (?, ?)", (row, terms.indexed(text))
            )
        if stamp:
            db.execute("insert into search_sources values (?, ?)", (number, stamp))
