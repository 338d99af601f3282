"""What is known of each run on this machine: its command, whether it is alive, and its log.

A run holds a lock while it lives. Unlike a process id, that holds true across sandboxes.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from onward.base import dates, fs, processes
from onward.base.job_states import DIED, ENDED, FAILED, RUNNING, UNKNOWN
from onward.errors import OnwardError
from onward.experiments import log_folders
from onward.model import from_json, to_json
from onward.store.local_state import Local
from onward.store.notes_folder import Store

LOG, LOCK, EXIT = ".out", ".lock", ".exit"  # what follows the id in the names of a run's files


class RunState(NamedTuple):
    id: str = ""  # its experiment's
    command: str = ""
    machine: str = ""
    began: str = ""
    ended: str = ""
    exit_code: int | None = None
    folder: str = ""  # where it was started, from the root
    variables: str = ""  # a hash of those that its scripts name
    score_names: tuple[str, ...] = ()  # to take from its output
    job_log: str = ""  # a pattern for the log of the job that it launches
    host: str = ""  # where that job was sent by `ssh`
    trial: str = ""  # the name for its first row, should that turn out to be one of a sweep's
    is_sweep: bool = False  # that trial had settings of its own


def load(store: Store, id: str) -> RunState | None:
    with suppress(ValueError):
        run = from_json(RunState, Local(store).read("runs", id))
        if run.id == id:
            return run if run.ended else _with_noted_end(store, run)
    return None


def save(store: Store, run: RunState) -> None:
    Local(store).write("runs", run.id, to_json(run))


def save_end(store: Store, id: str, exit_code: int, host: str = "") -> RunState:
    """Record that the run has ended, and return its state until then."""
    run = load(store, id) or RunState(id)
    try:
        save(store, run._replace(ended=dates.now(), exit_code=exit_code, host=host or run.host))
    except OnwardError:  # even a full disk has room for the name of an empty file
        with suppress(OSError), open(_path(store, id, f"{EXIT}{exit_code}"), "wb"):
            pass
        raise
    return run


def _with_noted_end(store: Store, run: RunState) -> RunState:
    folder, prefix = store.path("local", "runs"), fs.safe_name(run.id) + EXIT
    for name in fs.names_in(folder):
        if name.startswith(prefix):
            ended = dates.stamp(os.path.getmtime(os.path.join(folder, name)))
            return run._replace(ended=ended, exit_code=int(name.removeprefix(prefix)))
    return run


def hold(store: Store, id: str) -> int:
    """Take the lock that shows the run to be alive, and return its descriptor."""
    return fs.hold(_path(store, id, LOCK))


def state(store: Store, run: RunState | None) -> str:
    """Return RUNNING, ENDED, FAILED, DIED or UNKNOWN."""
    if run and run.ended:
        return FAILED if run.exit_code else ENDED
    if not run:
        return UNKNOWN
    try:
        if fs.is_held(_path(store, run.id, LOCK)):
            return RUNNING
    except OSError:
        return UNKNOWN
    if not processes.is_this_machine(run.machine):  # whose locks may not reach this one
        return UNKNOWN
    latest = load(store, run.id)  # it may have ended just now
    return state(store, latest) if latest and latest.ended else DIED


def is_running(store: Store, id: str) -> bool:
    return state(store, load(store, id)) == RUNNING


def delete(store: Store, id: str) -> None:
    """Delete the run's record and its log."""
    for folder in log_folders.every(store):
        for name in fs.names_in(folder):
            if name.startswith(f"{fs.safe_name(id)}."):
                os.unlink(os.path.join(folder, name))


def _path(store: Store, id: str, ending: str) -> str:
    return store.path("local", "runs", fs.safe_name(id) + ending)


def log_in(folder: str, id: str) -> str:
    return os.path.join(folder, fs.safe_name(id) + LOG)


def find_log(store: Store, id: str) -> str:
    """Return the path of the run's log, or an empty string if there is none."""
    for folder in log_folders.every(store):
        log = log_in(folder, id)
        if os.path.isfile(log) and not os.path.islink(log):
            return log
    return ""


def logs(store: Store) -> list[str]:
    """Return the path of every log of the project, whichever work tree ran it."""
    return _logs_in(log_folders.every(store))


def _logs_in(folders: list[str]) -> list[str]:
    paths = (os.path.join(folder, name) for folder in folders for name in fs.files_under(folder))
    return [path for path in paths if path.endswith(LOG)]


@contextmanager
def writing_log(log: str) -> Iterator[int]:
    """Yield a descriptor that appends to the log. A lock beside it keeps `move_logs` away."""
    lock_path = log.removesuffix(LOG) + LOCK
    lock = fs.hold(lock_path)
    descriptor = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
        os.close(lock)
        with suppress(OSError):
            os.unlink(lock_path)


def move_logs(store: Store) -> None:
    """Move logs from the work tree and the temporary folder to the user's data folder.

    Never fails: a log that cannot be moved, or is still being written, waits for a later call.
    """
    with suppress(OSError, OnwardError):
        waiting = _logs_in(log_folders.interim(store))
        if not waiting:
            return
        folder = log_folders.make_permanent(store)
        with fs.lock(folder, os.path.join(folder, LOCK), timeout=0):
            for log in waiting:
                lock = log.removesuffix(LOG) + LOCK
                with suppress(OSError):
                    if os.path.isfile(log) and not (os.path.isfile(lock) and fs.is_held(lock)):
                        _move(log, os.path.join(folder, os.path.basename(log)))


def _move(log: str, target: str) -> None:
    os.chmod(log, 0o600)
    with suppress(OSError):
        return os.replace(log, target)
    # It lies on another file system. Delete it only once a whole copy is on the disk.
    import shutil

    draft = f"{target.removesuffix(LOG)}.part{LOG}"  # so named that `forget` finds it after a kill
    try:
        shutil.copy2(log, draft)
        with open(draft, "ab") as file:
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
    return os.unlink(log)


def delete_logs(store: Store) -> None:
    """Delete the project's logs, except those of the experiments in its other work trees."""
    from onward.experiments import ledger_file  # which `move_logs` is spared

    kept: set[str] = set()
    for other in map(Store, store.other_roots):
        for task in other.task_names():
            kept.update(row.id for row in ledger_file.try_load(other, task).rows)
    for folder in log_folders.every(store):
        for name in fs.files_under(folder):
            if name.partition(".")[0] not in kept:
                os.unlink(os.path.join(folder, name))
        with suppress(OSError):
            os.rmdir(folder)
