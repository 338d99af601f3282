"""Add an experiment, with the code as it is now; or fill in the run that this process is."""

import os
from typing import NamedTuple

from onward.base import dates
from onward.base.text import count
from onward.experiments import analysis, edit_row, ledger_file, wording
from onward.experiments.edit_row import Details
from onward.model import Experiment, Header, Ledger, new_id
from onward.repo import git
from onward.vault.snapshots import NOT_CODE, PINNED, describe_skipped
from onward.workspace import task_choice, user_input
from onward.workspace.workspace import Reply, Workspace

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
    row = Experiment(new_id(), 0, now, user_input.required(workspace, change, "the change"))
    details, lines = edit_row.validated(workspace, details), list[str]()
    with workspace.store.lock():
        header = _task(workspace, own)
        ledger = ledger_file.load(workspace.store, header.name)
        run = next((each for each in ledger.rows if own and each.id == own.experiment), None)
        if run and (not run.metrics or (run.change == row.change and not details.params)):
            row = ledger.rows[ledger.rows.index(run)] = edit_row.with_details(ledger, run, details)
            tried = []
        else:
            if run:
                row = row._replace(commit=run.commit, snapshot=run.snapshot)
            else:
                row, lines = _with_code(workspace, header, row)
            row = edit_row.with_details(ledger, row, details)
            row = row._replace(n=max((each.n for each in ledger.rows), default=0) + 1)
            tried = analysis.earlier_tries(ledger, row)
            ledger.rows.append(row)
        edit_row.save(workspace, header, ledger, edit_row.told(row))
    return _reply(header, ledger, row, lines, tried)


def _task(workspace: Workspace, own: Launch | None) -> Header:
    is_here = own and own.root == workspace.root and workspace.task_name is None
    return (
        own and is_here and task_choice.find(workspace, own.task)
    ) or edit_row.task_for_experiments(workspace)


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
    return edit_row.reply_for(header, ledger, row, lines, {"tried": [each.n for each in tried]})
