"""Turn another tool's notes into tasks. Safe to run again: it adds only what is new."""

import os
from collections import Counter
from collections.abc import Sequence

from onward.base import dates, fs
from onward.base.text import count
from onward.brief import other_tools_notes
from onward.conversations import transcript_reader
from onward.errors import OnwardError
from onward.experiments import ledger_file
from onward.experiments.merge_rows import join
from onward.layouts import find_other_notes
from onward.layouts.notes_to_tasks import FIELDS, Notes
from onward.model import UNSEEN, Entry, Header, Json, Task, derived_id
from onward.repo.tree_state import GitTree, open_tree
from onward.store.notes_folder import PROFILE
from onward.workspace import task_choice, user_input
from onward.workspace.workspace import Reply, Workspace

NOUNS = {
    "next": "next action",
    "dead-end": "dead end",
    "waiting": "running job",
    "file": "file note",
}


def import_(workspace: Workspace, path: str | None = None) -> Reply:
    """Import the notes at `path`, or else those that `resume` finds in their usual places."""
    note_set = _find(workspace, path)
    source = other_tools_notes.read(workspace, note_set)
    if not any(notes.is_recognised or notes.task.prose or notes.events for notes in source.streams):
        raise OnwardError(f"{source.place} is unrecognised: it holds no notes")
    if workspace.task_name is not None and len(source.streams) > 1:
        raise OnwardError(f"{source.place} holds several workstreams: leave out --task")
    with workspace.store.lock():
        is_echo = source.is_own and _was_exported_here(workspace, note_set.files)
        reports = [_import(workspace, source, notes, is_echo) for notes in source.streams]
        remarks = _adopt_profile(workspace, source.profile)
    lines = [f"Read {source.place}, which is left as it is.", *map(_describe, reports), *remarks]
    lines.append("`onward resume` gives the brief, and `onward show` everything.")
    files = [fs.relative(file, workspace.root) or file for file in note_set.files]
    data = {"tasks": reports, "files": files, "problems": source.problems}
    return Reply("\n".join(lines), data, warnings=source.problems)


def _find(workspace: Workspace, path: str | None) -> find_other_notes.NoteSet:
    if path is None:
        if note_sets := find_other_notes.in_project(workspace.root):
            return note_sets[0]
        raise OnwardError("no other tool's notes are in their usual places here: give their path")
    real = user_input.existing_path(workspace, path)
    if os.path.isfile(real) and transcript_reader.identify(real):
        raise OnwardError(f"{path} is a transcript, not notes: use `onward resume --from`")
    return find_other_notes.at(real)


def _was_exported_here(workspace: Workspace, paths: Sequence[str]) -> bool:
    """Tell whether these files are still as this work tree exported them."""
    sums = workspace.local.read("exported", derived_id(os.path.dirname(paths[0])))
    exported = [path for path in paths if os.path.basename(path) in sums]
    return bool(exported) and all(
        derived_id(fs.read_text(path)) == sums[os.path.basename(path)] for path in exported
    )


def _import(
    workspace: Workspace, source: other_tools_notes.OtherNotes, notes: Notes, is_echo: bool
) -> Json:
    """Import one workstream, and report what was added.

    `is_echo` is for this work tree's own export, which can only be behind its tasks.
    """
    if workspace.task_name is not None:
        notes.has_goal = False  # a task that was named keeps its own
    header, is_new = _target(workspace, notes, source.place)
    added: dict[str, int] = {}
    if is_new or not is_echo:
        added = _save_task(workspace, source, notes, header, is_new)
        ledger = ledger_file.load(workspace.store, header.name)
        joined = join(ledger, notes.log.found, notes.log.directions)
        if joined.added or joined.updated:
            ledger_file.save(workspace.store, header.name, ledger, "Import")
            added["experiment"] = len(joined.added) + len(joined.updated)
        if len(source.streams) == 1:
            workspace.local.write("imports", derived_id(source.place), {"task": header.id})
            workspace.takes.add(workspace.conversation, header.id)
    return {"name": header.name, "created": is_new, "added": added}


def _save_task(
    workspace: Workspace,
    source: other_tools_notes.OtherNotes,
    notes: Notes,
    header: Header,
    is_new: bool,
) -> dict[str, int]:
    """Merge the notes into their task, which is written only if they have something new."""
    store, theirs = workspace.store, notes.task
    logged: set[str] = set()
    if not is_new:
        trial = store.load(header.name)
        events = store.events(trial)
        logged = {event.id for event in events}
        if source.is_own:  # a teammate's export repeats the events that they had from here
            timeline = "\n".join(event.text for event in events)
            notes.events = [event for event in notes.events if event.text not in timeline]
        if not _merge(trial, notes, logged):
            return {}
    with store.edit(header.name, create=is_new) as task:
        if is_new:
            task.header = header
            task.checkpoint = theirs.checkpoint._replace(origin=workspace.local.origin())
            if not isinstance(source.tree, GitTree):
                task.baseline = open_tree(workspace.root, header.dir).baseline()
        task.header = task.header._replace(plan=theirs.header.plan or task.header.plan)
        old_goal = task.goal
        added = _merge(task, notes, logged)
        if old_goal not in ("", task.goal):
            workspace.log(task, "goal", f"The goal changed. It was: {old_goal}")
        workspace.log(task, "import", f"Imported {os.path.basename(source.place)}.")
    return added


