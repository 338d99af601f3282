"""Write the page that shows the project, or one task."""

import os
import tempfile

from onward.actions.conversations import conversations
from onward.base import fs
from onward.base.text import count
from onward.errors import OnwardError
from onward.model import Json
from onward.report import contents, page
from onward.report.run_table import MOST_ROWS
from onward.workspace import task_choice, user_input
from onward.workspace.workspace import Reply, Workspace


def report(workspace: Workspace, out: str | None = None, *, no_open: bool = False) -> Reply:
    """Write the page. `no_open` is for the command line, which alone opens a browser."""
    rows = _conversations(workspace)
    if workspace.task_name:
        header = task_choice.named(workspace, workspace.task_name)
        found = contents.of_task(workspace, header)
        rows = [row for row in rows if row["task"] == header.name]
        file, problems = f"task-{header.name}.html", []
    else:
        found = contents.of_project(workspace)
        stores = (workspace.store, *workspace.other_stores)
        file, problems = "report.html", [p for store in stores for p in store.problems.values()]
        problems += workspace.project.problems
    html = fs.encode(page.render(os.path.basename(workspace.root), found, rows, problems))
    if out:
        path = user_input.output_path(workspace, out)
        fs.replace_file(path, html)
    else:
        path = _write_privately(workspace, file, html)
    subject = f"{count(len(found.cards), 'task')} and {count(len(rows), 'conversation')}"
    text = f"Wrote the report on {subject} to {out or fs.from_home(path)}"
    tasks = [card.task.name for card in found.cards]
    return Reply(text, {"path": path, "tasks": tasks}, warnings=problems)


def _conversations(workspace: Workspace) -> list[Json]:
    if workspace.is_foreign:
        return []
    rows: list[Json] = conversations(workspace, limit=MOST_ROWS).data["conversations"]
    return rows


def _write_privately(workspace: Workspace, file: str, html: bytes) -> str:
    """Write the page outside the work tree, since it holds the user's words. Return its path."""
    data = workspace.project.data
    data.create()
    path = os.path.join(data.pages, file)
    try:
        fs.replace_file(path, html, mode=0o600)
    except OnwardError:  # in a sandbox
        path = os.path.join(tempfile.mkdtemp(prefix="onward-"), file)
        fs.replace_file(path, html, mode=0o600)
    return path
