"""Tick a step, clear a blocker, retire a rule or a check, or dismiss the user's words."""

from collections.abc import Sequence

from onward.model import CANCELLED, Header, Task
from onward.tasks.edit_task import changing
from onward.tasks.resolve_entry import resolve_ids
from onward.workspace import task_choice, user_input
from onward.workspace.workspace import Reply, Workspace


def resolve(
    workspace: Workspace, ids: Sequence[str], why: str = "", *, cancel: bool = False
) -> Reply:
    why = user_input.clean(workspace, why, "--why")
    if cancel:
        why = f"{CANCELLED}: {why}" if why else CANCELLED
    shared = workspace.project_and_learnt()
    are_shared = all(any(entry.id.startswith(id.lower()) for entry in shared) for id in ids)
    if are_shared and not task_choice.own_task(workspace):
        with workspace.store.lock():
            task = Task(Header())  # the project's memory needs no task
            done = resolve_ids(workspace, task, ids, why)
    else:
        with changing(workspace) as task:
            done = resolve_ids(workspace, task, ids, why)
    lines = [f"In {task.name or 'project memory'}: {what}" for what in done.values()]
    return Reply("\n".join(lines), {"task": task.name or None, "resolved": list(done)})
