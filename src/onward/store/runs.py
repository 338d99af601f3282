"""What is known of each run on this machine: its command, its log, and whether it is alive.

A run holds a lock while it lives. Unlike a process id, that holds true across sandboxes.
"""

from contextlib import suppress
from typing import NamedTuple

from onward.base import fs, processes
from onward.base.processes import ENDED, RUNNING, UNKNOWN
from onward.model import from_json, to_json
from onward.store.local import Local
from onward.store.notes import Store

FAILED, DIED = "failed", "died"


class Run(NamedTuple):
    id: str = ""  # its experiment's
    command: str = ""
    machine: str = ""
    began: str = ""
    ended: str = ""
    exit_code: int | None = None


def load(store: Store, id: str) -> Run | None:
    with suppress(ValueError):
        return run if (run := from_json(Run, Local(store).read("runs", id))).id == id else None
    return None


def save(store: Store, run: Run) -> None:
    Local(store).write("runs", run.id, to_json(run))


def log_path(store: Store, id: str) -> str:
    """Not a .log, which `forget` would cut: like a snapshot, it is an exact copy."""
    return store.path("local", "runs", f"{fs.safe_name(id)}.out")


def hold(store: Store, id: str) -> int:
    return fs.hold(_lock_path(store, id))


def state(store: Store, run: Run | None) -> str:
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
