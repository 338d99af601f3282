"""Search a project's notes: each entry, field, passage, event and experiment of every task."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from onward.base import fs
from onward.conversations.project import Project
from onward.errors import OnwardError
from onward.experiments import ledger_file, scores
from onward.model import Entry, Task, from_json, to_json
from onward.notefiles import markdown
from onward.notefiles.task_file import FIELDS
from onward.search import ranking, terms
from onward.search.index import Contents, Document, Index, IndexKind, Scores, using
from onward.search.ranking import Query
from onward.store.learnt_notes import Learnt
from onward.store.notes_folder import PROJECT, Store
from onward.vault.detect_damage import TASK_FILES

NOTES = IndexKind("notes", source_weight=0.5)
LEARNT = "learnt"  # the key of what `learn` has filed, beside those of the tasks
LONGEST_CHAIN = 20  # of corrections
# These only repeat an entry, a field or a row, or say nothing that anyone would look for.
UNINDEXED_EVENTS = ("note", "start", "finish", "resume", "resolve", "experiment", "import", "undo")


class FoundNote(NamedTuple):
    root: str  # of its work tree
    task: str  # empty for the project's memory
    entry: Entry
    score: float
    correction: Entry | None = None  # the entry that has superseded it


def search(
    project: Project,
    stores: Sequence[Store],
    query: Query,
    paths_now: Callable[[FoundNote], Iterable[str]],
) -> tuple[list[FoundNote], list[str]]:
    """Return the best notes in these work trees, and what could not be read.

    `paths_now` tells where the code that a note is anchored to lies today, for `query.at`.
    """
    stamps = {key: stamp for store in stores for key, stamp in _stamps(store)}
    learnt = Learnt(project.store)
    if learnt.exists():
        stamps[LEARNT] = fs.stamp(learnt.path)
    if not stamps and project.record.database.is_unmade:
        return [], []
    store_at = {store.root: store for store in stores}

    def load(key: str) -> Contents:
        if key == LEARNT:
            return Contents(_documents(learnt.entries()))
        root, task = json.loads(key)
        return _contents(store_at[root], task)

    def is_wanted(note: FoundNote) -> bool:
        if not query.at or _speaks_of(note.entry, query.at):
            return True
        return any(fs.within(path, query.at) for path in paths_now(note))

    def work(index: Index) -> tuple[list[FoundNote], list[str]]:
        index.update(stamps, load)
        wanted = filter(is_wanted, _notes(index, _scores(index, query), project.root))
        best = _distinct(wanted, query.limit)
        corrected = [note._replace(correction=_correction(index, note.entry)) for note in best]
        return corrected, index.problems()

    return using(project, NOTES, work)


def _scores(index: Index, query: Query) -> Scores:
    if terms.query(query.text):
        matching = ranking.rank(index, query).scores
    elif query.text:  # it is all signs, such as && or ->
        holding = index.latest("gist", holding=[query.text], most=ranking.CANDIDATES)
        matching = dict.fromkeys(holding, 1.0)
    if not query.at:
        return matching
    # Lines that a note is anchored to (a "block") may have moved to the path since.
    signs = [json.dumps(query.at)[1:-1], '"block"']
    naming = index.latest("data", holding=signs, most=ranking.CANDIDATES)
    if not query.text:
        return ranking.by_order(naming)
    return {place: score for place, score in matching.items() if place in naming}


def _notes(index: Index, ranked: Scores, own_root: str) -> Iterator[FoundNote]:
    for place, score in ranked.items():
        if data := index.data(place):
            root, task = (own_root, PROJECT) if place.source == LEARNT else json.loads(place.source)
            entry = from_json(Entry, json.loads(data))
            # What `finish` carried into the project's memory is still its task's.
            yield FoundNote(root, task or entry.origin, entry, score)


def _distinct(notes: Iterable[FoundNote], limit: int) -> list[FoundNote]:
    """Return the first notes, without those that repeat an earlier one."""
    distinct: dict[tuple[str, str, str], FoundNote] = {}
    for note in notes:
        text = note.entry.text
        if note.entry.kind == "event":  # runs of one check differ in little but their numbers
            text = re.sub(r"[\d.]+", "", text)
        elif note.entry.kind == "experiment":  # each seed has its own score
            text += note.entry.id
        distinct.setdefault((note.task, note.entry.kind, text), note)
        if len(distinct) == limit:
            break
    return list(distinct.values())


def _speaks_of(entry: Entry, path: str) -> bool:
    if re.search(rf"(?<![\w/.-]){re.escape(path)}(?![\w-]|\.\w)", _text(entry)):
        return True
    return any(fs.within(anchor.path, path) for anchor in entry.anchors)


def _correction(index: Index, entry: Entry) -> Entry | None:
    """Return the last in the chain of entries that supersede this one."""
    latest = None
    for _ in range(LONGEST_CHAIN):
        if not (id := (latest or entry).superseded_by):
            break
        copies = index.latest("data", holding=[f'"id": {json.dumps(id)}'], most=1)
        if not copies:
            break
        latest = from_json(Entry, json.loads(copies.popitem()[1]))
    return latest


def _stamps(store: Store) -> Iterator[tuple[str, str]]:
    """Yield a key for each task and for the project's memory, and what changes with its files."""
    folder = store.path("tasks")
    files = {
        task: [f"{folder}/{task}/{file}" for file in TASK_FILES] for task in fs.names_in(folder)
    }
    files[PROJECT] = [os.path.join(store.folder, "memory.md")]
    for task, paths in files.items():
        stamps = list(map(fs.stamp, paths))
        if stamps[0]:
            yield json.dumps([store.root, task]), " ".join(stamps)


