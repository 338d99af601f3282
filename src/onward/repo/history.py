"""Questions about commits and stashes."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from onward.base import fs
from onward.repo import file_kinds, git

MOST_COMMITS = 200
MOST_PATHS = 200
MOST_STASHES = 10
DIFF = ("diff-tree", "-r", "-z", "--no-renames")
TRUNKS = [
    f"refs/{place}/{name}"
    for place in ("heads", "remotes/*")
    for name in ("main", "master", "HEAD")
]


class Commits(NamedTuple):
    added: list[str]  # "id subject", the newest first
    dropped: int


class CommittedFile(NamedTuple):
    """A file as some commit or stash holds it."""

    holder: str  # a commit id, or a name such as stash@{0}
    path: str
    blob: str  # zeros where it was deleted
    tree: str = ""  # the part of a stash that has it


class Commit(NamedTuple):
    id: str
    time: float


def last_commit(root: str, paths: Sequence[str] = (), *, before: float = 0) -> Commit | None:
    """Return the latest commit that touched these files, or that was made by that time."""
    when = [f"--before={int(before)} +0000"] if before else []
    lines = log(root, "-1", "--format=%H %ct", *when, "HEAD", *git.pathspec(*paths))
    if not lines:
        return None
    id, time = lines[0].split()
    return Commit(id, float(time))


def are_committed(root: str, paths: Sequence[str]) -> bool:
    return git.run(root, "status", "--porcelain", "--ignored", *git.pathspec(*paths)) == ""


def files_at(root: str, commit: str, objects: str = "") -> dict[str, tuple[str, str]]:
    """Return each path in that commit, with its mode and the id of its content."""
    if not git.is_object_id(commit):
        return {}
    lines = git.fields(root, "ls-tree", "-rz", commit, objects=objects)
    entries = (line.split("\t", 1) for line in lines or ())
    return {path: (info[:6], info.split()[2]) for info, path in entries}


def exists(root: str, commit: str, objects: str = "") -> bool:
    return (
        git.is_object_id(commit)
        and git.run(root, "cat-file", "-e", commit, objects=objects) is not None
    )


def content(root: str, blob: str, objects: str = "") -> bytes | None:
    """Return a blob's bytes, or None if it is too large or is no blob."""
    size = int(git.run(root, "cat-file", "-s", blob, objects=objects) or 0)
    if size > file_kinds.READ_WHOLE_BYTES:
        return None
    text = git.run(root, "cat-file", "blob", blob, objects=objects)
    return None if text is None else text.encode("utf-8", "surrogateescape")


def commits_since(root: str, head: str, scope: str) -> Commits | None:
    """Return the commits added and dropped since `head`, or None if it is not known here.

    If `head` is no commit id, every commit is new.
    """
    span = f"{head}...HEAD" if git.is_object_id(head) else "HEAD"
    lines = log(root, "--left-right", "--format=%m%h %s", span, *git.pathspec(scope))
    if lines is None:
        return None
    added = [line[1:] for line in lines if line.startswith(">")]
    return Commits(added, len(lines) - len(added))


class Work(NamedTuple):
    """A commit, with the files that it changed."""

    commit: str
    subject: str
    paths: list[str]


def work_since(root: str, start: str, tip: str, began: float, scope: str) -> list[Work]:
    """Return the commits from `start` to `tip` that were written after `began`, the oldest first.

    What a rebase or a merge has brought in from the main line is left out.
    """
    if not git.is_object_id(tip):
        return []
    trunks = git.run(root, "for-each-ref", "--format=%(refname)", f"--no-contains={tip}", *TRUNKS)
    span = [tip, "--not", *(trunks or "").split()]
    if git.is_object_id(start):
        span.append(start)
    flags = "--no-merges --ignore-missing --no-renames --name-only --format=%x01%h%x20%at%x20%s"
    dated: list[tuple[float, Work]] = []
    for field in log(root, *flags.split(), *span, *git.pathspec(scope)) or []:
        if field.startswith("\x01"):
            commit, time, subject = field[1:].split(" ", 2)
            dated.append((float(time), Work(commit, subject, [])))
        else:
            dated[-1][1].paths.append(field.lstrip("\n"))
    return [work for time, work in reversed(dated) if time >= int(began)]


def stashed(root: str, paths: Sequence[str]) -> Iterator[CommittedFile]:
    """Yield each version of these files that a recent stash has changed or added."""
    if not paths:
        return
    stashes = log(root, "--walk-reflogs", "--format=%gd", "refs/stash", "--") or []
    for stash in stashes[:MOST_STASHES]:
        untracked = f"{stash}^3"
        for spec in _pathspecs(paths):
            changes = git.fields(root, *DIFF, f"{stash}^", stash, *spec) or []
            for info, path in zip(changes[::2], changes[1::2], strict=True):
                yield CommittedFile(stash, path, info.split()[3], stash)
            for line in git.fields(root, "ls-tree", "-rz", untracked, *spec) or []:
                info, path = line.split("\t", 1)
                yield CommittedFile(stash, path, info.split()[2], untracked)


