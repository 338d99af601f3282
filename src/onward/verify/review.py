"""Hold a task against the repository as it is now: everything that a brief is made from."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from onward.hosts.conversation import Conversation
from onward.model import UNSEEN, Entry, Event, Ledger, Said, Task, TreeState
from onward.repo.tree import Tree
from onward.text import clip, code, listing
from onward.verify import anchors, checks, drift, words
from onward.verify.activity import Activity
from onward.verify.anchors import Sighting
from onward.verify.drift import Drift


class Origin(NamedTuple):
    """Of notes that are another tool's, and are read where they lie."""

    place: str
    background: Sequence[str]  # what was not recognised, and is not known to be out of date
    commands: Collection[str]  # the ids of the facts that say how to run something


class Review(NamedTuple):
    task: Task  # without a name if it was recovered from a transcript and exists nowhere on disk
    tree: Tree | None  # None for a transcript of another project
    entries: list[Entry]  # the open ones, with the project's
    shared: set[str]  # the ids of the project's
    sightings: dict[str, list[Sighting]]  # by the entry's id
    checks: list[checks.Standing]
    changes: dict[str, str]  # an uncommitted path, and whose change it is
    drift: list[Drift]
    recent: Conversation
    said: list[Said]  # not yet filed
    # Set by the caller, where it has any:
    reader: str = ""  # the conversation that the brief is for
    borrowed: bool = False  # read with --from, so no command here can add to it
    other_tasks: Sequence[Task] = ()
    notices: Sequence[str] = ()  # of other conversations and clones
    earlier: Sequence[Conversation] = ()
    profile: Sequence[str] = ()
    problems: Sequence[str] = ()
    ledger: Ledger = Ledger()
    related: Sequence[Entry] = ()  # lessons and dead ends of other tasks, each with its origin
    origin: Origin | None = None
    imported: Sequence[Event] = ()  # another tool's timeline, for `show`


def review(task: Task, project: Sequence[Entry], activity: Activity, tree: Tree | None) -> Review:
    every = [words.with_quote_found(entry, activity.said) for entry in (*task.entries, *project)]
    entries = [entry for entry in every if not entry.resolved]
    all_checks = checks.with_seen_runs(task, activity.whole, tree)
    standings = [checks.standing(check, tree) for check in checks.by_weight(all_checks)]
    sightings: dict[str, list[Sighting]] = {}
    found: list[Drift] = []
    if tree:
        finder = anchors.Finder(tree, task.baseline)
        sightings = {e.id: list(map(finder.locate, anchors.live(e))) for e in entries if e.anchors}
        found = drift.history_drift(tree, task.checkpoint.tree)
        found += _anchor_drift(task, entries, sightings, finder)
        found += _check_drift(task, standings, tree)
    return Review(
        task=task,
        tree=tree,
        entries=entries,
        shared={entry.id for entry in project},
        sightings=sightings,
        checks=standings,
        changes=_whose_changes(tree, task.baseline) if tree else {},
        drift=found,
        recent=activity.recent,
        said=words.unfiled(activity.said, task, every),
    )


def _whose_changes(tree: Tree, baseline: TreeState) -> dict[str, str]:
    if not baseline.head:
        return dict.fromkeys(tree.dirty, "unknown")
    at_start = {**baseline.base, **baseline.dirty}
    return {
        path: "before" if at_start.get(path) == now else "task" for path, now in tree.dirty.items()
    }


def _anchor_drift(
    task: Task, entries: list[Entry], sightings: dict[str, list[Sighting]], finder: anchors.Finder
) -> list[Drift]:
    """An entry that was stale at the checkpoint stays marked so, but that is no new drift."""
    details: dict[str, None] = {}
    for entry in entries:
        for seen in sightings.get(entry.id, ()):
            known = task.checkpoint.stale.get(seen.path) == finder.fingerprint(seen.path)
            if seen.state != "same" and not (known and entry.date <= task.checkpoint.date):
                details[describe_sighting(seen)] = None
    return [Drift("anchor", detail) for detail in details]


def describe_sighting(seen: Sighting) -> str:
    was = anchors.place(seen.anchor)
    if seen.state == "moved":
        return f"{was} moved to {anchors.place(seen)}"
    if seen.anchor.file == UNSEEN:
        return f"{was} is not there"
    if seen.state == "changed":
        return f"{was} changed" + (
            f", and is now {seen.path}" if seen.path != seen.anchor.path else ""
        )
    return f"{was} is missing"


def _check_drift(task: Task, standings: list[checks.Standing], tree: Tree) -> list[Drift]:
    saved = task.checkpoint
    outdated = [each for each in standings if not each.current and each.check.tree.digest]
    if outdated and tree.changes_since(saved.tree) == {}:
        # The tree is as it was at the checkpoint, so only a later run can have drifted.
        outdated = [each for each in outdated if each.check.date > saved.date]
    return [
        Drift(
            "check",
            f"{code(clip(each.check.command, 100))} is outdated: {what} changed since it ran",
        )
        for each in outdated
        for what in [listing(each.changed, 3) or "files"]
    ]
