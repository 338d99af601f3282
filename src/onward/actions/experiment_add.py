"""Log an experiment."""

from typing import Any

from onward.experiments import add_row, run_state
from onward.experiments.edit_row import Details
from onward.workspace.workspace import Reply, Workspace


def experiment_add(workspace: Workspace, *, change: str, **details: Any) -> Reply:
    """Add a row, with the code as it is now or, within a run, as it was when that began.

    The other arguments are the fields of `Details`.
    """
    run_state.move_logs(workspace.store)
    return add_row.add(workspace, change, Details(**details), add_row.launch())