def added_by(root: str, stash: str) -> dict[str, set[bytes]]:
    """Return the lines that a stash adds, by path. Its untracked files count whole."""
    flags = "-r -p -U0 --no-ext-diff --no-textconv --no-renames --no-prefix"
    diff = ["-c", "core.quotePath=false", "diff-tree", *flags.split()]
    tracked = git.run(root, *diff, f"{stash}^", stash) or ""
    untracked = git.run(root, *diff, "--root", f"{stash}^3") or ""
    added = {}
    for patch in f"\n{tracked}{untracked}".split("\ndiff --git ")[1:]:
        path, *lines = patch.partition("\n+++ ")[2].split("\n")
        new_lines = (line[1:].strip() for line in lines if line.startswith("+"))
        added[path.rstrip("\t")] = set(map(fs.encode, new_lines))
    return added


def would_collide(root: str, stash: str, dirty: Collection[str]) -> bool:
    """Tell whether git would refuse to apply the stash, for a file that is in its way."""
    changed = git.fields(root, "diff-tree", "-r", "-z", "--name-only", f"{stash}^", stash) or []
    untracked = git.fields(root, "ls-tree", "-rz", "--name-only", f"{stash}^3") or []
    is_there = (os.path.lexists(os.path.join(root, path)) for path in untracked)
    return any(path in dirty for path in changed) or any(is_there)


def id_as_stored(root: str, path: str, copy: str) -> str:
    """Return the id that the file `copy` would get if it were added as `path`."""
    return (git.run(root, "hash-object", f"--path={path}", "--", copy) or "").strip()


def may_check_out_as(root: str, path: str, blob: str, fingerprint: str) -> bool:
    """Tell whether the blob may give a file with that fingerprint, by either line end.

    After a filter, such as Git LFS or nbstripout, nothing can be compared.
    """
    answer = git.fields(root, "check-attr", "-z", "filter", "--", path)
    if answer and answer[-1] not in ("unspecified", "unset"):
        return True
    raw = content(root, blob) or b""
    return fingerprint in map(file_kinds.content_id, (raw, raw.replace(b"\n", b"\r\n")))


def changed_on(root: str, branch: str, head: str) -> set[str]:
    """Return the files that this branch has changed since that commit."""
    if not (branch and git.is_object_id(head)):
        return set()
    return set(git.fields(root, *DIFF, "--name-only", head, f"refs/heads/{branch}", "--") or ())


def changed_by(root: str, commits: Sequence[str]) -> set[str]:
    """Return the files that any of these commits changed."""
    ids = list(filter(git.is_object_id, commits))[-MOST_COMMITS:]
    if not ids:
        return set()
    flags = "--no-walk --ignore-missing -m --name-only --no-renames --format=".split()
    return {path.strip("\n") for path in log(root, *flags, *ids, "--") or ()}


def committed(
    root: str, paths: Sequence[str], head: str, *, abandoned: bool
) -> Iterator[CommittedFile]:
    """Yield the versions of these files in commits since `head`.

    The commits are those under any ref or, if `abandoned`, those that only a reflog holds.
    """
    live = ["--exclude=refs/stash", "--all"]
    span = ["--reflog", "--not", *live] if abandoned else [*live, "--not"]
    if git.is_object_id(head):
        span.append(head)
    flags = "--format=%H --raw -m --no-abbrev --no-renames --full-history --ignore-missing".split()
    for spec in _pathspecs(paths):
        commit = ""
        fields = iter(log(root, *flags, *span, *spec) or [])
        for field in fields:
            if field.lstrip().startswith(":"):
                yield CommittedFile(commit, next(fields), field.split()[3])
            else:
                commit = field[:12]


def reflog(root: str, ref: str, most: int = -1) -> list[tuple[str, int, str]]:
    """Return the commit, the time and the cause of each move of a ref, the latest first."""
    flags = "--walk-reflogs", f"--max-count={most}", "--date=unix", "--format=%H %gd %gs"
    lines = log(root, *flags, ref, "--") or ()
    moves = (re.match(r"(\w+) [^ ]*@{(\d+)} (.*)", line) for line in lines)
    return [(move[1], int(move[2]), move[3]) for move in moves if move]


def _pathspecs(paths: Sequence[str]) -> list[list[str]]:
    """Split the paths into parts that fit any system's command line."""
    starts = range(0, len(paths), MOST_PATHS)
    return [git.pathspec(*paths[start : start + MOST_PATHS]) for start in starts]


def log(root: str, *arguments: str) -> list[str] | None:
    settings = ["-c", "log.showSignature=false", "-c", "log.follow=false"]
    return git.fields(
        root, *settings, "log", "-z", "--encoding=UTF-8", f"-{MOST_COMMITS}", *arguments
    )
