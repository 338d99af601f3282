"""Questions about commits and stashes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from onward.repo import files, git

MOST_COMMITS = 200
MOST_PATHS = 200
MOST_STASHES = 10


class Commits(NamedTuple):
    added: list[str]  # "id subject", the newest first
    dropped: int


class Version(NamedTuple):
    """A file as some commit or stash holds it."""

    holder: str  # a commit id, or a name such as stash@{0}
    path: str
    blob: str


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


def content(root: str, blob: str) -> bytes | None:
    """None for a large file, or for what is no file."""
    if int(git.run(root, "cat-file", "-s", blob) or 0) > files.READ_WHOLE_BYTES:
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


def stashed(root: str, paths: Sequence[str]) -> Iterator[Version]:
    stashes = paths and _log(root, "--walk-reflogs", "--format=%gd", "refs/stash", "--")
    for stash in (stashes or [])[:MOST_STASHES]:
        for tree in (stash, f"{stash}^3"):  # the third parent holds the untracked files
            spec = git.pathspec(*paths[:MOST_PATHS])
            for line in git.fields(root, "ls-tree", "-rz", tree, *spec) or []:
                info, path = line.split("\t", 1)
                yield Version(stash, path, info.split()[2])


def committed(root: str, paths: Sequence[str], head: str, *, abandoned: bool) -> Iterator[Version]:
    """What commits since `head` made of these files: on a branch, or else only in the reflog."""
    if not paths:
        return
    live = ["--branches", "HEAD"]
    span = ["--reflog", "--not", *live] if abandoned else [*live, "--not"]
    span += [head] if git.is_object_id(head) else []
    flags = "--format=%H --raw --no-abbrev --no-renames --full-history --ignore-missing".split()
    fields = iter(_log(root, *flags, *span, *git.pathspec(*paths[:MOST_PATHS])) or [])
    commit = ""
    for field in fields:
        if field.lstrip().startswith(":"):
            yield Version(commit, next(fields), field.split()[3])
        else:
            commit = field[:12]


def _log(root: str, *arguments: str) -> list[str] | None:
    settings = ["-c", "log.showSignature=false", "-c", "log.follow=false"]
    return git.fields(
        root, *settings, "log", "-z", "--encoding=UTF-8", f"-{MOST_COMMITS}", *arguments
    )
