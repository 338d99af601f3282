"""The snapshot that a hook takes. It comes first, and waits for no lock, setting or transcript."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from onward.base import fs
from onward.errors import OnwardError
from onward.hooks.host_call import HostCall
from onward.hooks.task_progress import task_in_hand
from onward.hosts import spec
from onward.hosts.hook_payloads import Tool
from onward.model import Task
from onward.repo import git, locate
from onward.repo.tree_state import Tree, open_tree
from onward.store import hook_state
from onward.tasks import snapshot_upkeep
from onward.vault.work_snapshots import BEFORE_GIT, describe_skipped
from onward.verify import lost_work
from onward.workspace.workspace import Workspace

REASONS = {
    spec.BEFORE: BEFORE_GIT,
    spec.START: "start of a conversation",
    spec.STOP: "end of a turn",
    spec.ABORT: "a turn was cut off",
    spec.CLOSE: "end of a conversation",
}
MOST_WORDS, MOST_FOLDERS = 500, 20  # of a command
_WORD = r""""([^"\n]+)"|'([^'\n]+)'|((?:\\ |[^\s;&|()<>="'`])+)"""


def keep(hook: HostCall) -> None:
    own = os.path.realpath(hook.payload.folder)
    here = Workspace(own, None, hook.conversation, as_found=True)
    if _is_turned_off(here):
        return
    workspaces = {here.root: here}
    for folder in _other_folders(hook, own):
        if (root := locate.find_root(folder)) not in workspaces:
            workspaces[root] = Workspace(folder, None, hook.conversation, as_found=True)
    project, kept = locate.main_tree(locate.outermost(here.root)), []
    for root, workspace in workspaces.items():
        if _is_turned_off(workspace):
            continue
        if locate.has_git(root) and locate.main_tree(root) != project:
            git.distrust(root)
        try:
            kept.append((workspace, _copy_work(workspace, REASONS[hook.meaning])))
        except (OnwardError, OSError) as error:
            hook.log(f"no snapshot of {root}: {error}")
    for workspace, seen in kept:
        _note_work(workspace, seen)
        for notice in workspace.notices:
            hook.log(notice)


def _is_turned_off(workspace: Workspace) -> bool:
    with suppress(OnwardError):  # a setting that cannot be read must not cost the work
        return not workspace.store.config.hooks
    return False


def _other_folders(hook: HostCall, own: str) -> Iterator[str]:
    """Return where the conversation has been and edited, and wherever its command may act."""
    session = hook_state.HookState(hook_state.path_of(hook.payload.session))
    folders = [session.root, *session.edited_in]
    if isinstance(tool := hook.payload.event, Tool):
        folders = [session.root, *_named_folders(tool, own)]
        if "worktree" in tool.command:  # which takes a work tree's bare name
            folders += locate.other_work_trees(locate.find_root(own))
    return (os.path.realpath(folder) for folder in folders if os.path.isdir(folder))


def _named_folders(tool: Tool, start: str) -> list[str]:
    """Return the folders that any word of a command may name, as after `cd` or `-C`.

    A needless snapshot costs little, so the command is not parsed.
    """
    words = ("".join(parts) for parts in re.findall(_WORD, tool.command))
    found = [start]
    for word in list(dict.fromkeys([tool.folder, *words]))[:MOST_WORDS]:
        path = word.removeprefix("-C").replace("\\ ", " ")
        path = os.path.expanduser(os.path.expandvars(path))
        folders = [os.path.join(base, path) for base in found]
        if path.count("*") == 1:
            folders = [match for pattern in folders for match in glob.glob(pattern)]
        for folder in folders:
            if os.path.isdir(folder) and len(found) < MOST_FOLDERS:
                found = list(dict.fromkeys([*found, os.path.realpath(folder)]))
    return found


class TaskWork(NamedTuple):
    task: Task
    tree: Tree


def _copy_work(workspace: Workspace, why: str) -> TaskWork | None:
    """Copy the uncommitted work. With no task, only in git, where a commit bounds it."""
    workspace.inherited_takes = []  # to find those, it would have to read the transcript
    task, seen = task_in_hand(workspace), None
    if task:
        seen = TaskWork(task, workspace.tree(task))
        _take(workspace, seen.tree, task.header.id, why)
    if locate.has_git(workspace.root) and not (task and not task.header.dir):
        tree = open_tree(workspace.root)
        if tree.head and not (seen and seen.tree.dirty == tree.dirty):
            _take(workspace, tree, "", why)
    elif not task and workspace.open_tasks():
        _take(workspace, open_tree(workspace.root), "", why)
    return seen


def _take(workspace: Workspace, tree: Tree, task: str, why: str) -> None:
    taken = workspace.snapshots.take(tree, task, why)
    if tree.dirty and not taken.id:
        workspace.notices.append(describe_skipped(taken.skipped))


def _note_work(workspace: Workspace, seen: TaskWork | None) -> None:
    """Note what work the task now has, so that its loss can be told. Keep the vault in its cap."""
    with suppress(OnwardError, OSError):
        if seen:
            with workspace.store.lock(fs.BRIEFLY):
                lost_work.observe(seen.task, seen.tree, workspace.local, workspace.snapshots)
        elif not workspace.store.task_names() and workspace.snapshots.is_over_cap():
            snapshot_upkeep.prune(workspace)
        snapshot_upkeep.clear_removed_trees(workspace)
