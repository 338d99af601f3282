"""Work out which task a command means."""

from typing import NoReturn

from onward.base import fs
from onward.base.text import listing
from onward.errors import OnwardError
from onward.model import Header, hyphenated
from onward.store.local_state import Take
from onward.store.notes_folder import Store
from onward.workspace.workspace import Workspace


def find(workspace: Workspace, name: str, store: Store | None = None) -> Header | None:
    """By name, in any letter case, or by the start of its id."""
    store = store or workspace.store
    wanted = hyphenated(name).casefold()
    names = store.task_names()
    matches = [each for each in names if each == name] or [
        n for n in names if n.casefold() == wanted
    ]
    found = list(map(store.header, matches))
    if not found and len(wanted) >= 4:
        found = [header for header in store.headers() if header.id.startswith(wanted)]
    return found[0] if len(found) == 1 else None


def named(workspace: Workspace, name: str) -> Header:
    if header := find(workspace, name):
        return header
    names = [header.name for header in workspace.open_tasks()]
    choice = (
        f"the open ones are {listing(names, 8)}" if names else "`onward tasks --all` lists them"
    )
    raise OnwardError(f"there is no task named {name!r} here: {choice}")


def candidates(workspace: Workspace) -> list[Header]:
    """The tasks that a command may mean. Being the newest is never a reason."""
    if workspace.task_name is not None:
        return [named(workspace, workspace.task_name)]
    every = workspace.store.headers()
    tasks = [task for task in every if not task.finished]
    homes = [task for task in every if task.dir and fs.within(workspace.here, task.dir)]
    if holding := [task for task in homes if not task.finished]:
        deepest = max(len(task.dir) for task in holding)
        tasks = [task for task in holding if len(task.dir) == deepest]
    elif homes:  # the folder of a finished competition is not the next one's
        tasks = [task for task in tasks if not task.dir]
    if len(tasks) <= 1:
        return tasks
    take = [Take(), *workspace.local.takes(workspace.conversation)][-1]
    mine = [task for task in tasks if take.task and task.id == take.task]
    on_branch = [task for task in tasks if workspace.branch and task.branch == workspace.branch]
    if mine and (not on_branch or mine[0] in on_branch or take.branch == workspace.branch):
        return mine
    is_clear = len(on_branch) == 1 and all(task.id for task in tasks)
    return on_branch if is_clear else [*mine, *on_branch] if mine else tasks


def passed_over(workspace: Workspace, chosen: Header) -> Header | None:
    """The task that this conversation had taken up, if the branch has chosen another."""
    taken = workspace.local.current_task(workspace.conversation)
    if workspace.task_name is not None or taken in ("", chosen.id) or chosen.dir:
        return None
    return next((task for task in workspace.open_tasks() if task.id == taken), None)


def choose(workspace: Workspace) -> Header | None:
    """The one task meant, or None if there is no open task."""
    tasks = candidates(workspace)
    if len(tasks) > 1:
        names = listing([task.name for task in tasks], 8)
        problems = "".join(f"; {problem}" for problem in workspace.store.problems.values())
        raise OnwardError(
            f"several tasks are open ({names}): add --task NAME, "
            f"or run `onward switch NAME`{problems}"
        )
    return tasks[0] if tasks else None


def choose_open(workspace: Workspace) -> Header | None:
    header = choose(workspace)
    if header and header.finished:
        raise OnwardError(f"{header.name} is finished: `onward switch {header.name}` reopens it")
    return header


def choose_to_read(workspace: Workspace) -> Header:
    """With no open task, the one that this conversation last worked on."""
    if header := choose(workspace):
        return header
    taken = [take.task for take in workspace.local.takes(workspace.conversation) if take.task]
    return named(workspace, taken[-1]) if taken and find(workspace, taken[-1]) else no_task()


def own_task(workspace: Workspace) -> Header | None:
    taken = workspace.local.current_task(workspace.conversation)
    own = (
        next((task for task in workspace.open_tasks() if task.id == taken), None) if taken else None
    )
    meant = candidates(workspace) if own and not own.dir else []
    return meant[0] if len(meant) == 1 and not meant[0].dir else own


def no_task() -> NoReturn:
    raise OnwardError("there is no open task here: begin one with `onward start GOAL`")
