"""Take up another task."""

import os
import shutil
from contextlib import suppress

from onward.base import fs
from onward.errors import OnwardError
from onward.model import Checkpoint, Header
from onward.repo.tree import open_tree
from onward.store.local_state import Local
from onward.store.notes_folder import Store
from onward.tasks import move_private_files
from onward.vault.snapshots import PINNED, Snapshots
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace


def switch(workspace: Workspace, name: str) -> Reply:
    """Take up a task. Reopens a finished one, and moves one here from another work tree."""
    with workspace.store.lock():
        header, remark = task_choice.find(workspace, name), ""
        for other in () if header else workspace.other_stores:
            if theirs := task_choice.find(workspace, name, other):
                header, remark = (
                    _move_here(workspace, other, theirs),
                    f", moved here from {other.place()}",
                )
                break
        header = header or task_choice.named(workspace, name)
        workspace.store.load(header.name)  # a damaged task is refused, not taken up
        if header.finished:
            with workspace.store.edit(header.name) as task:
                task.header, task.outcome = task.header._replace(finished=""), ""
                workspace.log(task, "reopen", "Reopened.")
            remark += ", which is open again"
        workspace.local.take_up(workspace.conversation, header.id, branch=workspace.branch)
    text = f"Switched to {header.name}{remark}. `onward resume` gives its brief."
    return Reply(text, {"task": header.name, "id": header.id})


def run(workspace: Workspace) -> Reply:
    return switch(workspace, workspace.task_name or "")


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
        theirs = Snapshots(other.vault)
        own = (each for each in theirs.newest_first() if each.task == header.id)
        for at, snapshot in reversed(list(enumerate(own))):
            if not at or snapshot.why == PINNED:  # its uncommitted work, and its experiments' code
                with suppress(OnwardError):
                    contents = map(theirs.content, filter(None, snapshot.files.values()))
                    workspace.snapshots.add(snapshot, contents)
        shutil.move(source, target)
        if not other.is_removed:
            other.vault.catch_up()
    with store.edit(header.name) as task:
        task.baseline = open_tree(workspace.root, header.dir).baseline()
        task.checkpoint = task.checkpoint._replace(origin=workspace.local.origin())
        workspace.log(
            task, "move", f"Moved here from the work tree {os.path.basename(other.place())}."
        )
    return task.header
