"""Add an experiment, with the code as it is now; or fill in the run that this process is."""

import os
from typing import NamedTuple

from onward.base import dates
from onward.base.text import count
from onward.experiments import earlier_tries, edit_row, ledger_file, wording
from onward.experiments.edit_row import Details
from onward.model import Experiment, Header, new_id
from onward.repo import git
from onward.vault.work_snapshots import NOT_CODE, PINNED, describe_skipped
from onward.workspace import task_choice, user_input
from onward.workspace.workspace import Reply, Workspace

VARIABLE = "ONWARD_RUN"  # in the environment of a run: its `Launch`, joined by colons


class Launch(NamedTuple):
    """A run, by the ids of its task and its row, and the root of its work tree."""

    task: str
    experiment: str
    root: str


def launch() -> Launch | None:
    """Return the run that this process is part of, if any."""
    parts = os.environ.get(VARIABLE, "").split(":", 2)
    return Launch(*parts) if len(parts) == len(Launch._fields) else None


def add(workspace: Workspace, change: str, details: Details, within: Launch | None = None) -> Reply:
    """Add a row. Within a run, the first fills the run's own row, and others share its code."""
    now = dates.local(dates.now(), dates.MINUTE)
    row = Experiment(new_id(), 0, now, user_input.required(workspace, change, "the change"))
    details = edit_row.validated(workspace, details)
    remarks: list[str] = []
    tried: list[Experiment] = []
    with workspace.store.lock():
        header = _task(workspace, within)
        ledger = ledger_file.load(workspace.store, header.name)
        run = edit_row.row_with_id(ledger, within.experiment) if within else None
        if run and (not run.metrics or (run.change == row.change and not details.params)):
            row = edit_row.with_details(ledger, run, details)
            ledger.rows[ledger.rows.index(run)] = row
        else:
            if run:
                row = row._replace(commit=run.commit, snapshot=run.snapshot)
            else:
                row, remarks = _with_code(workspace, header, row)
            row = row._replace(n=max((earlier.n for earlier in ledger.rows), default=0) + 1)
            row = edit_row.with_details(ledger, row, details)
            tried = earlier_tries.find(ledger, row)
            ledger.rows.append(row)
        edit_row.save_row(workspace, header, ledger, row)

    added = f"Added experiment {row.n} to {header.name}. Its tag, for `submit -m`, is {row.tag}"
    if tried:
        results = "; ".join(map(wording.describe, reversed(tried[-3:])))
        remarks.append(f"WARNING: this was already tried ({count(len(tried), 'time')}): {results}")
    reply = edit_row.reply_for(header, ledger, row, [added, *remarks])
    return reply._replace(data=reply.data | {"tried": [earlier.n for earlier in tried]})


def _task(workspace: Workspace, within: Launch | None) -> Header:
    """Return the run's task, unless another was named; else the current one."""
    header = None
    if within and within.root == workspace.root and workspace.task_name is None:
        header = task_choice.find(workspace, within.task)
    return header or edit_row.task_for_experiments(workspace)


def _with_code(
    workspace: Workspace, header: Header, row: Experiment
) -> tuple[Experiment, list[str]]:
    """Take a snapshot. Return the row with its code, and a remark on any files left out."""
    tree = workspace.tree(workspace.store.load(header.name))
    snapshot = workspace.snapshots.take(tree, header.id, PINNED)
    commit = tree.head[:12] if git.is_object_id(tree.head) else ""
    skipped = {path: why for path, why in snapshot.skipped.items() if why != NOT_CODE}
    remarks = [describe_skipped(skipped)] if skipped else []
    return row._replace(commit=commit, snapshot=snapshot.id), remarks
