"""Whose each changed file is: a task's own, or other work's."""

import os
from collections.abc import Iterable, Iterator, Sequence

from onward.base import dates, fs
from onward.conversations.task_activity import Activity
from onward.conversations.turn_types import Turn
from onward.model import OTHER, OWN, UNKNOWN, Task
from onward.repo import history, locate
from onward.repo.tree_state import Tree
from onward.store.local_state import strings
from onward.workspace.workspace import Workspace

MOST_FILES = 1_000  # that a checkpoint remembers, of each owner
UNFINISHED_SECONDS = 3_600  # for as long, a command without an end may still write


def of(workspace: Workspace, task: Task, tree: Tree, seen: Activity) -> dict[str, str]:
    """Tell of each file that has changed since the task began whether it is OWN, OTHER or UNKNOWN.

    A file is the task's if its conversations changed it, or if nobody else can have.
    """
    saved, then = saved_at_checkpoint(workspace, task), task.checkpoint.tree.dirty
    own = {edit.path: edit.date for edit in seen.whole.edits}
    theirs = {edit.path: edit.date for turn in seen.foreign for edit in turn.edits}
    found = saved | {path: OTHER for path in theirs if saved.get(path) != OWN or path in tree.dirty}
    unnamed = []
    for path, now in tree.dirty.items():
        is_as_saved = path in saved and then.get(path) == now
        if saved.get(path) == OWN and path in then:  # it holds work of the task's
            found[path] = OWN
        elif not (is_as_saved or path in theirs or task.baseline.dirty.get(path) == now):
            unnamed.append(path)
    found.update(_owners_by_time(workspace, task, unnamed, seen))
    for path, date in own.items():
        is_passed_on = theirs.get(path, "") > date and _is_committed(workspace.root, path, date)
        found[path] = OTHER if is_passed_on and path in tree.dirty else OWN
    return found


def _is_committed(root: str, path: str, edited: str) -> bool:
    commit = history.last_commit(root, [path])
    return commit is not None and commit.time >= int(dates.seconds(edited))


def _owners_by_time(
    workspace: Workspace, task: Task, paths: Sequence[str], seen: Activity
) -> Iterator[tuple[str, str]]:
    """Judge the changes that no transcript names, as those by a shell command or by hand."""
    theirs, own = _running_times(seen.foreign), _running_times(seen.whole.turns)
    header = task.header
    rivals = [
        other.dir
        for other in workspace.open_tasks()
        if other.name != task.name and other.branch == header.branch
        if len(other.dir) >= len(header.dir)
    ]
    for path in paths:
        changed = locate.changed_at(os.path.join(workspace.root, path)) if theirs or rivals else 0
        if any(start <= changed <= end for start, end in theirs):
            yield path, UNKNOWN
        elif any(start <= changed <= end for start, end in own):
            yield path, OWN
        else:
            yield path, UNKNOWN if any(fs.within(path, folder) for folder in rivals) else OWN


def _running_times(turns: Sequence[Turn]) -> list[tuple[float, float]]:
    """Return the span of each turn that ran commands, up to the end of its last one."""
    spans = []
    for turn in turns:
        if commands := turn.commands:
            last = commands[-1]
            end = dates.seconds(last.date) + (UNFINISHED_SECONDS if last.unfinished else 1)
            spans.append((dates.seconds(turn.date) - locate.FILE_TIME, end))
    return spans


def saved_at_checkpoint(workspace: Workspace, task: Task) -> dict[str, str]:
    saved = workspace.local.read("files", task.header.id)
    return {path: owner for owner in (UNKNOWN, OTHER, OWN) for path in strings(saved.get(owner))}


def save(workspace: Workspace, task: Task, tree: Tree, seen: Activity) -> None:
    """Remember whose each file is, since later briefs read only the later conversations."""
    found = of(workspace, task, tree, seen)
    if not seen.whole.edits:  # a task that is worked on by hand is known by its commits
        found = dict.fromkeys(_committed(workspace, task, tree), OWN) | found
    by_owner = {
        owner: [path for path in found if found[path] == owner][-MOST_FILES:]
        for owner in sorted(set(found.values()))
    }
    if by_owner != workspace.local.read("files", task.header.id):
        workspace.local.write("files", task.header.id, by_owner)


def changed_files(workspace: Workspace, task: Task, tree: Tree, seen: Activity) -> list[str]:
    """Return the task's files that are still there, committed or not."""
    found = dict.fromkeys(_committed(workspace, task, tree), OWN) | of(workspace, task, tree, seen)
    own = (path for path, owner in found.items() if owner == OWN)
    return [path for path in own if os.path.exists(os.path.join(workspace.root, path))]


def _committed(workspace: Workspace, task: Task, tree: Tree) -> Iterable[str]:
    if tree.head == task.baseline.head:
        return ()
    start, began = task.baseline.head, dates.seconds(task.header.started)
    commits = history.work_since(workspace.root, start, tree.head, began, task.header.dir)
    return (path for commit in commits for path in commit.paths)
