"""List the snapshots of uncommitted work."""

from onward.base import dates
from onward.base.text import listing, one_line
from onward.tasks import snapshot_upkeep
from onward.vault.work_snapshots import PINNED, Snapshot, describe_skipped
from onward.workspace.workspace import Reply, Workspace


def snapshots(workspace: Workspace) -> Reply:
    """List this work tree's snapshots, and then those that removed work trees left."""
    lines, rows = [], []
    for store, kept in snapshot_upkeep.every(workspace):
        names = {header.id: header.name for header in store.headers()}
        place = store.place() if store.is_removed else ""
        in_use = snapshot_upkeep.pinned(store, kept)
        for snapshot in kept.newest_first():
            if snapshot.why == PINNED and snapshot.id not in in_use:
                continue  # its experiment was removed
            task = names.get(snapshot.task)
            lines.append(_line(snapshot, task, place))
            rows.append(
                {
                    "id": snapshot.id,
                    "date": snapshot.date,
                    "why": snapshot.why,
                    "task": task,
                    "files": snapshot.exact(),
                    "skipped": dict(snapshot.skipped),
                }
            )
    nothing = "No snapshot yet: hooks and checkpoints take one while there is uncommitted work."
    return Reply("\n".join(lines) or nothing, {"snapshots": rows})


def _line(snapshot: Snapshot, task: str | None, place: str) -> str:
    about = [dates.local(snapshot.date, dates.MINUTE), snapshot.why, task, place]
    parts = [", ".join(filter(None, about)), listing(snapshot.exact(), 4)]
    if snapshot.skipped:
        parts.append(describe_skipped(snapshot.skipped))
    return one_line(f"- {snapshot.id}: {'. '.join(filter(None, parts))}")
