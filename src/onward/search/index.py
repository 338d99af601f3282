"""A full-text index in the record's database. The notes have one, and the turns have one.

It holds documents (entries, turns) by their source (a task, a conversation), and follows each
source by a stamp. All of it is derived, so it is dropped whenever some text has to go.
"""

import sqlite3
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from onward.conversations.project import Project
from onward.conversations.record_update import drop_search_index
from onward.conversations.sqlite_file import transaction
from onward.search import terms, word_endings

POSITION_BITS = 20  # a document's number is its source's and then its position there
LAST_POSITION = 2**POSITION_BITS - 1
BATCH = 2_000  # documents that are written at once, while hooks wait for the lock
MANY_SOURCES = 50  # from which indexing shows its progress
COMMAND_WEIGHT = 0.5  # of a word in a command, against one that was said
_INDEX_IS_BROKEN = ("SQLITE_ERROR", "SQLITE_CORRUPT_VTAB")
# In all SQL here, `{}` stands for the index's name.
_SCHEMA = (
    "table if not exists {}_sources (number integer primary key, key unique, stamp, problems)",
    "table if not exists {}_documents (number integer primary key, date, gist, data)",
    "table if not exists {}_vectors (key primary key, vector) without rowid",
    f"virtual table if not exists {{}}_words using fts5 (text, commands, {terms.TOKENIZER})",
    f"virtual table if not exists {{}}_whole_sources using fts5 (text, {terms.TOKENIZER})",
    "virtual table if not exists {}_foreign using fts5 (text, tokenize = ascii, detail = none)",
    "virtual table if not exists {}_vocabulary using fts5vocab ({}_foreign, row)",
)
_SOURCE = f"{{}}_sources source on source.number = document.number >> {POSITION_BITS}"
_PLACE = f"source.key, document.number & {LAST_POSITION}"

Value = TypeVar("Value")


class IndexKind(NamedTuple):
    """What an index is of, and how a document's surroundings add to its score."""

    name: str
    source_weight: float = 0  # of the score of its whole source, as one text
    neighbour_weight: float = 0  # of the score of the document before or after it
    most_embedded: int = -1  # the latest documents, or all


class Document(NamedTuple):
    position: int  # in its source
    date: str
    texts: Sequence[str]  # each may be in a language of its own
    gist: str  # what stands for it in a search by meaning
    data: str  # whatever its finder needs, as JSON
    commands: str = ""


class Contents(NamedTuple):
    """The documents of a source from the position `first` on. Earlier ones stay as they are."""

    documents: Sequence[Document]
    first: int = 0
    problems: str = ""  # what could not be read


class Address(NamedTuple):
    """Where a document is."""

    source: str
    position: int


Scores = dict[Address, float]


def using(project: Project, kind: IndexKind, work: Callable[["Index"], Value]) -> Value:
    """Run `work` on the project's index of that kind. It must be safe to run twice."""

    def open_and_work(database: sqlite3.Connection) -> Value:
        try:
            return work(Index(database, kind, project.made_with))
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "") not in _INDEX_IS_BROKEN:
                raise
        # It is damaged, or another process has just dropped it. The record itself is sound.
        with transaction(database):
            drop_search_index(database)
        return work(Index(database, kind, project.made_with))

    if project.record.database.is_on_disk:
        project.data.create()
    return project.record.database.use(open_and_work)


def with_progress(items: Sequence[Value], label: str, *, is_slow: bool) -> Iterable[Value]:
    """Yield the items, with a progress bar if they take long and a person is waiting."""
    if not is_slow or not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, label, console=Console(stderr=True))


