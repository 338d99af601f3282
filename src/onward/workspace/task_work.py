"""What the transcripts show of a task: its conversations, and which changed files are its own."""

import math
import os
from collections.abc import Collection, Iterable, Sequence

from onward.base import dates, fs
from onward.conversations import open_requests, presence, requests, task_activity
from onward.conversations.load_turns import AFTER_EVERY_DATE
from onward.conversations.presence import Presence
from onward.conversations.task_activity import Activity
from onward.conversations.task_evidence import Evidence, Signs
from onward.conversations.turn_types import Conversation, Turn
from onward.hosts.table import TERMINAL
from onward.model import Header, Task
from onward.repo import history, locate
from onward.repo.tree_state import Tree
from onward.store.local_state import strings
from onward.verify.review import OTHER, OWN, UNKNOWN
from onward.workspace.task_choice import other_holders
from onward.workspace.workspace import Workspace

MOST_CONVERSATIONS, MOST_OLD = 50, 3
MOST_FILES = 1_000  # that a checkpoint remembers, of each owner
LAG_SECONDS = 600  # a transcript's clock and a file's need not agree
FILE_TIME = 0.01  # seconds by which a file's time may lag the clock
ABOUT_THE_WORK = ("next", "step", "file", "decision", "blocker")  # a rule names what to leave alone


def activity(workspace: Workspace, task: Task, present: Collection[str] = ()) -> Activity:
    """`present` are further conversations that are known to be going on, besides the caller."""
    me, transcripts = workspace.conversation, workspace.transcripts
    takers = workspace.takes.takers(task.header.id)[-MOST_OLD:]
    found = transcripts.find(
        since=dates.seconds(task.checkpoint.date or task.header.started) - LAG_SECONDS,
        named=[me, *takers],
        old=takers,  # however long ago they ended, since what they asked and pushed may still count
        most=MOST_CONVERSATIONS,
    )
    evidence = Evidence(workspace.root, lambda: _open_tasks(workspace, task), {me, *present})
    takes = evidence.complete(found, {one.key: transcripts.takes_of(one.key) for one in found})
    return task_activity.of_task(task, me, found, takes, workspace.said(task))


def live_holders(workspace: Workspace, task: Header) -> dict[str, Presence]:
    """Return the other conversations that have taken the task up, and are still going on."""
    keys = other_holders(workspace, task)[-MOST_OLD:]
    found = workspace.transcripts.find(since=math.inf, old=keys, most=len(keys)) if keys else []
    states = {one.key: presence.of(one) for one in found if one.key in keys}
    return {key: state for key, state in states.items() if state.is_seen_live}


def is_on_other_work(workspace: Workspace, task: Task) -> bool:
    """Return whether the caller's transcript shows work of its own, and no tie to the task."""
    me = workspace.conversation
    if me == TERMINAL or any(take.task == task.header.id for take in workspace.own_takes()):
        return False
    seen = activity(workspace, task, live_holders(workspace, task.header))
    own = next((one for one in seen.unrelated if one.key == me), None)
    if not own or any(one.key == me for one in seen.members):
        return False
    if other_holders(workspace, task.header):
        return bool(open_requests.requests(own.prompts))
    # A task that no agent has is free to be taken, unless that would overwrite something.
    return bool(own.edits and (task.now or task.open_entries("next")))


def own_other_work(workspace: Workspace, task: Task) -> list[Conversation]:
    """Return the caller's own talk, if it is in the middle of edits that are not the task's."""
    me = workspace.conversation
    if me == TERMINAL or workspace.takes.current(me):
        return []
    found = workspace.transcripts.find(since=math.inf, old=[me], most=1)
    own = [task_activity.outside_tasks(one, workspace.own_takes()) for one in found]
    in_hand = requests.grouped(own[0].turns)[-1:] if own else []
    return own if in_hand and in_hand[0].has_edits and is_on_other_work(workspace, task) else []


def _open_tasks(workspace: Workspace, task: Task) -> list[Signs]:
    names = [header.name for header in workspace.open_tasks() if header.name != task.name]
    others = filter(None, map(workspace.store.try_load, names))
    return [_signs(workspace, one) for one in (task, *others)]


def _signs(workspace: Workspace, task: Task) -> Signs:
    entries = [entry for entry in task.entries if entry.kind in ABOUT_THE_WORK]
    texts = [task.goal, task.now, task.done_when, *(entry.text for entry in entries[-30:])]
    files = {anchor.path for entry in entries for anchor in entry.anchors}
    if saved := _saved_owners(workspace, task):
        files |= {path for path, owner in saved.items() if owner == OWN}
    else:
        files |= dict(task.checkpoint.tree.dirty.items() - task.baseline.dirty.items()).keys()
    return Signs(task.header, texts, files, _blank_until(workspace, task))


