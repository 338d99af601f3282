"""What the hooks see and keep of the work. None of it changes a task."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from onward.base import dates, fs
from onward.base.text import clip, listing
from onward.conversations import words
from onward.errors import OnwardError
from onward.model import Header, Task
from onward.repo import locate
from onward.repo.tree import Tree, open_tree
from onward.tasks import vaults
from onward.tasks.workspace import Workspace
from onward.verify import lost

FILE_TIME = 0.01  # seconds by which a file's time may lag the clock


class Seen(NamedTuple):
    task: Task
    tree: Tree


class Progress(NamedTuple):
    tasks: list[str]  # that the conversation may be working on
    taken: bool  # whether it has taken up the only one of them
    saved: float  # when the latest checkpoint with anything new in it was made


def own_task(workspace: Workspace) -> Header | None:
    taken = workspace.local.current_task(workspace.conversation)
    own = (
        next((task for task in workspace.open_tasks() if task.id == taken), None) if taken else None
    )
    meant = workspace.candidates() if own and not own.dir else []
    return meant[0] if len(meant) == 1 and not meant[0].dir else own


def progress(workspace: Workspace) -> Progress:
    own = own_task(workspace)
    headers = [own] if own else workspace.candidates()
    tasks = [workspace.store.load_state(header.name) for header in headers[:5]]
    saved = (dates.seconds(task.checkpoint.news or task.header.started) for task in tasks)
    return Progress([clip(task.name, 60) for task in tasks], bool(own), max(saved, default=0))


def has_changes(workspace: Workspace, since: float) -> bool:
    """For edits made through the shell: a file that differs from the checkpoint, or with no task
    from the last commit, and was touched since then."""
    header = own_task(workspace) or next(iter(workspace.candidates()), None)
    if header:
        task = workspace.store.load_state(header.name)
        changed = list(workspace.tree(task).changes_since(task.checkpoint.tree) or ())
    else:
        changed = list(open_tree(workspace.root).dirty)
    # A deletion shows in the time of the folder.
    places = (locate.upwards(os.path.join(workspace.root, path)) for path in changed)
    return any(
        os.lstat(next(filter(os.path.lexists, each))).st_mtime > since - FILE_TIME
        for each in places
    )


def keep_work(workspace: Workspace, why: str) -> Seen | None:
    """Copy the uncommitted work. With no task, only in git, where a commit bounds it."""
    task, seen = _task_in_hand(workspace), None
    if task:
        seen = Seen(task, workspace.tree(task))
        _take(workspace, seen.tree, task.header.id, why)
    if locate.has_git(workspace.root) and not (task and not task.header.dir):
        tree = open_tree(workspace.root)
        if tree.head and not (seen and seen.tree.dirty == tree.dirty):
            _take(workspace, tree, "", why)
    elif not task and workspace.open_tasks():
        _take(workspace, open_tree(workspace.root), "", why)
    return seen


def _task_in_hand(workspace: Workspace) -> Task | None:
    """None also if the notes cannot be read, which must not cost the work."""
    with suppress(OnwardError):
        own = own_task(workspace)
        headers = [own] if own else workspace.candidates()
        if len(headers) == 1 and fs.confined(workspace.root, headers[0].dir):
            return workspace.store.load_state(headers[0].name)
    return None


def _take(workspace: Workspace, tree: Tree, task: str, why: str) -> None:
    taken = workspace.snapshots.take(tree, task, why)
    if tree.dirty and not taken.id:
        workspace.notices.append(describe_skipped(taken.skipped))


def remember(workspace: Workspace, seen: Seen | None) -> None:
    """Note what work the task now has, so that its loss can be told. Keep the vault in its cap."""
    with suppress(OnwardError, OSError):
        if seen:
            with workspace.store.lock(fs.BRIEFLY):
                lost.observe(seen.task, seen.tree, workspace.local, workspace.snapshots)
        elif not workspace.store.task_names() and workspace.snapshots.is_over_cap():
            vaults.prune(workspace)
        vaults.clear_removed_trees(workspace)


def keep_words(workspace: Workspace) -> None:
    """Keep what the user has said of the task, in case its transcript goes."""
    if task := _task_in_hand(workspace):
        with workspace.store.lock(fs.BRIEFLY):
            said = workspace.activity(task).said
            workspace.keep_said(task, words.worth_keeping(said))
    workspace.transcripts.save()
    tidy(workspace)


def describe_skipped(skipped: Mapping[str, str]) -> str:
    return f"Not copied: {listing([f'{path} ({why})' for path, why in skipped.items()], 5)}."


def tidy(workspace: Workspace) -> None:
    """Bring the vault up to date and within its cap. It is never required, so this cannot fail."""
    with suppress(OnwardError, OSError), workspace.store.lock(fs.BRIEFLY):
        workspace.store.catch_up_lightly()
        if workspace.snapshots.is_over_cap():
            vaults.prune(workspace)
