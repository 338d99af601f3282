"""Work out which task a command means."""

from typing import NoReturn

from onward.base import fs
from onward.base.text import listing
from onward.errors import OnwardError
from onward.hosts.table import TERMINAL
from onward.model import Header, hyphenated
from onward.repo import locate
from onward.store.notes_folder import Store
from onward.store.takes import Take, Takes
from onward.workspace.workspace import Workspace


def find(workspace: Workspace, name: str, store: Store | None = None) -> Header | None:
    """Find a task by its name, in any letter case, or by the start of its id."""
    store = store or workspace.store
    names, wanted = store.task_names(), hyphenated(name).casefold()
    if name in names:
        return store.header(name)
    matches = [store.header(other) for other in names if other.casefold() == wanted]
    if not matches and len(wanted) >= 4:
        matches = [header for header in store.headers() if header.id.startswith(wanted)]
    return matches[0] if len(matches) == 1 else None


def named(workspace: Workspace, name: str) -> Header:
    if header := find(workspace, name):
        return header
    names = [header.name for header in workspace.open_tasks()]
    if names:
        choice = f"the open ones are {listing(names, 8)}"
    else:
        choice = "`onward tasks --all` lists them"
    raise OnwardError(f"there is no task named {name!r} here: {choice}")


def candidates(workspace: Workspace) -> list[Header]:
    """Return the tasks that a command may mean. Being the newest is never a reason."""
    if workspace.task_name is not None:
        return [named(workspace, workspace.task_name)]
    tasks = _narrowed_by_folder(workspace)
    return _narrowed_by_conversation_and_branch(workspace, tasks) if len(tasks) > 1 else tasks


def _narrowed_by_folder(workspace: Workspace) -> list[Header]:
    """Return the open tasks, or only those whose folder most closely holds the current one."""
    headers = workspace.store.headers()
    around = [task for task in headers if task.dir and fs.within(workspace.here, task.dir)]
    if open_around := [task for task in around if not task.finished]:
        deepest = max(len(task.dir) for task in open_around)
        return [task for task in open_around if len(task.dir) == deepest]
    tasks = [task for task in headers if not task.finished]
    if around:  # the folder of a finished competition is not the next one's
        return [task for task in tasks if not task.dir]
    return tasks


def _narrowed_by_conversation_and_branch(workspace: Workspace, tasks: list[Header]) -> list[Header]:
    """Prefer the task that was taken up, unless another task's branch was checked out since."""
    takes, branch = _takes_here(workspace), workspace.branch
    taken = [task for task in tasks if takes and task.id and task.id == takes[-1].task]
    on_branch = [task for task in tasks if branch and task.branch == branch]
    if taken and (not on_branch or taken[0] in on_branch or takes[-1].branch == branch):
        return taken
    if taken and any(_is_in_use(workspace, task) for task in on_branch):
        return taken  # it was that task's agent who changed the branch
    if len(on_branch) == 1 and all(task.id for task in tasks):  # one typed by hand has no id yet
        return on_branch
    return [*taken, *on_branch] if taken else tasks


def _is_in_use(workspace: Workspace, task: Header) -> bool:
    if workspace.conversation == TERMINAL or not workspace.other_holders(task):
        return False
    from onward.workspace.task_work import live_holders  # loads the conversations

    return bool(live_holders(workspace, task))


def _takes_here(workspace: Workspace) -> list[Take]:
    """Return this conversation's takes, without those of the other work trees' tasks."""
    here = {"", *(header.id for header in workspace.store.headers())}
    return [take for take in workspace.own_takes() if take.task in here]


def _taken_here(workspace: Workspace) -> str:
    takes = _takes_here(workspace)
    return takes[-1].task if takes else ""


def passed_over(workspace: Workspace, chosen: Header) -> Header | None:
    """Return the task that this conversation had taken up, if the branch has chosen another."""
    taken = _taken_here(workspace)
    if workspace.task_name is not None or taken in ("", chosen.id) or chosen.dir:
        return None
    return next((task for task in workspace.open_tasks() if task.id == taken), None)


