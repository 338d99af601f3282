"""Run a command as an experiment."""

import shlex
from collections.abc import Mapping, Sequence

from onward.errors import UsageError
from onward.experiments import edit_row, log_folders, run_state, run_supervisor
from onward.experiments.edit_row import Details
from onward.experiments.run_supervisor import RunOrder
from onward.workspace.workspace import Reply, Workspace


def experiment_run(
    workspace: Workspace,
    *,
    change: str,
    argv: Sequence[str] = (),
    params: Mapping[str, object] = {},
    lower: Sequence[str] = (),
    higher: Sequence[str] = (),
    scores: Sequence[str] = (),
    detach: bool = False,
) -> Reply:
    """Run the command. Its output and exit status pass through; Onward speaks only in warnings."""
    if not argv:
        raise UsageError("give the command after --, as in `-- python train.py`")
    # Refuse a bad name or an unwritable log now, before hours are spent.
    edit_row.validated(workspace, Details(metrics=dict.fromkeys(scores, "")))
    log_folder = log_folders.for_new_log(workspace.store)
    run_state.move_logs(workspace.store)

    command = shlex.join(map(workspace.store.scrub, argv))
    details = Details(params=params, lower=lower, higher=higher)
    begun, launch, lock = run_supervisor.begin(workspace, change, details, command)
    assert lock is not None  # it is no part of another run
    log = run_state.log_in(log_folder, launch.experiment)
    order = RunOrder(argv, log, scores)
    if detach:
        run_supervisor.detach(workspace, launch, lock, order)
        text = f"It runs on its own: see `onward experiment show {begun.data['n']}`, or {log}"
        return begun._replace(text=f"{begun.text}\n{text}", data=begun.data | {"log": log})
    for line in begun.text.splitlines():
        workspace.tell(line)
    ended = run_supervisor.supervise(workspace, launch, lock, order)
    warnings = [*ended.warnings, *ended.text.splitlines()]
    return Reply("", ended.data | {"log": log}, ended.status, warnings)
