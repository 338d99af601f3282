"""Bring a task up to this moment: the state of the repository, and what only transcripts knew."""

from typing import NamedTuple

from onward.base import dates
from onward.base.text import listing
from onward.conversations import user_words
from onward.conversations.task_activity import Activity
from onward.language import outcomes
from onward.model import Checkpoint, Entry, Said, Task
from onward.repo.tree import Tree
from onward.tasks import add_entry
from onward.vault.snapshots import Snapshot
from onward.verify import anchors, checks, lost_work, restore_advice
from onward.verify.anchor_finder import Finder
from onward.workspace.workspace import Workspace

WORK_KINDS = ("next", "step", "file")  # their files are expected to change as the work goes on


class Settled(NamedTuple):
    unfiled: list[Said]
    lost: list[str]  # the files whose uncommitted work has gone since the last time
    stashed: list[str]  # those of them that a stash has
    snapshot: Snapshot


def settle(workspace: Workspace, task: Task) -> Settled:
    moment, id = dates.now(), task.header.id
    tree, seen = workspace.tree(task), workspace.activity(task)
    _keep_what_was_seen(workspace, task, seen, tree)
    finder, shared = Finder(tree, task.baseline), workspace.shared_entries()
    for at, entry in enumerate(task.entries):
        if not entry.resolved:
            heard = user_words.with_quote_found(entry, seen.said, seen.whole.taken_back)
            task.entries[at] = _renewed(workspace, task, heard, finder)
    sightings = (finder.locate(a) for e in (*task.open_entries(), *shared) for a in anchors.live(e))
    stale = {each.path: finder.fingerprint(each.path) for each in sightings if each.state != "same"}
    gone = lost_work.only_lost(
        tree, lost_work.last_seen(task, workspace.local), workspace.snapshots
    )
    stashed = restore_advice.stashes(tree, gone.dirty, workspace.snapshots)
    if gone.dirty:
        # With what earlier checkpoints have passed over, and is still missing.
        older = lost_work.only_lost(
            tree, workspace.local.state("dropped", id).tree, workspace.snapshots
        )
        every = gone._replace(dirty={**older.dirty, **gone.dirty}, base={**older.base, **gone.base})
        workspace.local.set_state("dropped", id, Checkpoint(moment, every))
        how = "is stashed" if stashed.keys() == gone.dirty.keys() else "has gone"
        workspace.log(task, "lost", f"Uncommitted work {how}: {listing(list(gone.dirty), 20)}")
    snapshot = workspace.snapshots.take(tree, id, "checkpoint")
    task.checkpoint = task.checkpoint._replace(
        date=moment, tree=tree.state(), stale=stale, origin=workspace.local.origin()
    )
    # Kept apart too, since a sync may bring a later checkpoint from another clone.
    workspace.local.set_state("observed", id, Checkpoint(moment, tree.state()))
    task.header = task.header._replace(branch=tree.branch, started=task.header.started or moment)
    unfiled = user_words.unfiled(seen.said, task, [*task.entries, *shared])
    return Settled(unfiled, list(gone.dirty), list(stashed), snapshot)


def _keep_what_was_seen(workspace: Workspace, task: Task, seen: Activity, tree: Tree) -> None:
    workspace.keep_said(task, user_words.worth_keeping(seen.said))
    known, task.checks = task.checks, checks.with_seen_runs(task, seen.whole, tree)
    for check in task.checks:
        if check not in known:
            result = f"{check.command} gave {outcomes.describe(check.outcome)}"
            workspace.log(task, "check", f"Seen in a transcript: {result}", check.outcome)
    if edited := list(dict.fromkeys(edit.path for edit in seen.recent.edits)):
        workspace.log(task, "edits", f"Edited, by the transcript: {listing(edited, 20)}")


def _renewed(workspace: Workspace, task: Task, entry: Entry, finder: Finder) -> Entry:
    """A claim about a file stays stale until it is noted again; work on a file does not."""
    if entry.stamp != entry.text_stamp():  # typed or edited by hand: only new mentions are new
        known = {anchor.mention: anchor for anchor in anchors.live(entry) if anchor.mention}
        fresh = add_entry.anchored(workspace, task.header, entry)
        kept = tuple(known.get(anchor.mention, anchor) for anchor in fresh.anchors)
        return fresh._replace(anchors=kept, date=entry.date or fresh.date)
    if entry.kind not in WORK_KINDS:
        return entry
    renewed = (
        each if each.start else each._replace(file=finder.fingerprint(each.path) or each.file)
        for each in entry.anchors
    )
    return entry._replace(anchors=tuple(renewed))
