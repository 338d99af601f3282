"""Other work that a conversation might take up: several tasks, other trees', other tools'."""

from onward.base.text import inline
from onward.brief import task_lines
from onward.layouts import find_other_notes
from onward.model import Header
from onward.workspace.workspace import Reply, Workspace


def choice(workspace: Workspace, headers: list[Header]) -> Reply:
    from onward.brief import json_form  # with all that words a brief, which an opening is spared

    tasks = [task for header in headers if (task := workspace.store.try_load(header.name))]
    problems = list(workspace.store.problems.values())
    lines = ["# Several tasks are open · choose one with `onward resume TASK`"]
    lines += [f"- {task_lines.summary(task)}" for task in tasks]
    lines += [f"- Could not be read: {inline(problem)}" for problem in problems]
    text = "\n".join(lines) + "\n"
    rows = [{"name": task.name, "goal": task.goal, "open": True} for task in tasks]
    return Reply(text, json_form.empty(text) | {"tasks": rows, "problems": problems})


def open_elsewhere(workspace: Workspace) -> list[tuple[str, str]]:
    found = ((store, task) for store in workspace.other_stores for task in store.headers())
    return [(task.name, store.place()) for store, task in found if not task.finished][:10]


def in_other_trees(workspace: Workspace) -> list[str]:
    return [
        f"- {task_lines.in_other_tree(name, place)}" for name, place in open_elsewhere(workspace)
    ]


def newer_notes(workspace: Workspace) -> list[find_other_notes.NoteSet]:
    """Another tool's, unless a task here has been saved since."""
    found = find_other_notes.in_project(workspace.root)
    saved = map(workspace.store.saved_at, workspace.store.task_names() if found else ())
    latest = max(saved, default=0)
    return [notes for notes in found if notes.modified() > latest]
