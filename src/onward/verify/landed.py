"""Whether a task's work has landed in a main line."""

from onward.base import dates
from onward.model import Task
from onward.repo import branch_state, file_kinds, landing, locate
from onward.repo.landing import Landing
from onward.repo.tree_state import open_tree


def of(task: Task, root: str) -> Landing:
    """Judge an open task from a work tree: its own, unless that has gone."""
    header = task.header
    if header.finished or not locate.has_git(root):
        return Landing()
    began = dates.seconds(header.started)
    found = landing.find(root, header.branch, task.baseline, task.checkpoint.tree, began)
    return Landing() if found.into and _goes_on(task, root) else found


def _goes_on(task: Task, root: str) -> bool:
    """Return whether its branch is checked out, with more work that is not committed yet."""
    if branch_state.current_branch(root) != task.header.branch:
        return False
    tree = open_tree(root, task.header.dir)
    return any(
        path in tree.base or file_kinds.suffix(path) in file_kinds.CODE_SUFFIXES
        for path, id in tree.dirty.items()
        if task.baseline.dirty.get(path) != id
    )
