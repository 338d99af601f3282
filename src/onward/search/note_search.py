"""One project's best answers to a query."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from onward.base import fs
from onward.model import Entry, from_json
from onward.search import note_index
from onward.search.database import using
from onward.search.note_index import Index, NoteHit
from onward.store.notes_folder import Store

# From a query, the texts by their numbers and a cache's path, to how alike the nearest ones are.
Likeness = Callable[[str, dict[int, str], str], dict[int, float]]
LONGEST_CHAIN = 20  # of corrections


class NoteResult(NamedTuple):
    hit: NoteHit
    entry: Entry
    correction: Entry | None  # the entry that has superseded it


Where = Callable[[NoteResult], Iterable[str]]


def search(
    stores: Sequence[Store],
    query: str,
    limit: int,
    likeness: Likeness | None = None,
    at: str = "",
    where: Where = lambda result: (),
) -> tuple[list[NoteResult], list[str]]:
    """In the work trees of one project. With `at`, only what speaks of that path, or of code
    that is there now, as `where` tells.

    Also returns what could not be read.
    """

    def fits(result: NoteResult) -> bool:
        return (
            not at or _speaks_of(result.entry, at) or any(fs.within(p, at) for p in where(result))
        )

    def work(database: sqlite3.Connection) -> tuple[list[NoteResult], list[str]]:
        (found := Index(database)).refresh(stores)
        scores = _normalised(found.search(query)) if query else found.naming(at)
        if likeness and query:
            cache = note_index.cache_path(stores[0], "vectors.sqlite")
            for number, score in _normalised(likeness(query, found.texts(), cache)).items():
                scores[number] = scores.get(number, 0) + score
        if at and query:
            scores = {number: scores[number] for number in found.naming(at).keys() & scores.keys()}
        return _results(found, scores, limit, fits), found.problems()

    return using(note_index.cache_path(stores[0], note_index.FILE), note_index.SCHEMA, work)


def _normalised(scores: dict[int, float]) -> dict[int, float]:
    best = max(scores.values(), default=0) or 1
    return {number: score / best for number, score in scores.items()}


def _results(
    found: Index, scores: dict[int, float], limit: int, fits: Callable[[NoteResult], bool]
) -> list[NoteResult]:
    results: dict[object, NoteResult] = {}
    for number in sorted(scores, key=scores.__getitem__, reverse=True):
        if len(results) == limit:
            break
        for hit in found.hits("number", number):
            entry = _entry(hit)
            # What `finish` carried into the project's memory is still its task's.
            task = hit.task or entry.origin
            own = hit._replace(task=task, score=scores[number])
            # Runs of one check differ in little but their numbers.
            text = re.sub(r"[\d.]+", "", entry.text) if entry.kind == "event" else entry.text
            text += entry.id * (entry.kind == "experiment")  # each seed has its own score
            if fits(result := NoteResult(own, entry, _correction(found, entry))):
                results.setdefault((task, entry.kind, text), result)
    return list(results.values())


def _speaks_of(entry: Entry, path: str) -> bool:
    is_named = re.search(
        rf"(?<![\w/.-]){re.escape(path)}(?![\w-]|\.\w)", f"{entry.text} {entry.why}"
    )
    return bool(is_named) or any(fs.within(anchor.path, path) for anchor in entry.anchors)


def _entry(hit: NoteHit) -> Entry:
    each = hit.document
    if each.entry:
        return from_json(Entry, json.loads(each.entry))
    return Entry(each.id, each.kind, each.text, each.why, each.source, each.date)


def _correction(found: Index, entry: Entry) -> Entry | None:
    """The last of the chain."""
    latest = None
    for _ in range(LONGEST_CHAIN):
        newer = (latest or entry).superseded_by
        if not (hits := found.hits("id", newer) if newer else []):
            break
        latest = _entry(hits[0])
    return latest
