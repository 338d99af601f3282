"""The last step of `checkpoint` and `finish`: update the user's exports and AutoMem server."""

from onward.automem import outbox
from onward.model import Task
from onward.workspace.workspace import Workspace


def pass_on(workspace: Workspace, task: Task) -> list[str]:
    """Bring the configured exports and server up to date, and return what failed."""
    problems = []
    if workspace.store.config.export:
        from onward.actions.export import keep_up  # loads the layouts, which few projects use

        problems = keep_up(Workspace(workspace.folder, task.name, workspace.conversation))
    return [*problems, *outbox.send(workspace, task)]
