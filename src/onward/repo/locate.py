"""Find the work tree that a folder belongs to, and its siblings."""

import os
from collections.abc import Iterable, Iterator

from onward.base import fs, places
from onward.repo import git

NOTES_FOLDER = ".onward"
FILE_TIME = 0.01  # seconds by which a file's time may lag the clock


def find_root(folder: str) -> str:
    """Return the git work tree, else the nearest folder above with notes, else the folder."""
    folder = places.real(folder)
    tree = next(filter(has_git, upwards(folder)), "")
    if tree and (tree == folder or (not is_home(tree) and _has_notes(tree))):
        return tree
    nearest = next(filter(_has_notes, upwards(folder)), "")
    if not tree or is_home(tree):  # a repository of dotfiles makes no project of all below it
        return nearest or folder
    return max(tree, nearest, key=len)  # notes stay where they are if `git init` is run above them


def outermost(root: str) -> str:
    """Return the work tree that this one is nested in, or else this one."""
    trees = [folder for folder in upwards(root) if has_git(folder) and not is_home(folder)]
    return trees[-1] if trees else root


def is_home(folder: str) -> bool:
    return places.is_same(folder, os.path.realpath(os.path.expanduser("~")))


def belongs_to(folder: str, root: str) -> bool:
    """Tell whether the folder lies in `root`, and not in a project nested there."""
    real = os.path.realpath(folder) if os.path.isabs(folder) else ""
    if not real or fs.relative(real, root) is None:
        return False
    between = [above for above in upwards(real) if fs.relative(above, root)]
    if any(map(has_git, between)):
        return False
    return has_git(root) or not any(map(_has_notes, between))


def tree_holding(folder: str, roots: Iterable[str]) -> str:
    """Return the innermost of the roots that the folder belongs to, or nothing."""
    real = os.path.realpath(folder) if os.path.isabs(folder) else ""
    above = (root for root in roots if real and fs.relative(real, root) is not None)
    return max((root for root in above if belongs_to(real, root)), key=len, default="")


def has_git(folder: str) -> bool:
    marker = os.path.join(folder, ".git")
    # A sandbox may mount an empty .git folder to keep the agent from making one.
    return os.path.isfile(marker) or os.path.exists(os.path.join(marker, "HEAD"))


def git_folders(root: str) -> tuple[str, str] | None:
    """Return the work tree's own git folder, and the one that all work trees share."""
    marker = os.path.join(root, ".git")
    if os.path.exists(os.path.join(marker, "objects")):  # a plain clone needs no asking
        return marker, marker
    output = git.run(root, "rev-parse", "--git-dir", "--git-common-dir") if has_git(root) else None
    if not output:
        return None
    git_folder, common = (
        os.path.realpath(os.path.join(root, line)) for line in output.splitlines()
    )
    return git_folder, common


def own_git_folder(root: str) -> str:
    """Return the work tree's own git folder, as its `.git` names it. Runs no git."""
    marker = os.path.join(root, ".git")
    named = os.fsdecode(fs.read_bytes(marker, 4096)).removeprefix("gitdir:").strip()
    return os.path.join(root, named) if named else marker


def shared_folder(root: str) -> str:
    """Return the git folder of a repository with several work trees, or "". Runs no git."""
    marker = os.path.join(root, ".git")
    if not os.path.isfile(marker):
        return marker if os.path.isdir(os.path.join(marker, "worktrees")) else ""
    common, trees = os.path.split(os.path.dirname(places.real(own_git_folder(root))))
    return common if trees == "worktrees" else ""


def is_linked(root: str) -> bool:
    """Tell whether this work tree was made by `git worktree add`."""
    return os.path.isfile(os.path.join(root, ".git")) and bool(shared_folder(root))


def made_at(root: str) -> float:
    """Return when a linked work tree was made, and 0 for any other."""
    return os.path.getmtime(os.path.join(root, ".git")) if is_linked(root) else 0


def changed_at(path: str) -> float:
    """Return when a file was last changed. A deletion shows in the time of its folder."""
    return os.lstat(next(filter(os.path.lexists, upwards(path)))).st_mtime


def main_tree(root: str) -> str:
    """Return the path that stands for all the work trees of a repository."""
    shared = shared_folder(root)
    return shared.removesuffix(f"{os.sep}.git") if shared else root


def other_work_trees(root: str) -> list[str]:
    marker = os.path.join(root, ".git")
    if not (os.path.isfile(marker) or os.path.isdir(os.path.join(marker, "worktrees"))):
        return []
    lines = (git.run(root, "worktree", "list", "--porcelain") or "").split("\n")
    paths = (line.removeprefix("worktree ") for line in lines if line.startswith("worktree "))
    return [path for path in map(places.real, paths) if path != root and has_git(path)]


def _has_notes(folder: str) -> bool:
    try:
        names = set(os.listdir(os.path.join(folder, NOTES_FOLDER)))
    except OSError:
        return False
    # A mere cache, left by a `resume` in the home folder, must not claim every project below it.
    return names != {"local", ".gitignore"}


def has_tasks(root: str) -> bool:
    return os.path.isdir(os.path.join(root, NOTES_FOLDER, "tasks"))


def just_above(root: str) -> list[str]:
    """Return the two folders above, where an agent may be started to work on several projects."""
    return list(upwards(root))[1:3]


def upwards(folder: str) -> Iterator[str]:
    """Yield the folder, and then each one above it."""
    yield folder
    while os.path.dirname(folder) != folder:
        folder = os.path.dirname(folder)
        yield folder
