"""Log an experiment."""

from typing import Any

from onward.base import dates
from onward.base.text import count
from onward.brief import experiments as wording
from onward.experiments import analysis, ledgers
from onward.model import Experiment, new_id
from onward.repo import git
from onward.store.snapshots import PINNED
from onward.tasks.experimenting import (
    Details,
    reply_for,
    save,
    task_for_experiments,
    told,
    validated,
    with_details,
)
from onward.tasks.observing import describe_skipped
from onward.tasks.workspace import Reply, Workspace


def add(workspace: Workspace, change: str, details: Details | None = None) -> Reply:
    """With the commit and a snapshot of the code as it is now."""
    row = Experiment(
        new_id(),
        0,
        dates.local(dates.now(), dates.MINUTE),
        workspace.required(change, "the change"),
    )
    details = validated(workspace, details or Details())
    with workspace.store.lock():
        header = task_for_experiments(workspace)
        ledger = ledgers.load(workspace.store, header.name)
        tree = workspace.tree(workspace.store.load(header.name))
        snapshot = workspace.snapshots.try_take(tree, header.id, PINNED)
        row = with_details(ledger, row, details)._replace(
            n=max((each.n for each in ledger.rows), default=0) + 1,
            commit=tree.head[:12] if git.is_object_id(tree.head) else "",
            snapshot=snapshot.id,
        )
        tried = analysis.earlier_tries(ledger, row)
        ledger.rows.append(row)
        save(workspace, header, ledger, told(row))
    lines = [f"Added experiment {row.n} to {header.name}. Its tag, for `submit -m`, is {row.tag}"]
    lines += [describe_skipped(snapshot)] if snapshot.skipped else []
    if tried:
        results = "; ".join(map(wording.describe, reversed(tried[-3:])))
        lines.append(f"WARNING: this was already tried ({count(len(tried), 'time')}): {results}")
    return reply_for(header, ledger, row, lines, {"tried": [each.n for each in tried]})


def run(workspace: Workspace, change: str, **details: Any) -> Reply:
    return add(workspace, change, Details(**details))
