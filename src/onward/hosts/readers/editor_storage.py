"""The folders that VS Code, or an editor made from it, has had open.

Each window's state lies in `<User>/workspaceStorage/<hash>`.
"""

import os
from contextlib import suppress

from onward.base import fs, jsonc, places
from onward.errors import OnwardError
from onward.hosts.message_text import ODD_RECORD


def windows(storage: str) -> dict[str, str]:
    """Return the folder of each window that had one on this machine, by its hash."""
    folders = {name: folder_of(os.path.join(storage, name)) for name in fs.names_in(storage)}
    return {name: folder for name, folder in folders.items() if folder}


def folder_of(window: str) -> str:
    about = fs.read_json(os.path.join(window, "workspace.json"))
    uri = str(about.get("folder") or about.get("workspace"))
    if not uri.startswith("file://"):
        return ""
    if "folder" in about:
        return places.from_host(uri)
    with suppress(OSError, OnwardError, *ODD_RECORD):
        return _folder_of_several(places.from_host(uri))
    return ""


def _folder_of_several(workspace_file: str) -> str:
    """Return the folder above all that a `.code-workspace` lists."""
    listed = jsonc.load(fs.read_text(workspace_file))["folders"]
    base = os.path.dirname(workspace_file)
    folders = [os.path.normpath(os.path.join(base, one["path"])) for one in listed if "path" in one]
    return str(os.path.commonpath(folders))
