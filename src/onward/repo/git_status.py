"""What git is in the middle of, and how a branch stands to its stashes and its remote.

All from local files and refs: nothing is fetched.
"""

import os
import re
from typing import NamedTuple

from onward.base import fs
from onward.repo import git

# The file in git's folder that shows each, its name, and the file that names the branch.
OPERATIONS = (
    ("rebase-merge", "rebase", "rebase-merge/head-name"),
    ("rebase-apply/applying", "am", ""),
    ("rebase-apply", "rebase", "rebase-apply/head-name"),
    ("MERGE_HEAD", "merge", ""),
    ("CHERRY_PICK_HEAD", "cherry-pick", ""),
    ("REVERT_HEAD", "revert", ""),
    ("BISECT_LOG", "bisect", "BISECT_START"),
)
MOST_STASHES = 50


class Operation(NamedTuple):
    name: str = ""
    branch: str = ""  # that it will return to, while HEAD is detached


class Stash(NamedTuple):
    name: str
    branch: str
    time: float


def own_folder(root: str) -> str:
    marker = os.path.join(root, ".git")
    named = os.fsdecode(fs.read_bytes(marker, 4096)).removeprefix("gitdir:").strip()
    return os.path.join(root, named) if named else marker


def reflog_length(root: str) -> int:
    """A moment in the work tree's history that needs no clock. 0 if git keeps no such file."""
    try:
        return os.path.getsize(_reflog(root))
    except OSError:
        return 0


def commits_made(root: str, since: int) -> list[str]:
    """In this work tree, since its reflog had that length; or ever, if git has shortened it."""
    raw = fs.read_bytes(_reflog(root))
    lines = raw[since if since <= len(raw) else 0 :].decode("utf-8", "replace")
    return re.findall(r"(?m)^\w+ (\w+) .*\t(?:commit|cherry-pick|rebase.* \(continue\))", lines)


def _reflog(root: str) -> str:
    return os.path.join(own_folder(root), "logs", "HEAD")


def operation(root: str) -> Operation:
    folder = own_folder(root)
    for sign, name, head in OPERATIONS:
        if os.path.exists(os.path.join(folder, sign)):
            ref = os.fsdecode(fs.read_bytes(os.path.join(folder, head), 1000)).strip()
            is_branch = " " not in ref and not (len(ref) >= 40 and git.is_object_id(ref))
            return Operation(name, ref.removeprefix("refs/heads/") * is_branch)
    return Operation()


def stashes(root: str) -> list[Stash]:
    """From the reflog's file, which spares every resume a call of git. The latest first."""
    log = _shared_file(root, "logs/refs/stash").splitlines()[::-1][:MOST_STASHES]
    found = (re.search(r"> (\d+) \S+\t(?:(?:WIP on|On) (.+?):)?", line) for line in log)
    return [
        Stash(f"stash@{{{at}}}", each[2] or "", float(each[1]))
        for at, each in enumerate(found)
        if each
    ]


def unpushed(root: str, ref: str = "HEAD") -> int:
    """Commits that no remote is known to have; 0 in a repository without one."""
    if "[remote " not in _shared_file(root, "config"):
        return 0
    return int(git.run(root, "rev-list", "--count", ref, "--not", "--remotes", "--") or 0)


def branches(root: str) -> list[str]:
    listed = git.run(root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
    return (listed or "").split()


def user_name(root: str) -> str:
    return (git.run(root, "var", "GIT_AUTHOR_IDENT") or "").partition(" <")[0]


def _shared_file(root: str, name: str) -> str:
    own = own_folder(root)
    common = os.fsdecode(fs.read_bytes(os.path.join(own, "commondir"))).strip()
    return fs.read_bytes(os.path.join(own, common, name)).decode("utf-8", "replace")
