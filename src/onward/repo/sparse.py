"""The files that a sparse checkout keeps off the disk. They count as git's index has them."""

import os
import re
from functools import lru_cache

from onward.base import fs
from onward.repo import git, history, locate

MOST_SEARCHED = 30  # each is read by calling git, and a pull may have changed thousands


def changed_at(root: str) -> float:
    """Return when the checkout was last narrowed or widened, or 0 if it never was sparse."""
    folder = locate.own_git_folder(root)
    if not os.path.exists(patterns := os.path.join(folder, "info", "sparse-checkout")):
        return 0
    settings = os.path.join(folder, "config.worktree")  # all that `disable` writes
    return max(map(os.path.getmtime, filter(os.path.exists, (patterns, settings))))


def blob(root: str, path: str) -> str:
    """Return git's id for a file that is outside the checkout, and "" for any other."""
    if os.path.lexists(os.path.join(root, path)) or not changed_at(root):
        return ""
    index = os.path.join(locate.own_git_folder(root), "index")
    return _skipped(root, fs.stamp(index)).get(path, "")


def read(root: str, path: str, limit: int) -> bytes:
    """Return the start of a file of the project, from the disk or else from git."""
    if id := blob(root, path):
        return _content(root, id)[:limit]
    return fs.read_bytes(fs.confined(root, path) or "", limit)


def worth_searching(root: str, paths: list[str]) -> list[str]:
    """Return the paths, with only the first few of those outside the checkout."""
    too_many = {*[path for path in paths if blob(root, path)][MOST_SEARCHED:]}
    return [path for path in paths if path not in too_many]


@lru_cache(4)
def _skipped(root: str, stamp: str) -> dict[str, str]:
    listed = git.run(root, "ls-files", "-zts") or ""
    return {path: id for id, path in re.findall(r"\0S \d+ (\w+) 0\t([^\0]+)", f"\0{listed}")}


@lru_cache(MOST_SEARCHED * 2)
def _content(root: str, id: str) -> bytes:
    return history.content(root, id) or b""
