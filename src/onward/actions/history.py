"""Show the versions of the notes."""

from itertools import islice, pairwise

from onward.base import dates
from onward.base.text import clip
from onward.tasks.version_diff import MEMORY, MOST_LINES, difference, label, task_file
from onward.vault.version_journal import Version
from onward.workspace.workspace import Reply, Workspace


def history(workspace: Workspace, *, limit: int = 10, project: bool = False) -> Reply:
    """List the latest versions of a task or of the project's memory, with what each changed."""
    workspace.catch_up()
    name = MEMORY if project else task_file(workspace)
    versions = list(islice(workspace.store.vault.versions(name), limit + 1))
    lines, rows = [f"# {label(name)} · versions, the newest first"], []
    for version, older in list(pairwise([*versions, Version("", "", "")]))[:limit]:
        changes = difference(workspace, older.text, version.text)
        why = clip(workspace.store.scrub(version.why), 150)
        lines.append(f"## {dates.local(version.date, '%Y-%m-%d %H:%M:%S')} · {why}")
        lines += [f"    {line}" for line in changes[:MOST_LINES]]
        if len(changes) > MOST_LINES:
            lines.append("    …")
        rows.append({"date": version.date, "why": why, "changes": changes})
    text = "\n".join(lines) if rows else f"No version of {label(name)} is kept."
    return Reply(text, {"versions": rows})