def _contents(store: Store, name: str) -> Contents:
    earlier_problems = set(store.problems.values())
    task = store.try_load(name)
    entries = list(_in_task_file(task)) if task else []
    if task and name != PROJECT:
        entries += [*_in_ledger(store, task), *_in_timeline(store, task)]
    problems = "; ".join(set(store.problems.values()) - earlier_problems)
    return Contents(_documents(entries), problems=problems)


def _documents(entries: Iterable[Entry]) -> list[Document]:
    documents = []
    for position, entry in enumerate(entries):
        text = _text(entry)
        documents.append(Document(position, entry.date, [text], text, json.dumps(to_json(entry))))
    return documents


def _text(entry: Entry) -> str:
    return " ".join(filter(None, (entry.text, entry.why, entry.evidence, entry.quote)))


def _in_task_file(task: Task) -> Iterator[Entry]:
    for field in FIELDS:
        if text := getattr(task, field):
            date = task.header.started if field == "goal" else task.header.updated
            yield Entry(kind=field.replace("_", "-"), text=text, date=date)
    yield from task.entries
    for passage in task.prose:
        text = markdown.unquoted(passage).lstrip("# ")
        yield Entry(kind="prose", text=text, date=task.header.updated)


def _in_ledger(store: Store, task: Task) -> Iterator[Entry]:
    for row in ledger_file.try_load(store, task.name).rows:
        results = [f"{name} {scores.rounded(cell)}" for name, cell in row.metrics.items()]
        settings = [f"{name}={value}" for name, value in row.params.items()]
        about = ", ".join(
            filter(None, [f"No. {row.n}", *results, *settings, row.status, row.verdict])
        )
        yield Entry(row.id, "experiment", row.change, about, date=row.date)


def _in_timeline(store: Store, task: Task) -> Iterator[Entry]:
    try:
        events = store.events(task)
    except OnwardError as error:
        store.problems[f"{task.name}/timeline.md"] = str(error)
        return
    fields = [text for text in (task.now, task.status) if text]
    for event in events:
        if event.kind in UNINDEXED_EVENTS:
            continue
        adds_nothing = " " not in event.text or any(text in event.text for text in fields)
        if not (event.kind == "checkpoint" and adds_nothing):
            yield Entry(event.id, "event", event.text, date=event.date)
