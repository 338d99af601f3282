"""The texts that the dead-end guard looks for, in a digest that a hook can read in no time.

It says only whether there may be something to tell; the entries themselves are then read. This is
on every tool hook's path, and imports little.
"""

from __future__ import annotations

import os
import zlib
from contextlib import suppress

from onward.base import fs
from onward.errors import OnwardError
from onward.language import guard_triggers
from onward.repo import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from onward.model import Entry, Json


def part(path: str, entries: Iterable[Entry], since: str = "") -> Json:
    """Make the digest of one file. `since` is its stamp from before it was read."""
    guards = []
    for entry in entries:
        may_have_triggers = entry.match or entry.anchors or "`" in entry.text
        if may_have_triggers and (
            wanted := guard_triggers.patterns(entry) + guard_triggers.places(entry)
        ):
            guards.append([entry.id, entry.stop, entry.until, wanted])
    return {path: [since or fs.stamp(path), guards]}


def read(root: str) -> Json:
    return fs.read_json(_path(root))


def is_current(root: str, digest: Json) -> bool:
    """Tell whether no file has changed. The tasks' folder has a part, so that a new task shows."""
    return os.path.join(root, ".onward", "tasks") in digest and is_unchanged(digest)


def is_unchanged(digest: Json) -> bool:
    try:
        return all(fs.stamp(path) == since for path, (since, _) in digest.items())
    except (TypeError, ValueError):
        return False


def write(root: str, digest: Json) -> None:
    if fs.is_direct(path := _path(root)):
        with suppress(OnwardError):  # then each hook reads the notes, which is only slower
            fs.write_json(path, digest)


def update(root: str, path: str, entries: Iterable[Entry] | None) -> None:
    """Renew one file's part, if a hook has made a digest. Pass None for a finished task."""
    if digest := read(root):
        digest.pop(path, None)
        write(root, digest if entries is None else digest | part(path, entries))


def discard(root: str) -> None:
    if read(root):
        write(root, {})


def read_learnt(root: str) -> Json:
    """Return the digest of what was learnt in the project: empty, if nothing was."""
    return fs.read_json(_learnt_path(root))


def write_learnt(root: str, digest: Json) -> None:
    with suppress(OSError, OnwardError):  # in a sandbox; a hook then sees that it is out of date
        if digest:
            fs.write_json(_learnt_path(root), digest)
        else:
            os.unlink(_learnt_path(root))


def _learnt_path(root: str) -> str:
    """Not in the project's data folder, whose name would cost a hook the loading of a hash."""
    main_tree = locate.main_tree(root)
    name = f"{fs.safe_name(main_tree[-60:])}-{zlib.crc32(fs.encode(main_tree))}.json"
    return os.path.join(fs.user_folder("data"), "guards", name)


def _path(root: str) -> str:
    return os.path.join(root, ".onward", "local", "guards.json")
