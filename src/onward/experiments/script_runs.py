"""Experiments that a training script logs itself, through `onward.api`, hours after it began."""

import os
import shlex
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from onward.base import dates, fs
from onward.base.text import listing
from onward.errors import OnwardError
from onward.experiments import add_row, log_folders, run_state, run_supervisor
from onward.experiments.edit_row import Details
from onward.repo import file_kinds
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace


class Script:
    """The running script. It is taken to have begun when it imported Onward."""

    def __init__(self) -> None:
        self._loaded = self._began = time.time()

    def begin_again(self) -> None:
        self._began = time.time()

    def origin(self, folder: str, task: str | None) -> tuple[str | None, list[str]]:
        """Return the task to log to, and a warning if the code has changed while it ran."""
        if add_row.launch() or "ipykernel" in sys.modules:  # a notebook lives through many tasks
            return task, []
        workspace = Workspace(folder)
        if task is None:
            task = self._task_at_start(workspace)
        edited = self._edited_modules(workspace.root)
        if not edited:
            return task, []
        return task, [
            f"{listing(edited, 3)} changed while it ran, so the code that is kept is not what ran: "
            "use `onward.api.run`"
        ]

    def _task_at_start(self, workspace: Workspace) -> str | None:
        """Return the task that was current when it began, if another has been taken up since."""
        began = dates.stamp(self._began)
        taken_then = ""
        for take in workspace.takes.of(workspace.conversation):
            if take.date <= began:
                taken_then = take.task
        if workspace.takes.current(workspace.conversation) == taken_then:
            return None
        if any(header.dir for header in task_choice.candidates(workspace)):
            return None  # the script's folder decides
        open_then = [header for header in workspace.open_tasks() if header.started <= began]
        meant = [header for header in open_then if header.id == taken_then] or open_then
        return meant[0].name if len(meant) == 1 else None

    def _edited_modules(self, root: str) -> list[str]:
        """Return the project's files that it has imported, and that have changed since."""
        edited = []
        for module in list(sys.modules.values()):
            file = vars(module).get("__file__") if module else None
            path = fs.relative(os.path.abspath(file), root) if isinstance(file, str) else None
            if path and path not in edited and not file_kinds.is_litter(path):
                full_path = os.path.join(root, path)
                if os.path.isfile(full_path) and os.path.getmtime(full_path) > self._loaded:
                    edited.append(path)
        return edited


@contextmanager
def as_run(workspace: Workspace, change: str, details: Details) -> Iterator[Reply]:
    """Record the block as a run, and an exception in it as a crash."""
    command = shlex.join(sys.argv)
    reply, launch, lock = run_supervisor.begin(
        workspace, change, details, command, add_row.launch()
    )
    if lock is None:  # it is the `experiment run` around the script, which records the end
        yield reply
        return
    status, cause = 0, ""
    try:
        yield reply
    except BaseException as error:
        if not (isinstance(error, SystemExit) and not error.code):
            status, cause = 1, type(error).__name__
            with suppress(OnwardError):  # the script's own error matters more
                log = run_state.log_in(log_folders.for_new_log(workspace.store), launch.experiment)
                fs.replace_file(log, fs.encode(traceback.format_exc()), mode=0o600)
        raise
    finally:
        run_supervisor.end(launch, status, {}, cause)
        os.close(lock)