def _target(workspace: Workspace, notes: Notes, place: str) -> tuple[Header, bool]:
    """Return the task that these notes became before, or else a new one, and whether it is new."""
    theirs = notes.task
    if workspace.task_name is not None:
        return task_choice.named(workspace, workspace.task_name), False
    id = derived_id("import", theirs.name.casefold() if notes.is_named else theirs.goal)
    headers = {header.name.casefold(): header for header in workspace.store.headers()}
    for header in headers.values():
        if header.id == id:
            return header, False
    if not notes.is_named and (reworded := _last_import(workspace, notes, place)):
        return reworded, False
    namesake = headers.get(theirs.name.casefold())
    if namesake and (notes.is_named or workspace.store.load(namesake.name).goal == theirs.goal):
        return namesake, False
    name = f"{theirs.name}-{id[:4]}" if namesake else theirs.name
    return theirs.header._replace(id=id, name=name), True


def _last_import(workspace: Workspace, notes: Notes, place: str) -> Header | None:
    """Return the open task last imported from this place, if it shares an entry with the notes."""
    last = workspace.local.read("imports", derived_id(place))
    header = task_choice.find(workspace, str(last.get("task")))
    if not header or header.finished:
        return None
    entries = workspace.store.load(header.name).entries
    return header if any(entry.id in notes.ids for entry in entries) else None


def _merge(task: Task, notes: Notes, logged: set[str]) -> dict[str, int]:
    """Add what is new in the notes, and count it by kind. What was saved here since then stays."""
    theirs = notes.task
    added: Counter[str] = Counter()
    is_newer = theirs.checkpoint.date > task.checkpoint.date
    for field in FIELDS:
        old, new = getattr(task, field), getattr(theirs, field)
        may_replace = is_newer and (field != "goal" or notes.has_goal)
        if new and new != old and (may_replace or not old):
            setattr(task, field, new)
            added[field] = 1
    for entry in _merge_entries(task, theirs):
        added["finished step" if entry.resolved else NOUNS.get(entry.kind, entry.kind)] += 1
    if is_newer and theirs.open_entries("next"):
        added["retired action"] = _retire_actions(task, {entry.id for entry in theirs.entries})
    events = {event.id: event for event in notes.events if event.id not in logged}
    task.unlogged += sorted(events.values(), key=lambda event: event.date)
    added["timeline entry"] = len(events)
    passages = [passage for passage in dict.fromkeys(theirs.prose) if passage not in task.prose]
    task.prose += passages
    added["prose passage"] = len(passages)
    return {kind: number for kind, number in added.items() if number}


def _merge_entries(task: Task, theirs: Task) -> list[Entry]:
    """Add their new entries and resolve those that they have finished. Return both sorts."""
    known = {entry.id: entry for entry in task.entries}
    known |= {derived_id(entry.kind, entry.text, entry.due): entry for entry in task.entries}
    taken = []
    for entry in theirs.entries:
        twin = known.get(entry.id)
        if twin and entry.resolved and not twin.resolved:
            task.put(twin._replace(resolved=True, resolved_at=entry.resolved_at))
            taken.append(entry)
        elif not twin and entry.id not in task.marks:
            # A file that was never here may be one that the step is to create.
            anchors = tuple(a for a in entry.anchors if a.file != UNSEEN or a.start)
            task.entries.append(entry._replace(anchors=anchors))
            taken.append(entry)
    return taken


def _retire_actions(task: Task, current: set[str]) -> int:
    """Resolve the imported next actions that the notes no longer have, and count them."""
    gone = [e for e in task.open_entries("next") if not e.conversation and e.id not in current]
    reason = "no longer in the notes"
    for entry in gone:
        task.put(entry._replace(resolved=True, resolved_at=dates.now(), resolution=reason))
    return len(gone)


def _adopt_profile(workspace: Workspace, profile: str) -> list[str]:
    store = workspace.store
    if set(store.profile_lines(profile)) <= set(store.profile()):
        return []
    path = store.path("profile.md")
    if os.path.exists(path) and fs.read_text(path) != PROFILE:
        return [f"profile.md was not taken, because {path} is yours: add to that by hand."]
    fs.replace_file(path, fs.encode(profile))
    return ["profile.md went to .onward/profile.md."]


def _describe(report: Json) -> str:
    parts = [
        name.replace("_", " ") if name in FIELDS else count(number, name)
        for name, number in report["added"].items()
    ]
    name = report["name"] + (" (new)" if report["created"] else "")
    return f"- {name}: {', '.join(parts) or 'nothing new'}"
