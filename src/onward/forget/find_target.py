"""Find what an id names, for `forget`: any id that Onward shows."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from onward.base.text import clip, listing
from onward.errors import OnwardError
from onward.experiments import ledger_file
from onward.model import Check, Entry, Experiment, Header, Said, Task, TimelineEvent
from onward.notefiles import markdown
from onward.store.notes_folder import PROJECT, Store, notes_file
from onward.tasks import snapshot_upkeep
from onward.tasks.resolve_entry import find_record
from onward.workspace import task_choice
from onward.workspace.workspace import Workspace

TEXT, LESSON, EXPERIMENT, SNAPSHOT, TASK = "text", "lesson", "experiment", "snapshot", "task"
LEARNT = "learnt"
SHORTEST_ID = 4
# What Onward puts around the user's words in an event of each kind.
_AROUND = {
    "checkpoint": r"^Checkpoint\.| (?:Goal|Done when|Out of scope|Now|Status): ",
    "note": r"^Noted \S+ \w+ \(\w+\): ",
    "start": r"^Started: ",
    "finish": r"^Finished\.",
    "goal": r"^The goal changed\. It was: ",
    "replace": r"^No longer next: | \(\w+\)$",
}


class Target(NamedTuple):
    """What is to be forgotten."""

    kind: str
    id: str
    store: Store
    owner: str  # the name of its task
    texts: Sequence[str]  # to be cut out wherever they stand
    details: Sequence[str] = ()  # likewise, unless another record has them too
    origin: str = ""  # the task that it was carried from

    @property
    def label(self) -> str:
        words = next(filter(None, (*self.texts, *self.details)), self.kind)
        return f"{self.id}: {clip(words, 100)}"


def find(workspace: Workspace, typed: str) -> Target | None:
    """Look for an id in every task of every work tree, and then in their earlier versions."""
    prefix = typed.removeprefix("exp-")
    searches = [_in_this_tree]
    if len(prefix) >= SHORTEST_ID:
        searches += [_in_other_trees, _in_versions]
    for search in searches:
        targets = {target.id: target for target in search(workspace, prefix)}
        if len(targets) > 1:
            ids = listing(list(targets), 5)
            raise OnwardError(f"{clip(typed, 40)} could mean {ids}: give more of the id")
        if targets:
            return targets.popitem()[1]
    return None


def _in_this_tree(workspace: Workspace, prefix: str) -> Iterator[Target]:
    """Search this work tree. A very short prefix can name only an entry, a check or a prompt."""
    store, is_long_enough = workspace.store, len(prefix) >= SHORTEST_ID
    for task in _tasks(workspace, store):
        if is_long_enough:
            yield from _beside_entries(store, task, prefix)
        with suppress(OnwardError):
            yield _of_record(store, task.name, find_record(workspace, task, [], prefix))
    with suppress(OnwardError):
        entries = workspace.project_and_learnt()
        shared = find_record(workspace, Task(Header()), entries, prefix)
        yield _of_record(store, PROJECT, shared)
    if is_long_enough:
        for holder, snapshots in snapshot_upkeep.every(workspace):
            for snapshot in snapshots.newest_first():
                if snapshot.id.startswith(prefix):
                    about = f"the snapshot of {listing(list(snapshot.files), 4)}"
                    yield Target(SNAPSHOT, snapshot.id, holder, PROJECT, [about])


def _in_other_trees(workspace: Workspace, prefix: str) -> Iterator[Target]:
    for store in workspace.other_stores:
        for task in _tasks(workspace, store):
            yield from _beside_entries(store, task, prefix)
            records: list[Entry | Check] = [*task.entries, *task.checks]
            for record in records:
                if record.id.startswith(prefix):
                    yield _of_record(store, task.name, record)


def _in_versions(workspace: Workspace, prefix: str) -> Iterator[Target]:
    """Find an action that was replaced, or an entry that was undone or deleted by hand."""
    store, bullet = workspace.store, re.compile(rf'<!-- {{"id":"({re.escape(prefix)}\w*)"')
    for name in (*(task.name for task in _tasks(workspace, store)), PROJECT):
        for version in store.vault.versions(notes_file(name)):
            if ids := bullet.findall(version.text):
                for id in ids:
                    yield Target(TEXT, id, store, name, markdown.texts_of(version.text, id)[:1])
                break


def _tasks(workspace: Workspace, store: Store) -> Iterator[Task]:
    """Load the store's tasks, or only the one that --task names."""
    if not workspace.task_name:
        names = store.task_names()
    elif store is workspace.store:
        names = [task_choice.named(workspace, workspace.task_name).name]
    else:
        names = []
    return filter(None, map(store.try_load, names))


def _beside_entries(store: Store, task: Task, prefix: str) -> Iterator[Target]:
    """Search the task's own id, its events and its experiments."""
    if task.header.id.startswith(prefix):
        yield Target(TASK, task.header.id, store, task.name, [f"the whole task {task.name}"])
    rows = ledger_file.try_load(store, task.name).rows
    for event in store.events(task):
        if event.id.startswith(prefix):
            yield _of_event(store, task, rows, event)
    yield from (_of_row(store, task, row) for row in rows if row.id.startswith(prefix))


def _of_event(store: Store, task: Task, rows: list[Experiment], event: TimelineEvent) -> Target:
    """Return the record that an event tells of, which has the same words; or else the event."""
    if event.kind in ("note", "resolve"):
        for entry in task.entries:
            if f" {entry.id}" in event.text:
                return _of_record(store, task.name, entry)
    elif event.kind == "check":
        for check in task.checks:
            if f"{check.command} gave " in event.text.replace("` gave ", " gave "):
                return _of_record(store, task.name, check)
    elif event.kind == "experiment":
        for row in rows:
            if event.text.startswith(f"Experiment #{row.n} "):
                return _of_row(store, task, row)
    parts = re.split(_AROUND[event.kind], event.text) if event.kind in _AROUND else [event.text]
    words = [part.strip() for part in parts if part.strip()]
    if event.kind in ("event", "note"):
        return Target(TEXT, event.id, store, task.name, words)
    return Target(TEXT, event.id, store, task.name, [], words)


def _of_row(store: Store, task: Task, row: Experiment) -> Target:
    return Target(EXPERIMENT, row.id, store, task.name, [], [row.change, row.verdict])


def _of_record(store: Store, owner: str, record: Entry | Check | Said) -> Target:
    if isinstance(record, Check):
        return Target(TEXT, record.id, store, owner, [], [record.command])
    if isinstance(record, Said):
        return Target(TEXT, record.id, store, owner, [record.text])
    if record.learnt_from:
        return Target(LEARNT, record.id, store, owner, [record.text], [record.why, record.quote])
    kind = LESSON if record.kind == "lesson" else TEXT
    return Target(kind, record.id, store, owner, [record.text], details_of(record), record.origin)


def details_of(entry: Entry) -> list[str]:
    return [entry.why, entry.quote, entry.evidence, entry.resolution]
