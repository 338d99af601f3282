"""Whether a branch's work is in a main line: merged, squashed or rebased. Nothing is fetched."""

import re
from functools import cache
from typing import NamedTuple

from onward.model import TreeState, newly_dirty
from onward.repo import git, history

MAIN_LINES = ("main", "master", "develop", "trunk")
PATCH = """-p -U0 --full-index --no-prefix --diff-algorithm=myers --no-color --no-ext-diff
    --no-textconv --no-renames""".split()
MADE = ("commit", "cherry-pick", "revert")  # in a reflog
MOST_REFLOG = 1_000


class Landing(NamedTuple):
    into: str = ""  # the main line that has the work, if one does
    tip: str = ""  # the work's last commit
    is_gone: bool = False  # its branch has been deleted
    branch: str = ""  # that has landed


class _Change(NamedTuple):
    """What some commits did to one file."""

    lines: set[str]  # each with its + or -
    blobs: set[str]  # the contents that they gave it


def find(root: str, branch: str, start: TreeState, saved: TreeState, began: float) -> Landing:
    """Judge the work that began from `start` at that time, and was last seen as `saved`."""
    if not branch or branch in MAIN_LINES:
        return Landing()
    targets = [*MAIN_LINES, *([start.branch] if start.branch not in ("", branch) else [])]
    refs = _refs(root, [branch, *targets, "HEAD"])
    if any(ref.is_default and ref.branch == branch for ref in refs):
        return Landing()
    own = [ref for ref in refs if ref.branch == branch]
    is_gone = git.is_object_id(saved.head) and not any(ref.name == branch for ref in own)
    lines = [ref for ref in refs if ref.branch != branch and ref.commit != start.head]
    names: dict[str, str] = {}  # by commit
    for ref in lines:
        names.setdefault(ref.commit, ref.name)
    last_made = cache(lambda: _last_made(root, branch, began))
    for commit, name in names.items():
        tip = own[0].commit if own else ""
        # A branch that has nothing of its own may be merged, or new, or reset.
        if not tip or _merge_base(root, tip, commit) == tip:
            tip = last_made()
            if not tip and is_gone and not _is_own_commit(root, commit, saved.head):
                tip = saved.head
        since = began if tip == start.head else 0  # or it had landed before this work began
        if tip and _holds(root, commit, tip, since):
            return Landing(name, tip, is_gone, branch)
        if is_gone and _has_blobs(root, commit, start, saved):
            return Landing(name, saved.head, is_gone, branch)
    return Landing(is_gone=is_gone)


def files_of(root: str, landed: Landing, start: str) -> set[str]:
    """Return the files that the work has changed since that commit."""
    span = [f"{start}..{landed.tip}"] if git.is_object_id(start) else ["-1", landed.tip]
    names = history.log(root, "--name-only", "--no-renames", "--format=", *span, "--")
    return {name.strip("\n") for name in names or ()}


class _Ref(NamedTuple):
    commit: str
    name: str  # main, or origin/main
    branch: str  # main
    is_default: bool  # a remote's HEAD names it


def _refs(root: str, branches: list[str]) -> list[_Ref]:
    """Return those branches, first the local ones and then what is known of the remotes'."""
    patterns = [f"refs/{place}/{name}" for place in ("heads", "remotes/*") for name in branches]
    listed = git.run(root, "for-each-ref", "--format=%(objectname) %(refname) %(symref)", *patterns)
    refs = []
    for line in filter(None, (listed or "").split("\n")):
        commit, ref, target = line.split(" ")
        _, place, name = (target or ref).split("/", 2)
        branch = name if place == "heads" else name.partition("/")[2]
        if target or branch in branches:
            refs.append(_Ref(commit, name, branch, bool(target)))
    return refs


def _merge_base(root: str, one: str, other: str) -> str:
    return (git.run(root, "merge-base", one, other) or "").strip()


