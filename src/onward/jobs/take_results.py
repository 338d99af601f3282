"""Bring the end of a scheduler's job to its row, with the scores from its log."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from onward.base import job_states
from onward.base.text import listing
from onward.errors import OnwardError
from onward.experiments import (
    job_logs,
    ledger_file,
    objective,
    printed_scores,
    run_state,
    run_supervisor,
    sweeps,
    verdicts,
)
from onward.experiments.add_row import Launch
from onward.experiments.run_state import RunState
from onward.experiments.run_supervisor import Ending
from onward.jobs import clients, log_tail
from onward.language.scheduler_answers import RAY
from onward.model import Experiment, Job
from onward.store.notes_folder import Store

BY_HAND = "Give its score or its status with `onward experiment set`"
TRACEBACK = "Traceback (most recent call last)"


def of_every_row(jobs: Sequence[Job], unanswered: Collection[str]) -> tuple[list[str], list[str]]:
    """Settle each row whose jobs are all over. Return what was done, and what could not be."""
    by_row: dict[str, tuple[Experiment, list[Job]]] = {}
    for job in jobs:
        if job.row and job.handle:
            by_row.setdefault(job.row.id, (job.row, []))[1].append(job)
    lines, problems = [], []
    for row, own in by_row.values():
        if all(sweeps.launched(row).values()) or not all(
            j.state in job_states.OVER and j.handle not in unanswered for j in own
        ):
            continue
        try:
            said, doubts = _settle(row, own, jobs)
        except OnwardError as error:
            said, doubts = [], [str(error)]
        lines += said
        problems += [f"#{row.n} of {own[0].task}: {doubt}" for doubt in doubts]
    return lines, problems


def _settle(row: Experiment, own: list[Job], every: Sequence[Job]) -> tuple[list[str], list[str]]:
    store = Store(own[0].root)
    task, states = store.header(own[0].task), {job.handle: job.state for job in own}
    run = run_state.load(store, sweeps.run_id(row)) or RunState()
    is_awaited, verdict = verdicts.is_under_way(row), _verdict(own)
    taken = printed_scores.Taken({}, [])
    chosen = objective.setting(ledger_file.load(store, task.name), objective.OBJECTIVE)
    wanted = run.score_names or ([chosen] if chosen and not sweeps.is_rest(row) else [])
    names = [name for name in wanted if name.casefold() not in map(str.casefold, row.metrics)]
    if names and not verdict:  # a job that was cut short has printed no final score
        try:
            taken = printed_scores.read(
                _unless_crashed(_log_lines(store, own, every), names), names
            )
        except OnwardError:
            if is_awaited:  # otherwise the user has judged it already
                raise
    ending = Ending(int(bool(verdict)), verdict if is_awaited else "", taken.metrics, states)
    reply = run_supervisor.end(Launch(task.id, sweeps.run_id(row), store.root), ending)
    return reply.text.splitlines(), list(map(store.scrub, taken.problems))


def _verdict(own: Sequence[Job]) -> str:
    for job in own:
        if job.state in (job_states.FAILED, job_states.DIED):
            return f"crash: {job.detail or f'{job.handle} {job.state}'}"
    return verdicts.CANCELLED if any(job.state == job_states.CANCELLED for job in own) else ""


def _unless_crashed(lines: Iterable[str], names: Sequence[str]) -> Iterator[str]:
    """Pass the lines on. A batch script may end well although its training has not."""
    patterns = [rf"(?i){re.escape(name)}\W{{1,4}}\d" for name in names]
    has_crashed = False
    for line in lines:
        if TRACEBACK in line:
            has_crashed = True
        elif has_crashed and any(re.search(score, line) for score in patterns):
            has_crashed = False
        yield line
    if has_crashed:
        raise OnwardError(f"its log has a traceback after the last score. {BY_HAND}")


def _log_lines(store: Store, own: Sequence[Job], every: Sequence[Job]) -> Iterator[str]:
    """Yield the lines of the row's one log. Raise an OnwardError if it is not surely its own."""
    job = own[0]
    if job.kind == RAY and len(own) == 1:
        printed = clients.run(["ray", "job", "logs", job.handle_id])
        if printed.status:
            raise OnwardError(f"ray gave no log: {printed.complaint}")
        yield from printed.output.split("\n")
        return
    paths = [path for one in own for path in log_tail.log_files(one)]
    if not paths:
        raise OnwardError(f"it has ended, but its log was not found on this machine. {BY_HAND}")
    if len(paths) > 1:
        names = listing([os.path.basename(path) for path in paths], 4)
        raise OnwardError(f"it has several logs ({names}), and so no one score. {BY_HAND}")
    if not job_logs.may_read(store, paths[0]):
        raise OnwardError(f"its log, {paths[0]}, may not be read: {job_logs.ALLOW}. {BY_HAND}")
    for other in every:
        is_meanwhile = other.state not in job_states.OVER or other.heard >= job.began
        if (
            other.handle not in ("", job.handle)
            and is_meanwhile
            and paths[0] in log_tail.log_files(other)
        ):
            raise OnwardError(f"its log is also that of {other.handle}. {BY_HAND}")
    with open(paths[0], "rb") as log:
        yield from printed_scores.lines_of(log)
