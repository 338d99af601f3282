"""Which uncommitted work has gone. `restore_advice.py` says where to get it."""

import os
from collections.abc import Iterable
from itertools import islice

from onward.base import dates, fs
from onward.errors import OnwardError
from onward.model import FOLDER, Checkpoint, Task, TreeState
from onward.repo import file_kinds, history, locate, sparse
from onward.repo.tree_state import GitTree, Tree, open_nested
from onward.store.local_state import Local
from onward.vault.work_snapshots import BEFORE_GIT, BEFORE_RESTORE, PINNED, Snapshot, Snapshots
from onward.verify import work_in_git
from onward.verify.work_in_git import DROPPED, STASHED, UNKNOWN

MOST_SEARCHED = 20  # snapshots
MOST_COMPARED = 30  # copies that are read, to compare them line by line
MOST_DESTINATIONS = 300  # changed files, into which work may have moved
FEW_LINES = 3  # fewer say too little to be looked for
MOST = 0.8  # of the lines, for the work as a whole


def last_seen(task: Task, local: Local) -> TreeState:
    """Return the tree as it was at the last checkpoint here, or at the end of a later turn."""
    observed = local.state("observed", task.header.id)
    if observed.date or is_from_elsewhere(task, local):
        return observed.tree
    return task.checkpoint.tree


def is_from_elsewhere(task: Task, local: Local) -> bool:
    """Tell whether the last checkpoint is another clone's, whose work was never here."""
    return task.checkpoint.origin not in ("", local.origin())


def latest(tree: Tree, newest_first: Iterable[Snapshot], snapshots: Snapshots) -> dict[str, str]:
    """Return the latest loss by the snapshots alone. Several git commands may have made it."""
    lost: dict[str, str] = {}
    judged: set[str] = set()  # a file is judged by its newest copy alone
    routine = (
        snapshot
        for snapshot in newest_first
        if snapshot.why not in (BEFORE_RESTORE, PINNED) and not snapshot.in_conflict
    )
    for snapshot in islice(routine, MOST_SEARCHED):
        gone = lost_files(tree, snapshot.state, snapshots)
        lost |= {path: work for path, work in gone.items() if path not in judged}
        judged.update(snapshot.dirty)
        if lost and snapshot.why != BEFORE_GIT:
            break
    return lost


def only_lost(tree: Tree, saved: TreeState, snapshots: Snapshots) -> TreeState:
    """Return the lost part of `saved`, as it would stand on today's starting point."""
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
    """Return that state's uncommitted work that is neither here nor under any ref.

    Each path comes with the fingerprint of its work.
    """
    if not saved.dirty or not tree.head or (tree.head == FOLDER and saved.head != FOLDER):
        return {}
    differing = (path for path, id in saved.dirty.items() if id != tree.dirty.get(path))
    by_repository: dict[str, list[str]] = {}
    for path in differing:
        nested = _nested_repository(tree, path)
        if nested != path and fs.confined(tree.root, path):  # a submodule's commit is not lost
            by_repository.setdefault(nested, []).append(path)
    lost: dict[str, str] = {}
    for folder, paths in by_repository.items():
        if folder:
            lost |= _lost_in_nested(tree, folder, saved, paths, snapshots)
        else:
            lost |= _lost_in(tree, saved, paths, snapshots)
    return dict(sorted(lost.items()))


def _nested_repository(tree: Tree, path: str) -> str:
    """Return the nested repository that the path lies in, or "" for the project itself."""
    if isinstance(tree, GitTree):
        for folder in locate.upwards(path):
            if folder and locate.has_git(os.path.join(tree.root, folder)):
                return folder
    return ""


def _lost_in_nested(
    tree: Tree, folder: str, saved: TreeState, paths: list[str], snapshots: Snapshots
) -> dict[str, str]:
    """Ask a nested repository, which alone knows if its work was committed or stashed."""
    inner, prefix = open_nested(os.path.join(tree.root, folder)), f"{folder}/"
    dirty = {p.removeprefix(prefix): id for p, id in saved.dirty.items() if p.startswith(prefix)}
    state = TreeState(dirty=dirty, base={p: saved.base.get(prefix + p, "") for p in dirty})
    lost = _lost_in(inner, state, [path.removeprefix(prefix) for path in paths], snapshots)
    stashed = work_in_git.stashes_of(inner, lost, snapshots)
    return {prefix + path: work for path, work in lost.items() if path not in stashed}


def _lost_in(
    tree: Tree, saved: TreeState, paths: list[str], snapshots: Snapshots
) -> dict[str, str]:
    """Judge files of one repository: by fingerprints, then by lines, then by git's history."""
    changed = _changed_since(tree, saved)
    lost, replaced, edited = _by_fingerprints(tree, saved, paths, set(changed.values()))
    lines = _Lines(tree, saved, snapshots, changed)
    lost = {path: work for path, work in lost.items() if not lines.has_moved(path)}
    lost |= {path: work for path, work in edited.items() if lines.was_reset(path)}
    if not (isinstance(tree, GitTree) and (lost or replaced)):
        return lost
    fates = work_in_git.fates(tree, saved, lost | replaced, snapshots)
    lost = {path: work for path, work in lost.items() if fates[path] in (DROPPED, STASHED, UNKNOWN)}
    for path, work in replaced.items():
        if fates[path] == STASHED or (fates[path] == DROPPED and not lines.is_still_there(path)):
            lost[path] = work
    return lost