def is_visit(workspace: Workspace, task: Header) -> bool:
    """Return whether an agent names another agent's task, and so keeps its own."""
    me = workspace.conversation
    if me == TERMINAL or workspace.task_name is None or not workspace.other_holders(task):
        return False
    takes = workspace.own_takes()
    return bool(takes) and takes[-1].task not in ("", task.id)


def finished_own_task(workspace: Workspace) -> Header | None:
    """Return the last task that this conversation had here, if that has been finished."""
    taken = [take.task for take in _takes_here(workspace) if take.task][-1:]
    return next(
        (task for task in workspace.store.headers() if task.finished and task.id in taken), None
    )


def held_elsewhere(workspace: Workspace) -> tuple[Store, Header] | None:
    """Return the open task that this conversation took up last, if another work tree has it."""
    takes = workspace.own_takes()
    if not takes or takes[-1:] == _takes_here(workspace)[-1:]:
        return None
    for store in workspace.other_stores:
        if task := _open_task(store, takes[-1].task):
            return store, task
    return None


def held_above(workspace: Workspace, conversation: str = "") -> tuple[Store, Header] | None:
    """Return its open task in a folder above, if it has none here. By default it is the caller."""
    above = [] if locate.is_linked(workspace.root) else locate.just_above(workspace.root)
    for store in (Store(folder) for folder in above if locate.has_tasks(folder)):
        key = conversation or workspace.conversation
        task = _open_task(store, Takes(store).current(key))
        if task and not workspace.takes.current(key):
            return store, task
    return None


def of_recovered(workspace: Workspace) -> tuple[Store, Header] | None:
    """Return the task, in another tree or above, of a conversation that `resume` has shown."""
    for key in workspace.local.recovered(workspace.conversation)[0]:
        for store in workspace.other_stores:
            if task := _open_task(store, workspace.takes.current(key)):
                return store, task
        if above := held_above(workspace, key):
            return above
    return None


def _open_task(store: Store, id: str) -> Header | None:
    return next(
        (task for task in store.headers() if id and task.id == id and not task.finished), None
    )


def choose(workspace: Workspace) -> Header | None:
    """Return the one task meant, or None if there is no open task."""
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
    """Choose a task to change. Refuse a finished one, and any but the conversation's own."""
    if (
        workspace.task_name is None
        and not own_task(workspace)
        and (held := held_elsewhere(workspace))
    ):
        store, header = held
        raise OnwardError(
            f"this conversation's task, {header.name}, is in {store.place()}: run this there, or "
            f"bring it here with `onward switch {header.name}`"
        )
    chosen = choose(workspace)
    if chosen and chosen.finished:
        raise OnwardError(f"{chosen.name} is finished: `onward switch {chosen.name}` reopens it")
    return chosen


def choose_to_read(workspace: Workspace) -> Header:
    """Choose a task to read: with none open, the one that this conversation last worked on."""
    if header := choose(workspace):
        return header
    taken = [take.task for take in _takes_here(workspace) if take.task]
    last = find(workspace, taken[-1]) if taken else None
    return last or no_task()


def own_task(workspace: Workspace) -> Header | None:
    """Return the open task that this conversation is on, which a change of branch may change."""
    taken_id = _taken_here(workspace)
    if not taken_id:
        return None
    taken = next((task for task in workspace.open_tasks() if task.id == taken_id), None)
    if not taken or taken.dir:
        return taken
    meant = candidates(workspace)
    if len(meant) != 1 or meant[0].dir:
        return taken
    is_free = workspace.has_taken(meant[0]) or not workspace.other_holders(meant[0])
    return meant[0] if is_free else taken


def no_task() -> NoReturn:
    raise OnwardError("there is no open task here: begin one with `onward start GOAL`")
