"""The user's projects, so that `recall --all-projects` knows where to look."""

import os
from contextlib import suppress

from onward.base import fs
from onward.errors import OnwardError
from onward.model import derived_id
from onward.store import hook_state


def register(root: str) -> None:
    """Note the project. If a sandbox forbids that, the hooks outside it have seen the project."""
    if not os.path.exists(_path(root)):
        with suppress(OnwardError):
            fs.replace_file(_path(root), os.fsencode(root), mode=0o600, flush=False)


def unregister(root: str) -> None:
    with suppress(OSError):
        os.unlink(_path(root))


def roots() -> set[str]:
    found = {session.root for session in hook_state.every()}
    found |= {os.fsdecode(fs.read_bytes(f"{_folder()}/{name}")) for name in fs.names_in(_folder())}
    return {root for root in found if root and os.path.isdir(os.path.join(root, ".onward"))}


def _folder() -> str:
    return os.path.join(fs.user_folder("data"), "projects")


def _path(root: str) -> str:
    return os.path.join(_folder(), derived_id(root))
