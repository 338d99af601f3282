"""Print the five lines of the brief."""

from onward.actions.resume import resume
from onward.workspace.workspace import Reply, Workspace


def status(workspace: Workspace) -> Reply:
    return resume(workspace, short=True, take_up=False)