def _blank_until(workspace: Workspace, task: Task) -> str:
    """Return when an agent first took the task up, or progress was first saved."""
    id, agents = task.header.id, set(workspace.takes.takers(task.header.id)) - {TERMINAL}
    moments = [take.date for key in agents for take in workspace.takes.of(key) if take.task == id]
    if task.checkpoint.date:
        events = workspace.store.events(task)
        moments += [event.date for event in events if event.kind == "checkpoint"][:1]
    return min(moments, default=AFTER_EVERY_DATE)


def owners(workspace: Workspace, task: Task, tree: Tree, seen: Activity) -> dict[str, str]:
    """Tell of each file that has changed since the task began whether it is OWN, OTHER or UNKNOWN.

    A file is the task's if its conversations changed it, or if nobody else can have.
    """
    saved, then = _saved_owners(workspace, task), task.checkpoint.tree.dirty
    own = {edit.path: edit.date for edit in seen.whole.edits}
    theirs = {edit.path: edit.date for turn in seen.foreign for edit in turn.edits}
    found = saved | {path: OTHER for path in theirs if saved.get(path) != OWN or path in tree.dirty}
    for path, now in tree.dirty.items():
        is_as_saved = path in saved and then.get(path) == now
        if saved.get(path) == OWN and path in then:  # it holds work of the task's
            found[path] = OWN
        elif not (is_as_saved or path in theirs or task.baseline.dirty.get(path) == now):
            found[path] = _owner_by_time(workspace, task, path, seen)
    for path, date in own.items():
        is_passed_on = theirs.get(path, "") > date and _is_committed(workspace.root, path, date)
        found[path] = OTHER if is_passed_on and path in tree.dirty else OWN
    return found


def _is_committed(root: str, path: str, edited: str) -> bool:
    commit = history.last_commit(root, [path])
    return commit is not None and commit.time >= int(dates.seconds(edited))


def _owner_by_time(workspace: Workspace, task: Task, path: str, seen: Activity) -> str:
    """Judge a change that no transcript names, as one by a shell command or by hand."""
    places = locate.upwards(os.path.join(workspace.root, path))  # a deletion dates its folder
    changed = os.lstat(next(filter(os.path.lexists, places))).st_mtime
    if _ran_commands(seen.foreign, changed):
        return UNKNOWN
    if _ran_commands(seen.whole.turns, changed):
        return OWN
    rivals = (
        other.branch == task.header.branch and fs.within(path, other.dir)
        for other in workspace.open_tasks()
        if other.name != task.name and len(other.dir) >= len(task.header.dir)
    )
    return UNKNOWN if any(rivals) else OWN


def _ran_commands(turns: Sequence[Turn], moment: float) -> bool:
    """Return whether one of these turns was running a command at that moment."""
    for turn in turns:
        began = dates.seconds(turn.date) - FILE_TIME
        for call in turn.commands:
            if began <= moment and (call.unfinished or moment <= dates.seconds(call.date) + 1):
                return True
    return False


def _saved_owners(workspace: Workspace, task: Task) -> dict[str, str]:
    saved = workspace.local.read("files", task.header.id)
    return {path: owner for owner in (UNKNOWN, OTHER, OWN) for path in strings(saved.get(owner))}


def save_owners(workspace: Workspace, task: Task, tree: Tree, seen: Activity) -> None:
    """Remember whose each file is, since later briefs read only the later conversations."""
    found = owners(workspace, task, tree, seen)
    if not seen.whole.edits:  # a task that is worked on by hand is known by its commits
        found = dict.fromkeys(_committed(workspace, task, tree), OWN) | found
    by_owner = {
        owner: [path for path in found if found[path] == owner][-MOST_FILES:]
        for owner in sorted(set(found.values()))
    }
    if by_owner != workspace.local.read("files", task.header.id):
        workspace.local.write("files", task.header.id, by_owner)


def changed_files(workspace: Workspace, task: Task, tree: Tree, seen: Activity) -> list[str]:
    """Return the task's files that are still there, committed or not."""
    found = dict.fromkeys(_committed(workspace, task, tree), OWN) | owners(
        workspace, task, tree, seen
    )
    own = (path for path, owner in found.items() if owner == OWN)
    return [path for path in own if os.path.exists(os.path.join(workspace.root, path))]


def _committed(workspace: Workspace, task: Task, tree: Tree) -> Iterable[str]:
    if tree.head == task.baseline.head:
        return ()
    start, began = task.baseline.head, dates.seconds(task.header.started)
    commits = history.work_since(workspace.root, start, tree.head, began, task.header.dir)
    return (path for commit in commits for path in commit.paths)