class Index:
    """`made_with` changes with the release, and whenever other text must be kept out."""

    def __init__(self, database: sqlite3.Connection, kind: IndexKind, made_with: str) -> None:
        self.database, self.kind = database, kind
        self.run("create table if not exists search_made_with (value)")
        if self.run("select value from search_made_with") != [(made_with,)]:
            with transaction(database):
                drop_search_index(database)
                self.run("create table search_made_with as select ? as value", made_with)
        if not self.run("select 1 from sqlite_master where name = '{}_vocabulary'"):
            with transaction(database):
                for table in _SCHEMA:
                    self.run(f"create {table}")

    def run(self, sql: str, *values: object) -> list[Any]:
        named = sql.replace("{}", f"search_{self.kind.name}")
        return self.database.execute(named, values).fetchall()

    def stamps(self) -> dict[str, str]:
        return dict(self.run("select key, stamp from {}_sources"))

    def update(self, stamps: Mapping[str, str], load: Callable[[str], Contents]) -> None:
        """Make it hold just these sources, loading those whose stamp has changed."""
        known = self.stamps()
        if gone := known.keys() - stamps.keys():
            with transaction(self.database):
                for key in gone:
                    self._delete_documents(self._number(key), 0)
                    self.run("delete from {}_sources where key = ?", key)
        changed = [key for key, stamp in stamps.items() if known.get(key) != stamp]
        batch: dict[str, Contents] = {}
        size, label = 0, f"Indexing {self.kind.name}"
        for key in with_progress(changed, label, is_slow=len(changed) >= MANY_SOURCES):
            batch[key] = load(key)
            size += len(batch[key].documents)
            if size >= BATCH or key == changed[-1]:
                self._write(batch, known, stamps)
                batch, size = {}, 0

    def _write(
        self, batch: Mapping[str, Contents], before: Mapping[str, str], after: Mapping[str, str]
    ) -> None:
        with transaction(self.database):
            now = self.stamps()
            for key, contents in batch.items():
                if now.get(key) == before.get(key):  # or another process has been at it
                    self._put(key, after[key], contents)

    def _put(self, key: str, stamp: str, contents: Contents) -> None:
        self.run("insert or ignore into {}_sources (key) values (?)", key)
        source = self._number(key)
        update = "update {}_sources set stamp = ?, problems = ? where number = ?"
        self.run(update, stamp, contents.problems, source)
        self._delete_documents(source, contents.first)
        whole = []
        for document in contents.documents:
            number = (source << POSITION_BITS) + document.position
            row = number, document.date, document.gist, document.data
            self.run("insert into {}_documents values (?, ?, ?, ?)", *row)
            whole.append(text := terms.indexed("\n".join(document.texts)))
            insert = "insert into {}_words (rowid, text, commands) values (?, ?, ?)"
            self.run(insert, number, text, terms.indexed(document.commands))
            if foreign := [
                word for part in document.texts for word in word_endings.foreign_words(part)
            ]:
                insert = "insert into {}_foreign (rowid, text) values (?, ?)"
                self.run(insert, number, " ".join(foreign))
        if self.kind.source_weight:
            insert = "insert into {}_whole_sources (rowid, text) values (?, ?)"
            self.run(insert, source, " ".join(whole))

    def _number(self, key: str) -> int:
        rows = self.run("select number from {}_sources where key = ?", key)
        return rows[0][0] if rows else 0

    def _delete_documents(self, source: int, first: int) -> None:
        start = source << POSITION_BITS
        span = start + first, start + LAST_POSITION
        # Asked first, since in SQLite 3.40 even an idle delete has FTS5 write out what is pending.
        if self.run("select 1 from {}_documents where number between ? and ? limit 1", *span):
            for table in ("{}_documents", "{}_words", "{}_foreign"):
                self.run(f"delete from {table} where rowid between ? and ?", *span)
        self.run("delete from {}_whole_sources where rowid = ?", source)

    def last_position(self, key: str) -> int:
        start = self._number(key) << POSITION_BITS
        query = "select max(number) - ?1 from {}_documents where number between ?1 and ?2"
        return self.run(query, start, start + LAST_POSITION)[0][0] or 0

    def problems(self) -> list[str]:
        return [text for (text,) in self.run("select problems from {}_sources") if text]

    def data(self, place: Address) -> str:
        """Return a document's data, or nothing if another process has just removed it."""
        number = (self._number(place.source) << POSITION_BITS) + place.position
        rows = self.run("select data from {}_documents where number = ?", number)
        return rows[0][0] if rows else ""

    def latest(
        self, column: str, *, holding: Sequence[str] = ("",), most: int = -1
    ) -> dict[Address, str]:
        """Return the "gist" or "data" of each document that has one of these texts in it."""
        condition = " or ".join(f"instr({column}, ?)" for _ in holding)
        rows = self.run(
            f"""select {_PLACE}, {column} from {{}}_documents document join {_SOURCE}
            where {condition} order by date desc, document.number desc limit ?""",
            *holding,
            most,
        )
        return {Address(key, position): value for key, position, value in rows}

    def match(self, query: str, most: int, *, foreign_only: bool = False) -> Scores:
        """Return the BM25 scores of the best documents for an FTS5 query."""
        among = "where +rowid in (select rowid from {}_foreign(?1))" if foreign_only else ""
        rows = self.run(
            f"""select {_PLACE}, score from (
                select rowid as number, -bm25({{}}_words, 1, {COMMAND_WEIGHT}) as score
                from {{}}_words(?1) {among} order by score desc, number desc limit ?2
            ) document join {_SOURCE}""",
            query,
            most,
        )
        return {Address(key, position): score for key, position, score in rows}

    def match_sources(self, query: str) -> dict[str, float]:
        return dict(
            self.run(
                """select key, -bm25({}_whole_sources) from {}_whole_sources(?) whole
                cross join {}_sources on number = whole.rowid""",
                query,
            )
        )

    def foreign_words(self) -> list[str]:
        return [word for (word,) in self.run("select term from {}_vocabulary")]

    def is_mostly_english(self, word: str) -> bool:
        """Tell whether most documents that have this word are plainly English."""
        count = "select (select count(*) from {}_words(?1)), (select count(*) from {}_foreign(?1))"
        ((anywhere, in_foreign_text),) = self.run(count, f'"{word}"')
        return bool(anywhere > 2 * in_foreign_text)
