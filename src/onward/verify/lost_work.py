"""Which uncommitted work has gone. `ways_back.py` says where to get it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from onward.base import dates, fs
from onward.errors import OnwardError
from onward.model import FOLDER, Checkpoint, Task, TreeState
from onward.repo import file_kinds, history, locate
from onward.repo.tree import GitTree, Tree, open_nested
from onward.store.local_state import Local
from onward.vault.snapshots import BEFORE_GIT, BEFORE_RESTORE, PINNED, Snapshot, Snapshots
from onward.verify import work_in_git
from onward.verify.work_in_git import DROPPED, STASHED, UNKNOWN, Holders

MOST_SEARCHED = 20  # snapshots
MOST_COMPARED = 30  # files, line by line
FEW_LINES = 3  # fewer say too little to be looked for
MOST = 0.8  # of the lines, for the work as a whole


def last_seen(task: Task, local: Local) -> TreeState:
    """The tree at the last checkpoint here, or at the end of a later turn. No clock decides."""
    observed = local.state("observed", task.header.id)
    return (
        observed.tree if observed.date or is_from_elsewhere(task, local) else task.checkpoint.tree
    )


def is_from_elsewhere(task: Task, local: Local) -> bool:
    """Work that was uncommitted in another clone was never here, so it cannot have been lost."""
    return task.checkpoint.origin not in ("", local.origin())


def latest(tree: Tree, newest_first: Iterable[Snapshot], snapshots: Snapshots) -> dict[str, str]:
    """With no task's record to go by: the last loss, which several git commands may have made."""
    found, judged = dict[str, str](), set[str]()
    usual = (each for each in newest_first if each.why not in (BEFORE_RESTORE, PINNED))
    for snapshot in islice((each for each in usual if not each.in_conflict), MOST_SEARCHED):
        # A file is judged by its newest copy alone.
        lost = lost_files(tree, snapshot.state, snapshots)
        found |= {path: work for path, work in lost.items() if path not in judged}
        judged.update(snapshot.dirty)
        if found and snapshot.why != BEFORE_GIT:
            break
    return found


def only_lost(tree: Tree, saved: TreeState, snapshots: Snapshots) -> TreeState:
    """The lost part of `saved`, as it would stand on today's starting point."""
    lost = lost_files(tree, saved, snapshots)
    base = {path: id for path, id in tree.fingerprints(lost).items() if id}
    return TreeState(tree.head, dirty=lost, base=base)


def observe(task: Task, tree: Tree, local: Local, snapshots: Snapshots) -> None:
    """Remember the uncommitted work as it is now, without forgetting what has just been lost."""
    if tree.conflicts:
        return  # those files are git's work, and nobody misses them after an abort
    saved = last_seen(task, local)
    if tree.branch != task.header.branch and lost_files(tree, saved, snapshots):
        return  # it was put aside for another branch, whose commits say nothing of it
    lost = only_lost(tree, saved, snapshots)
    dirty, base = {**tree.dirty, **lost.dirty}, {**tree.base, **lost.base}
    state = TreeState(tree.head, tree.branch, dirty, base)
    local.set_state("observed", task.header.id, Checkpoint(dates.now(), state))


def lost_files(tree: Tree, saved: TreeState, snapshots: Snapshots) -> dict[str, str]:
    """Uncommitted work of that state that is neither here nor under any ref, by fingerprint."""
    if not saved.dirty or not tree.head or (tree.head == FOLDER != saved.head):
        return {}
    differing = (path for path, id in saved.dirty.items() if id != tree.dirty.get(path))
    lost: dict[str, str] = {}
    for folder, paths in _by_repository(tree, differing).items():
        if folder:
            lost |= _lost_in_nested(tree, folder, saved, paths, snapshots)
        else:
            lost |= _lost_in(tree, saved, paths, snapshots)
    return dict(sorted(lost.items()))


def _by_repository(tree: Tree, paths: Iterable[str]) -> dict[str, list[str]]:
    """Under the folder of the nested repository that each lies in, or under the empty string."""
    found: dict[str, list[str]] = {}
    for path in paths:
        places = locate.upwards(path) if isinstance(tree, GitTree) else ()
        nested = next((p for p in places if p and locate.has_git(os.path.join(tree.root, p))), "")
        if nested != path and fs.confined(tree.root, path):  # a submodule's commit is not lost
            found.setdefault(nested, []).append(path)
    return found


def _lost_in_nested(
    tree: Tree, folder: str, saved: TreeState, paths: list[str], snapshots: Snapshots
) -> dict[str, str]:
    """Only its own repository knows whether the work was committed or stashed."""
    inner, prefix = open_nested(os.path.join(tree.root, folder)), f"{folder}/"
    dirty = {p.removeprefix(prefix): id for p, id in saved.dirty.items() if p.startswith(prefix)}
    state = TreeState(dirty=dirty, base={p: saved.base.get(prefix + p, "") for p in dirty})
    lost = _lost_in(inner, state, [path.removeprefix(prefix) for path in paths], snapshots)
    stashed = Holders(inner.root, lost, snapshots).among(history.stashed(inner.root, list(lost)))
    safe = {version.path for version in stashed}
    return {prefix + path: work for path, work in lost.items() if path not in safe}