def _is_own_commit(root: str, main_line: str, commit: str) -> bool:
    """Return whether the commit was made on the main line, rather than merged into it."""
    listed = git.run(root, "rev-list", "--first-parent", f"-{MOST_REFLOG}", main_line, "--")
    return commit in (listed or "")


def _last_made(root: str, branch: str, since: float) -> str:
    """Return the last commit that was made on the branch since then, by the reflogs."""
    for commit, time, what in history.reflog(root, f"refs/heads/{branch}", MOST_REFLOG):
        if time >= int(since) and what.startswith(MADE):
            return commit
    is_on_branch = False  # a deleted branch takes its reflog with it, and leaves HEAD's
    for commit, time, what in history.reflog(root, "HEAD", MOST_REFLOG):
        if what.startswith("checkout: "):
            is_on_branch = what.startswith(f"checkout: moving from {branch} to ")
        is_made = is_on_branch and what.startswith(MADE)
        if time >= int(since) and (is_made or what == f"merge {branch}: Fast-forward"):
            return commit
    return ""


def _holds(root: str, main_line: str, tip: str, since: float) -> bool:
    """Return whether the main line has the commit, or has made all of its changes."""
    base = _merge_base(root, tip, main_line) if git.is_object_id(tip) else ""
    if base in ("", tip):
        return bool(base) and not since
    names = [*history.DIFF, "--name-only", base]
    paths = (git.fields(root, *names, tip) or [])[: history.MOST_PATHS]
    spec = git.pathspec(*paths)
    if not paths or not git.fields(root, *names, main_line, *spec):
        return False  # as is usual
    span = [f"--since={int(since)} +0000"] if since else []
    span += ["--first-parent", "-m", "--format=", f"{base}..{main_line}"]
    ours = _changes(git.run(root, "diff-tree", "-r", *PATCH, base, tip, *spec) or "")
    theirs = _changes("\n".join(history.log(root, *PATCH, *span, *spec) or ()))
    if not ours or not all(_is_part_of(change, theirs.get(file)) for file, change in ours.items()):
        return False
    if not all(_is_undone(change, theirs[file]) for file, change in ours.items()):
        return True
    left = _changes(git.run(root, "diff-tree", "-r", *PATCH, base, main_line, *spec) or "")
    return any(_is_part_of(change, left.get(file)) for file, change in ours.items())


def _is_undone(ours: _Change, theirs: _Change) -> bool:
    """Return whether they have also made the opposite change, as a revert does."""
    return {("-" if line[0] == "+" else "+") + line[1:] for line in ours.lines} <= theirs.lines


def _is_part_of(ours: _Change, theirs: _Change | None) -> bool:
    if not theirs:
        return False
    return bool(ours.blobs & theirs.blobs) or (bool(ours.lines) and ours.lines <= theirs.lines)


def _changes(patches: str) -> dict[str, _Change]:
    changes: dict[str, _Change] = {}
    for patch in f"\n{patches}".split("\ndiff --git ")[1:]:
        head, _, hunks = patch.partition("\n@@")
        change = changes.setdefault(head.partition("\n")[0], _Change(set(), set()))
        change.blobs.update(re.findall(r"\nindex \w+\.\.(\w+)", head))
        lines = (line for line in hunks.split("\n") if line.startswith(("+", "-")))
        change.lines.update(line.rstrip() for line in lines if line[1:].strip())
    return changes


def _has_blobs(root: str, main_line: str, start: TreeState, saved: TreeState) -> bool:
    """Return whether the main line has committed the work that was last seen uncommitted."""
    work = {path: id for path, id in newly_dirty(saved.dirty, start).items() if id}
    if not work or not git.is_object_id(saved.head):
        return False
    spec = git.pathspec(*list(work)[: history.MOST_PATHS])
    flags = "--raw", "-m", "--no-abbrev", "--no-renames", "--ignore-missing", "--format="
    listed = "\n".join(history.log(root, *flags, main_line, "--not", saved.head, *spec) or ())
    return all(f" {id}" in listed for id in work.values())
