"""Find the live job that a new run would only repeat."""

import shlex
from collections.abc import Mapping, Sequence

from onward.base import job_states
from onward.experiments import add_row, run_state, seeds, sweeps
from onward.jobs import job_list
from onward.language import shell
from onward.model import Experiment, Job
from onward.workspace.workspace import Workspace


def find(workspace: Workspace, argv: Sequence[str], params: Mapping[str, str]) -> Job | None:
    """Return a live job with this command. A run must also share its folder, settings and code."""
    command = shlex.join(argv)
    for job in reversed(job_list.gather(workspace)):
        if job.state not in job_states.LIVE or job.root != workspace.root:
            continue
        if job.row and job.command == command and _is_same_run(workspace, job, job.row, params):
            return job
        if not job.row and command in map(_normalised, shell.split(job.command)):
            return job
    return None


def _normalised(part: str) -> str:
    try:
        return shlex.join(shlex.split(part))
    except ValueError:
        return part


def _is_same_run(
    workspace: Workspace, job: Job, row: Experiment, params: Mapping[str, str]
) -> bool:
    run = run_state.load(workspace.store, sweeps.run_id(row))
    if not run or run.folder != workspace.here:
        return False
    # Its script may have logged further settings since it began.
    theirs = seeds.settings(row, with_seed=True)
    if not seeds.settings(Experiment(params=params), with_seed=True).items() <= theirs.items():
        return False
    tree = workspace.tree(workspace.store.load(job.task))
    return row.source in ("", add_row.source_of(tree))
