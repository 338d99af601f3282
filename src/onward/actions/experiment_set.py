"""Fill in what is learnt of an experiment later."""

from typing import Any

from onward.errors import UsageError
from onward.experiments import add_row, edit_row, run_state, verdicts
from onward.experiments.edit_row import Details
from onward.workspace import user_input
from onward.workspace.workspace import Reply, Workspace


def experiment_set(
    workspace: Workspace, *, which: str, change: str | None = None, **details: Any
) -> Reply:
    """Change a row. A new score follows the earlier ones; an empty one clears them.

    The other arguments are the fields of `Details`.
    """
    given = edit_row.validated(workspace, Details(**details))
    if change is not None:
        change = user_input.required(workspace, change, "the change")
    elif given == Details():
        raise UsageError(
            "there is nothing to set: give a metric, a parameter, a status or a verdict"
        )
    run_state.move_logs(workspace.store)
    is_from_outside = (
        (given.metrics or given.status) and given.verdict is None and not add_row.launch()
    )
    if is_from_outside and edit_row.located(workspace, which)[2].verdict == verdicts.SCHEDULED:
        given = given._replace(verdict="")  # its result is in, though `jobs` has not fetched it
    return edit_row.change(workspace, which, given, change or "")
