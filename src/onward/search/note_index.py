"""The search index: a cache in SQLite that follows the files, task by task."""

import json
import os
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from onward.errors import OnwardError
from onward.model import derived_id
from onward.search import note_documents, terms
from onward.search.database import MEMORY
from onward.search.note_documents import Document
from onward.store.notes_folder import Store

FILE = "index-1.sqlite"  # a new form of the index gets a new name
CANDIDATES = 500
TASK_WEIGHT = 0.5  # of a whole task's score, in that of each of its entries
SCHEMA = f"""
create table if not exists tasks (number integer primary key, root, name, stamp, problems);
create table if not exists documents (
    number integer primary key, task, kind, text, why, id, source, date, entry);
create index if not exists by_task on documents (task);
create index if not exists by_id on documents (id);
create virtual table if not exists document_words using fts5 (
    words, tokenize = '{terms.TOKENIZER}');
create virtual table if not exists task_words using fts5 (words, tokenize = '{terms.TOKENIZER}');
"""


class NoteHit(NamedTuple):
    root: str  # of the work tree
    task: str  # empty for the project's memory
    document: Document
    score: float = 0


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def refresh(self, stores: Sequence[Store]) -> None:
        """Only the tasks whose files have changed are read."""
        config = stores[0].config
        redacted = derived_id(*sorted(set(config.redact) - {config.automem_token}))
        wanted = {
            (store.root, name, f"{stamp} {redacted}"): store
            for store in stores
            for name, stamp in note_documents.stamps(store).items()
        }
        if wanted.keys() == self._known().keys():
            return
        self._database.execute("begin immediate")
        known = self._known()  # another process may have done the work meanwhile
        for key in known.keys() - wanted.keys():
            self._remove(known[key])
        for key in wanted.keys() - known.keys():
            self._add(wanted[key], *key[1:])
        self._database.commit()

    def search(self, text: str) -> dict[int, float]:
        """The BM25 score of the best documents, by their numbers."""
        run, query = self._database.execute, terms.query(text)
        if not query:  # it is all signs, such as && or ->
            found = run(
                "select number from documents where instr(text, ?) limit ?", (text, CANDIDATES)
            )
            return {number: 1.0 for (number,) in found}
        tasks = dict(run("select rowid, -bm25(task_words) from task_words(?)", (query,)))
        best = run(
            """select number, task, score from documents join (
                select rowid as number, -bm25(document_words) as score from document_words(?)
                order by score desc, number desc limit ?) using (number)""",
            (query, CANDIDATES),
        )
        return {number: score + TASK_WEIGHT * tasks.get(task, 0) for number, task, score in best}

    def naming(self, path: str) -> dict[int, float]:
        """Those that name the path, or whose lines may be there now. The latest scores highest."""
        found = self._database.execute(
            "select number from documents where instr(text || why || entry, ?) or instr(entry, ?) "
            """or instr(entry, '"block"') order by date desc limit ?""",
            (path, json.dumps(path)[1:-1], CANDIDATES),
        )
        return {number: 1 / at for at, (number,) in enumerate(found, 1)}

    def texts(self) -> dict[int, str]:
        return dict(
            self._database.execute("select number, trim(text || ' ' || why) from documents")
        )

    def hits(self, column: str, value: int | str) -> list[NoteHit]:
        """Those with this "number" or "id"."""
        rows = self._database.execute(
            f"""select root, name, {", ".join(Document._fields)}
            from documents join tasks on tasks.number = task where documents.{column} = ?""",
            (value,),
        )
        return [
            NoteHit(str(root), str(name), Document(*map(str, rest))) for root, name, *rest in rows
        ]

    def problems(self) -> list[str]:
        return [
            str(text)
            for (text,) in self._database.execute("select problems from tasks where problems != ''")
        ]

    def _known(self) -> dict[tuple[str, str, str], int]:
        rows = self._database.execute("select root, name, stamp, number from tasks")
        return {(root, name, stamp): number for root, name, stamp, number in rows}

    def _remove(self, task: int) -> None:
        for statement in (
            "delete from document_words where rowid in (select number from documents "
            "where task = ?)",
            "delete from documents where task = ?",
            "delete from task_words where rowid = ?",
            "delete from tasks where number = ?",
        ):
            self._database.execute(statement, (task,))

    def _add(self, store: Store, name: str, stamp: str) -> None:
        run, before = self._database.execute, set(store.problems.values())
        found = note_documents.of_task(store, name)
        problems = "; ".join(set(store.problems.values()) - before)
        task = run(
            "insert into tasks values (null, ?, ?, ?, ?)", (store.root, name, stamp, problems)
        ).lastrowid
        texts = [terms.indexed(f"{each.text} {each.why}") for each in found]
        for each, words in zip(found, texts, strict=True):
            number = run(
                "insert into documents values (null, ?, ?, ?, ?, ?, ?, ?, ?)", (task, *each)
            ).lastrowid
            run("insert into document_words (rowid, words) values (?, ?)", (number, words))
        run("insert into task_words (rowid, words) values (?, ?)", (task, " ".join(texts)))


def cache_path(store: Store, name: str) -> str:
    """Where a database of this name is kept, or MEMORY if it cannot be."""
    with suppress(OSError, OnwardError):
        if os.path.isdir(store.folder):
            store.prepare()
            os.makedirs(folder := store.path("local", "recall"), mode=0o700, exist_ok=True)
            if not any(entry.is_symlink() for entry in os.scandir(folder)):
                return os.path.join(folder, name)
    return MEMORY
