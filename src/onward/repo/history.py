"""Questions about commits and stashes."""

import os
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from onward.base import fs
from onward.repo import file_kinds, git

MOST_COMMITS = 200
MOST_PATHS = 200
MOST_STASHES = 10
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
    """The latest that touched these files, or that was made by then."""
    when = [f"--before={int(before)} +0000"] if before else []
    found = _log(root, "-1", "--format=%H %ct", *when, "HEAD", *git.pathspec(*paths))
    id, _, time = found[0].partition(" ") if found else ("", "", "")
    return Commit(id, float(time)) if id else None


def are_committed(root: str, paths: Sequence[str]) -> bool:
    return git.run(root, "status", "--porcelain", "--ignored", *git.pathspec(*paths)) == ""


def files_at(root: str, commit: str) -> dict[str, tuple[str, str]]:
    """Each path, with its mode and the id of its content."""
    lines = git.fields(root, "ls-tree", "-rz", commit) if git.is_object_id(commit) else None
    entries = (line.split("\t", 1) for line in lines or ())
    return {path: (info[:6], info.split()[2]) for info, path in entries}


def exists(root: str, commit: str) -> bool:
    return git.is_object_id(commit) and git.run(root, "cat-file", "-e", commit) is not None


def content(root: str, blob: str) -> bytes | None:
    """None for a large file, or for what is no file."""
    if int(git.run(root, "cat-file", "-s", blob) or 0) > file_kinds.READ_WHOLE_BYTES:
        return None
    text = git.run(root, "cat-file", "blob", blob)
    return None if text is None else text.encode("utf-8", "surrogateescape")


def commits_since(root: str, head: str, scope: str) -> Commits | None:
    """None if that commit is not in this repository. Without one, every commit is new."""
    span = f"{head}...HEAD" if git.is_object_id(head) else "HEAD"
    lines = _log(root, "--left-right", "--format=%m%h %s", span, *git.pathspec(scope))
    if lines is None:
        return None
    added = [line[1:] for line in lines if line.startswith(">")]
    return Commits(added, len(lines) - len(added))


class Work(NamedTuple):
    commit: str
    subject: str
    paths: list[str]


def work_since(root: str, start: str, tip: str, began: float, scope: str) -> list[Work]:
    """The oldest first. Not what a rebase or a merge has brought in from the main line."""
    if not git.is_object_id(tip):
        return []
    own = (
        git.run(root, "for-each-ref", "--format=%(refname)", f"--no-contains={tip}", *TRUNKS) or ""
    ).split()
    span = [tip, "--not", *own, *[start] * git.is_object_id(start)]
    flags = (
        "--no-merges --ignore-missing --no-renames --name-only --format=%x01%h%x20%at%x20%s".split()
    )
    found: list[tuple[float, Work]] = []
    for field in _log(root, *flags, *span, *git.pathspec(scope)) or []:
        if field.startswith("\x01"):
            commit, time, subject = field[1:].split(" ", 2)
            found.append((float(time), Work(commit, subject, [])))
        else:
            found[-1][1].paths.append(field.lstrip("\n"))
    return [work for time, work in reversed(found) if time >= int(began)]


def stashed(root: str, paths: Sequence[str]) -> Iterator[CommittedFile]:
    stashes = paths and _log(root, "--walk-reflogs", "--format=%gd", "refs/stash", "--")
    for stash, spec in product((stashes or [])[:MOST_STASHES], _pathspecs(paths)):
        changes = (
            git.fields(root, "diff-tree", "-r", "-z", "--no-renames", f"{stash}^", stash, *spec)
            or []
        )
        for info, path in zip(changes[::2], changes[1::2], strict=True):
            yield CommittedFile(stash, path, info.split()[3], stash)
        for line in git.fields(root, "ls-tree", "-rz", f"{stash}^3", *spec) or []:  # the untracked
            info, path = line.split("\t", 1)
            yield CommittedFile(stash, path, info.split()[2], f"{stash}^3")


