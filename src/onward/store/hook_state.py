"""What the hooks remember of each conversation, and their log.

It lies in the user's data folder, so that hooks write nothing into a project without a task. This
is on every hook's path, and imports little.
"""

from __future__ import annotations

import os
import time
import zlib

from onward.base import fs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from contextlib import AbstractContextManager

KEEP_SECONDS = 30 * 86_400
LOCK_SECONDS = 5
REMEMBERED = 128  # events
SAME_MOMENT_SECONDS = 10
OFF = ("off", "0", "false")  # values of the variable ONWARD
MAX_LOG_BYTES = 64 * 2**10


class HookState:
    """Times are seconds since the epoch, and 0 for never."""

    def __init__(self, path: str) -> None:
        self.host = self.id = self.root = ""
        self.began = self.seen = 0.0  # its first and its latest hook
        self.closed = 0.0  # when the user left it
        self.recent: list[list[str]] = []  # events, to know one that is delivered again
        self.turns: list[float] = []  # substantive ones, since the last checkpoint or reminder
        self.working = 0.0  # the first tool call since then
        self.edited = 0.0
        self.edited_in: list[str] = []  # folders, which may lie in other work trees
        self.idle = 0.0  # when those turns were last found to have changed nothing
        self.reminded = self.asked = 0.0
        self.suggested = False  # `onward start`
        self.greeted = False  # by a hook that stands in for the start
        self.compacted = False  # and not yet briefed again
        self.offset = 0  # how far its transcript has been searched for a compaction
        self.spoke = 0.0  # the user's latest prompt, however slight
        self.warned: list[str] = []  # the entries that the guard has told of
        self.refused: dict[str, float] = {}  # and when it last declined a call for each
        self.settings: list[float] = []  # a digest of the config: on, turns, minutes
        self.settings_of = ""  # the sizes and times of the files that it was made from
        fresh, stored = vars(self), fs.read_json(path)
        fresh.update({k: v for k, v in stored.items() if type(v) is type(fresh.get(k))})

    def has_had(self, text: str, id: str, host: str) -> bool:
        """Whether this is a repeat: replayed with its id, or just now under another host's name."""
        checksum, now = str(zlib.crc32(fs.encode(text))), time.time()
        for old_checksum, old_id, old_host, old_time in self.recent:
            just_now = now - float(old_time) < SAME_MOMENT_SECONDS
            replayed = id == old_id and (bool(id) or just_now)
            if checksum == old_checksum and (replayed or (just_now and old_host != host)):
                return True
        self.recent = [*self.recent, [checksum, id, host, str(now)]][-REMEMBERED:]
        return False

    def save(self, path: str) -> None:
        fs.write_json(path, vars(self))


def folder() -> str:
    return os.path.join(fs.user_folder("data"), "sessions")


def path_of(id: str) -> str:
    """By id alone, because one conversation may arrive under two hosts' names."""
    return os.path.join(folder(), fs.safe_name(id) + ".json")


def lock(path: str) -> AbstractContextManager[None]:
    return fs.lock(f"{path}.lock", f"{path}.lock", LOCK_SECONDS)


def every(since: float = 0) -> Iterator[HookState]:
    for name in fs.names_in(folder()):
        path = os.path.join(folder(), name)
        try:
            # A file's time is coarser than the clock.
            if name.endswith(".json") and os.path.getmtime(path) >= since - 2:
                yield HookState(path)
        except OSError:  # pruned meanwhile
            continue


def last_prompted(host: str, root: str, since: float) -> str:
    """The id of the conversation whose user spoke last, if any has since then."""
    here = (each for each in every(since) if (each.host, each.root) == (host, root))
    return max(((s.spoke, s.id) for s in here if s.spoke > since), default=(0, ""))[1]


def close_latest(host: str, root: str, successor: str) -> None:
    """A /clear ends the conversation that was last seen here, whether or not a hook said so."""
    here = (s for s in every(time.time() - 3600) if (s.host, s.root) == (host, root))
    cleared = max((s for s in here if s.id != successor), key=lambda s: s.seen, default=None)
    if cleared and not cleared.closed:
        cleared.closed = time.time()
        cleared.save(path_of(cleared.id))


def delete(root: str) -> None:
    for name in fs.names_in(folder()):
        if name.endswith(".json") and HookState(path := os.path.join(folder(), name)).root == root:
            os.unlink(path)


def prune() -> None:
    """A lock file is never written to, so it goes by the age of its session."""
    fs.clear_drafts(folder(), names := os.listdir(folder()))
    for name in names:
        path = os.path.join(folder(), name)
        if name.endswith(".json") and os.path.getmtime(path) < time.time() - KEEP_SECONDS:
            os.unlink(path)
            os.unlink(f"{path}.lock")


def log_path(root: str) -> str:
    """In the project once it has a task, unless a link there could lead somewhere else."""
    local = os.path.join(root, ".onward", "local", "hooks.log")
    has_tasks = root and os.path.isdir(os.path.join(root, ".onward", "tasks"))
    is_plain = has_tasks and fs.is_direct(local)
    return local if is_plain else os.path.join(fs.user_folder("data"), "hooks.log")


def log(root: str, line: str) -> None:
    path = log_path(root)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if os.path.exists(path) and os.path.getsize(path) > MAX_LOG_BYTES:
        os.replace(path, f"{path}.old")
    with open(path, "ab") as file:
        file.write(fs.encode(f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())} {line}\n"))
