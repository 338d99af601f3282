"""Delete all that Onward keeps of this work tree."""

import os
import shutil

from onward.base import fs
from onward.base.text import count
from onward.errors import OnwardError
from onward.store.state_table import FOR_USER, IN_CACHE
from onward.workspace.workspace import Ask, Reply, Workspace


def purge(workspace: Workspace, *, yes: bool = False, ask: Ask = None) -> Reply:
    """This work tree's notes, versions and snapshots, and those that removed work trees left."""
    store, identity = workspace.store, workspace.store.vault.identity
    folders = [
        path
        for path in (identity.folder(), *identity.of_removed_trees(surely=True), store.path())
        if os.path.isdir(path)
    ]
    if folders and not yes:
        if not ask:
            raise OnwardError(f"nothing was deleted: add --yes to delete {', '.join(folders)}")
        if not ask("\n".join(folders), "Delete all notes and snapshots, for good?"):
            return Reply("Nothing was deleted.", {"deleted": []})
    with store.lock():
        for folder in folders:  # the vault first, or it would bring the notes back
            with fs.writing(folder):
                shutil.rmtree(folder, ignore_errors=folder == store.path())
        identity.forget()
    if os.path.isdir(store.path()):  # Windows keeps the lock's own file until now
        with fs.writing(store.path()):
            shutil.rmtree(store.path())
    for remove in filter(None, (state.purge for state in (FOR_USER | IN_CACHE).values())):
        remove(workspace.root)
    text = f"Deleted {count(len(folders), 'folder')} for good: {', '.join(folders)}."
    hint = " `onward uninstall` takes the hooks out too."
    return Reply((text if folders else "Onward keeps nothing here.") + hint, {"deleted": folders})
