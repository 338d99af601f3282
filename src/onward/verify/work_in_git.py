"""What git has of a piece of uncommitted work: whether a commit or a stash holds it."""

from collections.abc import Iterable, Mapping
from functools import cache

from onward.model import TreeState
from onward.repo import branch_state, history
from onward.repo.fingerprints import UNREAD
from onward.repo.history import CommittedFile
from onward.repo.tree_state import GitTree, Tree
from onward.vault.work_snapshots import Snapshot, Snapshots

# What became of a file's work. CARRIED_ON is: most likely edited further, and then committed.
COMMITTED, STASHED, CARRIED_ON = "committed", "stashed", "carried on"
DROPPED, UNKNOWN = "dropped", "unknown"


def holding(
    root: str, versions: Iterable[CommittedFile], work: Mapping[str, str], snapshots: Snapshots
) -> list[CommittedFile]:
    """Pick the versions in git that hold some of this work.

    Git's id for a file differs from its fingerprint where git converts line ends, runs a clean
    filter, or names files by SHA-256.
    """

    @cache
    def git_id(path: str) -> str:
        """Return the id that git would give the work, or "" without an exact copy of it."""
        places = snapshots.places(work[path])
        return history.id_as_stored(root, path, places[0]) if places else ""

    def holds(version: CommittedFile) -> bool:
        wanted, blob = work.get(version.path), version.blob
        if not blob.strip("0"):  # this version deletes the file
            return wanted == ""
        if not wanted:
            return False
        if blob.startswith(wanted):
            return True
        if id := git_id(version.path):
            return id == blob
        if wanted.startswith(UNREAD):
            return True  # nothing can be compared, and a doubt is no reason for an alarm
        return history.may_check_out_as(root, version.path, blob, wanted)

    return list(filter(holds, versions))


def stashes_of(
    tree: Tree, work: Mapping[str, str], snapshots: Snapshots
) -> dict[str, CommittedFile]:
    """Return, for each file whose work is stashed, the latest stash of it."""
    if not isinstance(tree, GitTree):
        return {}
    versions = holding(tree.root, history.stashed(tree.root, list(work)), work, snapshots)
    return {version.path: version for version in reversed(versions)}


def fates(
    tree: Tree, saved: TreeState, work: Mapping[str, str], snapshots: Snapshots
) -> dict[str, str]:
    """Return what became of each file's work, which the file no longer has."""
    root, paths = tree.root, list(work)
    under_refs = list(history.committed(root, paths, saved.head, abandoned=False))
    fate = dict.fromkeys(paths, UNKNOWN)
    if saved.branch != tree.branch:
        changed = history.changed_on(root, saved.branch, saved.head)
        fate |= dict.fromkeys(changed & work.keys(), CARRIED_ON)
    # The reflog tells a commit that was made here from one that a reset or a checkout brought.
    made_here = cache(
        lambda since: history.changed_by(root, branch_state.commits_made(root, since))
    )
    still_held = {version.path for version in under_refs}
    last_copies = snapshots.holding(work) if saved.head else {}
    for path in paths:
        if since := last_copies.get(path, Snapshot()).reflog:
            is_carried_on = path in still_held and path in made_here(since)
            fate[path] = CARRIED_ON if is_carried_on else DROPPED
    fate |= dict.fromkeys(stashes_of(tree, work, snapshots), STASHED)
    return fate | {
        version.path: COMMITTED for version in holding(root, under_refs, work, snapshots)
    }
