"""Whether a task's work has landed in a main line."""

import re

from onward.base import dates
from onward.base.text import plain
from onward.model import Task, derived_id, newly_dirty
from onward.repo import branch_state, file_kinds, landing, locate
from onward.repo.landing import Landing
from onward.repo.tree_state import open_tree

MOST_BRANCHES = 3


def of(task: Task, root: str) -> Landing:
    """Judge an open task from a work tree: its own, unless that has gone."""
    header = task.header
    if header.finished or not locate.has_git(root):
        return Landing()
    if header.branch in landing.MAIN_LINES:
        found = _on_later_branch(task, root)
    else:
        found = _find(task, root, header.branch)
    if found.into and (mark(found) in task.marks or _goes_on(task, root, found.branch)):
        return Landing()
    return found


def mark(landed: Landing) -> str:
    """Return the id under which a task notes that it goes on, although that work has landed."""
    return derived_id("landed", landed.tip)


def _find(task: Task, root: str, branch: str) -> Landing:
    began = dates.seconds(task.header.started)
    return landing.find(root, branch, task.baseline, task.checkpoint.tree, began)


def _on_later_branch(task: Task, root: str) -> Landing:
    """Judge a task that was saved on a main line by the branch that took its work from there."""
    saved, header = task.checkpoint, task.header
    since = dates.seconds(saved.date or header.started)
    work = set(newly_dirty(saved.tree.dirty, task.baseline))
    for branch in branch_state.went_on_in(root, header.branch, since)[-MOST_BRANCHES:]:
        is_named_for_it = plain(header.name) in plain(re.sub("[/_]", " ", branch))
        found = _find(task, root, branch) if work or is_named_for_it else Landing()
        if found.into and (
            is_named_for_it or work <= landing.files_of(root, found, saved.tree.head)
        ):
            return found
    return Landing()


def _goes_on(task: Task, root: str, branch: str) -> bool:
    """Return whether its branch is checked out, with more work that is not committed yet."""
    if branch_state.current_branch(root) != branch:
        return False
    tree = open_tree(root, task.header.dir)
    return any(
        path in tree.base or file_kinds.suffix(path) in file_kinds.CODE_SUFFIXES
        for path in newly_dirty(tree.dirty, task.baseline)
    )
