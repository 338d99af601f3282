"""The index of a project's conversations: talk alone, a row for each turn, in the user's cache."""

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from onward import __version__
from onward.conversations.project import Project
from onward.conversations.talk import Exchange
from onward.conversations.transcript_list import Listed
from onward.errors import OnwardError
from onward.hosts import table
from onward.hosts.spec import Source
from onward.search import database, intake, terms
from onward.search.intake import Job, Taken
from onward.store import known_projects

FILE, VECTORS = "index-1.sqlite", "vectors.sqlite"  # a new form of the index gets a new name
TURN_BITS = 20  # a row's number is its conversation's and then its turn's, so neighbours adjoin
COMMIT_SECONDS = 1
SCHEMA = f"""
create table if not exists about (version);
create table if not exists sources (
    number integer primary key, key unique, path, stamp, parent, reading);
create table if not exists turns (number integer primary key, date, stands, digest, lines);
create table if not exists edits (
    source, turn, path, date, primary key (source, turn, path)) without rowid;
create virtual table if not exists words using fts5 (
    text, content = '', tokenize = '{terms.TOKENIZER}');
"""


class Row(NamedTuple):
    number: int
    key: str  # of its conversation
    stands: bool
    exchange: Exchange


def path_of(project: Project, name: str = FILE) -> str:
    folder = known_projects.index_folder(project.root)
    with suppress(OSError):
        for root in () if os.path.isdir(folder) else project.roots:
            if not os.path.exists(root) and os.path.isdir(
                former := known_projects.index_folder(root)
            ):
                os.rename(former, folder)
        os.makedirs(folder, mode=0o700, exist_ok=True)
    return os.path.join(folder, name) if os.path.isdir(folder) else database.MEMORY


def using(project: Project, work: Callable[["Index"], database.Value]) -> database.Value:
    return database.using(path_of(project), SCHEMA, lambda database: work(Index(database, project)))


def exists(project: Project) -> bool:
    return os.path.exists(os.path.join(known_projects.index_folder(project.root), FILE))


def forget(project: Project) -> None:
    """Have it drop what has just been forgotten, from its free pages too."""
    if exists(project):
        if not project.store.config.keep_conversations:
            known_projects.delete_index(project.root)
        elif not using(project, Index.renew):
            raise OnwardError("the index of conversations is busy or read-only: run this again")


