"""Where uncommitted work that has gone is to be had, and a command that brings it back."""

import shlex
from collections.abc import Iterator, Mapping

from onward.base.text import listing
from onward.model import TreeState
from onward.repo import history
from onward.repo.tree_state import GitTree, Tree
from onward.vault.file_copies import CELLS
from onward.vault.work_snapshots import Snapshots
from onward.verify.drift import LOST, Drift
from onward.verify.work_in_git import holding, stashes_of


def of_lost_work(
    tree: Tree, saved: TreeState, lost: Mapping[str, str], snapshots: Snapshots, branch: str
) -> Iterator[Drift]:
    """Describe each loss, with its way back. `branch` is the one that the work was done on."""
    stashed, copies = stashes_of(tree, lost, snapshots), snapshots.sound_copies(lost)
    switch = ""
    if branch not in ("", tree.branch):
        switch = f" The work was on {branch}: switch back first."
    for stash in dict.fromkeys(version.holder for version in stashed.values()):
        versions = sorted(version for version in stashed.values() if version.holder == stash)
        paths = listing([version.path for version in versions], 5)
        way = _way_out_of_stash(tree, versions, copies)
        detail = f"Uncommitted work on {paths} is stashed, in {stash}. {way}{switch}"
        yield Drift(LOST, detail, is_stashed=True)
    if gone := {path: work for path, work in lost.items() if path not in stashed}:
        way = _way_back(tree, saved, gone, copies, snapshots)
        if other := _stash_with_other_version(tree, saved, list(gone)):
            way += " The stash has another version, perhaps a later one: "
            way += f"`git stash show -p '{other}'`."
        yield Drift(LOST, f"Uncommitted work is gone from {listing(list(gone), 5)}. {way}{switch}")


def _way_out_of_stash(
    tree: Tree, versions: list[history.CommittedFile], copies: Mapping[str, str]
) -> str:
    stash, paths = versions[0].holder, [version.path for version in versions]
    if not history.would_collide(tree.root, stash, tree.dirty):
        return f"`git stash apply '{stash}'` brings it back."
    if all(path in copies and not copies[path].startswith(CELLS) for path in paths):
        command = "onward restore"
    else:
        command = shlex.join(["git", "restore", f"--source={versions[0].tree}", "--", *paths[:5]])
    return (
        f"`{command}` brings it back, where applying the stash would fail on files that are here."
    )


def _way_back(
    tree: Tree,
    saved: TreeState,
    gone: Mapping[str, str],
    copies: Mapping[str, str],
    snapshots: Snapshots,
) -> str:
    uncopied = [path for path in gone if path not in copies]
    partial = [path for path in gone if copies.get(path, "").startswith(CELLS)]
    if not (uncopied or partial):
        return "If that was not intended, `onward restore` brings it back."
    if isinstance(tree, GitTree):
        abandoned = history.committed(tree.root, list(gone), saved.head, abandoned=True)
        if versions := holding(tree.root, abandoned, gone, snapshots):
            return f"It is in a commit that no branch holds: see `git show {versions[0].holder}`."
    if not uncopied:
        return f"`onward restore` writes what was kept: of {listing(partial, 3)}, only the cells."
    way = f"There is no copy of {listing(uncopied, 3)}: try the editor's local history"
    if len(uncopied) < len(gone):
        way += "; `onward restore` brings back the rest"
    return f"{way}."


def _stash_with_other_version(tree: Tree, saved: TreeState, paths: list[str]) -> str:
    """Return the latest stash that had changed one of these files, or ""."""
    if isinstance(tree, GitTree):
        for version in history.stashed(tree.root, paths):
            base = saved.base.get(version.path)
            is_unchanged = base and version.blob.startswith(base)
            if version.blob.strip("0") and not is_unchanged:
                return version.holder
    return ""
