"""Which uncommitted work has gone. `ways_back.py` says where to get it."""

from collections.abc import Iterable
from contextlib import suppress

from onward.base import dates, fs
from onward.errors import OnwardError
from onward.model import FOLDER, Checkpoint, Task, TreeState
from onward.repo import files, history
from onward.repo.tree import GitTree, Tree
from onward.store.local import Local
from onward.store.snapshots import Snapshots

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


def only_lost(tree: Tree, saved: TreeState, snapshots: Snapshots) -> TreeState:
    """The lost part of `saved`, as it would stand on today's starting point."""
    lost = lost_files(tree, saved, snapshots)
    base = {path: id for path in lost if (id := tree.fingerprint(path))}
    moved = tree.head_changes(saved.head) or {}
    # Over a file that a commit has changed since, the old work cannot simply be put back.
    return TreeState(
        tree.head, dirty={p: id for p, id in lost.items() if p not in moved}, base=base
    )


def observe(task: Task, tree: Tree, local: Local, snapshots: Snapshots) -> None:
    """Remember the uncommitted work as it is now, without forgetting what has just been lost."""
    saved = last_seen(task, local)
    if tree.branch != task.header.branch and lost_files(tree, saved, snapshots):
        return  # it was put aside for another branch, whose commits say nothing of it
    lost = only_lost(tree, saved, snapshots)
    state = TreeState(
        tree.head, dirty={**tree.dirty, **lost.dirty}, base={**tree.base, **lost.base}
    )
    local.set_state("observed", task.header.id, Checkpoint(dates.now(), state))


def lost_files(tree: Tree, saved: TreeState, snapshots: Snapshots) -> dict[str, str]:
    """Uncommitted work of the checkpoint that is neither here nor on a branch, by fingerprint."""
    if not saved.dirty or not tree.head or (tree.head == FOLDER != saved.head):
        return {}
    moved = tree.head_changes(saved.head)
    changed = {path: id for path, id in tree.dirty.items() if saved.dirty.get(path) != id}
    changed |= tree.contents if moved is None else {path: now for path, (_, now) in moved.items()}
    lost, replaced, edited = {}, {}, {}
    for path, work in saved.dirty.items():
        base = saved.base.get(path, "")
        if work in (base, tree.dirty.get(path)) or not fs.confined(tree.root, path):
            continue
        now = tree.fingerprint(path)
        if now == work or (not now and work in changed.values()):
            continue
        is_committed = moved is None or path in moved
        if now and path not in tree.dirty and is_committed and now != base:
            replaced[path] = work  # most likely edited further, then committed
        elif path not in tree.dirty or now in (base, ""):
            lost[path] = work
        elif not is_committed:
            edited[path] = work
    lines = _Lines(tree, saved, snapshots, changed)
    lost = {path: work for path, work in lost.items() if not lines.has_moved(path)}
    lost |= {path: work for path, work in edited.items() if lines.was_reset(path)}
    if isinstance(tree, GitTree):
        stashed = history.stashed(tree.root, list(replaced))
        lost |= {v.path: replaced[v.path] for v in stashed if history.holds(tree.root, v, replaced)}
        kept = history.committed(tree.root, list(lost), saved.head, abandoned=False)
        for path in {each.path for each in kept if history.holds(tree.root, each, lost)}:
            del lost[path]
    return dict(sorted(lost.items()))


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

    def _now(self, path: str) -> set[bytes]:
        full = fs.confined(self._tree.root, path) or ""
        return set() if files.is_data(path) else _lines(fs.read_bytes(full, files.MAX_SOURCE_BYTES))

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
