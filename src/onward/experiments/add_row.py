"""Add an experiment, with the code as it is now; or fill in the run that this process is."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from onward.base import dates
from onward.base.text import count
from onward.experiments import (
    earlier_tries,
    edit_row,
    ledger_file,
    outputs,
    run_state,
    sweeps,
    verdicts,
    wording,
)
from onward.experiments.edit_row import Details
from onward.model import Experiment, Header, Ledger, derived_id, new_id
from onward.repo import file_kinds, git
from onward.repo.tree_state import Tree
from onward.vault import kept_commits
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
        run = sweeps.row_of_run(ledger, within.experiment) if within else None
        if run and _is_own_row(run, row.change, details):
            _note_trial(workspace, run, row.change, details)
            row = edit_row.with_details(workspace, ledger, run, details)
            ledger.rows[ledger.rows.index(run)] = row
        else:
            rest = _take_out_rest(workspace, ledger, run) if run else None
            row = edit_row.with_details(workspace, ledger, row, details)
            if run:
                row = row._replace(commit=run.commit, snapshot=run.snapshot, source=run.source)
            else:
                row, remarks = _with_code(workspace, header, ledger, row)
            row = row._replace(n=ledger.next_number())
            tried = earlier_tries.find(ledger, row)
            ledger.rows += [row, rest._replace(n=row.n + 1)] if rest else [row]
        edit_row.save_row(workspace, header, ledger, row)

    remarks += _stale_inputs(workspace, ledger, row)
    added = f"Added experiment {row.n} to {header.name}. Its tag is {row.tag}"
    if tried:
        results = "; ".join(map(wording.describe, reversed(tried[-3:])))
        remarks.append(f"WARNING: this was already tried ({count(len(tried), 'time')}): {results}")
    reply = edit_row.reply_for(header, ledger, row, [added, *remarks])
    return reply._replace(data=reply.data | {"tried": [earlier.n for earlier in tried]})


def _is_own_row(run: Experiment, change: str, details: Details) -> bool:
    """Tell whether a script logs the run itself or its first trial, rather than a further one."""
    if sweeps.is_rest(run) or verdicts.has_failed(run):
        return False
    return not run.metrics or (run.change == change and not details.params)


def _note_trial(workspace: Workspace, run: Experiment, change: str, details: Details) -> None:
    state = run_state.load(workspace.store, run.id)
    if state and not run.metrics:
        is_named = details.params or change.casefold() == run.change.casefold()
        name = change if is_named else f"{run.change}: {change}"
        run_state.save(workspace.store, state._replace(trial=name, is_sweep=bool(details.params)))


def _take_out_rest(workspace: Workspace, ledger: Ledger, run: Experiment) -> Experiment | None:
    """Return the row for the rest of a sweep, to go after the new trial; none if it has ended."""
    state = run_state.load(workspace.store, sweeps.run_id(run)) or run_state.RunState()
    if state.ended and all(sweeps.launched(run).values()):
        return None
    if not sweeps.is_rest(run):
        run = sweeps.close_first_trial(ledger, run, state.trial)
    ledger.rows.remove(run)
    return run


def _stale_inputs(workspace: Workspace, ledger: Ledger, row: Experiment) -> Iterator[str]:
    for parent in (other for other in ledger.rows if row.parents and other.tag in row.parents):
        for path in parent.outputs.keys() - row.outputs.keys():
            if outputs.state(workspace.root, parent, path, ledger.rows)[0] == outputs.CHANGED:
                yield f"WARNING: {path} no longer holds what its parent #{parent.n} wrote."


def _task(workspace: Workspace, within: Launch | None) -> Header:
    """Return the run's task, unless another was named; else the current one."""
    header = None
    if within and within.root == workspace.root and workspace.task_name is None:
        header = task_choice.find(workspace, within.task)
    return header or edit_row.task_for_experiments(workspace)


def _with_code(
    workspace: Workspace, header: Header, ledger: Ledger, row: Experiment
) -> tuple[Experiment, list[str]]:
    """Take a snapshot. Return the row with its code, and a remark on any files left out."""
    tree = workspace.tree(workspace.store.load(header.name))
    snapshot = workspace.snapshots.take(tree, header.id, PINNED)
    commit = tree.head[:12] if git.is_object_id(tree.head) else ""
    skipped = {path: why for path, why in snapshot.skipped.items() if why != NOT_CODE}
    remarks = [describe_skipped(skipped)] if skipped else []
    if commit and not kept_commits.keep(workspace.store.vault, tree.head):
        remarks.append(f"Not copied: the commit {commit}, which `git gc` may drop after a reset.")
    source = source_of(tree, [*ledger.rows, row])
    return row._replace(commit=commit, snapshot=snapshot.id, source=source), remarks


def source_of(tree: Tree, rows: Iterable[Experiment]) -> str:
    """Return a fingerprint of the code alone, which neither a commit nor a run's output changes."""
    written = tuple({f"{path}/" for row in rows for path in row.outputs})
    paths = (path for path in tree.contents if not f"{path}/".startswith(written))
    code = sorted(filter(file_kinds.is_code, paths))
    return derived_id(*(f"{path} {tree.contents[path]}" for path in code))
