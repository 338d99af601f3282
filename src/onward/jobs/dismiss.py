"""Dismiss a job that has no note of its own: `resolve` with its id or its handle."""

import re
from collections.abc import Sequence

from onward.base import job_states
from onward.errors import OnwardError
from onward.experiments import verdicts
from onward.jobs import job_list, remembered, saved_jobs, take_results
from onward.model import Job
from onward.workspace.workspace import Workspace


def find(workspace: Workspace, ids: Sequence[str]) -> dict[str, Job]:
    """Return the job that each of these ids names, if any. A scheduler's bare id will do."""
    jobs, found = job_list.gather(workspace), {}
    for id in ids:
        names = [job for job in jobs if id in (job.id, job.handle, job.handle.partition(":")[2])]
        if names and names[-1].state == job_states.RUNNING and not names[-1].heard:
            raise OnwardError(f"{id} is still running here: stop it first")
        if names:
            found[id] = names[-1]
        elif re.match(r"job-|\w+:\S+$", id):
            raise OnwardError(f"no job has the id {id[:60]}: `onward jobs` lists them")
    return found


def dismiss(workspace: Workspace, job: Job) -> None:
    if job.row:
        states = {job.handle: saved_jobs.DISMISSED} if job.handle in job.row.jobs else {}
        take_results.mark(Workspace(job.root), job.row, states, verdicts.UNFINISHED)
    with workspace.store.lock():
        remembered.dismiss(workspace.store, [job.id])
