"""Take up another task."""

import os
import shutil
from contextlib import suppress

from onward.base import fs
from onward.errors import OnwardError
from onward.model import Checkpoint, Header
from onward.repo.tree_state import open_tree
from onward.store.local_state import Local
from onward.store.notes_folder import Store
from onward.tasks import move_private_files
from onward.vault.work_snapshots import PINNED, Snapshots
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace


def switch(workspace: Workspace) -> Reply:
    """Take up the named task. Reopen a finished one, or move one here from another work tree."""
    with workspace.store.lock():
        header, remark = _find_or_fetch(workspace, workspace.task_name or "")
        workspace.store.load(header.name)  # a damaged task is refused, not taken up
        if header.finished:
            with workspace.store.edit(header.name) as task:
                task.header, task.outcome = task.header._replace(finished=""), ""
                workspace.log(task, "reopen", "Reopened.")
            remark += ", which is open again"
        workspace.local.take_up(workspace.conversation, header.id, branch=workspace.branch)
    text = f"Switched to {header.name}{remark}. `onward resume` gives its brief."
    return Reply(text, {"task": header.name, "id": header.id})


def _find_or_fetch(workspace: Workspace, name: str) -> tuple[Header, str]:
    """Return the task of this name, and a remark if it had to be moved here."""
    if header := task_choice.find(workspace, name):
        return header, ""
    for other in workspace.other_stores:
        if header := task_choice.find(workspace, name, other):
            return _move_here(workspace, other, header), f", moved here from {other.place()}"
    return task_choice.named(workspace, name), ""


def _move_here(workspace: Workspace, other: Store, header: Header) -> Header:
    store = workspace.store
    source, target = other.path("tasks", header.name), store.path("tasks", header.name)
    with other.lock(), fs.writing(source):
        other.load(header.name)
        if os.path.lexists(target):
            raise OnwardError(f"{target} is in the way of the task from {other.root}: rename it")
        with suppress(OnwardError):  # in a sandbox
            move_private_files.move_words(workspace, other)
        workspace.local.take_over_syncs(Local(other), header.id)
        workspace.local.set_state("observed", header.id, Checkpoint())  # of an earlier stay here
        os.makedirs(os.path.dirname(target), exist_ok=True)
        _copy_snapshots(Snapshots(other.vault), workspace.snapshots, header.id)
        shutil.move(source, target)
        if not other.is_removed:
            other.vault.catch_up()
    with store.edit(header.name) as task:
        task.baseline = open_tree(workspace.root, header.dir).baseline()
        task.checkpoint = task.checkpoint._replace(origin=workspace.local.origin())
        old_tree = os.path.basename(other.place())
        workspace.log(task, "move", f"Moved here from the work tree {old_tree}.")
    return task.header


def _copy_snapshots(source: Snapshots, target: Snapshots, task_id: str) -> None:
    """Copy the task's latest uncommitted work, and the code of its experiments."""
    snapshots = [snapshot for snapshot in source.newest_first() if snapshot.task == task_id]
    for snapshot in reversed(snapshots):
        if snapshot is snapshots[0] or snapshot.why == PINNED:
            with suppress(OnwardError):
                target.add(snapshot, (source.content(id) for id in snapshot.files.values() if id))
