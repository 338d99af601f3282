"""Judge what was gathered for a brief against the repository as it is now."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from onward.base.text import clip, code, count, listing
from onward.conversations import gaps, open_requests
from onward.conversations.task_activity import Activity
from onward.conversations.turn_types import CheckRun, Conversation
from onward.language import agent_messages, command_outcomes
from onward.model import (
    BEFORE,
    OTHER,
    OWN,
    UNKNOWN,
    UNSEEN,
    Check,
    Entry,
    Job,
    Ledger,
    Said,
    Task,
    TreeState,
)
from onward.repo import file_kinds
from onward.repo.landing import Landing
from onward.repo.tree_state import Tree
from onward.vault.work_snapshots import Snapshots
from onward.verify import anchors, checks, drift, lost_work
from onward.verify.anchor_finder import Finder
from onward.verify.anchors import Sighting
from onward.verify.drift import Drift


class Origin(NamedTuple):
    """The place and the extras of another tool's notes, which are read where they lie."""

    place: str
    background: Sequence[str]  # what was not recognised and may still hold, below its heading
    commands: Collection[str]  # the ids of the facts that say how to run something
    is_elsewhere: bool  # they lie outside the project, and none of their files is in it


class Whereabouts(NamedTuple):
    """What is known of a task's uncommitted work."""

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
    unrelated: Sequence[Conversation] = ()  # beside a task, and not known to be on it
    other_work: Sequence[str] = ()  # lines on the open tasks that the brief is not of
    jobs: Sequence[Job] = ()  # the live ones of other work
    other_notes: Sequence[str] = ()  # their paths
    profile: Sequence[str] = ()
    problems: Sequence[str] = ()
    is_redirected: bool = False  # the reader is in another work tree than the task
    user: str = ""  # by git's name for them
    said_later: Mapping[str, str] = {}  # by a rule's id, the user's later words against it


class Gathered(NamedTuple):
    """All that a brief is made from, before it is judged."""

    task: Task  # without a name if there is only a transcript
    tree: Tree | None  # None for a transcript of another project
    activity: Activity = Activity()
    project: Sequence[Entry] = ()
    reader: str = ""  # the conversation that the brief is for
    is_borrowed: bool = False  # read with --from, so no command here can add to it
    is_background: bool = False  # the reader has not taken the task up
    is_file: bool = False  # a transcript named by its path, which `read` may not know
    work: Whereabouts | None = None
    ledger: Ledger = Ledger()
    origin: Origin | None = None
    around: Surroundings = Surroundings()
    jobs: Sequence[Job] = ()
    submitted: int = 0  # today, to the task's competition
    landing: Landing = Landing()
    owners: Mapping[str, str] = {}  # of the files that have changed, where that was looked into

    @property
    def own_files(self) -> list[str]:
        return [path for path, owner in self.owners.items() if owner == OWN]

    @property
    def problems(self) -> list[str]:
        """Return what could not be read, and first whether the talk was understood."""
        warnings = map(gaps.warning, (self.activity.whole, *self.activity.members))
        return [*filter(None, dict.fromkeys(warnings)), *self.around.problems]


class Claim(NamedTuple):
    words: str
    needs_tests: bool  # else a build or a linter would bear it out too


class Review(NamedTuple):
    """What was gathered, with the verdicts on it."""

    given: Gathered
    entries: list[Entry]  # the open ones, with the project's
    shared: set[str]  # the ids of the project's
    sightings: dict[str, list[Sighting]]  # by the entry's id
    checks: list[checks.CheckStatus]
    changes: dict[str, str]  # an uncommitted path, and whose change it is
    drift: list[Drift]
    absent: list[str]  # the files whose uncommitted work stayed in another clone
    prompts: list[Said]  # less what is filed or dismissed
    said: list[Said]  # those of them that may still bind
    claim: Claim | None  # of a success that nothing bears out
    git: drift.GitState

    @property
    def task(self) -> Task:
        return self.given.task

    @property
    def tree(self) -> Tree | None:
        return self.given.tree


def judge(given: Gathered) -> Review:
    """Check the task's entries, checks and uncommitted work against the tree."""
    task, tree, activity = given.task, given.tree, given.activity
    all_entries = [
        open_requests.with_quote_found(entry, activity.said, activity.whole.taken_back)
        for entry in {e.id: e for e in (*task.entries, *given.project)}.values()
    ]
    entries = [entry for entry in all_entries if not entry.resolved]
    landing = given.landing
    if task.header.finished or landing.into:
        over = ("next", "waiting") if task.header.finished else ("next",)
        entries = [e for e in entries if e.kind not in over or e in given.project]
    statuses = _check_statuses(task, activity.whole, tree, given.own_files)
    sightings: dict[str, list[Sighting]] = {}
    drifts: list[Drift] = []
    absent: list[str] = []
    if tree and given.work:
        drifts += _lost_work_drift(task, tree, given.work, given.owners)
        absent = _left_in_another_clone(task, tree, given.work)
    if tree and not (given.origin and given.origin.is_elsewhere):
        finder = Finder(tree, task.baseline)
        sightings = {e.id: list(map(finder.locate, anchors.live(e))) for e in entries if e.anchors}
        if not landing.into:
            drifts += drift.history_drift(tree, task.checkpoint.tree, is_gone=landing.is_gone)
        drifts += _anchor_drift(task, entries, sightings, finder)
        drifts += _check_drift(task, statuses, tree)
    prompts = open_requests.not_on_file(activity.said, task, all_entries)
    git = drift.git_state(tree, task.header, task.baseline)
    if tree and landing.into and tree.branch == landing.branch:
        git = git._replace(unpushed=0, behind=0)
    return Review(
        given=given,
        entries=entries,
        shared={entry.id for entry in given.project},
        sightings=sightings,
        checks=statuses,
        changes=_whose_changes(tree, task.baseline, given.owners) if tree else {},
        drift=drifts,
        absent=absent,
        prompts=prompts,
        said=list(filter(open_requests.may_bind, prompts)),
        claim=_unbacked_claim(task, activity),
        git=git,
    )


