"""Pictures for people: the page that shows every task, and the plots of a ledger."""

import os

from onward import fs
from onward.actions import reviewing
from onward.actions.workspace import Reply, Workspace
from onward.errors import OnwardError, UsageError
from onward.experiments.analysis import analyse
from onward.model import Task
from onward.report import charts, page
from onward.text import clip, count
from onward.verify.review import Gathered, Review, judge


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


def plot(workspace: Workspace, out: str | None = None, metric: str = "") -> Reply:
    header = workspace.choose_to_read()
    ledger = workspace.store.ledger(header.name)
    path = (
        workspace.destination(out)
        if out
        else workspace.store.path("local", "pictures", f"{header.name}.png")
    )
    form = os.path.splitext(path)[1][1:].lower()
    if form not in ("png", "svg"):
        raise UsageError(f"{out} names no picture: end it in .png or .svg")
    names = [name for name in ledger.metrics if name.casefold() == metric.casefold()]
    if metric and not names:
        raise OnwardError(
            f"{header.name} has no metric {clip(metric, 40)!r}: see `onward experiment list`"
        )
    if not (drawn := charts.of_ledger(ledger, analyse(ledger), *names)):
        raise OnwardError(f"{header.name} has no score to plot yet: see `onward experiment list`")
    from onward.report import plots  # Matplotlib is slow to load

    fs.replace_file(path, plots.draw(header.name, drawn, form))
    return Reply(f"Plotted {header.name} to {out or path}.", {"task": header.name, "path": path})


def _review(workspace: Workspace, task: Task) -> Review:
    """A finished task has no drift to speak of, and a project may have a thousand."""
    if not task.header.finished:
        return judge(reviewing.of_task(workspace, task))
    return judge(Gathered(task, None, ledger=workspace.store.try_ledger(task.name)))
