"""The one way from the command line, MCP or Python to an action, so all share its rules."""

import keyword
import os
from collections.abc import Callable, Mapping
from contextlib import closing
from importlib import import_module

from onward.commands.arguments import checked
from onward.commands.table import COMMANDS
from onward.errors import OnwardError
from onward.tasks import follow_conversation, move_private_files
from onward.workspace.workspace import Ask, Reply, Workspace

# A run counts for the tree that it is started in. The others go to the task, wherever that is.
RUN_HERE = ("check", "experiment run")
FOLLOW_THE_TASK = {
    *RUN_HERE,
    *"resume status show summary log note checkpoint resolve verify finish undo".split(),
    *(f"experiment {name}" for name in "add set list show diff objective submit".split()),
}


def python_name(command: str) -> str:
    """Return the name of a command's module and function in `actions`, and of that in `api`."""
    return f"{command}_" if keyword.iskeyword(command) else command.replace(" ", "_")


def enter(
    command: str,
    given: Mapping[str, object],
    *,
    folder: str = ".",
    conversation: str = "",
    served_from: str = "",
    ask: Ask = None,
    tell: Callable[[str], object],
) -> Reply:
    """Validate the arguments, open the workspace, and call the command's action.

    `tell` hears of what was repaired or dropped on the way, even if the action fails.
    """
    arguments = COMMANDS[command].arguments
    values = checked(command, arguments, given)
    if "yes" in arguments:
        values["ask"] = ask
    name = python_name(command)
    action: Callable[..., Reply] = getattr(import_module(f"onward.actions.{name}"), name)
    # These two repair nothing first: one deletes the notes, and the other promises not to write.
    as_found = command == "purge" or (command == "resume" and "source" in values)
    notices: list[str] = []
    try:
        workspace = Workspace(
            folder,
            values.pop("task", None),
            conversation,
            as_found=as_found,
            served_from=served_from,
        )
        notices, workspace.tell = workspace.notices, tell
        if not as_found:
            move_private_files.move_all(workspace, workspace.store)
        with closing(workspace):
            if as_found or command not in FOLLOW_THE_TASK:
                return action(workspace, **values)
            with closing(_with_the_task(workspace, command)) as home:
                return action(home, **values)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        raise OnwardError(f"{cause}: put that right and try again") from error
    finally:
        for notice in dict.fromkeys(notices):
            tell(notice)


def _with_the_task(workspace: Workspace, command: str) -> Workspace:
    home = follow_conversation.to_own_task(workspace)
    if home is workspace and command in ("finish", "status", "show", "summary", "log"):
        return follow_conversation.to_named_task(workspace, may_move=command == "finish")
    is_inside = home.here and os.path.join(home.root, home.here) == workspace.folder
    if command in RUN_HERE and not is_inside:
        return workspace
    if home is not workspace and command not in ("resume", "status"):  # whose Tree line says so
        workspace.notices.append(f"this conversation's task is in {home.root}")
    return home
