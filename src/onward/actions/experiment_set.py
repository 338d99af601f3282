"""Fill in what is learnt of an experiment later."""

from typing import Any

from onward.errors import UsageError
from onward.experiments import wording
from onward.experiments.edit_row import (
    Details,
    located,
    reply_for,
    save,
    told,
    validated,
    with_details,
)
from onward.workspace import user_input
from onward.workspace.workspace import Reply, Workspace


def update(
    workspace: Workspace, which: str | int, details: Details, change: str | None = None
) -> Reply:
    """A new score follows the earlier ones; an empty one clears them."""
    details = validated(workspace, details)
    change = change if change is None else user_input.required(workspace, change, "the change")
    if details == Details() and change is None:
        raise UsageError("there is nothing to set: give a metric, a parameter or a verdict")
    with workspace.store.lock():
        header, ledger, old = located(workspace, which)
        row = with_details(ledger, old._replace(change=change or old.change), details)
        ledger.rows[ledger.rows.index(old)] = row
        save(workspace, header, ledger, told(row))
    return reply_for(header, ledger, row, [f"In {header.name}: {wording.describe(row, 200)}"], {})


def run(workspace: Workspace, which: str, change: str | None = None, **details: Any) -> Reply:
    return update(workspace, which, Details(**details), change)