class Index:
    def __init__(self, database: sqlite3.Connection, project: Project) -> None:
        self.run, self._database, self._project = database.execute, database, project

    def refresh(self, *, with_helpers: bool = False) -> None:
        """Only new bytes are read. What is done is committed as it goes, so a kill loses little."""
        self._keep_private()
        project = self._project
        wanted = {each.key: each for each in project.listed}
        wanted |= {each.key: each for each in _helpers(project.listed if with_helpers else ())}
        known = {
            key: rest for key, *rest in self.run("select key, number, path, stamp from sources")
        }
        for key in () if project.store.config.keep_conversations else known.keys() - wanted.keys():
            number, path, stamp = known[key]
            if stamp.startswith("0 ") or not os.path.exists(path):  # 0 bytes: in a database
                self._cut(number, -1)
                self.run("delete from sources where number = ?", (number,))
        self._database.commit()
        stale = [each for k, each in wanted.items() if known.get(k, [""])[-1] != _stamp(each)]
        batch, since = [], time.monotonic()
        for job, taken in intake.taken(stale, self._job):
            batch.append((job, taken))
            if time.monotonic() - since > COMMIT_SECONDS:
                self._put_all(batch)
                batch, since = [], time.monotonic()
        self._put_all(batch)

    def renew(self) -> bool:
        """After a change in what must be kept out, or in Onward. False if it is only in memory."""
        self.run("begin immediate")
        self.run("insert into words (words) values ('delete-all')")
        scrub, keeps = self._project.scrub, self._project.store.config.keep_conversations
        for name in ("about", *(() if keeps else ("turns", "edits", "sources"))):
            self.run(f"delete from {name}")
        for (number,) in self.run("select number from turns").fetchall():
            for row in self.rows(number, number):
                lines = [(who, scrub(text)) for who, text in row.exchange.lines]
                self._write(number, intake.packed(row.exchange._replace(lines=lines)), row.stands)
        self._database.create_function("scrub", 1, scrub)
        self.run("update or replace edits set path = scrub(path)")
        self.run("update sources set stamp = '', reading = null")
        self.run("insert into about values (?)", (self._version,))
        self._database.commit()
        with suppress(OSError):
            os.unlink(os.path.join(known_projects.index_folder(self._project.root), VECTORS))
        return bool(self.run("pragma database_list").fetchone()[2])

    def rows(self, first: int, last: int) -> list[Row]:
        found = self.run(
            f"""select turns.number, key, stands, date, lines from turns
            join sources on sources.number = turns.number >> {TURN_BITS}
            where turns.number between ? and ?""",
            (first, last),
        )
        return [
            Row(number, key, stands, Exchange(number % 2**TURN_BITS, date, intake.lines(raw), {}))
            for number, key, stands, date, raw in found
        ]

    def whole(self, key: str) -> list[Row]:
        self._keep_private()
        base = self.keys().get(key, 0)
        return self.rows(base, base + 2**TURN_BITS - 1)

    def keys(self) -> dict[str, int]:
        """Each conversation, and the number of the row for its turn 0."""
        return dict(self.run(f"select key, number << {TURN_BITS} from sources where parent = ''"))

    @property
    def _version(self) -> str:
        return f"{__version__} {self._project.privacy}"

    def _keep_private(self) -> None:
        if self.run("select version from about").fetchall() != [(self._version,)]:
            self.renew()

    def _saved(self, key: str) -> bytes:
        found = self.run("select reading from sources where key = ?", (key,)).fetchone()
        return found[0] if found and found[0] else b""

    def _job(self, listed: Listed) -> Job:
        return Job(listed, self._saved(listed.key), self._project.scrub)

    def _put_all(self, batch: list[tuple[Job, Taken | str]]) -> None:
        """Others wait only while it writes, and not while it reads."""
        if batch:
            self.run("begin immediate")
        for job, taken in batch:
            if isinstance(taken, str):
                self._project.transcripts.problems.append(f"Skipped a transcript: {taken}")
            elif self._saved(job.listed.key) == job.earlier:  # else another build has done it
                self._put(job.listed, taken)
        self._database.commit()

    def _put(self, listed: Listed, taken: Taken) -> None:
        self.run("insert or ignore into sources (key) values (?)", (listed.key,))
        about = listed.source.path, _stamp(listed), taken.parent, taken.reading, listed.key
        self.run(
            "update sources set path = ?, stamp = ?, parent = ?, reading = ? where key = ?", about
        )
        (source,) = self.run("select number from sources where key = ?", (listed.key,)).fetchone()
        self._cut(source, taken.kept)
        base = source << TURN_BITS
        for turn, packed in taken.turns.items():
            for row in self.rows(base + turn, base + turn) if turn <= taken.kept else ():
                self._delete(row)
                packed = intake.joined(row.exchange, packed)  # noqa: PLW2901
            self._write(base + turn, packed, stands=True)
        self.run(
            "update turns set stands = (number - ?1) in (select value from json_each(?2)) "
            "where number between ?1 and ?3",
            (base, json.dumps(taken.standing), base + 2**TURN_BITS - 1),
        )
        edits = ((source, turn, self._project.relative(p), date) for turn, p, date in taken.edits)
        self._database.executemany("insert or replace into edits values (?, ?, ?, ?)", edits)

    def _write(self, number: int, packed: intake.Packed, stands: bool) -> None:
        values = number, packed.date, stands, zlib.crc32(packed.lines), packed.lines
        self.run("insert or replace into turns values (?, ?, ?, ?, ?)", values)
        self.run("insert into words (rowid, text) values (?, ?)", (number, packed.words))

    def _cut(self, source: int, kept: int) -> None:
        """Delete its turns after that one."""
        base = source << TURN_BITS
        for row in self.rows(base + kept + 1, base + 2**TURN_BITS - 1):
            self._delete(row)
        self.run("delete from edits where source = ? and turn > ?", (source, kept))

    def _delete(self, row: Row) -> None:
        """FTS5 keeps no copy of the words, so it must be told them again."""
        words = intake.words(row.exchange.lines)
        self.run(
            "insert into words (words, rowid, text) values ('delete', ?, ?)", (row.number, words)
        )
        self.run("delete from turns where number = ?", (row.number,))


def _stamp(listed: Listed) -> str:
    return f"{listed.size} {listed.modified} {listed.source.path}"


def _helpers(listed: Iterable[Listed]) -> Iterable[Listed]:
    """The files of subagents, whose edits are their conversation's."""
    for each in listed:
        form = table.transcript_format(each.host)
        for path in form.helpers(each.source.path) if form and form.helpers else ():
            with suppress(OSError):
                info, id = os.stat(path), f"{each.source.id}/{os.path.basename(path)}"
                yield Listed(each.host, Source(path, id), info.st_mtime, info.st_size)
