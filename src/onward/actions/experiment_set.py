"""Fill in what is learnt of an experiment later."""

from typing import Any

from onward.errors import UsageError
from onward.experiments import edit_row, run_state, wording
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
        raise UsageError("there is nothing to set: give a metric, a parameter or a verdict")
    run_state.move_logs(workspace.store)
    with workspace.store.lock():
        header, ledger, old = edit_row.located(workspace, which)
        row = edit_row.with_details(ledger, old._replace(change=change or old.change), given)
        ledger.rows[ledger.rows.index(old)] = row
        edit_row.save_row(workspace, header, ledger, row)
    line = f"In {header.name}: {wording.describe(row, 200)}"
    return edit_row.reply_for(header, ledger, row, [line])
