"""Bring the search index of release 0.2 into the record, since it may be a talk's only copy."""

import json
import os
import shutil
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing, suppress

from onward.base import dates
from onward.conversations import transcript_reader
from onward.conversations.record_schema import TurnRows
from onward.conversations.record_store import Record
from onward.conversations.sqlite_file import transaction
from onward.conversations.turn_types import EDIT, Conversation, Part, Remark, ToolCall, Turn
from onward.errors import OnwardError
from onward.hosts.events import FINISHED
from onward.model import Said, derived_id, to_json

FILE = "index-1.sqlite"
TURN_BITS = 20  # a row's number is its conversation's and then its turn's


def bring_across(
    folder: str, record: Record, tree_holding: Callable[[str], str], main_tree: str
) -> None:
    """Copy the conversations that the record lacks, and delete the index once they are on disk.

    One whose transcript is still there is read anew from that, and the same turns get the same
    numbers.
    """
    path = os.path.join(folder, FILE)
    if os.path.exists(path):
        try:
            with closing(sqlite3.connect(path)) as old:
                query = "select number, key, path, parent, reading from sources"
                sources = old.execute(query).fetchall()
                conversations = [(_about(*row[1:]), _turns(old, row[0])) for row in sources]
        except (sqlite3.Error, ValueError, zlib.error):
            return  # it is busy, or damaged and left for its owner

        def work(db: sqlite3.Connection) -> None:
            with transaction(db):
                for about, turns in conversations:
                    root = tree_holding(about.cwd) or main_tree
                    _insert(db, about._replace(cwd=about.cwd or main_tree), root, turns)

        record.database.use(work)
    if record.database.is_on_disk:
        with suppress(OSError):
            shutil.rmtree(folder)


def _about(key: str, path: str, parent: str, reading: bytes | None) -> Conversation:
    cwd = ""
    if reading:
        progress = json.loads(zlib.decompress(reading))["progress"]
        cwd = progress.get("conversation", {}).get("cwd", "")
    with suppress(OSError, OnwardError):
        cwd = cwd or transcript_reader.starting_folder(path)
    return Conversation(key, path, cwd, parent=parent)


def _turns(old: sqlite3.Connection, source: int) -> list[Turn]:
    edits: dict[int, list[Part]] = {}
    query = "select turn, path, date from edits where source = ? order by date"
    for number, path, date in old.execute(query, (source,)):
        edits.setdefault(number, []).append(ToolCall(date, path, EDIT))
    first = source << TURN_BITS
    rows = old.execute(
        "select number - ?1, date, stands, lines from turns where number between ?1 and ?2",
        (first, first + 2**TURN_BITS - 1),
    )
    turns = {}
    for number, date, stands, packed in rows:
        lines = json.loads(zlib.decompress(packed))
        is_answer = [who for who, _ in lines[:2]] == ["agent", "user"]
        asked = lines.pop(0)[1] if is_answer else ""
        prompt = "\n".join(text for who, text in lines if who == "user")
        messages = [Remark(date, text) for who, text in lines if who != "user"]
        turns[number] = Turn(
            number,
            Said(derived_id(date, prompt), date, prompt, asked=asked, choice=is_answer),
            ending=FINISHED,
            ended=date,
            taken_back_in=0 if stands else number,
            parts=(*edits.pop(number, ()), *messages),
        )
    # Of a subagent, the index held only the edits.
    return [*turns.values(), *(Turn(n, parts=tuple(parts)) for n, parts in edits.items())]


def _insert(db: sqlite3.Connection, about: Conversation, root: str, turns: list[Turn]) -> None:
    ended = max((turn.date for turn in turns), default="")
    begun = max((turn.number for turn in turns), default=0)
    about = about._replace(ending=FINISHED, ended=ended, is_closed=True, turns_begun=begun)
    parent = about.key.partition("/")[0] if "/" in about.key else about.parent
    inserted = db.execute(
        """insert or ignore into transcripts
        (key, path, cwd, root, modified, parent, about, stamp, made_with, is_kept, bookmark)
        values (?, ?, ?, ?, ?, ?, ?, '', '', 0, '{}')""",
        (
            about.key,
            os.fsencode(about.path),
            about.cwd,
            root,
            dates.seconds(ended),
            parent,
            json.dumps(to_json(about)),
        ),
    )
    if not inserted.rowcount:
        return
    rows, position = TurnRows(db, inserted.lastrowid or 0), 0
    for turn in turns:
        rows.put_turn(turn)
        for part in turn.parts:
            position += 1
            rows.put_part(position, turn.number, part)
