"""The folders that hold a project's run logs. Logs are not redacted, so none is in the work tree.

They belong in the user's data folder. A sandbox may forbid that, and a private temporary folder
then stands in. Releases up to 0.2 kept them in `.onward/local/runs`.
"""

import os
import stat
import sys
from contextlib import suppress

from onward.base import fs
from onward.errors import OnwardError
from onward.store.local_state import Local
from onward.store.notes_folder import Store
from onward.store.project_data import ProjectData

# The record under `local/runs` that says where a sandbox had its temporary files.
TEMPORARY_RECORD = "temporary-folder"


def permanent(store: Store) -> str:
    """Return the folder in the user's data folder, which may not exist yet."""
    return _project_data(store).path("logs")


def interim(store: Store) -> list[str]:
    """Return the folders whose logs are still to be moved to the permanent one."""
    folders = [store.path("local", "runs")]
    recorded = Local(store).read("runs", TEMPORARY_RECORD).get("path")
    for base in dict.fromkeys([str(recorded or ""), *_temporary_bases()]):
        parent = _temporary_parent(base)
        if _is_private(parent) and fs.files_under(parent):  # the key is dearer than this look
            folders.append(os.path.join(parent, _project_key(store)))
    return folders


def every(store: Store) -> list[str]:
    return [*interim(store), permanent(store)]


def for_new_log(store: Store) -> str:
    """Return the permanent folder if it can be written, or else a temporary one."""
    with suppress(OSError):
        return make_permanent(store)
    for base in _temporary_bases():
        parent = _temporary_parent(base)
        with suppress(OSError):
            os.makedirs(parent, mode=0o700, exist_ok=True)
            if _is_private(parent):
                folder = _make_writable(os.path.join(parent, _project_key(store)))
                Local(store).write("runs", TEMPORARY_RECORD, {"path": base})
                return folder
    raise OnwardError(
        f"cannot write the run's log in {permanent(store)} or in a temporary folder: "
        "set TMPDIR to a folder that you can write"
    )


def make_permanent(store: Store) -> str:
    """Create the folder in the user's data folder, and return it. Raises OSError."""
    _project_data(store).create()
    return _make_writable(permanent(store))


def _make_writable(folder: str) -> str:
    """Create the folder and its parent for this user alone, and return it. Raises OSError."""
    os.makedirs(os.path.dirname(folder), mode=0o700, exist_ok=True)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    probe = fs.draft_beside(os.path.join(folder, "probe"))
    os.mkdir(probe)  # a sandbox may refuse what `os.access` allows
    os.rmdir(probe)
    return folder


def _project_data(store: Store) -> ProjectData:
    if store.is_removed:  # its root is then a vault, in <git folder>/onward
        git_folder = os.path.dirname(os.path.dirname(store.root))
        return ProjectData(git_folder.removesuffix(f"{os.sep}.git"))
    return ProjectData(store.root)


def _project_key(store: Store) -> str:
    return os.path.basename(_project_data(store).folder)


def _temporary_bases() -> list[str]:
    """Return the system's temporary folders. `tempfile` is slow to load, and writes to find one."""
    bases = [os.environ.get("TMPDIR", ""), os.environ.get("TEMP", ""), "/tmp"]
    return [base for base in bases if os.path.isabs(base)]


def _temporary_parent(base: str) -> str:
    user = "user" if sys.platform == "win32" else os.getuid()
    return os.path.join(base, f"onward-logs-{user}")


def _is_private(folder: str) -> bool:
    """Tell whether this is a real folder that only this user can enter. Anyone may have made it."""
    try:
        info = os.lstat(folder)
    except (OSError, ValueError):
        return False
    if not (os.path.isabs(folder) and stat.S_ISDIR(info.st_mode)):
        return False
    if sys.platform == "win32":  # where each user has a temporary folder of their own
        return True
    return info.st_uid == os.getuid() and not info.st_mode & 0o077
