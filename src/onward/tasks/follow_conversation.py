"""Keep a conversation with its task, in whichever work tree its shell or its host has put it."""

import math
import os
from contextlib import suppress

from onward.base import dates, fs
from onward.errors import OnwardError
from onward.hosts.table import TERMINAL
from onward.model import Checkpoint, Header
from onward.repo import git, locate
from onward.repo.tree_state import open_tree
from onward.store.notes_folder import Store
from onward.workspace import task_choice
from onward.workspace.workspace import Workspace


def to_own_task(workspace: Workspace, *, may_move: bool = True) -> Workspace:
    """Return the workspace in which the conversation's task is, after taking that along if due."""
    if workspace.caller == TERMINAL or not _has_had_other_trees(workspace):
        return workspace
    held = task_choice.held_elsewhere(workspace)
    if held and _means_this_tree(workspace, held[1]):
        return workspace
    if held and held[0].is_removed:
        return _fetched(workspace, *held) if may_move else workspace
    home = workspace.in_tree(held[0].root) if held else workspace
    task = held[1] if held else task_choice.own_task(workspace)
    if task and may_move:
        with suppress(OnwardError, OSError):  # in a sandbox, the task stays where it is
            return _taken_along(workspace, home, task)
    return home


def to_named_task(workspace: Workspace) -> Workspace:
    """Return the workspace in which the named task is. One whose tree has gone is brought here."""
    name = workspace.task_name
    if name is None or task_choice.find(workspace, name):
        return workspace
    for store in workspace.other_stores:
        header = task_choice.find(workspace, name, store)
        if header and not header.finished:
            if store.is_removed:
                return _fetched(workspace, store, header)
            return workspace.in_tree(store.root)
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
    if not workspace.transcripts.find(since=math.inf, old=[me], most=1):
        return ""
    since = workspace.own_takes()[-1].date
    edits = [e for e in project.record.edits(me) if e.date > since and not e.subagent]
    trees = (project.tree_holding(os.path.dirname(edit.text)) for edit in reversed(edits))
    return next(filter(None, trees), "")


def _fetched(workspace: Workspace, removed: Store, task: Header) -> Workspace:
    from onward.tasks.move_task import move_here

    with workspace.store.lock():
        move_here(workspace, removed, task)
        workspace.takes.add(workspace.conversation, task.id, branch=workspace.branch)
    return workspace


def _taken_along(caller: Workspace, home: Workspace, task: Header) -> Workspace:
    """Move the task to the work tree that its conversation has gone on in, if there is one."""
    place = _new_place(home)
    if not place:
        return home
    from onward.tasks.move_task import move_here
    from onward.workspace import task_work

    target = caller if place == caller.root else caller.in_tree(place)
    if target.open_tasks() or task_work.live_holders(home, task) or _leaves_work(home, task, place):
        return home
    edits = home.project.record.edits(home.conversation)
    edited = {path for edit in edits if (path := fs.relative(edit.text, place))}
    with target.store.lock(fs.BRIEFLY):
        move_here(target, home.store, task, edited)
        with target.store.edit(task.name) as moved:
            state = target.tree(moved).state()
            moved.header = moved.header._replace(branch=state.branch)
        # What is uncommitted in the old tree is not lost.
        target.local.set_state("observed", task.id, Checkpoint(dates.now(), state))
    return target


def _new_place(home: Workspace) -> str:
    """Return the linked tree in which the conversation works, if it went there with the task."""
    me = home.conversation
    if not home.transcripts.find(since=math.inf, old=[me], most=1):
        return ""
    place = home.project.place_of(me)
    if place == home.root or not place or not locate.is_linked(place):
        return ""
    is_new = locate.made_at(place) > dates.seconds(home.own_takes()[-1].date)
    return place if is_new or _last_edited_tree(home) == place else ""


def _leaves_work(home: Workspace, task: Header, place: str) -> bool:
    """Return whether the task has work that the other tree lacks, as that of a side job would."""
    from onward.verify.review import OWN
    from onward.workspace import file_owners, task_work

    saved, tree = home.store.load(task.name), open_tree(home.root, task.dir)
    owners = file_owners.of(home, saved, tree, task_work.activity(home, saved))
    if any(owners.get(path) == OWN for path in tree.dirty):
        return True
    has_commits = tree.head != saved.baseline.head
    return has_commits and git.run(place, "merge-base", "--is-ancestor", tree.head, "HEAD") is None
