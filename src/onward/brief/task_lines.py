"""One line on a task that is not the one at hand."""

from onward.base import dates
from onward.base.text import inline
from onward.model import Task


def summary(task: Task) -> str:
    deadline = min((entry.due for entry in task.open_entries() if entry.due), default="")
    state = inline(task.now or task.status or task.goal, 120)
    due = f", {inline(dates.describe_due(deadline), 40)}" if deadline else ""
    return f"{inline(task.name)}: {state.rstrip('.') if due else state}{due}"


def finish_command(task: str) -> str:
    return f"`onward finish --task {inline(task)}`"


def has_landed(task: Task, into: str) -> str:
    closing = f"{finish_command(task.name)} closes it"
    return f"{inline(task.name)} has landed in {inline(into, 60)}: {closing}"


def was_finished(task: Task) -> str:
    outcome = f": {inline(task.outcome, 200).rstrip('.')}" if task.outcome else ""
    return f"This conversation's task, {inline(task.name)}, was finished meanwhile{outcome}."


def has_rested(task: Task) -> str:
    age, name = dates.ago(task.header.updated), inline(task.name)
    return f"Saved {age}: {summary(task).rstrip('.')}. Only if asked for: `onward resume {name}`"


def in_use(task: str) -> str:
    advice = f"Only if the user wants you on it too: `onward resume {inline(task)}`"
    return f"Another agent is working on the saved task {inline(task)}. {advice}"


def in_other_tree(task: Task, place: str, *, is_removed: bool) -> str:
    line = (
        f"{inline(task.name)} is open in {place}: `onward switch {inline(task.name)}` moves it here"
    )
    return f"{line}, and {finish_command(task.name)} closes it" if is_removed else line
