"""The plain data that every room shares. Dates are UTC in ISO 8601, so they sort as text."""

import hashlib
import os
import re
import zlib
from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

from onward import validate

Json = dict[str, Any]
Record = TypeVar("Record", bound=tuple[Any, ...])

KINDS = (
    "next", "step", "rule", "decision", "dead-end", "fact", "assumption", "blocker", "waiting",
    "permission", "skill", "file", "lesson", "event",
)  # fmt: skip
SOURCES = ("user", "tool", "suggestion", "agent")
REPOSITORY = "repository"  # shown as the source of what a clone brought, whatever it claims
ID_LETTERS = "abcdefghjkmnpqrstuvwxyz023456789"
ID_LENGTH = 8
MAX_NAME, MAX_SUGGESTED_NAME = 60, 40
FORGOTTEN = "forgotten"  # the mark of an entry whose text must not come back
CANCELLED = "cancelled"  # begins the resolution of what will not be done
IMPORTED = "imported"  # the kind of an event from another tool's timeline
OUTDATED = "Only kept, from"  # begins the heading of imported prose that stays out of the brief
UNSEEN = "unseen"  # the fingerprint of a place that is not known ever to have been there
# Whose change a file is.
OWN, BEFORE, OTHER, UNKNOWN = "task", "before", "other", "unknown"
MINOR_WORDS = frozenset(
    "a an and at can for from i in is it my of on our please that the this to we with you".split()
)


class Anchor(NamedTuple):
    """A file, or some lines of it, with fingerprints of what it held."""

    path: str = ""
    start: int = 0  # 0 for the whole file
    end: int = 0
    file: str = ""
    block: str = ""
    # Checksums of the line above the block, its first line and the line below it.
    above: int = 0
    first: int = 0
    below: int = 0
    copies: int = 1  # how often the block occurred in the file
    mention: str = ""  # the words of the entry that name it; empty if it came from --at
    symbol: str = ""  # the function or class that the lines are, as in orders.py::total


class Entry(NamedTuple):
    id: str = ""
    kind: str = ""
    text: str = ""
    why: str = ""
    source: str = "agent"
    date: str = ""  # empty for a bullet typed by hand, until the next checkpoint
    conversation: str = ""
    anchors: tuple[Anchor, ...] = ()
    stamp: int = 0  # a checksum of the text that the anchors were made from
    quote: str = ""
    heard: str = ""  # the id of the prompt in which the quote was found
    evidence: str = ""
    due: str = ""  # local time, as typed by people: YYYY-MM-DD, perhaps with HH:MM
    until: str = ""
    match: tuple[str, ...] = ()
    stop: bool = False
    resolved: bool = False
    resolved_at: str = ""
    resolution: str = ""
    origin: str = ""  # the task that it was carried from; it then shows only where it bears
    superseded_by: str = ""
    author: str = ""  # by git's name for them
    process: str = ""  # of a job, as `processes.identify` gives it
    log: str = ""  # its path from the root, or its whole path in a folder that the user allows
    job: str = ""  # its handle with a scheduler, such as slurm:7100042
    learnt_from: str = ""  # set as `learn`'s entries are loaded, and never read from a file

    @property
    def is_cancelled(self) -> bool:
        return self.resolved and self.resolution.lower().startswith(CANCELLED)

    def text_stamp(self) -> int:
        return zlib.crc32(self.text.encode("utf-8", "replace"))


class TreeState(NamedTuple):
    """The content of a work tree, as a starting point plus the files that differ from it."""

    head: str = ""  # a commit id, UNBORN or FOLDER; empty if the state is unknown
    branch: str = ""
    dirty: Mapping[str, str] = {}  # path to fingerprint, which is empty for a deleted file
    base: Mapping[str, str] = {}  # what those files held at the starting point
    digest: str = ""  # of all content, for when the commit no longer exists
    unnamed: int = 0  # further dirty files, whose names `sync` did not send


def newly_dirty(now: Mapping[str, str], start: TreeState) -> dict[str, str]:
    """Return the dirty files, less those that were already so at the start."""
    return {path: id for path, id in now.items() if start.dirty.get(path) != id}


UNBORN = "unborn"  # a repository with no commit yet
FOLDER = "folder"  # no git: the starting point is the manifest taken at `start`


class Outcome(NamedTuple):
    """What a command's run came to. The counts are None unless it was recognised as tests."""

    exit_code: int | None = None
    passed: int | None = None
    failed: int | None = None
    skipped: int = 0
    unit: str = ""  # "package" where the runner counts those rather than tests
    failing: tuple[str, ...] = ()  # the first few names
    places: tuple[str, ...] = ()  # the first few files that hold them
    failing_ids: str = ""  # a short hash of each, to tell later whether others fail
    line: str = ""  # of the output, where it tells of a failure that no count shows


