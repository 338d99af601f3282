"""One project's best answers to a query."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from typing import NamedTuple

from onward.model import Entry, from_json
from onward.recall import index
from onward.recall.index import Hit, Index
from onward.store.notes import Store

# From a query, the texts by their numbers and a cache's path, to how alike the nearest ones are.
Likeness = Callable[[str, dict[int, str], str], dict[int, float]]
LONGEST_CHAIN = 20  # of corrections


class Result(NamedTuple):
    hit: Hit
    entry: Entry
    correction: Entry | None  # the entry that has superseded it


def search(
    stores: Sequence[Store], query: str, limit: int, likeness: Likeness | None = None
) -> tuple[list[Result], list[str]]:
    """In the work trees of one project. Also returns what could not be read."""

    def work(database: sqlite3.Connection) -> tuple[list[Result], list[str]]:
        (found := Index(database)).refresh(stores)
        scores = _normalised(found.search(query))
        if likeness:
            cache = index.cache_path(stores[0], "vectors.sqlite")
            for number, score in _normalised(likeness(query, found.texts(), cache)).items():
                scores[number] = scores.get(number, 0) + score
        return _results(found, scores, limit), found.problems()

    return index.using(index.cache_path(stores[0], index.FILE), index.SCHEMA, work)


def _normalised(scores: dict[int, float]) -> dict[int, float]:
    best = max(scores.values(), default=0) or 1
    return {number: score / best for number, score in scores.items()}


def _results(found: Index, scores: dict[int, float], limit: int) -> list[Result]:
    results: dict[object, Result] = {}
    for number in sorted(scores, key=scores.__getitem__, reverse=True):
        if len(results) == limit:
            break
        for hit in found.hits("number", number):
            entry = _entry(hit)
            # What `finish` carried into the project's memory is still its task's.
            task = hit.task or entry.origin
            own = hit._replace(task=task, score=scores[number])
            results.setdefault(
                (task, entry.kind, entry.text), Result(own, entry, _correction(found, entry))
            )
    return list(results.values())


def _entry(hit: Hit) -> Entry:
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
