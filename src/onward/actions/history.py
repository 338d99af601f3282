"""Show the versions of the notes."""

import heapq
import os
from itertools import islice, pairwise

from onward.base import dates
from onward.base.text import clip
from onward.model import Json
from onward.tasks.version_diff import MEMORY, MOST_LINES, difference, label, task_file
from onward.vault.version_journal import Version
from onward.workspace.workspace import Reply, Workspace


def history(workspace: Workspace, *, limit: int = 10, project: bool = False) -> Reply:
    """List the latest versions of a task or of the project's memory, with what each changed."""
    workspace.catch_up()
    name = MEMORY if project else task_file(workspace)
    of_notes = _versions(workspace, name, limit)
    # `undo` takes back a change to the experiments too, so those must be seen here.
    ledger = f"{os.path.dirname(name)}/experiments.md"
    of_experiments = [] if project else _versions(workspace, ledger, limit)
    every = heapq.merge(of_notes, of_experiments, key=lambda row: row["date"], reverse=True)
    lines = [f"# {label(name)} · versions, the newest first"]
    for row in islice(every, limit):
        lines.append(f"## {dates.local(row['date'], '%Y-%m-%d %H:%M:%S')} · {row['why']}")
        lines += [f"    {line}" for line in row["changes"][:MOST_LINES]]
        if len(row["changes"]) > MOST_LINES:
            lines.append("    …")
    text = "\n".join(lines) if of_notes else f"No version of {label(name)} is kept."
    return Reply(text, {"versions": of_notes, "experiment_versions": of_experiments})


def _versions(workspace: Workspace, name: str, limit: int) -> list[Json]:
    """Return one file's latest versions, the newest first."""
    versions = list(islice(workspace.store.vault.versions(name), limit + 1))
    return [
        {
            "date": version.date,
            "why": clip(workspace.store.scrub(version.why), 150),
            "changes": difference(workspace, older.text, version.text),
        }
        for version, older in islice(pairwise([*versions, Version("", "", "")]), limit)
    ]