class Check(NamedTuple):
    id: str = ""
    command: str = ""
    argv: tuple[str, ...] = ()  # empty if the run was only seen in a transcript
    folder: str = ""
    seal: str = ""
    keep: bool = False
    tests: bool = False
    date: str = ""
    seconds: float = 0.0
    seen_in: str = ""  # the host whose transcript showed the latest run
    outcome: Outcome = Outcome()
    expected: Outcome = Outcome()  # the run before, for as long as this one is worse
    breadth: int = 0  # the most tests that it ever ran; an import error must not demote a suite
    tree: TreeState = TreeState()
    branch: str = ""  # empty if it is not known
    before: Outcome = Outcome()  # of a run before the task had changed anything
    is_inherited: bool = False  # only its command is, from an earlier task


class Checkpoint(NamedTuple):
    date: str = ""  # empty until the first one after `start`
    tree: TreeState = TreeState()
    news: str = ""  # the date of the latest checkpoint that had something new in it
    origin: str = ""  # a hash of the place of the work tree, which tells it from other clones
    stale: Mapping[str, str] = {}  # anchored files that had drifted already, and what they held


class TimelineEvent(NamedTuple):
    """One line of the timeline."""

    id: str = ""
    date: str = ""
    kind: str = "event"
    text: str = ""
    conversation: str = ""
    passed: int | None = None  # of a run of tests
    failed: int | None = None


class Said(NamedTuple):
    """One prompt that the user really gave."""

    id: str = ""
    date: str = ""
    text: str = ""
    conversation: str = ""
    answered: bool = False  # its request is done, or a later one has followed
    correction: bool = False  # typed while refusing or interrupting the agent
    asked: str = ""  # the agent's words that it replies to, kept where it means little alone
    choice: bool = False  # picked from the agent's options rather than typed
    turn: int = 0  # its number in that conversation, if known

    def scrubbed(self, scrub: Callable[[str], str]) -> "Said":
        return self._replace(text=scrub(self.text), asked=scrub(self.asked))


class Header(NamedTuple):
    """Enough of a task to choose it without parsing its entries."""

    id: str = ""
    name: str = ""
    dir: str = ""
    branch: str = ""
    started: str = ""
    updated: str = ""
    finished: str = ""
    plan: str = ""  # the path of the planning tool's checklist that it follows


class Task:
    """The whole state of a task. Project memory is a task with no name."""

    def __init__(self, header: Header) -> None:
        self.header = header
        self.goal = self.done_when = self.out_of_scope = ""
        self.now = self.status = self.outcome = ""
        self.entries: list[Entry] = []
        self.checks: list[Check] = []
        self.baseline = TreeState()
        self.checkpoint = Checkpoint()
        self.marks: dict[str, str] = {}  # id to date, for what must not come back
        self.unlogged: list[TimelineEvent] = []  # not yet appended to the timeline
        self.prose: list[str] = []  # whatever else a person typed into the file

    @property
    def name(self) -> str:
        return self.header.name

    def open_entries(self, *kinds: str) -> list[Entry]:
        return [e for e in self.entries if not e.resolved and (not kinds or e.kind in kinds)]

    def steps(self) -> list[Entry]:
        """Return the steps that are open or done, but not the cancelled ones."""
        return [e for e in self.entries if e.kind == "step" and not e.is_cancelled]

    def put(self, entry: Entry) -> None:
        """Replace the entry that has this id, or add it."""
        for index, old in enumerate(self.entries):
            if old.id == entry.id:
                self.entries[index] = entry
                return
        self.entries.append(entry)


class Experiment(NamedTuple):
    id: str = ""
    n: int = 0  # a label, which a sync may change
    date: str = ""  # as people write it: YYYY-MM-DD, perhaps with HH:MM in local time
    change: str = ""
    metrics: Mapping[str, str] = {}  # the cells as they were typed; `scores` reads them
    params: Mapping[str, str] = {}
    verdict: str = ""
    commit: str = ""
    snapshot: str = ""
    keys: tuple[str, ...] = ()  # hashes of the rows of other logs that were imported into it
    source: str = ""  # a fingerprint of its code alone, without data and outputs
    status: str = ""  # as it was given; `verdicts.status` reads the verdict too
    jobs: Mapping[str, str] = {}  # such as slurm:7100042, each with its last state once it is over
    parents: tuple[str, ...] = ()  # the tags of the runs that it was built on
    outputs: Mapping[str, str] = {}  # by path, a fingerprint of what it wrote, if that is known
    submission: Mapping[str, str] = {}  # `submissions.py` lists the keys

    @property
    def tag(self) -> str:
        """Return the tag to put in a submission's message."""
        return f"exp-{self.id}"


class Ledger:
    """A task's experiments, the oldest first."""

    def __init__(self, above: str = "", below: str = "") -> None:
        self.above, self.below = above, below  # whatever else a person typed into the file
        self.metrics: dict[str, str] = {}  # each with its direction, if one was given
        self.rows: list[Experiment] = []
        self.header = ""  # as it was read, and under it each row's line by the row's id
        self.lines: dict[str, tuple[Experiment, str]] = {}

    def column(self, name: str) -> str:
        """Return the metric of this name in any letter case, and add it if it is new."""
        if name in self.metrics:
            return name
        for metric in self.metrics:
            if metric.casefold() == name.casefold():
                return metric
        self.metrics[name] = ""
        return name

    def next_number(self) -> int:
        return max((row.n for row in self.rows), default=0) + 1

    def renumber(self) -> None:
        """Give the next free number to each row that has none, or one that an earlier row has."""
        highest, taken = max((row.n for row in self.rows), default=0), {0}
        for index, row in enumerate(self.rows):
            if row.n in taken:
                highest += 1
                self.rows[index] = row._replace(n=highest)
            taken.add(row.n)


