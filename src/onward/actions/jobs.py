"""Ask the schedulers how the jobs stand, remember the answers, and list every task's jobs."""

import time
from collections.abc import Iterator, Sequence

from onward.base import dates, job_states
from onward.base.text import inline
from onward.brief import jobs as job_wording
from onward.errors import OnwardError
from onward.experiments import analysis, ledger_file, submissions
from onward.jobs import ask_schedulers, job_list, log_tail, remembered, take_results
from onward.language.scheduler_answers import SUBMISSION, can_be_asked
from onward.model import Job, Json
from onward.workspace.workspace import Reply, Workspace


def jobs(workspace: Workspace) -> Reply:
    store = workspace.store
    found = job_list.gather(workspace)
    answers, problems, unanswered = ask_schedulers.ask(
        _to_ask(workspace, found), store.config.slurm_host
    )
    if answers:
        try:
            with store.lock():
                remembered.add_answers(store, answers)
        except OnwardError as error:
            raise OnwardError(f"the schedulers' answers could not be kept: {error}") from None
        found = job_list.gather(workspace)
    done, doubts = take_results.of_every_row(found, unanswered)

    found = [*filter(_is_worth_listing, job_list.every(workspace)), *_being_scored(workspace)]
    found = [log_tail.with_log(store, job) for job in found]
    lines = []
    for task in dict.fromkeys(job.task for job in found):
        lines.append(f"## {inline(task) or 'Of no task'}")
        lines += [f"- {job_wording.line(job)}" for job in found if job.task == task]
    if done:
        lines += ["## Taken into the ledger", *(f"- {line}" for line in done)]
    problems = list(map(store.scrub, [*problems, *doubts]))
    data = {"jobs": list(map(_as_json, found)), "problems": problems}
    return Reply("\n".join(lines) or "No job is known.", data, warnings=problems)


def _to_ask(workspace: Workspace, jobs: Sequence[Job]) -> list[Job]:
    """Return the jobs whose end no scheduler has confirmed. A transcript may be misread."""
    answers = remembered.answers([workspace.store])
    ends = {one.handle: one.date for one in answers if one.state in job_states.OVER}
    return [
        job
        for job in jobs
        if not (job.state in job_states.OVER and ends.get(job.handle, "") >= job.began)
        if not (job.row and job.row.jobs.get(job.handle))
    ]


def _is_worth_listing(job: Job) -> bool:
    if job.entry or job_wording.is_awaited(job):
        return True
    if job.state in job_states.OVER:
        return time.time() - dates.seconds(job.heard) < job_list.WEEK
    return can_be_asked(job.handle) or not job_list.is_stale(job)


def _being_scored(workspace: Workspace) -> Iterator[Job]:
    for header in workspace.open_tasks():
        for row in analysis.analyse(ledger_file.try_load(workspace.store, header.name)).waiting:
            sent = dates.normalised(submissions.sent_at(row))
            handle = f"{SUBMISSION}:{row.submission.get('ref', '')}"
            job = Job(row.tag, job_states.QUEUED, header.name, row=row, handle=handle)
            yield job_list.unknown_if_stale(job._replace(began=sent, heard=sent))


def _as_json(job: Job) -> Json:
    what = job.row.change if job.row else job.command
    return {
        "id": job.id,
        "task": job.task or None,
        "what": job.entry.text if job.entry else what,
        "where": job_wording.place(job) or "this machine",
        "state": "unknown" if job.state == job_states.UNKNOWN else job.state,
        "detail": job.detail or None,
        "as_of": job.heard or dates.now(),
        "experiment": job.row and job.row.n,
        "command": job.command or None,
        "log": job.log or None,
        "last_line": job.last_line or None,
    }
