"""List the snapshots of uncommitted work."""

from onward.base import dates
from onward.base.text import listing, one_line
from onward.tasks import snapshot_upkeep
from onward.vault.snapshots import PINNED, describe_skipped
from onward.workspace.workspace import Reply, Workspace


def snapshots(workspace: Workspace) -> Reply:
    """This work tree's, and then those that removed work trees left."""
    lines, rows = [], []
    for store, kept in snapshot_upkeep.every(workspace):
        names = {header.id: header.name for header in store.headers()}
        place = store.place() if store.is_removed else ""
        in_use = snapshot_upkeep.pinned(store, kept)
        for each in kept.newest_first():
            if each.why == PINNED and each.id not in in_use:
                continue  # its experiment was removed
            about = [dates.local(each.date, dates.MINUTE), each.why, names.get(each.task), place]
            parts = [", ".join(filter(None, about)), listing(each.exact(), 4)]
            parts += [describe_skipped(each.skipped)] if each.skipped else []
            lines.append(one_line(f"- {each.id}: {'. '.join(filter(None, parts))}"))
            row = {"id": each.id, "date": each.date, "why": each.why, "task": names.get(each.task)}
            rows.append(row | {"files": each.exact(), "skipped": dict(each.skipped)})
    nothing = "No snapshot yet: hooks and checkpoints take one while there is uncommitted work."
    return Reply("\n".join(lines) or nothing, {"snapshots": rows})