def added_by(root: str, stash: str) -> dict[str, set[bytes]]:
    """The lines that it adds, by path. Its untracked files count whole."""
    flags = "-r -p -U0 --no-ext-diff --no-textconv --no-renames --no-prefix".split()
    patches = ((f"{stash}^", stash), ("--root", f"{stash}^3"))
    text = "".join(
        git.run(root, "-c", "core.quotePath=false", "diff-tree", *flags, *each) or ""
        for each in patches
    )
    found: dict[str, set[bytes]] = {}
    for patch in f"\n{text}".split("\ndiff --git ")[1:]:
        path, *lines = patch.partition("\n+++ ")[2].split("\n")
        found[path.rstrip("\t")] = {
            fs.encode(line[1:].strip()) for line in lines if line[:1] == "+"
        }
    return found


def would_collide(root: str, stash: str, dirty: Collection[str]) -> bool:
    """Git applies no stash over a file that is changed, or that exists and is untracked."""
    changed = git.fields(root, "diff-tree", "-r", "-z", "--name-only", f"{stash}^", stash) or []
    untracked = git.fields(root, "ls-tree", "-rz", "--name-only", f"{stash}^3") or []
    is_there = (os.path.lexists(os.path.join(root, path)) for path in untracked)
    return any(path in dirty for path in changed) or any(is_there)


def id_as_stored(root: str, path: str, copy: str) -> str:
    """The id that the file `copy` would get if it were added as `path`."""
    return (git.run(root, "hash-object", f"--path={path}", "--", copy) or "").strip()


def has_filter(root: str, path: str) -> bool:
    """Such as Git LFS or nbstripout."""
    found = git.fields(root, "check-attr", "-z", "filter", "--", path) or [""]
    return found[-1] not in ("", "unspecified", "unset")


def changed_on(root: str, branch: str, head: str) -> set[str]:
    """The files that this branch has changed since that commit."""
    if not (branch and git.is_object_id(head)):
        return set()
    flags = ["-r", "-z", "--name-only", "--no-renames"]
    return set(git.fields(root, "diff-tree", *flags, head, f"refs/heads/{branch}", "--") or ())


def changed_by(root: str, commits: Sequence[str]) -> set[str]:
    flags = "--no-walk --ignore-missing -m --name-only --no-renames --format=".split()
    ids = list(filter(git.is_object_id, commits))[-MOST_COMMITS:]
    return {path.strip("\n") for path in (ids and _log(root, *flags, *ids, "--")) or ()}


def committed(
    root: str, paths: Sequence[str], head: str, *, abandoned: bool
) -> Iterator[CommittedFile]:
    """What commits since `head` made of these files: under any ref, or else only in the reflog."""
    live = ["--exclude=refs/stash", "--all"]
    span = ["--reflog", "--not", *live] if abandoned else [*live, "--not"]
    span += [head] if git.is_object_id(head) else []
    flags = "--format=%H --raw -m --no-abbrev --no-renames --full-history --ignore-missing".split()
    for spec in _pathspecs(paths):
        fields, commit = iter(_log(root, *flags, *span, *spec) or []), ""
        for field in fields:
            if field.lstrip().startswith(":"):
                yield CommittedFile(commit, next(fields), field.split()[3])
            else:
                commit = field[:12]


def _pathspecs(paths: Sequence[str]) -> list[list[str]]:
    """In parts that fit any system's command line."""
    return [git.pathspec(*paths[at : at + MOST_PATHS]) for at in range(0, len(paths), MOST_PATHS)]


def _log(root: str, *arguments: str) -> list[str] | None:
    settings = ["-c", "log.showSignature=false", "-c", "log.follow=false"]
    return git.fields(
        root, *settings, "log", "-z", "--encoding=UTF-8", f"-{MOST_COMMITS}", *arguments
    )