def _lost_in(
    tree: Tree, saved: TreeState, paths: list[str], snapshots: Snapshots
) -> dict[str, str]:
    moved = tree.head_changes(saved.head)
    changed = {path: id for path, id in tree.dirty.items() if saved.dirty.get(path) != id}
    changed |= tree.contents if moved is None else {path: now for path, (_, now) in moved.items()}
    lost, replaced, edited = {}, {}, {}
    for path in paths:
        work, base, now = saved.dirty[path], saved.base.get(path, ""), tree.fingerprint(path)
        if work in (base, now) or (not now and work in changed.values()):
            continue
        is_committed = moved is None or path in moved
        looks_clean = bool(now) and path not in tree.dirty
        if looks_clean and is_committed and now != base:
            replaced[path] = work
        elif looks_clean and (not base or path in tree.unlisted):
            continue  # it was edited again, and git does not watch it
        elif path not in tree.dirty or now in (base, ""):
            lost[path] = work
        elif not is_committed:
            edited[path] = work
    lines = _Lines(tree, saved, snapshots, changed)
    lost = {path: work for path, work in lost.items() if not lines.has_moved(path)}
    lost |= {path: work for path, work in edited.items() if lines.was_reset(path)}
    if not (isinstance(tree, GitTree) and (lost or replaced)):
        return lost
    fates = work_in_git.fates(tree, saved, lost | replaced, snapshots)
    lost = {path: work for path, work in lost.items() if fates[path] in (DROPPED, STASHED, UNKNOWN)}
    return lost | {
        path: work
        for path, work in replaced.items()
        if fates[path] == STASHED or (fates[path] == DROPPED and not lines.is_still_there(path))
    }


class _Lines:
    """Judges by the lines of a snapshot's copy, where fingerprints only say that a file differs."""

    def __init__(
        self, tree: Tree, saved: TreeState, snapshots: Snapshots, changed: Iterable[str]
    ) -> None:
        self._tree, self._saved, self._snapshots = tree, saved, snapshots
        self._changed, self._room = list(changed)[: 10 * MOST_COMPARED], MOST_COMPARED

    def has_moved(self, path: str) -> bool:
        """Into another file, which may have been edited since."""
        others = [each for each in self._changed if each != path and self._tree.fingerprint(each)]
        if not (work := self._copy(self._saved.dirty[path]) if others else set()):
            return False
        added = work - self._base(path)
        # A line or two turn up anywhere, so then the rest of the file must have gone with them.
        wanted = added if len(added) >= FEW_LINES else set() if self._now(path) else work
        return bool(wanted) and any(
            len(wanted & now) >= MOST * len(wanted) and len(added & now) >= MOST * len(added)
            for now in map(self._now, others)
        )

    def was_reset(self, path: str) -> bool:
        """And then edited again. Work that was rewritten has new lines in place of the old."""
        work, now = self._copy(self._saved.dirty[path]), self._now(path)
        if not work - now:
            return False
        base = self._base(path)
        added, removed, gone = work - base, base - work, work - base - now
        is_back = bool(removed) and removed <= now
        is_emptied = len(gone) >= FEW_LINES and len(now - base - work) < len(gone) / 2
        is_gone = bool(base and gone) and len(gone) >= MOST * len(added)
        return is_gone and (is_back or is_emptied) and not self.has_moved(path)

    def is_still_there(self, path: str) -> bool:
        """In the version that a commit has brought, as after a squash on the server."""
        base = history.content(self._tree.root, self._saved.base.get(path) or "none") or b""
        added = self._copy(self._saved.dirty[path]) - _lines(base)
        return bool(added) and len(added & self._now(path)) >= MOST * len(added)

    def _now(self, path: str) -> set[bytes]:
        full = fs.confined(self._tree.root, path) or ""
        return (
            set()
            if file_kinds.is_data(path)
            else _lines(fs.read_bytes(full, file_kinds.MAX_SOURCE_BYTES))
        )

    def _base(self, path: str) -> set[bytes]:
        if isinstance(self._tree, GitTree):
            return _lines(history.content(self._tree.root, f"HEAD:{path}") or b"")
        return self._copy(self._tree.base.get(path, ""))

    def _copy(self, fingerprint: str) -> set[bytes]:
        self._room -= 1
        with suppress(OnwardError):
            return _lines(self._snapshots.content(f":{fingerprint}")) if self._room >= 0 else set()
        return set()


def _lines(content: bytes) -> set[bytes]:
    return {line for line in map(bytes.strip, content.splitlines()) if len(line) > 2}
