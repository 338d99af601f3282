"""Run a command as an experiment."""

import os
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from onward.base import fs
from onward.brief import jobs as job_wording
from onward.errors import OnwardError, UsageError
from onward.experiments import edit_row, job_logs, log_folders, run_state, run_supervisor
from onward.experiments.edit_row import Details
from onward.experiments.run_state import RunState
from onward.experiments.run_supervisor import RunOrder
from onward.jobs import twins
from onward.workspace import user_input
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
    again: bool = False,
    job_log: str = "",
    **more: Any,
) -> Reply:
    """Run the command. Its output and exit status pass through; Onward speaks only in warnings.

    The further arguments are fields of `Details`.
    """
    if not argv:
        raise UsageError("give the command after --, as in `-- python train.py`")
    # Refuse a bad name or an unwritable log now, before hours are spent.
    edit_row.validated(workspace, Details(metrics=dict.fromkeys(scores, "")))
    log_folder = log_folders.for_new_log(workspace.store)
    run_state.move_logs(workspace.store)

    details = Details(params=params, lower=lower, higher=higher, **more)
    shown = list(map(workspace.store.scrub, argv))
    if not again:
        _refuse_twin(workspace, shown, details)
    run = RunState(
        command=shlex.join(shown),
        variables=twins.variables_read(workspace.folder, shown),
        score_names=tuple(scores),
        job_log=workspace.store.scrub(_job_log(workspace, argv, job_log)),
    )
    begun, launch, lock = run_supervisor.begin(workspace, change, details, run)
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


def _refuse_twin(workspace: Workspace, argv: Sequence[str], details: Details) -> None:
    params = edit_row.validated(workspace, details).params
    if twin := twins.find(workspace, argv, {name: str(text) for name, text in params.items()}):
        which = f" of {twin.task}" if twin.task else ""
        raise OnwardError(
            f"the same job{which} is live, so nothing was launched. {job_wording.line(twin)} "
            "Add --again to launch it all the same"
        )


def _job_log(workspace: Workspace, argv: Sequence[str], typed: str) -> str:
    """Return where a job that the command launches will write: from the root, if it is inside."""
    if typed:
        path = user_input.real_path(workspace, typed)
        if not job_logs.may_read(workspace.store, path):
            raise UsageError(job_logs.REFUSAL)
    elif "sbatch" in argv and "ssh" not in argv:
        path = os.path.normpath(job_logs.of_sbatch(argv, workspace.folder))
    else:
        return ""
    return fs.relative(path, workspace.root) or path
