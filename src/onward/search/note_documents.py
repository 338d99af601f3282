"""What can be found: each entry, field, passage, event and experiment of the notes."""

import json
import os
from collections.abc import Iterator
from typing import NamedTuple

from onward.base import fs
from onward.errors import OnwardError
from onward.experiments import ledger_file, scores
from onward.model import Entry, Ledger, Task, to_json
from onward.notefiles import markdown
from onward.notefiles.task_file import FIELDS
from onward.store.notes_folder import PROJECT, Store
from onward.vault.damage import TASK_FILES

# These only repeat an entry, a field or a row, or say nothing that anyone would look for.
UNINDEXED = ("note", "start", "finish", "resume", "resolve", "experiment", "import", "undo")


class Document(NamedTuple):
    kind: str
    text: str
    why: str = ""
    id: str = ""
    source: str = "agent"
    date: str = ""
    entry: str = ""  # as JSON, where it has more to show than the above


def stamps(store: Store) -> dict[str, str]:
    """For each task, and the project's memory, what changes whenever one of its files does."""
    folder = store.path("tasks")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    found = {name: [fs.stamp(f"{folder}/{name}/{file}") for file in TASK_FILES] for name in names}
    found[PROJECT] = [fs.stamp(os.path.join(store.folder, "memory.md"))]
    return {name: " ".join(each) for name, each in found.items() if each[0]}


def of_task(store: Store, name: str) -> list[Document]:
    """What cannot be read is left in the store's problems."""
    task = store.try_load(name)
    found = list(_in_notes(task)) if task else []
    if task and name:
        found += _in_ledger(ledger_file.try_load(store, name))
        try:
            events = [event for event in store.events(task) if event.kind not in UNINDEXED]
        except OnwardError as error:
            store.problems[f"{name}/timeline.md"] = str(error)
            events = []
        # The latest checkpoints only repeat the task's fields.
        current = [text for text in (task.now, task.status) if text]
        repeats = {e.id for e in events if " " not in e.text or any(t in e.text for t in current)}
        events = [e for e in events if e.kind != "checkpoint" or e.id not in repeats]
        found += [Document("event", e.text, id=e.id, date=e.date) for e in events]
    return found


def _in_notes(task: Task) -> Iterator[Document]:
    for field in FIELDS:
        if text := getattr(task, field):
            date = task.header.started if field == "goal" else task.header.updated
            yield Document(field.replace("_", "-"), text, date=date)
    for entry in task.entries:
        more = json.dumps(to_json(entry)) if _has_more(entry) else ""
        why = " ".join(filter(None, (entry.why, entry.evidence, entry.quote)))
        yield Document(entry.kind, entry.text, why, entry.id, entry.source, entry.date, more)
    for passage in task.prose:
        yield Document("prose", markdown.unquoted(passage).lstrip("# "), date=task.header.updated)


def _has_more(entry: Entry) -> bool:
    return bool(entry.anchors or entry.resolved or entry.origin or entry.evidence or entry.quote)


def _in_ledger(ledger: Ledger) -> Iterator[Document]:
    for row in ledger.rows:
        results = [f"{name} {scores.rounded(cell)}" for name, cell in row.metrics.items()]
        settings = [f"{name}={value}" for name, value in row.params.items()]
        about = ", ".join(filter(None, [f"No. {row.n}", *results, *settings, row.verdict]))
        yield Document("experiment", row.change, about, row.id, date=row.date)
