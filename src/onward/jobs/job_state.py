"""How each job stands: the runs of experiments, and the `waiting` notes."""

import os
from collections.abc import Iterator
from contextlib import suppress

from onward.base import dates, fs, processes
from onward.base.text import clip
from onward.experiments import run_state
from onward.model import Experiment, Job, Ledger, Task
from onward.repo import file_kinds
from onward.store.notes_folder import Store
from onward.vault.file_copies import is_secret_file

TAIL_BYTES = 8_000
LATEST_RUNS = 20


def every(store: Store, task: Task, ledger: Ledger) -> Iterator[Job]:
    """Yield the task's jobs, leaving out the runs that ended before the last checkpoint."""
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
        named = (anchor.path for anchor in entry.anchors if file_kinds.is_log(anchor.path))
        log = entry.log or next(named, "")  # the one it was given, else one that its text names
        path = os.path.join(store.root, log) if may_read(store.root, log) else ""
        yield _with_log(store, Job(processes.state(entry.process), entry=entry.id), path)


def of_run(store: Store, row: Experiment) -> Job:
    run = run_state.load(store, row.id)
    since = (run.ended or run.began) if run else ""
    job = Job(run_state.state(store, run), row, since=since)
    return _with_log(store, job, run_state.find_log(store, row.id))


def may_read(root: str, path: str) -> bool:
    """Tell whether a log is in the project and is no secret. The note may be a stranger's."""
    real = fs.confined(root, path) if path else None
    if not real:
        return False
    parts = (fs.relative(real, root) or "").lower().split("/")
    return parts[0] not in (".git", ".onward") and not any(map(is_secret_file, (path, *parts)))


def _with_log(store: Store, job: Job, path: str) -> Job:
    """Return the job with its log's path, last line and time, if the log can be read."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            file.seek(max(os.path.getsize(path) - TAIL_BYTES, 0))
            lines = store.scrub(file.read(TAIL_BYTES).decode(errors="replace")).split("\n")
            last_line = next((line for line in reversed(lines) if line.strip()), "")
            written = dates.stamp(os.path.getmtime(path))
            return job._replace(log=path, last_line=clip(last_line, 200), written=written)
    return job
