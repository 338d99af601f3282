"""Other work that a conversation might take up: several tasks, other trees', other tools'."""

import os
from contextlib import suppress

from onward.base import fs
from onward.base.text import inline
from onward.brief import task_lines
from onward.conversations import from_above
from onward.errors import OnwardError
from onward.layouts import find_other_notes
from onward.model import Header, Task
from onward.store.notes_folder import Store
from onward.verify import landed
from onward.workspace.workspace import Reply, Workspace

MOST_ELSEWHERE = 10


def choice(workspace: Workspace, headers: list[Header]) -> Reply:
    from onward.brief import json_form  # with all that words a brief, which an opening is spared

    tasks = [task for header in headers if (task := workspace.store.try_load(header.name))]
    problems = list(workspace.store.problems.values())
    lines = ["# Several tasks are open · choose one with `onward resume TASK`"]
    for task in tasks:
        into = landed.of(task, workspace.root).into
        lines.append(f"- {task_lines.has_landed(task, into) if into else task_lines.summary(task)}")
    lines += [f"- Could not be read: {inline(problem)}" for problem in problems]
    lines += live_jobs(workspace)
    text = "\n".join(lines) + "\n"
    rows = [{"name": task.name, "goal": task.goal, "open": True} for task in tasks]
    return Reply(text, json_form.empty(text) | {"tasks": rows, "problems": problems})


def live_jobs(workspace: Workspace) -> list[str]:
    """Return a section on every task's live jobs, or nothing."""
    from onward.brief import jobs  # which an opening is spared
    from onward.jobs import job_list

    found = list(filter(jobs.takes_resources, job_list.every(workspace)))
    return [f"## {jobs.SECTION}", *(f"- {line}" for line in jobs.of_others(found))] if found else []


def open_elsewhere(workspace: Workspace, most: int = MOST_ELSEWHERE) -> list[str]:
    """Return a line on each of the latest open tasks of the other work trees."""
    found = [(store, task) for store in workspace.other_stores for task in store.headers()]
    found = [(store, header) for store, header in found if not header.finished]
    found.sort(key=lambda pair: pair[1].updated, reverse=True)
    lines = []
    for store, header in found[:most]:
        task = store.try_load(header.name) or Task(header)
        if into := landed.of(task, workspace.root if store.is_removed else store.root).into:
            lines.append(task_lines.has_landed(task, into))
        else:
            lines.append(task_lines.in_other_tree(task, store.place(), is_removed=store.is_removed))
    return lines


def open_above(workspace: Workspace) -> list[str]:
    """Return a line on each open task that was begun in a folder above, and takes in this one."""
    lines = []
    for folder in from_above.folders(workspace.root):
        here, path = (
            fs.relative(workspace.root, folder) or "",
            os.path.relpath(folder, workspace.folder),
        )
        with suppress(OnwardError):
            for header in Store(folder).headers():
                if not header.finished and fs.within(here, header.dir):
                    name = inline(header.name)
                    lines.append(
                        inline(f"{name} is open in {folder}: `onward -C {path} resume {name}`")
                    )
    return lines[:MOST_ELSEWHERE]


def newer_notes(workspace: Workspace) -> list[find_other_notes.NoteSet]:
    """Another tool's, unless a task here has been saved since."""
    found = find_other_notes.in_project(workspace.root)
    saved = map(workspace.store.saved_at, workspace.store.task_names() if found else ())
    latest = max(saved, default=0)
    return [notes for notes in found if notes.modified() > latest]
