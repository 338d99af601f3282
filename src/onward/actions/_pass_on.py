"""The last step of `checkpoint` and `finish`: update the user's exports and AutoMem server."""

from onward.automem import outbox
from onward.errors import OnwardError
from onward.layout_table import WRITABLE
from onward.model import Task
from onward.workspace.workspace import Workspace


def pass_on(workspace: Workspace, task: Task) -> list[str]:
    """Bring the configured exports and server up to date, and return what failed."""
    problems = []
    if workspace.store.config.export:
        problems = _export_all(Workspace(workspace.root, task.name, workspace.conversation))
    return [*problems, *outbox.send(workspace, task)]


def _export_all(workspace: Workspace) -> list[str]:
    """Export to the layouts that the config chooses. Return what failed, rather than raise."""
    from onward.actions.export import export  # with the layouts, which few projects use
    from onward.layouts.spec import load

    problems = []
    config = workspace.store.config
    for layout in config.export:
        try:
            if layout in WRITABLE and load(layout).home and layout not in config.export_anywhere:
                raise OnwardError(
                    "it lies outside the project, so choose it in your own config.toml"
                )
            export(workspace, layout)
        except (OnwardError, OSError) as error:
            problems.append(f"the {layout} export was not brought up to date: {error}")
    return problems
