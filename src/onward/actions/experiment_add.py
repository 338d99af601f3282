"""Log an experiment."""

from typing import Any

from onward.tasks import adding
from onward.tasks.experimenting import Details
from onward.tasks.workspace import Reply, Workspace


def add(workspace: Workspace, change: str, details: Details | None = None) -> Reply:
    """With the commit and a snapshot of the code as it is now, or as it was when a run began."""
    return adding.add(workspace, change, details or Details(), adding.launch())


def run(workspace: Workspace, change: str, **details: Any) -> Reply:
    return add(workspace, change, Details(**details))