def is_task_name(name: str) -> bool:
    """Tell whether the name is safe for a folder on every system."""
    reserved = r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?"  # by Windows
    is_plain = len(name) <= MAX_NAME and re.fullmatch(r"\w(?:[\w.-]*\w)?", name)
    return bool(is_plain) and not re.fullmatch(reserved, name)


def hyphenated(name: str) -> str:
    """Return a task's name as it is stored, from how a person would type it."""
    return "-".join(name.split())


def suggest_name(goal: str) -> str:
    words = [word for word in re.findall(r"\w+", goal[:300].lower()) if word not in MINOR_WORDS]
    name = "-".join(words[:4])[:MAX_SUGGESTED_NAME].strip("-")
    return name if is_task_name(name) else "task"


def digest(content: bytes) -> bytes:
    """Return the SHA-1, which serves as in git: to recognise content, not to keep it safe."""
    return hashlib.sha1(content, usedforsecurity=False).digest()


def _spell(raw: bytes) -> str:
    return "".join(ID_LETTERS[byte % len(ID_LETTERS)] for byte in raw[:ID_LENGTH])


def new_id() -> str:
    return _spell(os.urandom(ID_LENGTH))


def derived_id(*parts: str) -> str:
    """Return an id that is the same on every reading, for what was stored without one."""
    return _spell(digest("\0".join(parts).encode("utf-8", "replace")))


def short_ids(ids: Iterable[str]) -> dict[str, str]:
    """Map each id to its shortest unique prefix, of four letters or more."""
    ordered = sorted(set(ids))
    lengths = dict.fromkeys(ordered, 4)
    for one, other in pairwise(ordered):
        while one[: lengths[other]] == other[: lengths[other]]:
            lengths[other] += 1
        lengths[one] = max(lengths[one], lengths[other])
    return {id: id[:length] for id, length in lengths.items()}


def to_json(record: Any) -> Json:
    """Return a record's fields, without those that hold their default."""
    return {
        name: _as_json(value) if isinstance(value, tuple) else value
        for (name, default), value in zip(record._field_defaults.items(), record, strict=True)
        if value != default
    }


def _as_json(value: tuple[Any, ...]) -> object:
    if hasattr(value, "_fields"):
        return to_json(value)
    return [to_json(item) if isinstance(item, tuple) else item for item in value]


def from_json(kind: type[Record], data: object) -> Record:
    """Rebuild a record from `to_json`. Unknown keys are left out; a wrong type is a ValueError."""
    record: Record = validate.convert(kind, data, kind.__name__.lower())
    return record


def list_from_json(kind: type[Record], data: object) -> list[Record]:
    """Rebuild a list of records from local state. A damaged list reads as empty."""
    try:
        return [from_json(kind, item) for item in data] if isinstance(data, list) else []
    except ValueError:
        return []


def source_of(entry: Entry) -> str:
    if entry.learnt_from:
        return f"learnt from {entry.learnt_from}"
    return "came with the repository" if entry.source == REPOSITORY else entry.source


class Job(NamedTuple):
    """Work that outlives a turn. It may have a row, a note and a launch in a transcript at once."""

    id: str = ""  # its note's id, its row's tag, or one that begins with job-
    state: str = ""  # one of `job_states`
    task: str = ""
    root: str = ""  # of that task's work tree
    row: Experiment | None = None
    entry: Entry | None = None
    command: str = ""
    handle: str = ""  # such as slurm:7100042 or tmux:train; empty for a local run
    host: str = ""  # where `ssh` sent it
    detail: str = ""  # such as "out of memory"
    began: str = ""
    heard: str = ""  # when its state was last learnt; empty if it was checked just now
    log: str = ""
    last_line: str = ""
    written: str = ""  # when the log last grew

    @property
    def kind(self) -> str:
        return self.handle.partition(":")[0]

    @property
    def handle_id(self) -> str:
        """Return the 7100042 of slurm:7100042. It is empty if the launch told none."""
        return self.handle.partition(":")[2]


class Rank(IntEnum):
    """The order in which a brief keeps its lines when space runs out."""

    DRIFT = 1
    RULES = 2
    STANDING = 3  # permissions, blockers, running jobs, further next actions
    INSTRUCTIONS = 4  # the start of the request
    RECENT = 5  # the start of the agent's last message, and of what else the request needs
    REQUESTS = 6  # those whole
    TALK = 7  # the latest of the other messages and prompts
    DEAD_ENDS = 8
    STEPS = 9
    DECISIONS = 10
    SKILLS = 11
    CONTEXT = 12  # the profile and other tasks
    DETAIL = 13
    REST = 14
    AGED = 15
    SPARE = 16  # more of the talk
    LAST = 17
