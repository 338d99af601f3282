"""Where uncommitted work that has gone is to be had, and a command that brings it back."""

import shlex
from collections.abc import Iterator, Mapping

from onward.base.text import listing
from onward.model import TreeState
from onward.repo import history
from onward.repo.tree import GitTree, Tree
from onward.vault.file_copies import CELLS
from onward.vault.snapshots import Snapshots
from onward.verify.drift import LOST, Drift
from onward.verify.work_in_git import Holders


def stashes(
    tree: Tree, lost: Mapping[str, str], snapshots: Snapshots
) -> dict[str, history.CommittedFile]:
    """For each file whose lost work is stashed, the latest stash of it."""
    versions = list(history.stashed(tree.root, list(lost))) if isinstance(tree, GitTree) else []
    return {v.path: v for v in reversed(Holders(tree.root, lost, snapshots).among(versions))}


def of_lost_work(
    tree: Tree, saved: TreeState, lost: Mapping[str, str], snapshots: Snapshots, branch: str
) -> Iterator[Drift]:
    """`branch` is the one that the work was done on."""
    stashed, copies = stashes(tree, lost, snapshots), snapshots.sound_copies(lost)
    copied = {path for path, copy in copies.items() if not copy.startswith(CELLS)}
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
        way = _way_back(tree, saved, gone, copies, snapshots)
        yield Drift(LOST, f"Uncommitted work is gone from {listing(list(gone), 5)}. {way}{switch}")


def _way_back(
    tree: Tree,
    saved: TreeState,
    gone: Mapping[str, str],
    copies: Mapping[str, str],
    kept: Snapshots,
) -> str:
    uncopied = [path for path in gone if path not in copies]
    partial = [path for path in gone if copies.get(path, "").startswith(CELLS)]
    paths = list(gone) if isinstance(tree, GitTree) else []
    abandoned = history.committed(tree.root, paths, saved.head, abandoned=True)
    if not (uncopied or partial):
        way = "If that was not intended, `onward restore` brings it back."
    elif found := Holders(tree.root, gone, kept).among(abandoned):
        way = f"It is in a commit that no branch holds: see `git show {found[0].holder}`."
    elif not uncopied:
        way = f"`onward restore` writes what was kept: of {listing(partial, 3)}, only the cells."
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
