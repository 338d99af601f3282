"""Take up another task."""

from onward.base import dates
from onward.model import Header
from onward.tasks.move_task import move_here
from onward.verify import landed
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace


def switch(workspace: Workspace) -> Reply:
    """Take up the named task. Reopen a finished one, or move one here from another work tree."""
    with workspace.store.lock():
        header, remark = _find_or_fetch(workspace, workspace.task_name or "")
        saved = workspace.store.load(header.name)  # a damaged task is refused, not taken up
        if (landing := landed.of(saved, workspace.root)).into:  # there is more to do
            with workspace.store.edit(header.name) as task:
                task.marks[landed.mark(landing)] = dates.now()
        if header.finished:
            with workspace.store.edit(header.name) as task:
                task.header, task.outcome = task.header._replace(finished=""), ""
                workspace.log(task, "reopen", "Reopened.")
            remark += ", which is open again"
        workspace.takes.add(workspace.conversation, header.id, branch=workspace.branch)
    text = f"Switched to {header.name}{remark}. `onward resume` gives its brief."
    return Reply(text, {"task": header.name, "id": header.id})


def _find_or_fetch(workspace: Workspace, name: str) -> tuple[Header, str]:
    """Return the task of this name, and a remark if it had to be moved here."""
    if header := task_choice.find(workspace, name):
        return header, ""
    for other in workspace.other_stores:
        if header := task_choice.find(workspace, name, other):
            return move_here(workspace, other, header), f", moved here from {other.place()}"
    return task_choice.named(workspace, name), ""
