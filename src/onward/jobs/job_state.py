"""How each job stands: the runs of experiments, and the `waiting` notes."""

import os
from collections.abc import Iterator
from contextlib import suppress

from onward.base import dates, fs, processes
from onward.base.text import clip
from onward.experiments import run_state
from onward.model import Entry, Experiment, Job, Ledger, Task
from onward.repo import file_kinds
from onward.store.notes_folder import Store
from onward.vault.file_copies import is_secret_file

TAIL = 8_000  # bytes
LATEST_RUNS = 20


def every(store: Store, task: Task, ledger: Ledger) -> Iterator[Job]:
    """Of the runs that are over, only those that ended after the last checkpoint."""
    if task.header.finished:
        return
    for row in ledger.rows:
        if row.verdict == processes.RUNNING:
            yield of_run(store, row)
    for row in ledger.rows[-LATEST_RUNS:]:
        run = run_state.load(store, row.id) if row.verdict != processes.RUNNING else None
        if run and (not run.ended or run.ended > task.checkpoint.date):
            yield of_run(store, row)
    for entry in task.open_entries("waiting"):
        log = log_of(entry)
        path = os.path.join(store.root, log) if may_read(store.root, log) else ""
        yield _with_log(store, Job(processes.state(entry.process), entry=entry.id), path)


def of_run(store: Store, row: Experiment) -> Job:
    run = run_state.load(store, row.id)
    job = Job(run_state.state(store, run), row, since=run.ended or run.began if run else "")
    return _with_log(store, job, run_state.log_path(store, row.id))


def log_of(entry: Entry) -> str:
    return entry.log or next(
        (each.path for each in entry.anchors if file_kinds.is_log(each.path)), ""
    )


def may_read(root: str, path: str) -> bool:
    """The note may be a stranger's."""
    real = fs.confined(root, path) if path else None
    parts = (fs.relative(real, root) or "").lower().split("/") if real else [".git"]
    return parts[0] not in (".git", ".onward") and not any(map(is_secret_file, (path, *parts)))


def _with_log(store: Store, job: Job, path: str) -> Job:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            file.seek(max(os.path.getsize(path) - TAIL, 0))
            lines = store.scrub(file.read(TAIL).decode(errors="replace")).split("\n")
            last = clip(next(filter(str.strip, reversed(lines)), ""), 200)
            return job._replace(
                log=path, last_line=last, written=dates.stamp(os.path.getmtime(path))
            )
    return job
