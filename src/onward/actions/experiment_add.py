"""Log an experiment."""

from typing import Any

from onward.experiments import add_row
from onward.experiments.edit_row import Details
from onward.workspace.workspace import Reply, Workspace


def add(workspace: Workspace, change: str, details: Details | None = None) -> Reply:
    """With the commit and a snapshot of the code as it is now, or as it was when a run began."""
    return add_row.add(workspace, change, details or Details(), add_row.launch())


def run(workspace: Workspace, change: str, **details: Any) -> Reply:
    return add(workspace, change, Details(**details))
