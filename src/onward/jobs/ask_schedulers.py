"""Ask Slurm, Ray and Kaggle how their jobs stand."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from onward.base import dates, job_states
from onward.base.job_states import UNKNOWN
from onward.errors import OnwardError
from onward.jobs import clients
from onward.jobs.remembered import Answer
from onward.language import scheduler_answers
from onward.language.scheduler_answers import GONE, KAGGLE, RAY, SLURM, Sign, can_be_asked
from onward.model import Job

STATUS = {RAY: ("ray", "job", "status"), KAGGLE: ("kaggle", "kernels", "status")}
HOW_TO_REACH = {
    SLURM: 'to ask Slurm on {0}, set jobs.ssh = "{0}" in your own config.toml',
    RAY: "to ask Ray on {0}, set RAY_ADDRESS to that",
}
NO_SUCH_JOB = r"Invalid job id|does not exist|\b404\b"
IDS_AT_ONCE = 200
MOST_LOGS = 20  # that `scontrol` is asked for, one at a time


class Asked(NamedTuple):
    answers: list[Answer]
    problems: list[str]  # why some jobs have no answer
    unanswered: set[str]  # the handles of those whose scheduler failed this time


def ask(jobs: Sequence[Job], slurm_host: str) -> Asked:
    """Ask about these jobs. A scheduler that fails is asked no further."""
    asked = Asked([], [], set())
    reached = {SLURM: slurm_host.rpartition("@")[2], RAY: os.environ.get("RAY_ADDRESS", "")}
    for kind in (SLURM, RAY, KAGGLE):
        own = [job for job in jobs if job.kind == kind and can_be_asked(job.handle)]
        if kind in reached:  # another cluster may well have a job with the same id
            for host in sorted({job.host for job in own} - {"", reached[kind]}):
                asked.problems.append(HOW_TO_REACH[kind].format(host))
            own = [job for job in own if job.host in ("", reached[kind])]
        handles = list(dict.fromkeys(job.handle for job in own))
        try:
            for answer in _slurm(own, slurm_host) if kind == SLURM else _one_by_one(handles):
                asked.answers.append(answer)
        except clients.NotInstalled as error:  # so nobody can learn their state here
            asked.answers.extend(Answer(one, dates.now(), UNKNOWN, str(error)) for one in handles)
            asked.problems.append(str(error))
        except OnwardError as error:
            asked.unanswered.update(set(handles) - {answer.handle for answer in asked.answers})
            asked.problems.append(f"{error}. Its jobs are shown as they were last known")
    return asked


def _slurm(jobs: Sequence[Job], host: str) -> Iterator[Answer]:
    ids = list(dict.fromkeys(job.handle_id for job in jobs))
    told: dict[str, Sign] = {}
    for start in range(0, len(ids), IDS_AT_ONCE):
        told |= _slurm_states(ids[start : start + IDS_AT_ONCE], host)
    # Slurm knows a log's place only until some minutes after the job's end.
    unplaced = [job.handle for job in jobs if job.handle in told and "%" in (job.log or "%")]
    for handle in dict.fromkeys(job.handle for job in jobs):
        sign = told.get(handle, Sign(handle, UNKNOWN, GONE))
        log = _slurm_log(handle) if handle in unplaced[-MOST_LOGS:] and not host else ""
        yield Answer(handle, dates.now(), sign.state, sign.detail, log)


def _slurm_states(ids: list[str], host: str) -> dict[str, Sign]:
    """Ask the queue, and then the accounts, which not every cluster keeps, for the rest."""
    queue = clients.run(
        ["squeue", "-h", "-t", "all", "-j", ",".join(ids), "-o", "%i|%T"], host=host
    )
    if queue.status and not re.search(NO_SUCH_JOB, queue.errors + queue.output):
        raise OnwardError(f"squeue failed: {queue.complaint}")
    told = {sign.handle: sign for sign in scheduler_answers.slurm_reports(queue.output)}
    live = {handle for handle, sign in told.items() if sign.state in job_states.LIVE}
    # The queue may have forgotten an array's first tasks, and one of those may have failed.
    if rest := [id for id in ids if f"{SLURM}:{id}" not in live]:
        with suppress(clients.NotInstalled):
            question = ["sacct", "-n", "-P", "-X", "-j", ",".join(rest), "-o", "JobID,State"]
            for sign in scheduler_answers.slurm_reports(clients.run(question, host=host).output):
                if sign.state in job_states.OVER or sign.handle not in told:  # the accounts lag
                    told[sign.handle] = sign
    return told


def _slurm_log(handle: str) -> str:
    """Return the path of a job's log, unless it is an array, which has one for each task."""
    with suppress(clients.NotInstalled):
        shown = clients.run(["scontrol", "show", "job", handle.partition(":")[2]]).output
        if "ArrayJobId=" not in shown:
            return "".join(re.findall(r"(?m)^ *StdOut=(.+)", shown)[:1])
    return ""


def _one_by_one(handles: Sequence[str]) -> Iterator[Answer]:
    for handle in handles:
        kind, _, id = handle.partition(":")
        printed = clients.run([*STATUS[kind], id])
        text = f"{printed.output}\n{printed.errors}"
        if told := [sign for sign in scheduler_answers.reports(text) if sign.handle == handle]:
            yield Answer(handle, dates.now(), told[0].state)
        elif re.search(NO_SUCH_JOB, text):
            yield Answer(handle, dates.now(), UNKNOWN, GONE)
        else:
            raise OnwardError(f"{kind} gave no state for {id}: {printed.complaint}")
