"""What is known of each run on this machine: its command, its log, and whether it is alive.

A run holds a lock while it lives. Unlike a process id, that holds true across sandboxes.
"""

import os
from contextlib import suppress
from typing import NamedTuple

from onward.base import dates, fs, processes
from onward.base.processes import ENDED, RUNNING, UNKNOWN
from onward.model import from_json, to_json
from onward.store.local_state import Local
from onward.store.notes_folder import Store

FAILED, DIED = "failed", "died"


class RunState(NamedTuple):
    id: str = ""  # its experiment's
    command: str = ""
    machine: str = ""
    began: str = ""
    ended: str = ""
    exit_code: int | None = None


def load(store: Store, id: str) -> RunState | None:
    with suppress(ValueError):
        if (run := from_json(RunState, Local(store).read("runs", id))).id == id:
            return run if run.ended else _with_noted_end(store, run)
    return None


def note_end(store: Store, id: str, exit_code: int) -> None:
    """In the name of an empty file, for which even a full disk has room."""
    with suppress(OSError), open(store.path("local", "runs", f"{_exit(id)}{exit_code}"), "wb"):
        pass


def _with_noted_end(store: Store, run: RunState) -> RunState:
    for name in fs.names_in(folder := store.path("local", "runs")):
        if name.startswith(_exit(run.id)):
            ended = dates.stamp(os.path.getmtime(os.path.join(folder, name)))
            return run._replace(ended=ended, exit_code=int(name.removeprefix(_exit(run.id))))
    return run


def _exit(id: str) -> str:
    return f"{fs.safe_name(id)}.exit"


def save(store: Store, run: RunState) -> None:
    Local(store).write("runs", run.id, to_json(run))


def log_path(store: Store, id: str) -> str:
    return store.path("local", "runs", f"{fs.safe_name(id)}.out")


def logs(store: Store) -> list[str]:
    folder = store.path("local", "runs")
    return [os.path.join(folder, name) for name in fs.files_under(folder) if name.endswith(".out")]


def delete(store: Store, id: str) -> None:
    for name in fs.names_in(folder := store.path("local", "runs")):
        if name.startswith(f"{fs.safe_name(id)}."):
            os.unlink(os.path.join(folder, name))


def hold(store: Store, id: str) -> int:
    return fs.hold(_lock_path(store, id))


def state(store: Store, run: RunState | None) -> str:
    if run and run.ended:
        return FAILED if run.exit_code else ENDED
    if not run or run.machine != processes.machine():
        return UNKNOWN
    try:
        if fs.is_held(_lock_path(store, run.id)):
            return RUNNING
    except OSError:
        return UNKNOWN
    last = load(store, run.id)  # it may have ended just now
    return state(store, last) if last and last.ended else DIED


def _lock_path(store: Store, id: str) -> str:
    return log_path(store, id).removesuffix("out") + "lock"
