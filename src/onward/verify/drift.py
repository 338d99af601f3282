"""How the repository differs from a checkpoint: branch and commits."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from onward.base import dates
from onward.base.text import clip, count, listing
from onward.model import FOLDER, UNBORN, Header, TreeState
from onward.repo import branch_state, file_kinds, history, sparse
from onward.repo.tree_state import GitTree, Tree

LOST = "lost-work"
APPLIED = 0.7  # of a stash's lines
STASH_DAYS = 7  # with no task to say when the work began


class Drift(NamedTuple):
    kind: str  # branch, commits, anchor, check or lost-work
    detail: str
    is_stashed: bool = False  # of lost work


class GitState(NamedTuple):
    """What the files alone do not show."""

    operation: str = ""  # such as "rebase", if one is under way
    conflicts: Sequence[str] = ()
    stashes: Sequence[str] = ()  # of this work
    upstream: str = ""
    unpushed: int = 0
    behind: int = 0


def git_state(tree: Tree | None, task: Header, baseline: TreeState) -> GitState:
    """Return what git has besides the files: an operation, stashes and unpushed commits."""
    if not isinstance(tree, GitTree):
        return GitState()
    since = int(dates.seconds(task.started)) or time.time() - STASH_DAYS * dates.DAY
    stashes = [
        stash.name
        for stash in branch_state.stashes(tree.root)
        if stash.time >= since
        and stash.branch in (tree.branch, task.branch)
        and not _is_applied(tree, stash.name, baseline)
    ]
    unpushed = branch_state.unpushed(tree.root) if tree.ahead or not tree.upstream else 0
    return GitState(
        tree.operation.name, tree.conflicts, stashes, tree.upstream, unpushed, tree.behind
    )


def _is_applied(tree: GitTree, stash: str, baseline: TreeState) -> bool:
    """Tell whether most of a stash's lines are here. `git stash apply` leaves the stash."""
    added = history.added_by(tree.root, stash)
    wanted = set().union(*added.values()) - {b""}
    paths = [*added, *(tree.changes_since(baseline) or ())][: history.MOST_PATHS]
    paths = sparse.worth_searching(tree.root, paths)
    contents = (sparse.read(tree.root, path, file_kinds.MAX_SOURCE_BYTES) for path in paths)
    here = {line.strip() for content in contents for line in content.splitlines()}
    return len(wanted & here) > APPLIED * len(wanted)


def position(branch: str, head: str) -> str:
    """Name the branch, or else the detached commit."""
    return branch or f"a detached HEAD at {head[:7]}"


def history_drift(tree: Tree, saved: TreeState, *, is_gone: bool = False) -> list[Drift]:
    """Describe how the branch or its commits have changed since that state."""
    if not isinstance(tree, GitTree) or saved.head in ("", FOLDER):
        return []
    if tree.branch != saved.branch:
        then, now = position(saved.branch, saved.head), position(tree.branch, tree.head)
        detail = f"The notes were saved on {then}, but {now} is checked out."
        if is_gone:
            detail += f" The branch {then} is gone, and its work was not found in a main line."
        return [Drift("branch", detail)]
    if tree.head in (saved.head, UNBORN) or tree.operation.branch:  # HEAD is only passing through
        return []
    commits = history.commits_since(tree.root, saved.head, tree.scope)
    if commits is None:
        detail = f"HEAD is now {tree.head[:7]}; the commit of the checkpoint is not in this clone"
        return [Drift("commits", f"{detail}, so only content was compared.")]
    parts = []
    if commits.added:
        subjects = [clip(commit, 70) for commit in commits.added]
        more = " or more" if len(subjects) == history.MOST_COMMITS else ""
        parts.append(f"{count(len(subjects), 'new commit')}{more}: {listing(subjects, 3)}.")
    if commits.dropped:
        parts.append(f"{count(commits.dropped, 'earlier commit')} amended, rebased or reset away.")
    return [Drift("commits", " ".join(parts))] if parts else []
