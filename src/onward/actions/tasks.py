"""List the tasks."""

from onward.base import dates
from onward.base.text import inline
from onward.brief.compose import task_summary
from onward.model import Json
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace


def tasks(workspace: Workspace, *, all: bool = False) -> Reply:
    store = workspace.store
    headers = store.headers() if all else workspace.open_tasks()
    found = [task for header in headers if (task := store.try_load(header.name))]
    meant = [header.name for header in task_choice.candidates(workspace)]
    rows, lines = [], []
    for task in found:
        header, current = task.header, meant == [task.name]
        remarks = {
            "current": current,
            f"in {header.dir}/": header.dir,
            f"on {header.branch}": header.branch,
            f"{'finished' if header.finished else 'saved'} {dates.ago(header.updated)}": True,
        }
        lines.append(f"- {task_summary(task)} ({inline(', '.join(filter(remarks.get, remarks)))})")
        rows.append(
            {
                "name": task.name, "goal": task.goal, "open": not header.finished, "id": header.id,
                "current": current, "now": task.now, "dir": header.dir or None,
                "branch": header.branch or None, "updated": header.updated or None,
            }
        )  # fmt: skip
    elsewhere = _of_other_trees(workspace) if all else []
    for row in elsewhere:
        state = f"{'open' if row['open'] else 'finished'}, in {inline(row['work_tree'])}"
        lines.append(f"- {inline(row['name'])}: {inline(row['goal'], 120)} ({state})")
    problems = list(store.problems.values())
    text = (
        "\n".join(lines)
        or f"No {'' if all else 'open '}task here. Begin one with `onward start GOAL`."
    )
    return Reply(
        text,
        {"tasks": rows, "other_work_trees": elsewhere, "problems": problems},
        warnings=problems,
    )


def _of_other_trees(workspace: Workspace) -> list[Json]:
    return [
        {
            "name": task.name,
            "goal": task.goal,
            "open": not header.finished,
            "work_tree": store.place(),
        }
        for store in workspace.other_stores
        for header in store.headers()
        if (task := store.try_load(header.name))
    ]
