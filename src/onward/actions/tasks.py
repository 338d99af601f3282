"""List the tasks."""

from onward.base import dates
from onward.base.text import inline
from onward.brief import list_open_work, task_lines
from onward.model import Json, Task
from onward.verify import landed
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace


def tasks(workspace: Workspace, *, all: bool = False) -> Reply:
    store = workspace.store
    headers = store.headers() if all else workspace.open_tasks()
    loaded = [task for header in headers if (task := store.try_load(header.name))]
    meant = [header.name for header in task_choice.candidates(workspace)]
    current = meant[0] if len(meant) == 1 else None
    landings = {task.name: landed.of(task, workspace.root).into for task in loaded}
    lines = [_line(task, task.name == current, landings[task.name]) for task in loaded]
    elsewhere = _of_other_trees(workspace) if all else []
    for row in elsewhere:
        state = f"{'open' if row['open'] else 'finished'}, in {inline(row['work_tree'])}"
        lines.append(f"- {inline(row['name'])}: {inline(row['goal'], 120)} ({state})")
    if not lines:
        lines = [f"No {'task' if all else 'open task'} here. Begin one with `onward start GOAL`."]
        lines += [f"- {line}" for line in list_open_work.open_elsewhere(workspace)]
    lines += list_open_work.live_jobs(workspace)
    rows = [
        _row(task, task.name == current) | {"landed": landings[task.name] or None}
        for task in loaded
    ]
    problems = list(store.problems.values())
    data = {"tasks": rows, "other_work_trees": elsewhere, "problems": problems}
    return Reply("\n".join(lines), data, warnings=problems)


def _line(task: Task, is_current: bool, landed_in: str) -> str:
    if landed_in:
        return f"- {task_lines.has_landed(task, landed_in)}"
    header, remarks = task.header, []
    if is_current:
        remarks.append("current")
    if header.dir:
        remarks.append(f"in {header.dir}/")
    if header.branch:
        remarks.append(f"on {header.branch}")
    remarks.append(f"{'finished' if header.finished else 'saved'} {dates.ago(header.updated)}")
    return f"- {task_lines.summary(task)} ({inline(', '.join(remarks))})"


def _row(task: Task, is_current: bool) -> Json:
    header = task.header
    return {
        "name": task.name,
        "goal": task.goal,
        "open": not header.finished,
        "id": header.id,
        "current": is_current,
        "now": task.now,
        "dir": header.dir or None,
        "branch": header.branch or None,
        "updated": header.updated or None,
    }


def _of_other_trees(workspace: Workspace) -> list[Json]:
    rows = []
    for store in workspace.other_stores:
        for header in store.headers():
            if task := store.try_load(header.name):
                row = {"name": task.name, "goal": task.goal, "open": not header.finished}
                rows.append(row | {"work_tree": store.place()})
    return rows
