"""The jobs that transcripts show to have been launched, and the later news of any job."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from onward.base import job_states
from onward.base.job_states import UNKNOWN
from onward.conversations.turn_types import ToolCall
from onward.experiments import job_logs
from onward.jobs.remembered import Answer
from onward.language import job_commands
from onward.language.job_commands import EVERY_SLURM_JOB, MATCHING, PROCESS, TMUX
from onward.language.scheduler_answers import SLURM, SUBMISSION, Sign
from onward.model import Job, derived_id

PREFIX = "job-"
BACKGROUND = "background"  # the kind of a command that the agent's host runs, and tells the end of


def launches(call: ToolCall) -> Iterator[Job]:
    signs = [sign for sign in job_commands.from_text(call.address) if sign.launch]
    if call.is_detached and not signs and "experiment run" not in call.text:
        signs = [Sign(f"{BACKGROUND}:", UNKNOWN, launch=call.text)]
    for at, sign in enumerate(signs):
        id = PREFIX + derived_id(call.date, sign.launch, str(at))[:5]
        job = Job(id, sign.state, command=sign.launch, handle=sign.handle, host=sign.host)
        yield job._replace(began=call.date, heard=call.date, log=_log(job, call.folder))


def _log(job: Job, folder: str) -> str:
    if job.host or not os.path.isabs(folder) or re.search(r"\bcd ", job.command):
        return ""
    if job.kind == SLURM:
        words = job.command.split()
        if any(word.startswith(("/", "..")) for word in words):  # a script outside is not read
            return os.path.join(folder, job_logs.SLURM_DEFAULT)
        return os.path.normpath(job_logs.of_sbatch(words, folder))
    target = re.search(r"(?<![2<])> *([\w./-]+)", job.command) if job.kind == PROCESS else None
    return os.path.join(folder, target[1]) if target else ""


def latest_of_each(jobs: Iterable[Job]) -> list[Job]:
    """Keep the last launch of a handle, such as a kernel that is pushed again, or of a command."""
    latest: dict[object, Job] = {}
    for job in jobs:
        key: object = job.host, job.handle
        if job.kind == PROCESS or job.handle.endswith(":"):
            key = job.id if job.kind == SUBMISSION else job.command
        latest.pop(key, None)
        latest[key] = job
    return list(latest.values())


class News:
    """All that transcripts and `onward jobs` have heard of jobs, in its order."""

    def __init__(
        self, calls: Iterable[ToolCall], answers: Sequence[Answer], runs: Iterable[Job] = ()
    ) -> None:
        dated = [(call.date, s) for call in calls for s in job_commands.from_text(call.address)]
        dated += [(one.date, Sign(one.handle, one.state, one.detail)) for one in answers]
        dated += [(job.began, Sign(job.handle, job.state, launch=job.id)) for job in runs]
        dated.sort(key=lambda pair: pair[0])
        self._logs = {one.handle: one for one in answers if one.log}
        self._by_handle: dict[str, list[tuple[int, str, Sign]]] = {}
        for order, (date, sign) in enumerate(dated):
            key = MATCHING if sign.handle.startswith(MATCHING) else sign.handle
            self._by_handle.setdefault(key, []).append((order, date, sign))

    def applied(self, job: Job) -> Job:
        """Return the job in the state that was last heard of since it began."""
        keys = [] if job.handle.endswith(":") else [job.handle]
        if job.kind == SLURM:
            keys.append(EVERY_SLURM_JOB)
        elif job.kind in (PROCESS, BACKGROUND):
            keys.append(MATCHING)
        for _, date, sign in sorted(item for key in keys for item in self._by_handle.get(key, ())):
            # What the launching command stopped was an earlier job.
            is_before = date == job.began and (sign.launch or sign.state == job_states.CANCELLED)
            if date >= job.began and not is_before and _is_about(sign, job):
                job = _after(job, sign, date)
        told = self._logs.get(job.handle)
        return job._replace(log=told.log) if told and told.date >= job.began else job


def _is_about(sign: Sign, job: Job) -> bool:
    if sign.handle.startswith(MATCHING):
        return sign.host == job.host and sign.handle.partition(":")[2] in job.command
    if sign.handle == EVERY_SLURM_JOB or job.kind in (PROCESS, TMUX):
        return sign.host == job.host
    return True


def _after(job: Job, sign: Sign, date: str) -> Job:
    if sign.launch and job.row and job.kind != SLURM:
        # Its name now stands for a newer job, whose result must not come to this row.
        if job.state not in job_states.OVER:
            job = job._replace(state=UNKNOWN, detail="launched again since")
        return job._replace(handle=f"{job.kind}:")
    is_nameless = job.handle.endswith(":")
    if (sign.launch and job.row) or (is_nameless and not sign.handle.startswith(MATCHING)):
        return job
    is_only_gone = sign.state in (UNKNOWN, job_states.CANCELLED)
    if job.state in job_states.OVER and (is_only_gone or sign.state == job.state):
        return job._replace(detail=job.detail or (sign.detail if sign.state == job.state else ""))
    if sign.state == UNKNOWN and not sign.launch:
        # That is no news, so `heard` stays, and the job leaves the brief in time.
        was = f"it was {job.state}" if job.state != UNKNOWN else job.detail.partition("; ")[2]
        return job._replace(state=UNKNOWN, detail="; ".join(filter(None, (sign.detail, was))))
    return job._replace(state=sign.state, detail=sign.detail, heard=date)
