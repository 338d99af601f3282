"""Turn another tool's notes into tasks. Safe to run again: it adds only what is new."""

import os
from collections import Counter

from onward.actions import export
from onward.base import dates, fs
from onward.base.text import count
from onward.brief import other_notes
from onward.conversations import transcript_reader
from onward.errors import OnwardError
from onward.experiments import ledger_file
from onward.experiments.merge_rows import join
from onward.layouts import find
from onward.layouts.make_tasks import FIELDS, Notes
from onward.model import UNSEEN, Header, Json, Task, derived_id
from onward.repo.tree import GitTree, open_tree
from onward.store.notes_folder import PROFILE
from onward.workspace import task_choice, user_input
from onward.workspace.workspace import Reply, Workspace

NOUNS = {
    "next": "next action",
    "dead-end": "dead end",
    "waiting": "running job",
    "file": "file note",
}


def import_notes(workspace: Workspace, path: str | None = None) -> Reply:
    """Without a path, the notes that `resume` finds in their usual places."""
    if path is not None:
        if os.path.isfile(
            real := user_input.existing_path(workspace, path)
        ) and transcript_reader.identify(real):
            raise OnwardError(f"{path} is a transcript, not notes: use `onward resume --from`")
        found = find.at(real)
    elif not (found := next(iter(find.in_project(workspace.root)), find.NoteSet("", []))).files:
        raise OnwardError("no other tool's notes are in their usual places here: give their path")
    notes = other_notes.read(workspace, found)
    if not any(each.is_recognised or each.task.prose or each.events for each in notes.streams):
        raise OnwardError(f"{notes.place} is unrecognised: it holds no notes")
    if workspace.task_name is not None and len(notes.streams) > 1:
        raise OnwardError(f"{notes.place} holds several workstreams: leave out --task")
    with workspace.store.lock():
        is_echo = notes.is_own and export.came_from_here(workspace, found.files)
        reports = [_import(workspace, notes, each, is_echo) for each in notes.streams]
        remarks = _adopt_profile(workspace, notes.profile)
    lines = [f"Read {notes.place}, which is left as it is.", *map(_describe, reports), *remarks]
    lines.append("`onward resume` gives the brief, and `onward show` everything.")
    files = [fs.relative(file, workspace.root) or file for file in found.files]
    return Reply(
        "\n".join(lines),
        {"tasks": reports, "files": files, "problems": notes.problems},
        warnings=notes.problems,
    )


def _import(workspace: Workspace, source: other_notes.Foreign, notes: Notes, is_echo: bool) -> Json:
    """`is_echo` is for this work tree's own export, which can only be behind its tasks."""
    store, theirs = workspace.store, notes.task
    notes.has_goal &= workspace.task_name is None  # a task that was named keeps its own
    header, is_new = _target(workspace, notes, source.place)
    report: Json = {"name": header.name, "created": is_new, "added": {}}
    if is_echo and not is_new:
        return report
    known = Task(header) if is_new else store.load(header.name)
    events = [] if is_new else store.events(known)
    logged = {event.id for event in events}
    if source.is_own:  # a teammate's export repeats the events that they had from here
        told = "\n".join(event.text for event in events)
        notes.events = [event for event in notes.events if event.text not in told]
    if _merge(known, notes, logged) or is_new:
        with store.edit(header.name, create=is_new) as task:
            if is_new:
                task.header = header
                task.checkpoint = theirs.checkpoint._replace(origin=workspace.local.origin())
                if not isinstance(source.tree, GitTree):
                    task.baseline = open_tree(workspace.root, header.dir).baseline()
            task.header = task.header._replace(plan=theirs.header.plan or task.header.plan)
            goal, report["added"] = task.goal, _merge(task, notes, logged)
            if goal not in ("", task.goal):
                workspace.log(task, "goal", f"The goal changed. It was: {goal}")
            workspace.log(task, "import", f"Imported {os.path.basename(source.place)}.")
    ledger = ledger_file.load(store, header.name)
    joined = join(ledger, notes.log.found, notes.log.directions)
    if joined.added or joined.updated:
        ledger_file.save(store, header.name, ledger, "Import")
        report["added"] |= {"experiment": len(joined.added) + len(joined.updated)}
    if len(source.streams) == 1:
        workspace.local.write("imports", derived_id(source.place), {"task": header.id})
        workspace.local.take_up(workspace.conversation, header.id)
    return report


def _target(workspace: Workspace, notes: Notes, place: str) -> tuple[Header, bool]:
    """The task that these notes became before, or else a new one."""
    theirs = notes.task
    if workspace.task_name is not None:
        return task_choice.named(workspace, workspace.task_name), False
    id = derived_id("import", theirs.name.casefold() if notes.is_named else theirs.goal)
    headers = {header.name.casefold(): header for header in workspace.store.headers()}
    twin = headers.get(theirs.name.casefold())
    if same := [header for header in headers.values() if header.id == id]:
        return same[0], False
    last = task_choice.find(
        workspace, str(workspace.local.read("imports", derived_id(place)).get("task"))
    )
    theirs_before = workspace.store.load(last.name).entries if last and not last.finished else []
    if last and not (notes.is_named or notes.ids.isdisjoint(entry.id for entry in theirs_before)):
        return last, False  # the same notes, with the goal reworded
    if twin and (notes.is_named or workspace.store.load(twin.name).goal == theirs.goal):
        return twin, False
    return theirs.header._replace(
        id=id, name=f"{theirs.name}-{id[:4]}" if twin else theirs.name
    ), True


def _merge(task: Task, notes: Notes, logged: set[str]) -> dict[str, int]:
    """Returns how many of each thing were new. What was saved here since the notes, stays."""
    theirs, added = notes.task, Counter[str]()
    is_newer = theirs.checkpoint.date > task.checkpoint.date
    for field in FIELDS:
        old, new = getattr(task, field), getattr(theirs, field)
        if new and new != old and (not old or (is_newer and (field != "goal" or notes.has_goal))):
            setattr(task, field, new)
            added[field] = 1
    known = {entry.id: entry for entry in task.entries} | {
        derived_id(e.kind, e.text, e.due): e for e in task.entries
    }
    for entry in theirs.entries:
        if (twin := known.get(entry.id)) and entry.resolved and not twin.resolved:
            task.put(twin._replace(resolved=True, resolved_at=entry.resolved_at))
        elif not twin and entry.id not in task.marks:
            # A file that was never here may be one that the step is to create.
            task.entries.append(
                entry._replace(
                    anchors=tuple(a for a in entry.anchors if a.file != UNSEEN or a.start)
                )
            )
        else:
            continue
        added["finished step" if entry.resolved else NOUNS.get(entry.kind, entry.kind)] += 1
    if is_newer and theirs.open_entries("next"):
        current = {entry.id for entry in theirs.entries}
        for entry in task.open_entries("next"):
            if not entry.conversation and entry.id not in current:
                task.put(
                    entry._replace(
                        resolved=True, resolved_at=dates.now(), resolution="no longer in the notes"
                    )
                )
                added["retired action"] += 1
    events = {event.id: event for event in notes.events if event.id not in logged}
    task.unlogged += sorted(events.values(), key=lambda event: event.date)
    passages = [passage for passage in dict.fromkeys(theirs.prose) if passage not in task.prose]
    task.prose += passages
    return dict(added + Counter({"timeline entry": len(events), "prose passage": len(passages)}))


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


run = import_notes
