"""Dismiss a job that has no note of its own: `resolve` with its id or its handle."""

import re
from collections.abc import Sequence

from onward.base import job_states
from onward.errors import OnwardError
from onward.experiments import edit_row, sweeps, verdicts
from onward.jobs import job_list, remembered, saved_jobs
from onward.model import Job
from onward.workspace.workspace import Workspace


def find(workspace: Workspace, ids: Sequence[str]) -> dict[str, Job]:
    """Return the job that each of these ids names, if any. A scheduler's bare id will do."""
    jobs, found = job_list.gather(workspace), {}
    for id in ids:
        names = [job for job in jobs if id in (job.id, job.handle, job.handle_id)]
        if names and names[-1].state == job_states.RUNNING and not names[-1].heard:
            raise OnwardError(f"{id} is still running here: stop it first")
        if names:
            found[id] = names[-1]
        elif re.match(r"job-|\w+:\S+$", id):
            raise OnwardError(f"no job has the id {id[:60]}: `onward jobs` lists them")
    return found


def dismiss(workspace: Workspace, job: Job) -> None:
    if job.row:
        _stop_waiting(Workspace(job.root), job.row.tag, job.handle)
    with workspace.store.lock():
        remembered.dismiss(workspace.store, [job.id])


def _stop_waiting(workspace: Workspace, tag: str, handle: str) -> None:
    """Mark the job on its row. If that waits for no other, it stays unfinished."""
    with workspace.store.lock():
        header, ledger, old = edit_row.located(workspace, tag)
        row = old
        if handle in row.jobs:
            row = row._replace(jobs={**row.jobs, handle: saved_jobs.DISMISSED})
        if verdicts.is_under_way(row) and all(sweeps.launched(row).values()):
            row = row._replace(verdict=verdicts.UNFINISHED)
        ledger.rows[ledger.rows.index(old)] = row
        edit_row.save_row(workspace, header, ledger, row)
