"""What the hooks see and keep of the work. None of it changes a task."""

import os
from contextlib import suppress
from typing import NamedTuple

from onward.base import dates, fs
from onward.base.text import clip, listing
from onward.conversations import words
from onward.errors import OnwardError
from onward.model import Header
from onward.repo import locate
from onward.repo.tree import open_tree
from onward.store.snapshots import Snapshot
from onward.tasks.workspace import Workspace
from onward.verify import lost

FILE_TIME = 0.01  # seconds by which a file's time may lag the clock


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


def observe(workspace: Workspace, why: str, *, whole_tree: bool = False) -> None:
    """Keep the uncommitted work and the user's words, in case of a crash or a git reset."""
    own = own_task(workspace)
    headers = [own] if own else workspace.candidates()
    task = workspace.store.load_state(headers[0].name) if len(headers) == 1 else None
    with workspace.store.lock(fs.BRIEFLY):
        if task:
            tree, said = workspace.tree(task), workspace.activity(task).said
            if not (taken := workspace.snapshots.try_take(tree, task.header.id, why)).id:
                workspace.notices += [describe_skipped(taken)] * bool(taken.skipped)
            lost.observe(task, tree, workspace.local, workspace.snapshots)
            workspace.local.set_said(task.header.id, words.worth_keeping(said))
        if (headers and not task) or (whole_tree and (not task or task.header.dir)):
            workspace.snapshots.try_take(open_tree(workspace.root), "", why)
    workspace.transcripts.save()
    tidy(workspace)


def describe_skipped(snapshot: Snapshot) -> str:
    return (
        f"Not copied: {listing([f'{path} ({why})' for path, why in snapshot.skipped.items()], 5)}."
    )


def tidy(workspace: Workspace) -> None:
    """Bring the vault up to date and within its cap. It is never required, so this cannot fail."""
    with suppress(OnwardError, OSError), workspace.store.lock(fs.BRIEFLY):
        workspace.store.catch_up_lightly()
        if workspace.snapshots.is_over_cap():
            workspace.snapshots.prune(_needed(workspace))


def _needed(workspace: Workspace) -> set[str]:
    """The snapshots that hold the uncommitted work that an open task last had, or has lost."""
    local, states = workspace.local, []
    for header in workspace.open_tasks():
        states += [local.state(kind, header.id).tree for kind in ("observed", "dropped")]
        states.append(workspace.store.load_state(header.name).checkpoint.tree)
    holders = (workspace.snapshots.holding(state.dirty).values() for state in states)
    return {snapshot.id for found in holders for snapshot in found}
