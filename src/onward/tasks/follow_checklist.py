"""Keep the steps of a task that came from a planning tool in line with that tool's checklist."""

import os
from datetime import datetime

from onward.base import dates, fs
from onward.model import Entry, Task, derived_id
from onward.workspace.workspace import Workspace


def follow(workspace: Workspace, task: Task) -> Task:
    """Give the task the checklist's present steps. A tick made here since its last edit stays."""
    if not task.header.plan or task.header.finished:
        return task
    from onward.layouts import planning_tools

    path = fs.confined(workspace.root, task.header.plan)
    feature = planning_tools.at(path) if path else None
    checklist = feature.checklist() if feature else None
    if feature and (state := feature.text(feature.plan.state)):
        written = os.path.getmtime(feature.files[feature.plan.state])
        _follow_state(task, workspace.store.scrub(state), written)
    if not (path and checklist and checklist.steps):
        return task
    date, steps = dates.stamp(os.path.getmtime(path)), {}
    known = {entry.id: entry for entry in task.entries}
    for step in checklist.steps:
        text = workspace.store.scrub(step.text)
        id = _id(text)
        entry = known.get(id) or Entry(id, "step", text, date=date)
        if entry.resolved != step.is_ticked and entry.resolved_at < date:
            ticked_at = date if step.is_ticked else ""
            entry = entry._replace(resolved=step.is_ticked, resolved_at=ticked_at)
        if id in known or id not in task.marks:
            steps[id] = entry
    others = [e for e in task.entries if e.id != _id(e.text) and e.id not in steps]
    done = [entry.text for entry in steps.values() if entry.resolved]
    task.entries[:] = [*steps.values(), *(_unless_done(entry, done, date) for entry in others)]
    return task


def _follow_state(task: Task, state: str, written: float) -> None:
    """Give the task the next actions of the tool's state, unless later ones were saved here."""
    from onward.layouts import block_to_entry, plan_findings  # with a Markdown parser

    near, date = datetime.fromtimestamp(written), dates.stamp(written)
    if any(entry.date > date for entry in task.open_entries("next")):
        return
    said = [block_to_entry.of(found, near) for found in plan_findings.next_actions(state, near)]
    imported = {e.id for e in task.entries if e.id == derived_id("next", e.text, e.due)}
    dropped = imported - {entry.id for entry in said}
    new = [e._replace(date=date) for e in said if e.id not in imported and e.id not in task.marks]
    task.entries[:] = [*new, *(entry for entry in task.entries if entry.id not in dropped)]


def _id(text: str) -> str:
    """Return the id that an import gives to a step with this text."""
    return derived_id("step", text, "")


def _unless_done(entry: Entry, done: list[str], date: str) -> Entry:
    """Resolve a next action that is part of a ticked step, or has its number, as in "T003"."""
    if entry.kind != "next" or entry.resolved or entry.date > date:
        return entry
    first = entry.text.partition(" ")[0]
    if any(map(str.isdigit, first)):
        is_done = any(text.startswith(f"{first} ") for text in done)
    else:
        is_done = any(entry.text in text for text in done)
    if is_done:
        return entry._replace(resolved=True, resolved_at=date, resolution="ticked in the plan")
    return entry
