"""The jobs that a task's own files name: its runs, what they launched, and its `waiting` notes."""

import os
from collections.abc import Iterator

from onward.base import dates, job_states, processes
from onward.base.job_states import QUEUED, UNKNOWN
from onward.experiments import job_logs, run_state, sweeps, verdicts
from onward.experiments.run_state import RunState
from onward.language.scheduler_answers import SLURM, can_be_asked
from onward.model import Entry, Experiment, Job, Ledger
from onward.repo import file_kinds
from onward.store.notes_folder import Store

LATEST_RUNS = 20  # of which even those that are over are jobs
DISMISSED = "dismissed"  # as a job's last state on its row


def of_ledger(store: Store, ledger: Ledger) -> Iterator[Job]:
    first_trials = {sweeps.run_id(row) for row in ledger.rows if row.jobs and sweeps.is_rest(row)}
    latest = {row.id for row in ledger.rows[-LATEST_RUNS:]}
    for row in ledger.rows:
        is_open = verdicts.is_under_way(row) or (
            row.jobs and not all(sweeps.launched(row).values())
        )
        if (is_open or row.id in latest) and row.id not in first_trials:
            yield from of_row(store, row)


def of_row(store: Store, row: Experiment) -> Iterator[Job]:
    """Yield each job that the run launched, or else the run itself, if it was not only logged."""
    record = run_state.load(store, sweeps.run_id(row))
    run, launched = record or RunState(), sweeps.launched(row)
    began = run.began or dates.normalised(row.date)
    job = Job(row.tag, row=row, command=run.command, host=run.host, began=began)
    for handle, last_state in launched.items():
        if last_state == DISMISSED:
            continue
        state = QUEUED if can_be_asked(handle) else UNKNOWN
        yield job._replace(
            id=handle if len(launched) > 1 else row.tag,
            handle=handle,
            state=last_state if last_state in job_states.OVER else state,
            heard=run.ended or began,
            log=log_pattern(store, run, handle),
        )
    if not launched and (record or verdicts.is_under_way(row)):
        state = run_state.state(store, record)
        heard = "" if state == job_states.RUNNING else run.ended or began
        yield job._replace(
            state=state, heard=heard, log=run_state.find_log(store, sweeps.run_id(row))
        )


def log_pattern(store: Store, run: RunState, handle: str) -> str:
    is_local_slurm = handle.startswith(SLURM) and not run.host
    default = os.path.join(run.folder, job_logs.SLURM_DEFAULT) if is_local_slurm else ""
    return os.path.join(store.root, run.job_log or default) if run.job_log or default else ""


def of_note(store: Store, entry: Entry) -> Job:
    named = (anchor.path for anchor in entry.anchors if file_kinds.is_log(anchor.path))
    log = entry.log or next(named, "")  # the one it was given, else one that its text names
    state = processes.state(entry.process)
    job = Job(
        entry.id, state, entry=entry, began=entry.date, log=log and os.path.join(store.root, log)
    )
    if state != UNKNOWN:
        return job
    return job._replace(heard=entry.date, handle=entry.job if can_be_asked(entry.job) else "")
