"""List the snapshots of uncommitted work."""

from onward.base import dates
from onward.base.text import listing, one_line
from onward.tasks.observing import describe_skipped
from onward.tasks.workspace import Reply, Workspace


def snapshots(workspace: Workspace) -> Reply:
    names = {header.id: header.name for header in workspace.store.headers()}
    lines, rows = [], []
    for each in workspace.snapshots.newest_first():
        about = [dates.local(each.date, dates.MINUTE), each.why, names.get(each.task, "")]
        text = f"- {each.id}: {', '.join(filter(None, about))}. {listing(list(each.files), 4)}"
        lines.append(one_line(text + (f". {describe_skipped(each)}" if each.skipped else "")))
        row = {"id": each.id, "date": each.date, "why": each.why, "task": names.get(each.task)}
        rows.append(row | {"files": list(each.files), "skipped": dict(each.skipped)})
    return Reply(
        "\n".join(lines) or "No snapshot yet: each checkpoint takes one.", {"snapshots": rows}
    )
