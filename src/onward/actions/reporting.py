"""Write the page that shows every task."""

import os

from onward import fs
from onward.actions.reviewing import review_task
from onward.actions.workspace import Reply, Workspace
from onward.hosts.conversation import Conversation
from onward.model import Task
from onward.report import page
from onward.text import count
from onward.verify.activity import Activity
from onward.verify.review import Review, review


def report(workspace: Workspace, out: str | None = None) -> Reply:
    store = workspace.store
    headers = [workspace.named(workspace.task_name)] if workspace.task_name else store.headers()
    headers.sort(key=lambda header: (not header.finished, header.updated), reverse=True)
    tasks = [task for header in headers if (task := store.try_load(header.name))]
    cards = [page.Card(_review(workspace, task), store.events(task)) for task in tasks]
    memory = [entry for entry in workspace.project_entries() if not entry.resolved]
    problems = list(store.problems.values())
    html = page.render(os.path.basename(workspace.root), cards, memory, problems)
    if not out:
        store.prepare()
    path = workspace.destination(out) if out else store.path("local", "pictures", "report.html")
    fs.replace_file(path, fs.encode(html))
    text = f"Wrote the report on {count(len(cards), 'task')} to {out or path}."
    return Reply(text, {"path": path, "tasks": [task.name for task in tasks]}, warnings=problems)


def _review(workspace: Workspace, task: Task) -> Review:
    """A finished task has no drift to speak of, and a project may have a thousand."""
    if not task.header.finished:
        return review_task(workspace, task)
    found = review(task, [], Activity(Conversation(), Conversation(), []), None)
    return found._replace(ledger=workspace.store.try_ledger(task.name))
