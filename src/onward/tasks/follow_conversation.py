"""Keep a conversation with its task, in whichever work tree its shell or its host has put it."""

import os
from contextlib import suppress

from onward.base import dates, fs
from onward.errors import OnwardError
from onward.hosts.table import TERMINAL
from onward.model import Checkpoint, Header, Task
from onward.repo import branch_state, locate
from onward.store.notes_folder import Store
from onward.workspace import task_choice
from onward.workspace.workspace import Workspace


def to_own_task(workspace: Workspace, *, may_move: bool = True) -> Workspace:
    """Return the workspace in which the conversation's task is, after taking that along if due."""
    if workspace.caller == TERMINAL:
        return workspace
    if workspace.task_name is None and (above := task_choice.held_above(workspace)):
        return workspace.in_tree(above[0].root)
    if not _has_had_other_trees(workspace):
        return workspace
    held = task_choice.held_elsewhere(workspace)
    if held and _means_this_tree(workspace, held[1]):
        return workspace
    if held and held[0].is_removed:
        with suppress(OnwardError):  # a write is then refused, and says where the task is
            return _fetched(workspace, *held) if may_move else workspace
        return workspace
    home = workspace.in_tree(held[0].root) if held else workspace
    task = held[1] if held else task_choice.own_task(workspace)
    if task and may_move:
        with suppress(OnwardError, OSError):  # in a sandbox, the task stays where it is
            return _taken_along(workspace, home, task)
    return home


def to_named_task(workspace: Workspace, *, may_move: bool) -> Workspace:
    """Return the workspace in which the named task is. One whose tree has gone is brought here."""
    name = workspace.task_name
    if name is None or task_choice.find(workspace, name):
        return workspace
    for store in workspace.other_stores:
        header = task_choice.find(workspace, name, store)
        if header and not header.finished:
            if not store.is_removed:
                return workspace.in_tree(store.root)
            if may_move:
                return _fetched(workspace, store, header)
    return workspace


def _has_had_other_trees(workspace: Workspace) -> bool:
    has_others = locate.shared_folder(workspace.root)
    return bool(has_others or workspace.store.vault.identity.of_removed_trees())


def _means_this_tree(workspace: Workspace, held: Header) -> bool:
    """Return whether the caller is after a task here, although its latest one is elsewhere."""
    if workspace.task_name is not None:
        return workspace.task_name not in (held.name, held.id) or bool(
            task_choice.find(workspace, workspace.task_name)
        )
    # Hosts put a shell back in the main checkout. Nobody is in a linked tree by accident.
    if locate.is_linked(workspace.root):
        return bool(workspace.open_tasks())
    return bool(task_choice.own_task(workspace)) and _last_edited_tree(workspace) == workspace.root


def _last_edited_tree(workspace: Workspace) -> str:
    """Return where the agent has last edited since it took up its latest task, if anywhere."""
    project, me = workspace.project, workspace.conversation
    if not workspace.transcripts.with_keys([me]):
        return ""
    since = workspace.own_takes()[-1].date
    edits = [e for e in project.record.edits(me) if e.date > since and not e.subagent]
    trees = (project.tree_holding(os.path.dirname(edit.text)) for edit in reversed(edits))
    return next(filter(None, trees), "")


def _fetched(workspace: Workspace, removed: Store, task: Header) -> Workspace:
    from onward.tasks.move_task import move_here

    with workspace.store.lock(fs.BRIEFLY):
        move_here(workspace, removed, task, timeout=fs.BRIEFLY)
        workspace.takes.add(workspace.conversation, task.id, branch=workspace.branch)
    return workspace


def _taken_along(caller: Workspace, home: Workspace, header: Header) -> Workspace:
    """Move the task to the work tree that its conversation has gone on in, if there is one."""
    place = _new_place(home)
    if not place:
        return home
    from onward.tasks.move_task import move_here
    from onward.workspace import file_owners, task_work

    task = home.store.load(header.name)
    seen = task_work.activity(home, task)
    has_work = bool(file_owners.changed_files(home, task, home.tree(task), seen))
    # Edits in another tree may be a side job, which must not take begun work away.
    if has_work and not _is_moved_by_host(home, task, place):
        return home
    target = caller if place == caller.root else caller.in_tree(place)
    if target.open_tasks() or task_work.live_holders(home, header):
        return home
    edits = home.project.record.edits(home.conversation)
    edited = {path for edit in edits if (path := fs.relative(edit.text, place))}
    with target.store.lock(fs.BRIEFLY):
        move_here(target, home.store, header, edited, fs.BRIEFLY)
        with target.store.edit(header.name) as moved:
            state = target.tree(moved).state()
            if not has_work:
                moved.header = moved.header._replace(branch=state.branch)
        # What is uncommitted in the old tree is not lost.
        target.local.set_state("observed", header.id, Checkpoint(dates.now(), state))
    return target


def _new_place(home: Workspace) -> str:
    """Return the tree in which the conversation works, if it went there with the task."""
    me = home.conversation
    if not home.transcripts.with_keys([me]):
        return ""
    place = home.project.place_of(me)
    if place in ("", home.root) or not locate.has_git(place):
        return ""
    is_new = locate.made_at(place) > dates.seconds(home.own_takes()[-1].date)
    return place if is_new or _last_edited_tree(home) == place else ""


def _is_moved_by_host(home: Workspace, task: Task, place: str) -> bool:
    """Return whether its host has put it there: away from where it began, or back to the task's."""
    project = home.project
    about = project.record.about(home.conversation)
    if project.tree_holding(about.last_cwd) != place:
        return False
    is_back = branch_state.current_branch(place) == task.baseline.branch
    return is_back or project.tree_holding(about.cwd) != place
