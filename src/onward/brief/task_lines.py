"""One line on a task that is not the one at hand."""

from onward.base import dates
from onward.base.text import inline
from onward.model import Task


def summary(task: Task) -> str:
    deadline = min((entry.due for entry in task.open_entries() if entry.due), default="")
    state = inline(task.now or task.status or task.goal, 120)
    due = f", {inline(dates.describe_due(deadline), 40)}" if deadline else ""
    return f"{inline(task.name)}: {state.rstrip('.') if due else state}{due}"


def in_other_tree(task: str, place: str) -> str:
    return f"{inline(task)} is open in {place}: `onward switch {inline(task)}` moves it here"
