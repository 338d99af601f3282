"""Move the prompts and logs that earlier releases left in `.onward/local` out of the work tree."""

import os
from contextlib import suppress

from onward.base import fs
from onward.errors import OnwardError
from onward.store import hook_log
from onward.store.notes_folder import Store
from onward.store.project_data import parse_said
from onward.workspace.workspace import Workspace

OLD_CACHES = ("transcripts", "parsed", "recall")


def move_all(workspace: Workspace, store: Store) -> None:
    """Move what there is. What a sandbox forbids waits for a hook, and is read where it lies."""
    with suppress(OnwardError, OSError):
        names = fs.names_in(store.path("local"))
        for cache in set(OLD_CACHES).intersection(names):
            _delete_folder(store.path("local", cache))
        if "said" in names:
            with store.lock(fs.BRIEFLY):
                move_words(workspace, store)
        if "hooks.log" in names:
            hook_log.move_log_out_of_project(store.root)
        if any(name.endswith(".out") for name in fs.names_in(store.path("local", "runs"))):
            from onward.experiments import run_state

            run_state.move_logs(store)


def move_words(workspace: Workspace, store: Store) -> None:
    """Move the user's words that a work tree kept for its tasks. The caller holds its lock."""
    data, folder = workspace.project.data, store.path("local", "said")
    for name in fs.files_under(folder):
        task = name.removesuffix(".json")
        if not data.said(task):
            data.set_said(task, parse_said(fs.read_json(os.path.join(folder, name))))
    store.vault.take_out("local/said")
    _delete_folder(folder)


def _delete_folder(folder: str) -> None:
    import shutil

    shutil.rmtree(folder, ignore_errors=True)