def _check_statuses(
    task: Task, seen: Conversation, tree: Tree | None, files: Collection[str]
) -> list[checks.CheckStatus]:
    known = checks.with_seen_runs(task, seen, tree)
    ranked = checks.by_weight(checks.of_branch(known, tree.branch if tree else "", task))
    edits = seen.edits if ranked else []
    return checks.without_stale([checks.standing(check, tree, edits) for check in ranked], files)


def _lost_work_drift(
    task: Task, tree: Tree, work: Whereabouts, owners: Mapping[str, str]
) -> list[Drift]:
    gone = lost_work.lost_files(tree, work.last_seen, work.snapshots)
    lost = {path: id for path, id in gone.items() if owners.get(path) != OTHER}
    if not lost:
        return []
    from onward.verify.restore_advice import of_lost_work  # which few resumes need

    return list(of_lost_work(tree, work.last_seen, lost, work.snapshots, task.header.branch))


def _left_in_another_clone(task: Task, tree: Tree, work: Whereabouts) -> list[str]:
    """Name the files whose uncommitted work has not come here from the checkpoint's clone."""
    if not work.was_in_another_clone:
        return []
    saved = task.checkpoint.tree
    absent = list(lost_work.lost_files(tree, saved, work.snapshots))
    if saved.unnamed and (saved.head == tree.head or absent):  # else it may have come since
        absent.append(count(saved.unnamed, "untracked file"))
    return absent


def _unbacked_claim(task: Task, activity: Activity) -> Claim | None:
    """Return the success that the agent's last words claim, unless a run bears it out.

    Only a run that passed after the last edit of code does.
    """
    if not activity.requests:
        return None
    request, whole = activity.requests[-1], activity.whole
    said = request.last_words
    if said.date <= task.checkpoint.date:
        return None
    kind, words = agent_messages.claim(said.text)
    code_edits = [
        e.date for e in whole.edits if file_kinds.suffix(e.path) in file_kinds.CODE_SUFFIXES
    ]
    own_edits = {edit.date for turn in request.turns for edit in turn.edits}
    # "Done" after a push or a change of the docs claims nothing that a run could show.
    if not kind or (kind == "success" and own_edits.isdisjoint(code_edits)):
        return None
    last_edit = max(code_edits, default="")
    if last_edit > said.date:  # it has gone on since, and claims nothing of the present code
        return None
    runs: list[CheckRun | Check] = [*whole.runs, *task.checks]
    needs_tests = kind == "tests pass"
    passed = (
        run for run in runs if run.date >= last_edit and command_outcomes.has_passed(run.outcome)
    )
    is_backed = any(run.tests or not needs_tests for run in passed)
    return None if is_backed else Claim(words, needs_tests)


def _whose_changes(tree: Tree, baseline: TreeState, owners: Mapping[str, str]) -> dict[str, str]:
    if not baseline.head:
        return dict.fromkeys(tree.dirty, UNKNOWN)
    at_start = {**baseline.base, **baseline.dirty}
    return {
        path: BEFORE if at_start.get(path) == now else owners.get(path, OWN)
        for path, now in tree.dirty.items()
    }


def _anchor_drift(
    task: Task, entries: list[Entry], sightings: dict[str, list[Sighting]], finder: Finder
) -> list[Drift]:
    """Describe the anchors that have drifted, but for those stale at the checkpoint."""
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
    if seen.state != "changed":
        return f"{was} is missing"
    if seen.path == seen.anchor.path:
        return f"{was} changed"
    return f"{was} changed, and is now {anchors.place(seen) if seen.anchor.symbol else seen.path}"


def _check_drift(task: Task, statuses: list[checks.CheckStatus], tree: Tree) -> list[Drift]:
    saved = task.checkpoint
    outdated = [status for status in statuses if not status.current and status.check.tree.digest]
    if outdated and tree.changes_since(saved.tree) == {}:
        # The tree is as it was at the checkpoint, so only a later run can have drifted.
        outdated = [status for status in outdated if status.check.date > saved.date]
    drifts = []
    for status in outdated:
        command = code(clip(status.check.command, 100))
        files = listing(status.changed, 3) or "files"
        drifts.append(Drift("check", f"{command} is outdated: {files} changed since it ran"))
    return drifts
