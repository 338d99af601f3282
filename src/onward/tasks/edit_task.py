"""Open the present task for a change, under the lock."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from onward.base import fs
from onward.errors import OnwardError
from onward.hosts.table import TERMINAL
from onward.model import Header, Task
from onward.tasks.follow_checklist import follow
from onward.verify import landed
from onward.workspace import task_choice
from onward.workspace.workspace import Workspace


@contextmanager
def changing(
    workspace: Workspace, *, create: bool = False, goal: str = "", is_closing: bool = False
) -> Iterator[Task]:
    """Lock, choose the task, save it whole or not at all, and take it up.

    With `create`, a missing task is begun from `goal` or the conversation's work in hand.
    """
    with workspace.store.lock():
        header = task_choice.choose_open(workspace)
        if header and (reason := reason_to_refuse(workspace, header, is_closing=is_closing)):
            raise OnwardError(reason)
        if not header and create:
            _refuse_to_split(workspace)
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
            if not task_choice.is_visit(workspace, header):
                workspace.takes.add(workspace.conversation, task.header.id)
            yield follow(workspace, task)


def reason_to_refuse(workspace: Workspace, header: Header, *, is_closing: bool = False) -> str:
    """Say why a task that was not named takes no write: it has landed, or is not the caller's."""
    if workspace.task_name is not None:
        return ""
    name = header.name
    ways_out = f"To save in it all the same, add --task {name}. For other work: `onward start GOAL`"
    may_have_landed = landed.of(workspace.store.load_state(name), workspace.root).into
    if may_have_landed and (into := landed.of(workspace.store.load(name), workspace.root).into):
        advice = (
            f"`onward finish --task {name}` closes it, and `onward switch {name}` goes on with it"
        )
        return "" if is_closing else f"{name} has landed in {into}: {advice}. {ways_out}"
    if not _is_not_own(workspace, header):
        return ""
    reason = f"this conversation has not taken up {name}, which may be other work"
    if done := task_choice.finished_own_task(workspace):
        reason += f". Its own task is finished: `onward switch {done.name}` reopens that"
    return f"{reason}. {ways_out}"


def _refuse_to_split(workspace: Workspace) -> None:
    """Begin no second task for recovered work that has one elsewhere."""
    if held := task_choice.of_recovered(workspace):
        store, task = held
        command = f"switch {task.name}"
        if store not in workspace.other_stores:
            command = f"-C {fs.seen_from(store.root, workspace.folder)} resume {task.name}"
        raise OnwardError(
            f"this work is the task {task.name}, in {store.place()}: go on with it by "
            f"`onward {command}`, or begin another with `onward start GOAL`"
        )


def _is_not_own(workspace: Workspace, header: Header) -> bool:
    taken = [take.task for take in workspace.own_takes()]
    if workspace.conversation == TERMINAL or header.id in taken:
        return False
    if any(task.id in taken[-1:] for task in workspace.open_tasks()):  # a folder or branch chose
        return bool(workspace.other_holders(header))
    from onward.workspace import task_work  # loads the conversations

    return task_work.is_on_other_work(workspace, workspace.store.load(header.name))


def _no_task(workspace: Workspace) -> NoReturn:
    from onward.layouts.find_other_notes import in_project

    if not workspace.store.task_names() and in_project(workspace.root):
        raise OnwardError("there is no open task here, only other notes: run `onward import` first")
    task_choice.no_task()
