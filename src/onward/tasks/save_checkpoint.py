"""Record a checkpoint: tree state, snapshot, and new prompts and test runs."""

from typing import NamedTuple

from onward.base import dates
from onward.base.text import listing
from onward.conversations import open_requests
from onward.conversations.task_activity import Activity
from onward.language import command_outcomes
from onward.model import Checkpoint, Entry, Said, Task
from onward.repo.tree_state import Tree
from onward.tasks import add_entry
from onward.vault.work_snapshots import Snapshot
from onward.verify import anchors, checks, lost_work, work_in_git
from onward.verify.anchor_finder import Finder
from onward.workspace import file_owners, task_work
from onward.workspace.workspace import Workspace

WORK_KINDS = ("next", "step", "file")  # their files are expected to change as the work goes on


class SavedCheckpoint(NamedTuple):
    unfiled: list[Said]  # the user's words that no entry holds
    lost: list[str]  # the files whose uncommitted work has gone since the last checkpoint
    stashed: list[str]  # those of them that a stash has
    snapshot: Snapshot


def save_checkpoint(workspace: Workspace, task: Task) -> SavedCheckpoint:
    """Bring the task up to date with the repository and the transcripts. The caller writes it."""
    now, task_id = dates.now(), task.header.id
    tree, seen = workspace.tree(task), task_work.activity(workspace, task)
    _record_activity(workspace, task, seen, tree)
    file_owners.save(workspace, task, tree, seen)
    finder, shared = Finder(tree, task.baseline), workspace.shared_entries()
    for index, entry in enumerate(task.entries):
        if not entry.resolved:
            heard = open_requests.with_quote_found(entry, seen.said, seen.whole.taken_back)
            task.entries[index] = _with_fresh_anchors(workspace, task, heard, finder)
    stale = _stale_files([*task.open_entries(), *shared], finder)
    lost, stashed = _record_lost_work(workspace, task, tree, now)
    snapshot = workspace.snapshots.take(tree, task_id, "checkpoint")
    task.checkpoint = task.checkpoint._replace(
        date=now, tree=tree.state(), stale=stale, origin=workspace.local.origin()
    )
    # Kept apart too, since a sync may bring a later checkpoint from another clone.
    workspace.local.set_state("observed", task_id, Checkpoint(now, tree.state()))
    task.header = task.header._replace(branch=tree.branch, started=task.header.started or now)
    unfiled = open_requests.unfiled(seen.said, task, [*task.entries, *shared])
    return SavedCheckpoint(unfiled, lost, stashed, snapshot)


def _stale_files(entries: list[Entry], finder: Finder) -> dict[str, str]:
    """Return the fingerprint of each file in which an anchor of these entries has drifted."""
    stale = {}
    for entry in entries:
        for anchor in anchors.live(entry):
            sighting = finder.locate(anchor)
            if sighting.state != "same":
                stale[sighting.path] = finder.fingerprint(sighting.path)
    return stale


def _record_lost_work(
    workspace: Workspace, task: Task, tree: Tree, now: str
) -> tuple[list[str], list[str]]:
    """Log the uncommitted work that has gone. Return its files, and those that a stash has."""
    local, snapshots = workspace.local, workspace.snapshots
    gone = lost_work.only_lost(tree, lost_work.last_seen(task, local), snapshots)
    if not gone.dirty:
        return [], []
    stashed = work_in_git.stashes_of(tree, gone.dirty, snapshots)
    # What earlier checkpoints found gone, and is still missing, stays on record.
    older = lost_work.only_lost(tree, local.state("dropped", task.header.id).tree, snapshots)
    missing = gone._replace(dirty={**older.dirty, **gone.dirty}, base={**older.base, **gone.base})
    local.set_state("dropped", task.header.id, Checkpoint(now, missing))
    how = "is stashed" if stashed.keys() == gone.dirty.keys() else "has gone"
    workspace.log(task, "lost", f"Uncommitted work {how}: {listing(list(gone.dirty), 20)}")
    return list(gone.dirty), list(stashed)


def _record_activity(workspace: Workspace, task: Task, seen: Activity, tree: Tree) -> None:
    """Keep the prompts, test runs and edits that only the transcripts knew of."""
    workspace.keep_said(task, open_requests.worth_keeping(seen.said))
    known, task.checks = task.checks, checks.with_seen_runs(task, seen.whole, tree)
    for check in task.checks:
        if check not in known:
            result = f"{check.command} gave {command_outcomes.describe(check.outcome)}"
            workspace.log(task, "check", f"Seen in a transcript: {result}", check.outcome)
    if edited := list(dict.fromkeys(edit.path for edit in seen.recent.edits)):
        workspace.log(task, "edits", f"Edited, by the transcript: {listing(edited, 20)}")


def _with_fresh_anchors(workspace: Workspace, task: Task, entry: Entry, finder: Finder) -> Entry:
    """Renew the anchors of work on a file. A claim about one stays stale until it is noted anew."""
    if entry.stamp != entry.text_stamp():  # typed or edited by hand: only new mentions are new
        known = {anchor.mention: anchor for anchor in anchors.live(entry) if anchor.mention}
        fresh = add_entry.anchored(workspace, task.header, entry)
        kept = tuple(known.get(anchor.mention, anchor) for anchor in fresh.anchors)
        return fresh._replace(anchors=kept, date=entry.date or fresh.date)
    if entry.kind not in WORK_KINDS:
        return entry
    renewed = []
    for anchor in entry.anchors:
        if anchor.start:
            renewed.append(anchor)
        else:
            renewed.append(anchor._replace(file=finder.fingerprint(anchor.path) or anchor.file))
    return entry._replace(anchors=tuple(renewed))
