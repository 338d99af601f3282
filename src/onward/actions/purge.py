"""Delete all that Onward keeps of this work tree."""

import os
import shutil

from onward.base import fs
from onward.errors import OnwardError
from onward.experiments import run_state
from onward.forget import conversation
from onward.repo import fingerprints
from onward.store import guard_digest, hook_log, hook_state, known_places
from onward.workspace.workspace import Ask, Reply, Workspace


def purge(workspace: Workspace, *, yes: bool = False, ask: Ask = None) -> Reply:
    """Delete this work tree's notes, versions, snapshots and talk, and what removed trees left."""
    store, identity = workspace.store, workspace.store.vault.identity
    project = workspace.project
    is_only_tree = len(project.stores) == 1
    own = [identity.folder(), *identity.of_removed_trees(surely=True), store.path()]
    if is_only_tree:
        own = [project.data.folder, *project.data.old_indexes(), *own]
    folders = list(filter(os.path.isdir, own))
    has_shared_record = not is_only_tree and os.path.isdir(project.data.folder)
    named = (
        [*folders, "its logs and its conversations in the record"] if has_shared_record else folders
    )
    if named and not yes:
        if not ask:
            raise OnwardError(f"nothing was deleted: add --yes to delete {', '.join(named)}")
        if not ask("\n".join(named), "Delete all notes, snapshots and kept talk, for good?"):
            return Reply("Nothing was deleted.", {"deleted": []})
    run_state.delete_logs(store)
    if has_shared_record:
        conversation.forget_work_tree(project)
    with store.lock():
        for folder in folders:  # the notes last, or their vault would bring them back
            with fs.writing(folder):
                shutil.rmtree(folder, ignore_errors=folder == store.path())
        identity.forget()
    if os.path.isdir(store.path()):  # Windows keeps the lock's own file until now
        with fs.writing(store.path()):
            shutil.rmtree(store.path())
    if is_only_tree:
        guard_digest.write_learnt(workspace.root, {})
    hook_state.delete(workspace.root)
    hook_log.delete(workspace.root)
    known_places.remove_project(workspace.root)
    fingerprints.delete_cache(workspace.root)
    text = f"Deleted for good: {', '.join(named)}."
    hint = " `onward uninstall` takes the hooks out too."
    return Reply((text if named else "Onward keeps nothing here.") + hint, {"deleted": folders})
