"""What the hooks find out about a task: its last checkpoint, its changes, its user's words."""

import os
from contextlib import suppress
from typing import NamedTuple

from onward.base import dates, fs
from onward.base.text import clip
from onward.conversations import open_requests
from onward.errors import OnwardError
from onward.model import Task
from onward.repo import locate
from onward.repo.tree_state import open_tree
from onward.tasks.snapshot_upkeep import tidy
from onward.workspace import task_choice, task_work
from onward.workspace.task_choice import own_task
from onward.workspace.workspace import Workspace


class TaskProgress(NamedTuple):
    tasks: list[str]  # that the conversation may be working on
    taken: bool  # whether it has taken up the only one of them
    saved: float  # when the latest checkpoint with anything new in it was made


def progress(workspace: Workspace) -> TaskProgress:
    own = own_task(workspace)
    headers = [own] if own else task_choice.candidates(workspace)
    tasks = [workspace.store.load_state(header.name) for header in headers[:5]]
    saved = (dates.seconds(task.checkpoint.news or task.header.started) for task in tasks)
    return TaskProgress([clip(task.name, 60) for task in tasks], bool(own), max(saved, default=0))


def has_changes(workspace: Workspace, since: float) -> bool:
    """Return whether a file was changed since then, also through the shell.

    It must differ from the checkpoint or, with no task, from the last commit.
    """
    header = own_task(workspace) or next(iter(task_choice.candidates(workspace)), None)
    if header:
        task = workspace.store.load_state(header.name)
        changed = list(workspace.tree(task).changes_since(task.checkpoint.tree) or ())
    else:
        changed = list(open_tree(workspace.root).dirty)
    times = (locate.changed_at(os.path.join(workspace.root, path)) for path in changed)
    return any(time > since - locate.FILE_TIME for time in times)


def task_in_hand(workspace: Workspace) -> Task | None:
    """Return the one task that is meant; None also if the notes cannot be read."""
    with suppress(OnwardError):
        own = own_task(workspace)
        headers = [own] if own else task_choice.candidates(workspace)
        if len(headers) == 1 and fs.confined(workspace.root, headers[0].dir):
            return workspace.store.load_state(headers[0].name)
    return None


def keep_words(workspace: Workspace) -> None:
    """Keep what the user has said of the task, in case its transcript goes."""
    if task := task_in_hand(workspace):
        with workspace.store.lock(fs.BRIEFLY):
            said = task_work.activity(workspace, task).said
            workspace.keep_said(task, open_requests.worth_keeping(said))
    tidy(workspace)
