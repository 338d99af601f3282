"""What the transcripts show of a task: which conversations are on it, and which are not."""

from collections.abc import Collection

from onward.base import dates
from onward.conversations import presence, requests, task_activity
from onward.conversations.load_turns import AFTER_EVERY_DATE
from onward.conversations.presence import Presence
from onward.conversations.task_activity import Activity
from onward.conversations.task_evidence import Evidence
from onward.conversations.task_signs import Signs
from onward.conversations.turn_types import Conversation
from onward.hosts.table import TERMINAL
from onward.model import OWN, Header, Task, newly_dirty
from onward.workspace import file_owners
from onward.workspace.workspace import Workspace

MOST_CONVERSATIONS, MOST_OLD = 50, 3
LAG_SECONDS = 600  # a transcript's clock and a file's need not agree
ABOUT_THE_WORK = ("next", "step", "file", "decision", "blocker")  # a rule names what to leave alone


def activity(workspace: Workspace, task: Task, present: Collection[str] = ()) -> Activity:
    """`present` are further conversations that are known to be going on, besides the caller."""
    me, transcripts = workspace.conversation, workspace.transcripts
    # Until the first checkpoint, the work that it was begun from is saved nowhere else.
    most_old = MOST_OLD if task.checkpoint.date else MOST_CONVERSATIONS
    takers = [key for key in workspace.takes.takers(task.header.id) if key != TERMINAL][-most_old:]
    found = transcripts.find(
        since=dates.seconds(task.checkpoint.date or task.header.started) - LAG_SECONDS,
        named=[me, *takers],
        old=takers,  # however long ago they ended, since what they asked and pushed may still count
        most=MOST_CONVERSATIONS,
    )
    evidence = Evidence(workspace.root, lambda: _open_tasks(workspace, task), me, present)
    takes = evidence.complete(found, {one.key: transcripts.takes_of(one.key) for one in found})
    return task_activity.of_task(task, me, found, takes, workspace.said(task))


def live_holders(workspace: Workspace, task: Header) -> dict[str, Presence]:
    """Return the other conversations that have taken the task up, and are still going on."""
    keys = workspace.other_holders(task)[-MOST_OLD:]
    found = workspace.transcripts.with_keys(keys)
    states = {one.key: presence.of(one) for one in found if one.key in keys}
    return {key: state for key, state in states.items() if state.is_seen_live}


def is_on_other_work(workspace: Workspace, task: Task) -> bool:
    """Return whether the caller's transcript shows work of its own, and no tie to the task."""
    me = workspace.conversation
    if me == TERMINAL or workspace.has_taken(task.header):
        return False
    seen = activity(workspace, task, live_holders(workspace, task.header))
    own = next((one for one in seen.unrelated if one.key == me), None)
    if not own or any(one.key == me for one in seen.members):
        return False
    if workspace.other_holders(task.header):
        return bool(requests.grouped(own.turns))
    # A task that no agent has is free to be taken, unless that would overwrite something.
    return bool(own.edits and (task.now or task.open_entries("next")))


def own_other_work(workspace: Workspace, task: Task) -> list[Conversation]:
    """Return the caller's own talk, if it is in the middle of edits that are not the task's."""
    me = workspace.conversation
    if me == TERMINAL or workspace.takes.current(me):
        return []
    found = workspace.transcripts.with_keys([me])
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
    if saved := file_owners.saved_at_checkpoint(workspace, task):
        files |= {path for path, owner in saved.items() if owner == OWN}
    else:
        files |= newly_dirty(task.checkpoint.tree.dirty, task.baseline).keys()
    has_agent = any(key != TERMINAL for key in workspace.takes.takers(task.header.id))
    return Signs(task.header, texts, files, _blank_until(workspace, task), has_agent)


def _blank_until(workspace: Workspace, task: Task) -> str:
    """Return when an agent first took the task up, or progress was first saved."""
    id, agents = task.header.id, set(workspace.takes.takers(task.header.id)) - {TERMINAL}
    moments = [take.date for key in agents for take in workspace.takes.of(key) if take.task == id]
    if task.checkpoint.date:
        events = workspace.store.events(task)
        moments += [event.date for event in events if event.kind == "checkpoint"][:1]
    return min(moments, default=AFTER_EVERY_DATE)
