"""Add an experiment, with the code as it is now; or fill in the run that this process is."""

import os
from typing import NamedTuple

from onward.base import dates
from onward.base.text import count
from onward.brief import experiments as wording
from onward.experiments import analysis, ledgers
from onward.model import Experiment, Header, Ledger, new_id
from onward.repo import git
from onward.store.snapshots import NOT_CODE, PINNED
from onward.tasks import experimenting
from onward.tasks.experimenting import Details
from onward.tasks.observing import describe_skipped
from onward.tasks.workspace import Reply, Workspace

VARIABLE = "ONWARD_RUN"  # in the environment of a run: its task's id, its own id, and the root


class Launch(NamedTuple):
    task: str
    experiment: str
    root: str


def launch() -> Launch | None:
    parts = os.environ.get(VARIABLE, "").split(":", 2)
    return Launch(*parts) if len(parts) == len(Launch._fields) else None


def add(workspace: Workspace, change: str, details: Details, own: Launch | None = None) -> Reply:
    """Within the run `own`, the first change is the run itself. Others get its task and code."""
    now = dates.local(dates.now(), dates.MINUTE)
    row = Experiment(new_id(), 0, now, workspace.required(change, "the change"))
    details, lines = experimenting.validated(workspace, details), list[str]()
    with workspace.store.lock():
        header = _task(workspace, own)
        ledger = ledgers.load(workspace.store, header.name)
        run = next((each for each in ledger.rows if own and each.id == own.experiment), None)
        if run and (not run.metrics or (run.change == row.change and not details.params)):
            row = ledger.rows[ledger.rows.index(run)] = experimenting.with_details(
                ledger, run, details
            )
            tried = []
        else:
            if run:
                row = row._replace(commit=run.commit, snapshot=run.snapshot)
            else:
                row, lines = _with_code(workspace, header, row)
            row = experimenting.with_details(ledger, row, details)
            row = row._replace(n=max((each.n for each in ledger.rows), default=0) + 1)
            tried = analysis.earlier_tries(ledger, row)
            ledger.rows.append(row)
        experimenting.save(workspace, header, ledger, experimenting.told(row))
    return _reply(header, ledger, row, lines, tried)


def _task(workspace: Workspace, own: Launch | None) -> Header:
    is_here = own and own.root == workspace.root and workspace.task_name is None
    return (own and is_here and workspace.find(own.task)) or experimenting.task_for_experiments(
        workspace
    )


def _with_code(
    workspace: Workspace, header: Header, row: Experiment
) -> tuple[Experiment, list[str]]:
    tree = workspace.tree(workspace.store.load(header.name))
    snapshot = workspace.snapshots.take(tree, header.id, PINNED)
    row = row._replace(commit=tree.head[:12] * git.is_object_id(tree.head), snapshot=snapshot.id)
    skipped = {path: why for path, why in snapshot.skipped.items() if why != NOT_CODE}
    return row, [describe_skipped(skipped)] if skipped else []


def _reply(
    header: Header, ledger: Ledger, row: Experiment, lines: list[str], tried: list[Experiment]
) -> Reply:
    lines = [
        f"Added experiment {row.n} to {header.name}. Its tag, for `submit -m`, is {row.tag}",
        *lines,
    ]
    if tried:
        results = "; ".join(map(wording.describe, reversed(tried[-3:])))
        lines.append(f"WARNING: this was already tried ({count(len(tried), 'time')}): {results}")
    return experimenting.reply_for(
        header, ledger, row, lines, {"tried": [each.n for each in tried]}
    )
