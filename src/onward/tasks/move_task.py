"""Move a task from one work tree to another."""

import os
import shutil
from collections.abc import Collection
from contextlib import suppress

from onward.base import fs
from onward.errors import OnwardError
from onward.model import Checkpoint, Header
from onward.repo import history
from onward.repo.tree_state import open_tree
from onward.store.local_state import Local
from onward.store.notes_folder import Store
from onward.store.takes import Takes
from onward.tasks import move_private_files
from onward.vault.work_snapshots import PINNED, Snapshots
from onward.workspace.workspace import Workspace


def move_here(
    workspace: Workspace,
    other: Store,
    header: Header,
    edited: Collection[str] = (),
    timeout: float = fs.LOCK_SECONDS,
) -> Header:
    """`edited` are the files here that are the task's work already. The caller holds the lock."""
    store = workspace.store
    source, target = other.path("tasks", header.name), store.path("tasks", header.name)
    with other.lock(timeout), fs.writing(source):
        other.load(header.name)
        if os.path.lexists(target):
            raise OnwardError(f"{target} is in the way of the task from {other.root}: rename it")
        _prove_writable(source)  # or the move would leave a copy behind
        with suppress(OnwardError):  # in a sandbox
            move_private_files.move_words(workspace, other)
        _take_over_bookkeeping(workspace, other, header.id)
        os.makedirs(os.path.dirname(target), exist_ok=True)
        _copy_snapshots(Snapshots(other.vault), workspace.snapshots, header.id)
        shutil.move(source, target)
        if not other.is_removed:
            other.vault.catch_up()
    with store.edit(header.name) as task:
        here, began = open_tree(workspace.root, header.dir).baseline(), task.baseline
        if history.exists(workspace.root, began.head):  # so that its commits stay its own
            here = here._replace(head=began.head, branch=began.branch)
        dirty = {path: id for path, id in here.dirty.items() if path not in edited}
        task.baseline = here._replace(dirty=dirty)
        task.checkpoint = task.checkpoint._replace(origin=workspace.local.origin())
        old_tree = os.path.basename(other.place())
        workspace.log(task, "move", f"Moved here from the work tree {old_tree}.")
    return task.header


def _prove_writable(folder: str) -> None:
    """Raise unless the folder can be changed. Only a try tells, since a sandbox may forbid it."""
    os.makedirs(trial := os.path.join(folder, "moving"), exist_ok=True)
    os.rmdir(trial)


def _take_over_bookkeeping(workspace: Workspace, other: Store, task: str) -> None:
    local, theirs = workspace.local, Local(other)
    local.take_over_syncs(theirs, task)
    local.set_state("observed", task, Checkpoint())  # of an earlier stay here
    local.write("files", task, theirs.read("files", task))
    workspace.takes.add_takers(task, Takes(other).takers(task))


def _copy_snapshots(source: Snapshots, target: Snapshots, task_id: str) -> None:
    """Copy the task's latest uncommitted work, and the code of its experiments."""
    snapshots = [snapshot for snapshot in source.newest_first() if snapshot.task == task_id]
    for snapshot in reversed(snapshots):
        if snapshot is snapshots[0] or snapshot.why == PINNED:
            with suppress(OnwardError):
                target.add(snapshot, (source.content(id) for id in snapshot.files.values() if id))
