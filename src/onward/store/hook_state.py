"""What the hooks remember of each conversation.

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


class HookState:
    """What the hooks know of one conversation. Times are seconds since the epoch, 0 for never."""

    def __init__(self, path: str) -> None:
        self.host = self.id = self.root = ""
        self.began = self.seen = 0.0  # its first and its latest hook
        self.closed = 0.0  # when the user left it
        self.recent: list[list[str]] = []  # events, to know one that is delivered again
        self.turns: list[float] = []  # substantive ones, since the last checkpoint or reminder
        self.working = 0.0  # the first tool call since then
        self.edited = 0.0
        self.edited_in: list[str] = []  # folders, which may lie in other work trees
        self.files: dict[str, float] = {}  # when it last edited each, or was about to
        self.shared: list[str] = []  # those that it was told another agent has changed
        self.idle = 0.0  # when those turns were last found to have changed nothing
        self.reminded = self.asked = 0.0
        self.suggested = False  # `onward start`
        self.greeted = False  # by a hook that stands in for the start
        self.compacted = False  # and not yet briefed again
        self.offset = 0  # how far its transcript has been searched for a compaction
        self.spoke = 0.0  # the user's latest prompt, however slight
        self.warned: list[str] = []  # the entries that the guard has told of
        self.routines: list[str] = []  # those of them that come again after the next prompt
        self.refused: dict[str, float] = {}  # and when it last declined a call for each
        self.settings: list[float] = []  # a digest of the config: on, turns, minutes
        self.settings_of = ""  # the sizes and times of the files that it was made from
        fields = vars(self)
        for name, value in fs.read_json(path).items():
            if name in fields and type(value) is type(fields[name]):
                fields[name] = value

    def has_had(self, text: str, id: str, host: str) -> bool:
        """Tell whether this event is a repeat, and remember it if it is not.

        A repeat is replayed with its id, or came just now under another host's name.
        """
        checksum, now = str(zlib.crc32(fs.encode(text))), time.time()
        for old_checksum, old_id, old_host, old_time in self.recent:
            just_now = now - float(old_time) < SAME_MOMENT_SECONDS
            replayed = id == old_id and (bool(id) or just_now)
            if checksum == old_checksum and (replayed or (just_now and old_host != host)):
                return True
        self.recent = [*self.recent, [checksum, id, host, str(now)]][-REMEMBERED:]
        return False

    def has_turns(self, turns: float) -> bool:
        """Return whether that many turns have passed since the last checkpoint. 0 means never."""
        return 0 < turns <= len(self.turns)

    def has_worked(self, minutes: float) -> bool:
        """Return whether it has worked that long since the last checkpoint. 0 means never."""
        return bool(self.working) and 0 < minutes * 60 <= time.time() - self.working

    def save(self, path: str) -> None:
        fs.write_json(path, vars(self))


def folder() -> str:
    return os.path.join(fs.user_folder("data"), "sessions")


def path_of(id: str) -> str:
    """Return the file of a conversation. It names no host, since one may arrive under two."""
    return os.path.join(folder(), fs.safe_name(id) + ".json")


def of(conversation: str) -> HookState:
    """Return the state of the conversation `host:id`."""
    return HookState(path_of(conversation.partition(":")[2]))


def lock(path: str) -> AbstractContextManager[None]:
    return fs.lock(f"{path}.lock", f"{path}.lock", LOCK_SECONDS)


def every(since: float = 0) -> Iterator[HookState]:
    """Yield the state of each conversation that a hook has saved since that time."""
    for name in fs.names_in(folder()):
        path = os.path.join(folder(), name)
        try:
            # A file's time is coarser than the clock.
            if name.endswith(".json") and os.path.getmtime(path) >= since - 2:
                yield HookState(path)
        except OSError:  # pruned meanwhile
            continue


def _of_project(host: str, root: str, since: float) -> list[HookState]:
    return [state for state in every(since) if state.host == host and state.root == root]


def last_prompted(host: str, root: str, since: float) -> str:
    """Return the id of the conversation whose user spoke last, if any has since that time."""
    prompted = [state for state in _of_project(host, root, since) if state.spoke > since]
    return max(prompted, key=lambda state: (state.spoke, state.id)).id if prompted else ""


def close_latest(host: str, root: str, successor: str) -> None:
    """Close the conversation that was last seen here: a /clear ends it, with or without a hook."""
    recent = _of_project(host, root, since=time.time() - 3600)
    others = [state for state in recent if state.id != successor]
    cleared = max(others, key=lambda state: state.seen, default=None)
    if cleared and not cleared.closed:
        cleared.closed = time.time()
        cleared.save(path_of(cleared.id))


def delete(root: str) -> None:
    """Delete the states of this project's conversations."""
    for name in fs.names_in(folder()):
        path = os.path.join(folder(), name)
        if name.endswith(".json") and HookState(path).root == root:
            os.unlink(path)


def prune() -> None:
    """Delete old states. A lock file is never written to, so it goes by the age of its state."""
    names = os.listdir(folder())
    fs.clear_drafts(folder(), names)
    for name in names:
        path = os.path.join(folder(), name)
        if name.endswith(".json") and os.path.getmtime(path) < time.time() - KEEP_SECONDS:
            os.unlink(path)
            os.unlink(f"{path}.lock")
