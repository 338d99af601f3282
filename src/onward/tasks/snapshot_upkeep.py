"""The snapshots of a project's vaults: finding one, and which of them must stay."""

import os
import time
from contextlib import suppress

from onward.base import dates, fs
from onward.errors import OnwardError
from onward.store.notes_folder import Store
from onward.vault.version_journal import Journal
from onward.vault.work_snapshots import PINNED, Snapshot, Snapshots
from onward.workspace.workspace import Workspace

REMOVED_TREE_SECONDS = 30 * dates.DAY


def every(workspace: Workspace) -> list[tuple[Store, Snapshots]]:
    """Return the snapshots of this work tree, and those that each removed one left."""
    removed = [store for store in workspace.other_stores if store.is_removed]
    left = [(store, Snapshots(store.vault)) for store in removed]
    return [(workspace.store, workspace.snapshots), *left]


def snapshots_like(workspace: Workspace, prefix: str) -> list[tuple[Snapshots, Snapshot]]:
    """Find the snapshots whose id begins so, each once: a moved task has some in two vaults."""
    by_id = {
        snapshot.id: (kept, snapshot)
        for _, kept in every(workspace)
        for snapshot in kept.newest_first()
        if snapshot.id.startswith(prefix)
    }
    return list(by_id.values())


def snapshot_named(workspace: Workspace, prefix: str) -> tuple[Snapshots, Snapshot]:
    matches = snapshots_like(workspace, prefix)
    if len(matches) != 1:
        raise OnwardError(
            f"{prefix[:40]!r} does not name one snapshot: `onward snapshots` lists them"
        )
    return matches[0]


def pinned(store: Store, snapshots: Snapshots) -> set[str]:
    """Return the ids of the experiments' snapshots that a ledger names, or all if in doubt."""
    taken = {snapshot.id for snapshot in snapshots.newest_first() if snapshot.why == PINNED}
    if not taken or store.vault.is_wiped():
        return taken
    from onward.experiments import ledger_file  # which few projects use

    try:
        rows = (row for name in store.task_names() for row in ledger_file.load(store, name).rows)
        return taken & {row.snapshot for row in rows}
    except OnwardError:
        return taken


def prune(workspace: Workspace) -> None:
    """Drop old snapshots, but none with the work that an open task last had, or has lost."""
    local, snapshots, states = workspace.local, workspace.snapshots, []
    for header in workspace.open_tasks():
        states += [local.state(kind, header.id).tree for kind in ("observed", "dropped")]
        states.append(workspace.store.load_state(header.name).checkpoint.tree)
    needed = {held.id for state in states for held in snapshots.holding(state.dirty).values()}
    snapshots.prune(pinned(workspace.store, snapshots), needed)


def clear_removed_trees(workspace: Workspace) -> None:
    """Delete the old vaults of removed work trees that never had notes. Agents make many."""
    for vault in workspace.store.vault.identity.of_removed_trees(surely=True):
        snapshots = os.path.join(vault, "snapshots")
        age = time.time() - os.path.getmtime(snapshots if os.path.isdir(snapshots) else vault)
        if age > REMOVED_TREE_SECONDS and not os.path.exists(Journal(vault).copies):
            import shutil

            shutil.rmtree(vault)


def tidy(workspace: Workspace) -> None:
    """Bring the vault up to date and within its cap. It is never required, so this cannot fail."""
    with suppress(OnwardError, OSError), workspace.store.lock(fs.BRIEFLY):
        workspace.store.catch_up_lightly()
        if workspace.snapshots.is_over_cap():
            prune(workspace)
