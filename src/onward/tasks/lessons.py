"""Carry a task's lessons into the project's memory, find them again, and correct them."""

from collections.abc import Sequence
from contextlib import nullcontext

from onward.base import dates
from onward.base.text import clip, listing, plain
from onward.errors import OnwardError
from onward.model import Entry, Task, derived_id
from onward.store.notes_folder import PROJECT
from onward.workspace.workspace import Workspace

RAISED = ("lesson", "dead-end")  # the kinds that other tasks are reminded of
LONGEST_BARE_VERDICT = 10  # a longer one, unlike "discard", gives a reason
MOST_DISCARDS = 30  # those with a reason before those without
MOST_NEIGHBOURS = 8  # keeps `resume` cheap; what finished tasks have learnt is in the memory


def neighbours(workspace: Workspace, task: Task, *, every_open: bool = False) -> list[Task]:
    """Return the other tasks that were last worked on, the open ones first."""
    headers = [header for header in workspace.store.headers() if header.name != task.name]
    headers.sort(key=lambda header: (not header.finished, header.updated), reverse=True)
    most = MOST_NEIGHBOURS
    if every_open:
        most = max(most, sum(not header.finished for header in headers))
    return [other for header in headers[:most] if (other := workspace.store.try_load(header.name))]


def bearing_on(workspace: Workspace, task: Task, others: Sequence[Task]) -> list[Entry]:
    """Return the lessons and dead ends of `others` and of the project that bear on this task."""
    learnt = []
    for other in others:
        learnt += [e._replace(origin=other.name) for e in other.entries if e.kind in RAISED]
    learnt += [e for e in workspace.project_entries() if e.origin not in ("", task.name)]
    retired = {entry.id for entry in learnt if entry.resolved}
    learnt = [entry for entry in learnt if entry.kind in RAISED and entry.id not in retired]
    if not learnt:
        return []
    from onward.search.related_lessons import related  # loads SQLite

    if known := {plain(entry.text) for entry in task.entries if entry.kind in RAISED}:
        learnt = [entry for entry in learnt if plain(entry.text) not in known]
    return related(f"{task.goal}. {task.now}", learnt)


def carry_to_project(workspace: Workspace, task: Task) -> list[Entry]:
    """Copy what the task has learnt to the project's memory, and return what was new there.

    The caller holds the lock.
    """
    known = workspace.project_entries()
    known_ids = {entry.id for entry in known} | workspace.store.load(PROJECT).marks.keys()
    known_texts = {(entry.kind, plain(entry.text)) for entry in known}
    carried = []
    for entry in (*task.open_entries(*RAISED, "decision"), *_discards(workspace, task)):
        is_passing = entry.kind == "decision" and (entry.until or entry.source == "suggestion")
        text = (entry.kind, plain(entry.text))
        if is_passing or entry.id in known_ids or text in known_texts:
            continue
        known_ids.add(entry.id)
        known_texts.add(text)
        # The same id, so that resolving or forgetting one copy reaches the other.
        carried.append(entry._replace(origin=task.name, stop=False))
    if carried:
        with workspace.store.edit(PROJECT, why="Finish") as memory:
            memory.entries += carried
    return carried


def _discards(workspace: Workspace, task: Task) -> list[Entry]:
    """Return the experiments that were rejected, but did not crash, as dead ends."""
    from onward.experiments import ledger_file, scores, verdicts  # which `note` has no use for

    dead_ends = []
    for row in ledger_file.try_load(workspace.store, task.name).rows:
        if verdicts.is_dead_end(row):
            results = [f"{name} {cell.partition(' (')[0]}" for name, cell in row.metrics.items()]
            about = scores.rounded(", ".join([f"experiment {row.n}", *results[:3]]))
            why, id = f"{verdicts.describe(row)} ({about})", derived_id(row.id)
            dead_ends.append(Entry(id, "dead-end", row.change, why, date=dates.now()))
    dead_ends.sort(key=lambda entry: len(entry.why.partition(" (")[0]) > LONGEST_BARE_VERDICT)
    return dead_ends[-MOST_DISCARDS:]


def keep(workspace: Workspace, task: Task, ids: Sequence[str]) -> list[Entry]:
    """Share these entries of the task with every task. The caller holds the lock."""
    kept = [find_entry(workspace, id)[0]._replace(origin="") for id in ids]
    task_ids = {entry.id for entry in task.entries}
    for entry in kept:
        if entry.resolved or entry.id not in task_ids:
            raise OnwardError(f"{entry.id} is no open entry of {task.name}: see `onward show`")
    if kept:
        with workspace.store.edit(PROJECT, why="Finish") as memory:
            for entry in kept:
                memory.put(entry)
    return kept


def find_entry(workspace: Workspace, prefix: str) -> tuple[Entry, list[str]]:
    """Return the entry whose id begins so, and the names of the tasks or memory that hold it."""
    store, prefix = workspace.store, prefix.strip().lower()
    copies = []
    for name in store.task_names():
        if task := store.try_load(name):
            copies += [(entry, task.name) for entry in task.entries if entry.id.startswith(prefix)]
    copies += [(e, PROJECT) for e in workspace.project_entries() if e.id.startswith(prefix)]
    ids = list(dict.fromkeys(entry.id for entry, _ in copies))
    if len(ids) != 1:
        cause = f"could mean {listing(ids, 5)}" if ids else "is the id of no entry"
        raise OnwardError(f"{clip(prefix, 40)!r} {cause}: `onward recall WORDS` shows the ids")
    return copies[-1][0], [name for _, name in copies]


def supersede(workspace: Workspace, task: Task, old_id: str, new: Entry) -> None:
    """Resolve every copy of an old entry in favour of a new one.

    `task` is being edited, and holds the new entry. The caller holds the lock.
    """
    old, holders = find_entry(workspace, old_id)
    if old.id == new.id:
        raise OnwardError(f"{old.id} says the same already: reword the text")
    event = f"Superseded {old.kind} {old.id} by {new.id}: {new.text}"
    for name in holders:
        with nullcontext(task) if name == task.name else workspace.store.edit(name) as holder:
            copy = next((entry for entry in holder.entries if entry.id == old.id), old)
            copy = copy._replace(resolved=True, resolved_at=dates.now(), superseded_by=new.id)
            holder.put(copy._replace(resolution=f"superseded by: {new.text}"))
            workspace.log(holder, "resolve", event)
