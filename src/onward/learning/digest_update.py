"""Bring the digest of one conversation up to date with the record."""

import json
import sqlite3
import time
from collections.abc import Sequence

from onward.conversations.project import Project
from onward.conversations.record_store import OutOfTime, Recorded
from onward.conversations.sqlite_file import transaction
from onward.learning import find_fixes, summarise, typed_words
from onward.learning.digest import Fix, Summary, TypedSentence

TURNS_AT_ONCE = 100  # so that a hook which runs out of time keeps its progress


def update(project: Project, recorded: Recorded) -> None:
    """Digest the turns that are new, and the last one before them, which may have grown."""
    record = project.record
    about = record.about(recorded.key)
    first = record.database.use_with(_last_turn, recorded.number)
    is_whole = False
    while not is_whole:
        if time.monotonic() > project.deadline:
            raise OutOfTime(f"{recorded.path} is still being read")
        last = min(first + TURNS_AT_ONCE, about.turns_begun)
        # A subagent's prompts are not the user's, and its commands come with its parent's turns.
        turns = [] if recorded.parent else record.turns(recorded.key, max(first - 1, 0), last)
        sentences = [s for s in typed_words.sentences_of(about, turns) if s.turn >= first]
        fixes = [fix for fix in find_fixes.in_turns(about, turns) if fix.turn >= first]
        is_whole = last == about.turns_begun
        summary = summarise.of(project, recorded) if is_whole else None
        record.database.use_with(
            _write, recorded, range(first, last + 1), sentences, fixes, summary
        )
        first = last


def _last_turn(db: sqlite3.Connection, transcript: int) -> int:
    query = "select last_turn from summaries where transcript = ?"
    row = db.execute(query, (transcript,)).fetchone()
    return row[0] if row else 0


def _write(
    db: sqlite3.Connection,
    recorded: Recorded,
    turns: range,
    sentences: Sequence[TypedSentence],
    fixes: Sequence[Fix],
    summary: Summary | None,
) -> None:
    """Replace the rows of those turns. Without a summary, more turns are still to come."""
    number = recorded.number
    with transaction(db):
        # `forget` may have run since the turns were loaded, and nothing of its text may come back.
        query = "select 1 from transcripts where number = ? and made_with = ?"
        if not db.execute(query, (number, recorded.made_with)).fetchone():
            return
        if _last_turn(db, number) < turns.start:
            return
        for table in ("sentences", "fixes"):
            delete = f"delete from {table} where transcript = ? and turn >= ?"
            db.execute(delete, (number, turns.start))
        for one in sentences:
            stems = {"wanted": " ".join(one.wanted), "unwanted": " ".join(one.unwanted)}
            _insert(db, "sentences", number, one._asdict() | stems)
        for fix in fixes:
            _insert(db, "fixes", number, fix._asdict())
        stamp = recorded.stamp if summary else None
        db.execute(
            "replace into summaries values (?, ?, ?, ?)",
            (number, stamp, turns[-1], json.dumps(summary or Summary(recorded.key))),
        )


def _insert(db: sqlite3.Connection, table: str, transcript: int, fields: dict[str, object]) -> None:
    del fields["conversation"]  # which the transcript's number tells
    marks = ", ".join(f":{name}" for name in fields)
    insert = f"insert into {table} (transcript, {', '.join(fields)}) values (:transcript, {marks})"
    db.execute(insert, fields | {"transcript": transcript})
