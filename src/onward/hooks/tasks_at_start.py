"""Which of the open tasks a conversation is told of as it begins, and which get only a line."""

import time

from onward.base import dates
from onward.brief import task_lines
from onward.model import Header, Task
from onward.store import hook_state
from onward.verify import landed
from onward.workspace import task_choice
from onward.workspace.workspace import Workspace

RESTED_SECONDS = 14 * dates.DAY


def in_play(workspace: Workspace) -> tuple[list[Header], list[str]]:
    """Return the tasks that may be meant, and a line on each that is not for a new conversation."""
    tasks, lines = [], []
    for header in task_choice.candidates(workspace):
        task = workspace.store.try_load(header.name) or Task(header)
        if into := landed.of(task, workspace.root).into:
            lines.append(task_lines.has_landed(task, into))
        elif _has_rested(workspace, header):
            lines.append(task_lines.has_rested(task))
        elif _is_in_use(workspace, header):
            lines.append(task_lines.in_use(task.name))
        else:
            tasks.append(header)
    return tasks, lines


def _has_rested(workspace: Workspace, task: Header) -> bool:
    """Return whether weeks have passed since it was saved, or any agent on it was heard from."""
    since = time.time() - RESTED_SECONDS
    if not 0 < dates.seconds(task.updated) < since:
        return False
    return all(hook_state.of(key).seen < since for key in workspace.takes.holders(task.id))


def _is_in_use(workspace: Workspace, task: Header) -> bool:
    """Return whether another agent is seen to be working on the task at this moment."""
    if not workspace.other_holders(task):
        return False
    from onward.workspace import task_work  # with all that judges a task's talk

    live = task_work.live_holders(workspace, task).values()
    return any(now.is_surely_working for now in live)


def changed_since(workspace: Workspace, since: str) -> tuple[list[Task], list[str]]:
    """Return those that others have changed since then, and a line on each that has landed."""
    own = task_choice.own_task(workspace)
    headers = [own] if own else task_choice.candidates(workspace)
    tasks, lines = [], []
    if (done := task_choice.finished_own_task(workspace)) and done.finished > since:
        lines.append(task_lines.was_finished(workspace.store.load(done.name)))
    for task in filter(None, (workspace.store.try_load(header.name) for header in headers)):
        if into := landed.of(task, workspace.root).into:
            lines.append(task_lines.has_landed(task, into))
        elif _is_changed_by_others(workspace, task, since):
            tasks.append(task)
    return tasks, lines


def _is_changed_by_others(workspace: Workspace, task: Task, since: str) -> bool:
    if workspace.store.saved_at(task.name) <= dates.seconds(since):
        return False
    # Its own last write may be later than its transcript's end. An edit by hand has no event.
    later = [e for e in workspace.store.events(task) if e.date > since and e.kind != "resume"]
    return not later or any(event.conversation != workspace.conversation for event in later)
