"""Write the page that shows every task."""

import os

from onward.base import fs
from onward.base.text import count
from onward.brief import gather
from onward.experiments import ledger_file
from onward.model import Task
from onward.report import page
from onward.verify.review import Gathered, Review, judge
from onward.workspace import task_choice, user_input
from onward.workspace.workspace import Reply, Workspace


def report(workspace: Workspace, out: str | None = None, *, no_open: bool = False) -> Reply:
    """Write the page. `no_open` is for the command line, which alone opens a browser."""
    store = workspace.store
    if workspace.task_name:
        headers = [task_choice.named(workspace, workspace.task_name)]
    else:
        headers = store.headers()
    headers.sort(key=lambda header: (not header.finished, header.updated), reverse=True)
    tasks = [task for header in headers if (task := store.try_load(header.name))]
    cards = [page.Card(_review(workspace, task), store.events(task)) for task in tasks]
    memory = [entry for entry in workspace.project_entries() if not entry.resolved]
    problems = list(store.problems.values())
    html = page.render(os.path.basename(workspace.root), cards, memory, problems)
    if out:
        path = user_input.output_path(workspace, out)
    else:
        store.prepare()
        path = store.path("local", "pictures", "report.html")
    fs.replace_file(path, fs.encode(html))
    text = f"Wrote the report on {count(len(cards), 'task')} to {out or path}."
    return Reply(text, {"path": path, "tasks": [task.name for task in tasks]}, warnings=problems)


def _review(workspace: Workspace, task: Task) -> Review:
    """Check an open task against the repository, but no finished one: there may be a thousand."""
    if not task.header.finished:
        return judge(gather.of_task(workspace, task))
    return judge(Gathered(task, None, ledger=ledger_file.try_load(workspace.store, task.name)))
