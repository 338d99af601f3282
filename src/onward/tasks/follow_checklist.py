"""A task that came from a planning tool follows that tool's checklist, which stays the truth."""

import os

from onward.base import dates, fs
from onward.model import Entry, Task, derived_id
from onward.workspace.workspace import Workspace


def follow(workspace: Workspace, task: Task) -> Task:
    """Give it the steps that the checklist has now. One that was ticked here since stays so."""
    if not task.header.plan or task.header.finished:
        return task
    from onward.layouts import planning_tools

    path = fs.confined(workspace.root, task.header.plan)
    feature = planning_tools.at(path) if path else None
    listed = feature.checklist() if feature else None
    if not (path and listed and listed.steps):
        return task
    date, steps = dates.stamp(os.path.getmtime(path)), {}
    known = {entry.id: entry for entry in task.entries}
    for step in listed.steps:
        id = _id(text := workspace.store.scrub(step.text))
        entry = known.get(id) or Entry(id, "step", text, date=date)
        if entry.resolved != step.is_ticked and entry.resolved_at < date:
            entry = entry._replace(resolved=step.is_ticked, resolved_at=date * step.is_ticked)
        if id in known or id not in task.marks:
            steps[id] = entry
    own = [entry for entry in task.entries if entry.id != _id(entry.text) and entry.id not in steps]
    done = [entry.text for entry in steps.values() if entry.resolved]
    task.entries[:] = [*steps.values(), *(_unless_done(entry, done, date) for entry in own)]
    return task


def _id(text: str) -> str:
    """As an import makes it."""
    return derived_id("step", text, "")


def _unless_done(entry: Entry, done: list[str], date: str) -> Entry:
    """A next action that begins as a ticked step does, as with "T003", is over."""
    if entry.kind != "next" or entry.resolved or entry.date > date:
        return entry
    first = entry.text.partition(" ")[0]
    is_numbered = any(map(str.isdigit, first))
    if any(text.startswith(f"{first} ") if is_numbered else entry.text in text for text in done):
        return entry._replace(resolved=True, resolved_at=date, resolution="ticked in the plan")
    return entry
