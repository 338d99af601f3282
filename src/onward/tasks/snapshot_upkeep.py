"""The snapshots of a project's vaults: finding one, and which of them must stay."""

import os
import time
from contextlib import suppress

from onward.base import dates, fs
from onward.errors import OnwardError
from onward.store.notes_folder import Store
from onward.vault.snapshots import PINNED, Snapshot, Snapshots
from onward.vault.version_journal import Journal
from onward.workspace.workspace import Workspace

REMOVED_TREE_SECONDS = 30 * dates.DAY


def every(workspace: Workspace) -> list[tuple[Store, Snapshots]]:
    """The snapshots of this work tree, and those that removed ones left."""
    removed = [(each, Snapshots(each.vault)) for each in workspace.other_stores if each.is_removed]
    return [(workspace.store, workspace.snapshots), *removed]


def snapshots_like(workspace: Workspace, prefix: str) -> list[tuple[Snapshots, Snapshot]]:
    """Those whose id begins so. A task that has moved has some in two vaults."""
    found = {
        snapshot.id: (kept, snapshot)
        for _, kept in every(workspace)
        for snapshot in kept.newest_first()
        if snapshot.id.startswith(prefix)
    }
    return list(found.values())


def snapshot_named(workspace: Workspace, prefix: str) -> tuple[Snapshots, Snapshot]:
    if len(found := snapshots_like(workspace, prefix)) != 1:
        raise OnwardError(
            f"{prefix[:40]!r} does not name one snapshot: `onward snapshots` lists them"
        )
    return found[0]


def pinned(store: Store, snapshots: Snapshots) -> set[str]:
    """The snapshots that hold the code of an experiment. All that may, if that cannot be told."""
    taken = {each.id for each in snapshots.newest_first() if each.why == PINNED}
    if not taken or store.vault.is_wiped():
        return taken
    from onward.experiments import ledger_file  # which few projects use

    try:
        rows = (row for name in store.task_names() for row in ledger_file.load(store, name).rows)
        return taken & {row.snapshot for row in rows}
    except OnwardError:
        return taken


def prune(workspace: Workspace) -> None:
    workspace.snapshots.prune(pinned(workspace.store, workspace.snapshots), _needed(workspace))


def _needed(workspace: Workspace) -> set[str]:
    """The snapshots that hold the uncommitted work that an open task last had, or has lost."""
    local, states = workspace.local, []
    for header in workspace.open_tasks():
        states += [local.state(kind, header.id).tree for kind in ("observed", "dropped")]
        states.append(workspace.store.load_state(header.name).checkpoint.tree)
    holders = (workspace.snapshots.holding(state.dirty).values() for state in states)
    return {snapshot.id for found in holders for snapshot in found}


def clear_removed_trees(workspace: Workspace) -> None:
    """Agents make and remove work trees all day. One that never had notes leaves only snapshots."""
    for vault in workspace.store.vault.identity.of_removed_trees(surely=True):
        age = time.time() - os.path.getmtime(vault)
        if os.path.isdir(snapshots := os.path.join(vault, "snapshots")):
            age = time.time() - os.path.getmtime(snapshots)
        if age > REMOVED_TREE_SECONDS and not os.path.exists(Journal(vault).copies):
            import shutil

            shutil.rmtree(vault)


def tidy(workspace: Workspace) -> None:
    """Bring the vault up to date and within its cap. It is never required, so this cannot fail."""
    with suppress(OnwardError, OSError), workspace.store.lock(fs.BRIEFLY):
        workspace.store.catch_up_lightly()
        if workspace.snapshots.is_over_cap():
            prune(workspace)