def _changed_since(tree: Tree, saved: TreeState) -> dict[str, str]:
    """Return the files that may hold something new since then, with their fingerprints."""
    changed = {path: id for path, id in tree.dirty.items() if saved.dirty.get(path) != id}
    committed = tree.head_changes(saved.head)
    if committed is None:
        return changed | tree.contents
    return changed | {path: now for path, (_, now) in committed.items()}


def _by_fingerprints(
    tree: Tree, saved: TreeState, paths: list[str], new_contents: set[str]
) -> tuple[dict[str, str], dict[str, str], dict[str, str]]:
    """Sort the work that is not here as it was into: gone, replaced by a commit, and edited."""
    committed = tree.head_changes(saved.head)
    gone, replaced, edited = {}, {}, {}
    for path in paths:
        work, base, now = saved.dirty[path], saved.base.get(path, ""), tree.fingerprint(path)
        was_renamed = not now and work in new_contents
        if work in (base, now) or was_renamed:
            continue
        is_committed = committed is None or path in committed
        looks_clean = bool(now) and path not in tree.dirty
        if looks_clean and is_committed and now != base:
            replaced[path] = work
        elif looks_clean and (not base or path in tree.unlisted):
            continue  # it was edited again, and git does not watch it
        elif path not in tree.dirty or now in (base, ""):
            gone[path] = work
        elif not is_committed:
            edited[path] = work
    return gone, replaced, edited


class _Lines:
    """Judges by the lines of a snapshot's copy, where fingerprints only say that a file differs."""

    def __init__(
        self, tree: Tree, saved: TreeState, snapshots: Snapshots, changed: Iterable[str]
    ) -> None:
        self._tree, self._saved, self._snapshots = tree, saved, snapshots
        self._changed = sparse.worth_searching(tree.root, list(changed)[:MOST_DESTINATIONS])
        self._reads_left = MOST_COMPARED

    def has_moved(self, path: str) -> bool:
        """Tell whether the work is now in another file, which may have been edited since."""
        others = [p for p in self._changed if p != path and self._tree.fingerprint(p)]
        work = self._copy(self._saved.dirty[path]) if others else set()
        if not work:
            return False
        added = wanted = work - self._base(path)
        if len(added) < FEW_LINES:  # they turn up anywhere, so the whole file must have moved
            if self._now(path):
                return False
            wanted = work
        return any(
            _has_most(now, wanted) and _has_most(now, added) for now in map(self._now, others)
        )

    def was_reset(self, path: str) -> bool:
        """Tell whether the file was reset and then edited again, rather than rewritten.

        Work that was rewritten has new lines in place of the old.
        """
        work, now = self._copy(self._saved.dirty[path]), self._now(path)
        if work <= now:
            return False
        base = self._base(path)
        added, removed = work - base, base - work
        gone = added - now
        if not (base and gone and _has_most(gone, added)):
            return False
        is_back = bool(removed) and removed <= now
        is_emptied = len(gone) >= FEW_LINES and len(now - base - work) < len(gone) / 2
        return (is_back or is_emptied) and not self.has_moved(path)

    def is_still_there(self, path: str) -> bool:
        """Tell whether a commit has brought the work, as a squash on the server does."""
        base = history.content(self._tree.root, self._saved.base.get(path) or "none") or b""
        added = self._copy(self._saved.dirty[path]) - _lines(base)
        return bool(added) and _has_most(self._now(path), added)

    def _now(self, path: str) -> set[bytes]:
        if file_kinds.is_data(path):
            return set()
        return _lines(sparse.read(self._tree.root, path, file_kinds.MAX_SOURCE_BYTES))

    def _base(self, path: str) -> set[bytes]:
        if isinstance(self._tree, GitTree):
            return _lines(history.content(self._tree.root, f"HEAD:{path}") or b"")
        return self._copy(self._tree.base.get(path, ""))

    def _copy(self, fingerprint: str) -> set[bytes]:
        if not self._reads_left:
            return set()
        self._reads_left -= 1
        try:
            return _lines(self._snapshots.content(f":{fingerprint}"))
        except OnwardError:
            return set()


def _has_most(lines: set[bytes], wanted: set[bytes]) -> bool:
    return len(wanted & lines) >= MOST * len(wanted)


def _lines(content: bytes) -> set[bytes]:
    """Return the lines that say something, as a lone bracket does not."""
    return {line for line in map(bytes.strip, content.splitlines()) if len(line) > 2}
