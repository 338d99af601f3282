"""Tick a step, clear a blocker, retire a rule or a check, or dismiss the user's words."""

from collections.abc import Sequence

from onward.model import CANCELLED, Header, Task
from onward.tasks.edit_task import changing
from onward.tasks.resolve_entry import Resolution
from onward.workspace import task_choice, user_input
from onward.workspace.workspace import Reply, Workspace


def resolve(
    workspace: Workspace, ids: Sequence[str], why: str = "", *, cancel: bool = False
) -> Reply:
    why = user_input.clean(workspace, why, "--why")
    why = ": ".join(filter(None, (CANCELLED * cancel, why)))
    shared = workspace.project_entries()
    ours = [id for id in ids if not any(entry.id.startswith(id.lower()) for entry in shared)]
    if not ours and len(task_choice.candidates(workspace)) != 1:  # project memory needs no task
        with workspace.store.lock():
            task = Task(Header())
            lines = Resolution(workspace, task, ids, why).apply()
    else:
        with changing(workspace) as task:
            lines = Resolution(workspace, task, ids, why).apply()
    data = {"task": task.name or None, "resolved": list(lines)}
    return Reply(
        "\n".join(f"In {task.name or 'project memory'}: {line}" for line in lines.values()), data
    )
