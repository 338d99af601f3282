"""The second step of a resume: judge what was gathered against the repository as it is now."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from onward.base.text import clip, code, count, listing
from onward.conversations import episodes, user_words
from onward.conversations.task_activity import Activity
from onward.conversations.turns import Conversation
from onward.model import UNSEEN, Entry, Job, Ledger, Said, Task, TreeState
from onward.repo.tree import Tree
from onward.vault.snapshots import Snapshots
from onward.verify import anchors, checks, claims, drift, lost_work, restore_advice
from onward.verify.anchor_finder import Finder
from onward.verify.anchors import Sighting
from onward.verify.drift import Drift


class Origin(NamedTuple):
    """Of notes that are another tool's, and are read where they lie."""

    place: str
    background: Sequence[str]  # what was not recognised, and is not known to be out of date
    commands: Collection[str]  # the ids of the facts that say how to run something
    is_elsewhere: bool  # they lie outside the project, and none of their files is in it


class Whereabouts(NamedTuple):
    """Of a task's uncommitted work."""

    last_seen: TreeState
    snapshots: Snapshots
    was_in_another_clone: bool


class Rival(NamedTuple):
    """Another conversation that may still be on the task."""

    conversation: str
    date: str


class Surroundings(NamedTuple):
    """What a brief passes on without judging it."""

    tasks: Sequence[Task] = ()  # the other open ones
    related: Sequence[Entry] = ()  # lessons and dead ends of other tasks, each with its origin
    rival: Rival | None = None
    earlier: Sequence[Conversation] = ()
    other_trees: Sequence[tuple[str, str]] = ()  # an open task's name, and its work tree
    other_notes: Sequence[str] = ()  # their paths
    profile: Sequence[str] = ()
    problems: Sequence[str] = ()
    user: str = ""  # by git's name for them


class Gathered(NamedTuple):
    task: Task  # without a name if there is only a transcript
    tree: Tree | None  # None for a transcript of another project
    activity: Activity = Activity()
    project: Sequence[Entry] = ()
    reader: str = ""  # the conversation that the brief is for
    is_borrowed: bool = False  # read with --from, so no command here can add to it
    work: Whereabouts | None = None
    ledger: Ledger = Ledger()
    origin: Origin | None = None
    around: Surroundings = Surroundings()
    jobs: Sequence[Job] = ()


class Review(NamedTuple):
    given: Gathered
    entries: list[Entry]  # the open ones, with the project's
    shared: set[str]  # the ids of the project's
    sightings: dict[str, list[Sighting]]  # by the entry's id
    checks: list[checks.CheckStatus]
    changes: dict[str, str]  # an uncommitted path, and whose change it is
    drift: list[Drift]
    absent: list[str]  # the files whose uncommitted work stayed in another clone
    said: list[Said]  # not yet filed
    claim: claims.Claim | None  # of a success that nothing bears out
    git: drift.GitState

    @property
    def task(self) -> Task:
        return self.given.task

    @property
    def tree(self) -> Tree | None:
        return self.given.tree


def judge(given: Gathered) -> Review:
    task, tree, seen, work = given.task, given.tree, given.activity, given.work
    every = [
        user_words.with_quote_found(entry, seen.said, seen.whole.taken_back)
        for entry in {e.id: e for e in (*task.entries, *given.project)}.values()
    ]
    entries = [entry for entry in every if not entry.resolved]
    if task.header.finished:
        entries = [e for e in entries if e.kind not in ("next", "waiting") or e in given.project]
    known = checks.with_seen_runs(task, seen.whole, tree)
    all_checks = checks.by_weight(checks.of_branch(known, tree.branch if tree else "", task))
    edits = seen.whole.edits if all_checks else []
    standings = checks.without_stale([checks.standing(check, tree, edits) for check in all_checks])
    sightings: dict[str, list[Sighting]] = {}
    found: list[Drift] = []
    absent: list[str] = []
    if tree and work:
        gone = lost_work.lost_files(tree, work.last_seen, work.snapshots)
        branch = task.header.branch
        found += restore_advice.of_lost_work(tree, work.last_seen, gone, work.snapshots, branch)
        if work.was_in_another_clone:
            saved = task.checkpoint.tree
            absent += lost_work.lost_files(tree, saved, work.snapshots)
            if saved.unnamed and (saved.head == tree.head or absent):  # else it may have come since
                absent.append(count(saved.unnamed, "untracked file"))
    if tree and not (given.origin and given.origin.is_elsewhere):
        finder = Finder(tree, task.baseline)
        sightings = {e.id: list(map(finder.locate, anchors.live(e))) for e in entries if e.anchors}
        found += drift.history_drift(tree, task.checkpoint.tree)
        found += _anchor_drift(task, entries, sightings, finder)
        found += _check_drift(task, standings, tree)
    episode = episodes.current(seen.episodes)
    is_fresh = episode and episode.last_words.date > task.checkpoint.date
    return Review(
        given=given,
        entries=entries,
        shared={entry.id for entry in given.project},
        sightings=sightings,
        checks=standings,
        changes=_whose_changes(tree, task.baseline) if tree else {},
        drift=found,
        absent=absent,
        said=user_words.unfiled(seen.said, task, every),
        claim=claims.unbacked(episode, seen.whole, task.checks) if episode and is_fresh else None,
        git=drift.git_state(tree, task.header, task.baseline),
    )


def _whose_changes(tree: Tree, baseline: TreeState) -> dict[str, str]:
    if not baseline.head:
        return dict.fromkeys(tree.dirty, "unknown")
    at_start = {**baseline.base, **baseline.dirty}
    return {
        path: "before" if at_start.get(path) == now else "task" for path, now in tree.dirty.items()
    }


def _anchor_drift(
    task: Task, entries: list[Entry], sightings: dict[str, list[Sighting]], finder: Finder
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
    was = anchors.name(seen.anchor)
    if seen.state == "moved":
        return f"{was} moved to {anchors.place(seen)}"
    if seen.anchor.file == UNSEEN:
        return f"{was} is not there"
    if seen.state == "changed":
        now = anchors.place(seen) if seen.anchor.symbol else seen.path
        return f"{was} changed" + f", and is now {now}" * (seen.path != seen.anchor.path)
    return f"{was} is missing"


def _check_drift(task: Task, standings: list[checks.CheckStatus], tree: Tree) -> list[Drift]:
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
