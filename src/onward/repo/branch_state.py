"""What git is in the middle of, and how a branch stands to its stashes and its remote.

All from local files and refs: nothing is fetched.
"""

import os
import re
from typing import NamedTuple

from onward.base import fs
from onward.repo import git, history, locate

# The file or ref in git's folder that shows each, its name, and the file that names the branch.
OPERATIONS = (
    ("rebase-merge", "rebase", "rebase-merge/head-name"),
    ("rebase-apply/applying", "am", ""),
    ("rebase-apply", "rebase", "rebase-apply/head-name"),
    ("MERGE_HEAD", "merge", ""),
    ("CHERRY_PICK_HEAD", "cherry-pick", ""),
    ("REVERT_HEAD", "revert", ""),
    ("BISECT_LOG", "bisect", "BISECT_START"),
)
IN_REFTABLE = ("CHERRY_PICK_HEAD", "REVERT_HEAD")  # the others are files in any repository
MOST_STASHES = 50


class Operation(NamedTuple):
    name: str = ""
    branch: str = ""  # that it will return to, while HEAD is detached


class Stash(NamedTuple):
    name: str
    branch: str
    time: float


def reflog_length(root: str) -> int:
    """Return the size of HEAD's reflog, or 0. It marks a moment without a clock."""
    return len(_reflog(root, "HEAD"))


def commits_made(root: str, since: int) -> list[str]:
    """Return the commits made in this work tree since its reflog had that length."""
    raw = _reflog(root, "HEAD")
    if since <= len(raw):  # or else git has shortened the reflog, and all of it counts
        raw = raw[since:]
    pattern = r"(?m)^\w+ (\w+) .*\t(?:commit|cherry-pick|rebase.* \(continue\))"
    return re.findall(pattern, raw.decode("utf-8", "replace"))


def went_on_in(root: str, branch: str, since: float) -> list[str]:
    """Return the branches that were checked out from that one since then, by HEAD's reflog."""
    log = _reflog(root, "HEAD").decode("utf-8", "replace")
    moves = re.findall(rf"> (\d+) \S+\tcheckout: moving from {re.escape(branch)} to (.+)", log)
    return list(dict.fromkeys(name for time, name in moves if int(time) >= int(since)))


def _reflog(root: str, ref: str) -> bytes:
    """Return a reflog in the form of its file, which is quicker to read than git is to ask."""
    if _has_reftable(root):
        moves = reversed(history.reflog(root, ref))
        return fs.encode("".join(f"0 {id} <> {time} +0000\t{why}\n" for id, time, why in moves))
    if ref == "HEAD":
        return fs.read_bytes(os.path.join(locate.own_git_folder(root), "logs", ref))
    return _shared_file(root, f"logs/{ref}")


def _has_reftable(root: str) -> bool:
    """Tell whether refs are not kept as files. Git then leaves a stub in the place of HEAD."""
    return b"/.invalid" in fs.read_bytes(os.path.join(locate.own_git_folder(root), "HEAD"))


def operation(root: str) -> Operation:
    """Return the rebase, merge or like operation that is under way, if any."""
    folder, refs = locate.own_git_folder(root), IN_REFTABLE if _has_reftable(root) else ()
    for marker, name, branch_file in OPERATIONS:
        is_ref = marker in refs and git.run(root, "rev-parse", "--verify", "--quiet", marker)
        if is_ref or os.path.exists(os.path.join(folder, marker)):
            ref = os.fsdecode(fs.read_bytes(os.path.join(folder, branch_file), 1000)).strip()
            was_detached = ref == "detached HEAD" or (len(ref) >= 40 and git.is_object_id(ref))
            return Operation(name, "" if was_detached else ref.removeprefix("refs/heads/"))
    return Operation()


def current_branch(root: str) -> str:
    named = git.run(root, "symbolic-ref", "--quiet", "--short", "HEAD")
    return named.strip() if named else operation(root).branch


def stashes(root: str) -> list[Stash]:
    """Return the stashes, the latest first."""
    lines = _reflog(root, "refs/stash").decode("utf-8", "replace").splitlines()[::-1]
    listed = []
    for number, line in enumerate(lines[:MOST_STASHES]):
        if match := re.search(r"> (\d+) \S+\t(?:(?:WIP on|On) (.+?):)?", line):
            listed.append(Stash(f"stash@{{{number}}}", match[2] or "", float(match[1])))
    return listed


def unpushed(root: str, ref: str = "HEAD") -> int:
    """Count the commits that no remote is known to have. Without a remote, return 0."""
    if b"[remote " not in _shared_file(root, "config"):
        return 0
    return int(git.run(root, "rev-list", "--count", ref, "--not", "--remotes", "--") or 0)


def branches(root: str) -> list[str]:
    listed = git.run(root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
    return (listed or "").split()


def user_name(root: str) -> str:
    return (git.run(root, "var", "GIT_AUTHOR_IDENT") or "").partition(" <")[0]


def _shared_file(root: str, name: str) -> bytes:
    """Read a file of the git folder that all work trees share."""
    folder = locate.own_git_folder(root)
    common = os.fsdecode(fs.read_bytes(os.path.join(folder, "commondir"))).strip()
    return fs.read_bytes(os.path.join(folder, common, name))
