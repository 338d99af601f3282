"""Open the present task for a change, under the lock."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from onward.errors import OnwardError
from onward.model import Task
from onward.tasks.follow_checklist import follow
from onward.workspace import task_choice
from onward.workspace.workspace import Workspace


@contextmanager
def changing(workspace: Workspace, *, create: bool = False, goal: str = "") -> Iterator[Task]:
    """Lock, choose the task, save it whole or not at all, and take it up.

    With `create`, a missing task is begun from `goal` or the conversation's work in hand.
    """
    with workspace.store.lock():
        header = task_choice.choose_open(workspace)
        if not header and create:
            from onward.workspace import new_task  # loads the conversations

            header = new_task.start_from_conversation(workspace, goal)
        if not header:
            _no_task(workspace)
        if other := task_choice.passed_over(workspace, header):
            workspace.notices.append(
                f"this goes to {header.name}, whose branch is checked out, and not to {other.name}"
            )
        with workspace.store.edit(header.name) as task:
            # First, so that this turn's prompt counts as the task's in what follows.
            workspace.local.take_up(workspace.conversation, task.header.id)
            yield follow(workspace, task)


def _no_task(workspace: Workspace) -> NoReturn:
    from onward.layouts.find_other_notes import in_project

    if not workspace.store.task_names() and in_project(workspace.root):
        raise OnwardError("there is no open task here, only other notes: run `onward import` first")
    task_choice.no_task()
