"""The user's projects, and where hosts have been seen to keep transcripts: a file for each path.

A second account moves a host's transcripts by a variable, which only its own hooks and shells have.
"""

import os
from collections.abc import Iterable
from contextlib import suppress

from onward.base import fs
from onward.errors import OnwardError
from onward.model import derived_id
from onward.store import hook_state


def add_project(root: str) -> None:
    """Note the project. If a sandbox forbids that, the hooks outside it have seen the project."""
    with suppress(OnwardError):
        _add(_folder("projects"), root)


def remove_project(root: str) -> None:
    with suppress(OSError):
        os.unlink(os.path.join(_folder("projects"), derived_id(root)))


def projects() -> set[str]:
    roots = {state.root for state in hook_state.every()}.union(_paths(_folder("projects")))
    return {root for root in roots if root and os.path.isdir(os.path.join(root, ".onward"))}


def add_transcript_places(host: str, places: Iterable[str]) -> None:
    for place in places:
        _add(_folder("profiles", host), place)


def transcript_places(host: str) -> list[str]:
    return _paths(_folder("profiles", host))


def _add(folder: str, path: str) -> None:
    if not os.path.exists(file := os.path.join(folder, derived_id(path))):
        fs.replace_file(file, os.fsencode(path), mode=0o600, flush=False)


def _paths(folder: str) -> list[str]:
    return [os.fsdecode(fs.read_bytes(f"{folder}/{name}")) for name in fs.names_in(folder)]


def _folder(*parts: str) -> str:
    return os.path.join(fs.user_folder("data"), *parts)
