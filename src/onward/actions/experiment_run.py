"""Run a command as an experiment."""

import shlex
from collections.abc import Sequence
from typing import Any

from onward.errors import UsageError
from onward.store import runs
from onward.tasks import experimenting, running
from onward.tasks.experimenting import Details
from onward.tasks.workspace import Reply, Workspace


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
    experimenting.validated(workspace, Details(dict.fromkeys(scores, "")))  # before hours are spent
    command = shlex.join(map(workspace.store.scrub, argv))
    begun, own, lock = running.begin(workspace, change, Details(**details), command)
    assert lock is not None  # it is no part of another run
    log = runs.log_path(workspace.store, own.experiment)
    if detach:
        running.detach(workspace, own, lock, argv, scores)
        text = f"It runs on its own: see `onward experiment show {begun.data['n']}`, or {log}"
        return begun._replace(text=f"{begun.text}\n{text}", data=begun.data | {"log": log})
    for line in begun.text.splitlines():
        workspace.tell(line)
    ended = running.supervise(workspace, own, lock, argv, scores)
    return Reply(
        "", ended.data | {"log": log}, ended.status, [*ended.warnings, *ended.text.splitlines()]
    )
