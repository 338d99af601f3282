"""Tick a step, clear a blocker, retire a rule or a check, or dismiss a job or the user's words."""

import re
from collections.abc import Sequence

from onward.base.text import inline
from onward.model import CANCELLED, Header, Task
from onward.tasks.edit_task import changing
from onward.tasks.resolve_entry import resolve_ids
from onward.workspace import task_choice, user_input
from onward.workspace.workspace import Reply, Workspace

JOB_ID = r"(?:job-|exp-|raysubmit_|slurm:|ray:|kaggle:|tmux:)\S+|\d+"


def resolve(
    workspace: Workspace, ids: Sequence[str], why: str = "", *, cancel: bool = False
) -> Reply:
    why = user_input.clean(workspace, why, "--why")
    if cancel:
        why = f"{CANCELLED}: {why}" if why else CANCELLED
    jobs = {}
    if maybe_jobs := [id for id in ids if re.fullmatch(JOB_ID, id)]:
        from onward.jobs import dismiss  # loads the conversations and the experiments

        jobs = dismiss.find(workspace, maybe_jobs)
    notes = [job.entry.id for job in jobs.values() if job.entry]
    reply = _resolve(workspace, [*(id for id in ids if id not in jobs), *notes], why)
    lines = reply.text.splitlines()
    for job in (job for job in jobs.values() if job.row or not job.entry):
        dismiss.dismiss(workspace, job)
        lines.append(f"Dismissed the job {inline(job.id)}. It was not stopped.")
        reply.data["resolved"].append(job.id)
    return reply._replace(text="\n".join(lines))


def _resolve(workspace: Workspace, ids: Sequence[str], why: str) -> Reply:
    if not ids:
        return Reply("", {"task": None, "resolved": []})
    shared = workspace.project_and_learnt()
    are_shared = all(any(entry.id.startswith(id.lower()) for entry in shared) for id in ids)
    if are_shared and not task_choice.own_task(workspace):
        with workspace.store.lock():
            task = Task(Header())  # the project's memory needs no task
            done = resolve_ids(workspace, task, ids, why)
    else:
        with changing(workspace) as task:
            done = resolve_ids(workspace, task, ids, why)
    of_project = {entry.id for entry in shared} - {entry.id for entry in task.entries}
    lines = [
        f"In {'project memory' if id in of_project else task.name}: {what}"
        for id, what in done.items()
    ]
    return Reply("\n".join(lines), {"task": task.name or None, "resolved": list(done)})
