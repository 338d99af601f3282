"""What outlives a task: carried into the project's memory, raised again, and corrected."""

from collections.abc import Sequence

from onward.base import dates
from onward.base.text import clip, listing, plain
from onward.errors import OnwardError
from onward.model import Entry, Task, derived_id
from onward.store.notes_folder import PROJECT
from onward.workspace.workspace import Workspace

RAISED = ("lesson", "dead-end")
MOST_DISCARDS = 30  # those with a reason before those without
MOST_NEIGHBOURS = 8  # keeps `resume` cheap; what finished tasks have learnt is in the memory


def neighbours(workspace: Workspace, task: Task, *, every_open: bool = False) -> list[Task]:
    """The other tasks that were last worked on, the open ones first."""
    headers = [header for header in workspace.store.headers() if header.name != task.name]
    headers.sort(key=lambda header: (not header.finished, header.updated), reverse=True)
    most = max(MOST_NEIGHBOURS, sum(not header.finished for header in headers) if every_open else 0)
    return list(filter(None, (workspace.store.try_load(header.name) for header in headers[:most])))


def bearing_on(workspace: Workspace, task: Task, others: Sequence[Task]) -> list[Entry]:
    """From those tasks and the project's memory, each with its origin."""
    found = [
        e._replace(origin=each.name) for each in others for e in each.entries if e.kind in RAISED
    ]
    found += [e for e in workspace.project_entries() if e.origin not in ("", task.name)]
    retired = {entry.id for entry in found if entry.resolved}
    found = [e for e in found if e.kind in RAISED and e.id not in retired]
    if not found:
        return []
    from onward.search.related_lessons import related  # with SQLite

    own = {plain(entry.text) for entry in task.entries if entry.kind in RAISED}
    return related(
        f"{task.goal}. {task.now}", [e for e in found if not own or plain(e.text) not in own]
    )


def crystallize(workspace: Workspace, task: Task) -> list[Entry]:
    """Returns what was new to the project's memory. The caller holds the lock."""
    known = workspace.project_entries()
    taken: set[object] = {
        key for entry in known for key in (entry.id, (entry.kind, plain(entry.text)))
    }
    marks, carried = workspace.store.load(PROJECT).marks, []
    for entry in (*task.open_entries(*RAISED, "decision"), *_discards(workspace, task)):
        is_lasting = entry.kind != "decision" or not (entry.until or entry.source == "suggestion")
        keys = {entry.id, (entry.kind, plain(entry.text))}
        if is_lasting and taken.isdisjoint(keys) and entry.id not in marks:
            taken |= keys
            # The same id, so that resolving or forgetting one copy reaches the other.
            carried.append(entry._replace(origin=task.name, stop=False))
    if carried:
        with workspace.store.edit(PROJECT, why="Finish") as memory:
            memory.entries += carried
    return carried


def _discards(workspace: Workspace, task: Task) -> list[Entry]:
    """The experiments that were given up for a reason, as dead ends."""
    from onward.experiments import (
        ledger_file,
        scores,  # which `note` has no use for
    )

    found = []
    for row in ledger_file.try_load(workspace.store, task.name).rows:
        if scores.was_rejected(row.verdict) and not scores.has_failed(row.verdict):
            results = [f"{name} {cell.partition(' (')[0]}" for name, cell in row.metrics.items()]
            about = scores.rounded(", ".join([f"experiment {row.n}", *results[:3]]))
            why = f"{row.verdict} ({about})"
            found.append(Entry(derived_id(row.id), "dead-end", row.change, why, date=dates.now()))
    return sorted(found, key=lambda entry: len(entry.why.partition(" (")[0]) > 10)[-MOST_DISCARDS:]


def keep(workspace: Workspace, task: Task, ids: Sequence[str]) -> list[Entry]:
    """Make those entries the whole project's. The caller holds the lock."""
    kept = [find_entry(workspace, id)[0]._replace(origin="") for id in ids]
    for entry in kept:
        if entry.resolved or all(own.id != entry.id for own in task.entries):
            raise OnwardError(f"{entry.id} is no open entry of {task.name}: see `onward show`")
    if kept:
        with workspace.store.edit(PROJECT, why="Finish") as memory:
            for entry in kept:
                memory.put(entry)
    return kept


def find_entry(workspace: Workspace, prefix: str) -> tuple[Entry, list[str]]:
    """In any task or in the project's memory; and the names of those that hold a copy."""
    store, prefix = workspace.store, prefix.strip().lower()
    tasks = filter(None, map(store.try_load, store.task_names()))
    found = [(e, task.name) for task in tasks for e in task.entries if e.id.startswith(prefix)]
    found += [(e, PROJECT) for e in workspace.project_entries() if e.id.startswith(prefix)]
    if len(ids := list({entry.id: None for entry, _ in found})) != 1:
        cause = f"could mean {listing(ids, 5)}" if ids else "is the id of no entry"
        raise OnwardError(f"{clip(prefix, 40)!r} {cause}: `onward recall WORDS` shows the ids")
    return found[-1][0], [name for _, name in found]


def supersede(workspace: Workspace, task: Task, old: Entry, holders: list[str], new: Entry) -> None:
    """`task` is the one being edited, which holds the new entry. The caller holds the lock."""
    if old.id == new.id:
        raise OnwardError(f"{old.id} says the same already: reword the text")

    def mark(holder: Task) -> None:
        own = next((entry for entry in holder.entries if entry.id == old.id), old)
        resolution = f"superseded by: {new.text}"
        holder.put(
            own._replace(
                resolved=True, resolved_at=dates.now(), resolution=resolution, superseded_by=new.id
            )
        )
        workspace.log(holder, "resolve", f"Superseded {old.kind} {old.id} by {new.id}: {new.text}")

    for name in holders:
        if name == task.name:
            mark(task)
        else:
            with workspace.store.edit(name) as holder:
                mark(holder)
