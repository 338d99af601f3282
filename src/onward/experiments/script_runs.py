"""Experiments that a training script logs itself, through `onward.api`, hours after it began."""

import math
import os
import shlex
import sys
import time
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from onward.base import dates, fs
from onward.base.text import listing
from onward.errors import OnwardError
from onward.experiments import add_row, edit_row, log_folders, objective, run_state, run_supervisor
from onward.experiments.best_step import Steps
from onward.experiments.edit_row import Details
from onward.experiments.run_supervisor import Ending
from onward.experiments.seeds import STEP
from onward.model import Ledger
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
    run = run_state.RunState(command=shlex.join(sys.argv))
    reply, launch, lock = run_supervisor.begin(workspace, change, details, run, add_row.launch())
    ending = Ending()
    try:
        yield reply
    except BaseException as error:
        if not (isinstance(error, SystemExit) and not error.code):
            ending = Ending(1, f"crash: {type(error).__name__}")
            if lock is not None:
                _save_traceback(workspace, launch.experiment)
        raise
    finally:
        if lock is not None:
            run_supervisor.end(launch, ending)
            os.close(lock)
        elif ending.status:  # the `experiment run` around it records the end, but may go on
            with suppress(OnwardError):
                edit_row.change(workspace, reply.data["tag"], Details(verdict=ending.verdict))


def _save_traceback(workspace: Workspace, id: str) -> None:
    with suppress(OnwardError):  # the script's own error matters more
        log = run_state.log_in(log_folders.for_new_log(workspace.store), id)
        fs.replace_file(log, fs.encode(traceback.format_exc()), mode=0o600)


class StepLog:
    """The steps that a script logs for one run, whose row holds the best of them."""

    def __init__(self, root: str, tag: str, names: Sequence[str]) -> None:
        """`names` are the metrics to which the run itself has given a direction."""
        self._root, self._tag, self._names = root, tag, names
        self._steps, self._kept = Steps(), dict[str, str]()
        self._last_step, self._has_gone_back = -math.inf, False

    def add(self, metrics: Mapping[str, object], step: int) -> Reply | None:
        """Take in a step. Return a reply if the row has changed."""
        workspace = Workspace(self._root)
        cells = edit_row.validated(workspace, Details(metrics=metrics)).metrics
        given = {**{name: str(cell) for name, cell in cells.items()}, STEP: str(step)}
        self._steps.add(given, is_same_step=step == self._last_step)
        self._has_gone_back |= step < self._last_step
        self._last_step = step
        best, doubts = self._best(edit_row.located(workspace, self._tag)[1])
        if best == self._kept:
            return None
        self._kept = best
        details = Details(
            metrics={name: cell for name, cell in best.items() if name != STEP},
            params={STEP: best[STEP]},
        )
        return edit_row.change(workspace, self._tag, details, anew=True)._replace(warnings=doubts)

    def _best(self, ledger: Ledger) -> tuple[dict[str, str], list[str]]:
        """Return what the row is to hold, and any doubt, which must not end the training."""
        if self._has_gone_back:
            doubt = "its steps began again, as for a new fold, so none is its score: log `folds`"
            return dict.fromkeys(self._steps.latest, ""), [doubt]
        goals = objective.as_goals(ledger) | objective.as_goals(ledger, self._names)
        try:
            return dict(self._steps.best(goals)), []
        except OnwardError as error:
            return dict(self._steps.latest), [f"the run counts with its last step: {error}"]
