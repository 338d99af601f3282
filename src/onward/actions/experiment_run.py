"""Run a command as an experiment."""

import shlex
from collections.abc import Sequence
from typing import Any

from onward.errors import UsageError
from onward.experiments import edit_row, run_state, run_supervisor
from onward.experiments.edit_row import Details
from onward.workspace.workspace import Reply, Workspace


def run(
    workspace: Workspace,
    change: str,
    argv: Sequence[str] = (),
    *,
    scores: Sequence[str] = (),
    detach: bool = False,
    **details: Any,
) -> Reply:
    """The command's own output and exit status pass through; Onward speaks only in warnings."""
    if not argv:
        raise UsageError("give the command after --, as in `-- python train.py`")
    edit_row.validated(workspace, Details(dict.fromkeys(scores, "")))  # before hours are spent
    command = shlex.join(map(workspace.store.scrub, argv))
    begun, own, lock = run_supervisor.begin(workspace, change, Details(**details), command)
    assert lock is not None  # it is no part of another run
    log = run_state.log_path(workspace.store, own.experiment)
    if detach:
        run_supervisor.detach(workspace, own, lock, argv, scores)
        text = f"It runs on its own: see `onward experiment show {begun.data['n']}`, or {log}"
        return begun._replace(text=f"{begun.text}\n{text}", data=begun.data | {"log": log})
    for line in begun.text.splitlines():
        workspace.tell(line)
    ended = run_supervisor.supervise(workspace, own, lock, argv, scores)
    return Reply(
        "", ended.data | {"log": log}, ended.status, [*ended.warnings, *ended.text.splitlines()]
    )
