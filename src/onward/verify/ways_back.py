"""Where uncommitted work that has gone is to be had, and a command that brings it back."""

import shlex
from collections.abc import Iterator, Mapping

from onward.base.text import listing
from onward.model import TreeState
from onward.repo import history
from onward.repo.tree import GitTree, Tree
from onward.store.snapshots import Snapshots
from onward.verify.drift import LOST, Drift


def stashes(tree: Tree, lost: Mapping[str, str]) -> dict[str, history.Version]:
    """For each file whose lost work is stashed, the latest stash of it."""
    versions = list(history.stashed(tree.root, list(lost))) if isinstance(tree, GitTree) else []
    return {v.path: v for v in reversed(versions) if history.holds(tree.root, v, lost)}


def of_lost_work(
    tree: Tree, saved: TreeState, lost: Mapping[str, str], snapshots: Snapshots, branch: str
) -> Iterator[Drift]:
    """`branch` is the one that the work was done on."""
    stashed, copied = stashes(tree, lost), snapshots.restorable(lost)
    switch = f" The work was on {branch}: switch back first." * (branch not in ("", tree.branch))
    for stash in dict.fromkeys(version.holder for version in stashed.values()):
        paths = sorted(path for path, version in stashed.items() if version.holder == stash)
        way = f"`git stash apply '{stash}'` brings it back."
        if history.would_collide(tree.root, stash, tree.dirty):
            tree_ish = stashed[paths[0]].tree
            own = shlex.join(["git", "restore", f"--source={tree_ish}", "--", *paths[:5]])
            way = f"`{'onward restore' if {*paths} <= copied else own}` brings it back"
            way += ", where applying the stash would fail on files that are here."
        detail = f"Uncommitted work on {listing(paths, 5)} is stashed, in {stash}. {way}{switch}"
        yield Drift(LOST, detail, is_stashed=True)
    if gone := {path: work for path, work in lost.items() if path not in stashed}:
        way = _way_back(tree, saved, gone, [path for path in gone if path not in copied])
        yield Drift(LOST, f"Uncommitted work is gone from {listing(list(gone), 5)}. {way}{switch}")


def _way_back(tree: Tree, saved: TreeState, gone: Mapping[str, str], uncopied: list[str]) -> str:
    paths = list(gone) if isinstance(tree, GitTree) else []
    abandoned = history.committed(tree.root, paths, saved.head, abandoned=True)
    if not uncopied:
        way = "If that was not intended, `onward restore` brings it back."
    elif found := next((v for v in abandoned if history.holds(tree.root, v, gone)), None):
        way = f"It is in a commit that no branch holds: see `git show {found.holder}`."
    else:
        way = f"There is no copy of {listing(uncopied, 3)}: try the editor's local history"
        way += "; `onward restore` brings back the rest." if len(uncopied) < len(gone) else "."
    # Every stash holds every tracked file, so only one that had changed it counts.
    edited = (
        version.holder
        for version in history.stashed(tree.root, paths)
        if not version.blob.startswith(saved.base.get(version.path) or "none")
        and version.blob.strip("0")
    )
    if other := next(edited, ""):
        way += (
            f" The stash has another version, perhaps a later one: `git stash show -p '{other}'`."
        )
    return way
