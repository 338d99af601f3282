"""Uncommitted work that has gone, and where to get it back."""

from collections.abc import Iterable

from onward.base import dates, fs
from onward.base.text import listing
from onward.model import FOLDER, Checkpoint, Task, TreeState
from onward.repo import history
from onward.repo.tree import GitTree, Tree
from onward.store.local import Local
from onward.store.snapshots import Snapshots
from onward.verify.drift import Drift


def last_seen(task: Task, local: Local) -> TreeState:
    """The tree at the last checkpoint, or at the end of a later turn."""
    observed = local.state("observed", task.header.id)
    if is_from_elsewhere(task, local) or observed.date > task.checkpoint.date:
        return observed.tree
    return task.checkpoint.tree


def is_from_elsewhere(task: Task, local: Local) -> bool:
    """Work that was uncommitted in another clone was never here, so it cannot have been lost."""
    return task.checkpoint.origin not in ("", local.origin())


def only_lost(tree: Tree, saved: TreeState) -> TreeState:
    """The lost part of `saved`, as it would stand on today's starting point."""
    lost = lost_files(tree, saved)
    base = {path: id for path in lost if (id := tree.fingerprint(path))}
    moved = tree.head_changes(saved.head) or {}
    # Over a file that a commit has changed since, the old work cannot simply be put back.
    return TreeState(
        tree.head, dirty={p: id for p, id in lost.items() if p not in moved}, base=base
    )


def observe(task: Task, tree: Tree, local: Local) -> None:
    """Remember the uncommitted work as it is now, without forgetting what has just been lost."""
    lost = only_lost(tree, last_seen(task, local))
    state = TreeState(
        tree.head, dirty={**tree.dirty, **lost.dirty}, base={**lost.base, **tree.base}
    )
    local.set_state("observed", task.header.id, Checkpoint(dates.now(), state))


def lost_files(tree: Tree, saved: TreeState) -> dict[str, str]:
    """Uncommitted work of the checkpoint that is neither here nor on a branch, by fingerprint."""
    if not saved.dirty or not tree.head or (tree.head == FOLDER) != (saved.head == FOLDER):
        return {}
    moved = tree.head_changes(saved.head)
    renamed = {id for path, id in tree.dirty.items() if saved.dirty.get(path) != id}
    renamed |= {now for _, now in (moved or {}).values()}
    lost, replaced = {}, {}
    for path, work in saved.dirty.items():
        base = saved.base.get(path, "")
        if work == base or not fs.confined(tree.root, path):
            continue
        now = tree.fingerprint(path)
        if now == work or (not now and work in renamed):
            continue
        committed = now and path not in tree.dirty and (moved is None or path in moved)
        if committed and now != base:
            replaced[path] = work  # most likely edited further, then committed
        elif path not in tree.dirty or now in (base, ""):
            lost[path] = work
    if isinstance(tree, GitTree):
        stashed = history.stashed(tree.root, list(replaced))
        lost |= {v.path: replaced[v.path] for v in stashed if _holds(v, replaced)}
        kept = history.committed(tree.root, list(lost), saved.head, abandoned=False)
        for path in {version.path for version in kept if _holds(version, lost)}:
            del lost[path]
    return dict(sorted(lost.items()))


def lost_work_drift(
    tree: Tree, saved: TreeState, snapshots: Snapshots, branch: str = ""
) -> list[Drift]:
    """`branch` is the one that the work was done on."""
    lost = lost_files(tree, saved)
    if not lost:
        return []
    copied = snapshots.holding(lost)
    uncopied = [path for path in lost if path not in copied]
    paths = list(lost) if isinstance(tree, GitTree) else []
    abandoned = history.committed(tree.root, paths, saved.head, abandoned=True)
    stashed = list(history.stashed(tree.root, paths))
    if stash := _holder(stashed, lost):
        way_back = f"It is in the stash: `git stash apply '{stash}'` brings it back."
    elif not uncopied:
        way_back = "If that was not intended, `onward restore` brings it back."
    elif commit := _holder(abandoned, lost):
        way_back = f"It is in a commit that no branch holds: see `git show {commit}`."
    else:
        others = "`onward restore` brings back the rest" if len(uncopied) < len(lost) else ""
        way_back = f"There is no copy of {listing(uncopied, 3)}: try the editor's local history"
        way_back += f"; {others}." if others else "."
    # Every stash holds every tracked file, so only one that had changed it counts.
    edited = (v.holder for v in stashed if not v.blob.startswith(saved.base.get(v.path) or "none"))
    if not stash and (other := next(edited, "")):
        way_back += (
            f" The stash has another version, perhaps a later one: `git stash show -p '{other}'`."
        )
    if branch and tree.branch != branch:
        way_back += f" The work was on {branch}: switch back first."
    return [
        Drift("lost-work", f"Uncommitted work is gone from {listing(list(lost), 5)}. {way_back}")
    ]


def _holds(version: history.Version, work: dict[str, str]) -> bool:
    # Git gives a deleted file the id 000…
    return version.path in work and version.blob.startswith(work[version.path] or "0" * 16)


def _holder(versions: Iterable[history.Version], work: dict[str, str]) -> str:
    return next((version.holder for version in versions if _holds(version, work)), "")
