"""A training script that logs its own results, hours after it began."""

import os
import shlex
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from onward.base import dates, fs
from onward.base.text import listing
from onward.experiments import add_row, run_state, run_supervisor
from onward.experiments.edit_row import Details
from onward.repo import file_kinds
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace


class Script:
    """Made as the script imports Onward, which is the nearest that is known to its start."""

    def __init__(self) -> None:
        self._loaded = self._began = time.time()

    def begin_again(self) -> None:
        self._began = time.time()

    def origin(self, folder: str, task: str | None) -> tuple[str | None, list[str]]:
        """The task that was current when it began, and what is doubtful about its code."""
        if add_row.launch() or "ipykernel" in sys.modules:  # a notebook lives through many tasks
            return task, []
        workspace, began = Workspace(folder), dates.stamp(self._began)
        takes = [t.task for t in workspace.local.takes(workspace.conversation) if t.date <= began]
        earlier = [each for each in workspace.open_tasks() if each.started <= began]
        meant = [each for each in earlier if [each.id] == takes[-1:]] or earlier
        now = task_choice.candidates(workspace)
        has_moved = workspace.local.current_task(workspace.conversation) != "".join(takes[-1:])
        if task is None and has_moved and len(meant) == 1 and not any(each.dir for each in now):
            task = meant[0].name
        doubt = (
            "changed while it ran, so the code that is kept is not what ran: use `onward.api.run`"
        )
        edited = self._edited(workspace.root)
        return task, [f"{listing(edited, 3)} {doubt}"] * bool(edited)

    def _edited(self, root: str) -> list[str]:
        loaded = (vars(each).get("__file__") for each in list(sys.modules.values()) if each)
        own = filter(
            None, (fs.relative(os.path.abspath(p), root) for p in loaded if isinstance(p, str))
        )
        paths = {path: os.path.join(root, path) for path in own if not file_kinds.is_litter(path)}
        return [
            p
            for p, full in paths.items()
            if os.path.isfile(full) and os.path.getmtime(full) > self._loaded
        ]


@contextmanager
def as_run(workspace: Workspace, change: str, details: Details) -> Iterator[Reply]:
    """Under `experiment run`, the first one is that run, whose end is recorded there."""
    reply, own, lock = run_supervisor.begin(
        workspace, change, details, shlex.join(sys.argv), add_row.launch()
    )
    status, cause = 0, ""
    try:
        yield reply
    except BaseException as error:
        if not (isinstance(error, SystemExit) and not error.code):
            status, cause = 1, type(error).__name__
            log = run_state.log_path(workspace.store, own.experiment)
            if lock is not None:
                fs.replace_file(log, fs.encode(traceback.format_exc()), mode=0o600)
        raise
    finally:
        if lock is not None:
            run_supervisor.end(own, status, Details(), cause)
            os.close(lock)
