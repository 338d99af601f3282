"""What a conversation is told as it begins. Nothing is written to a project without a task."""

import time
from contextlib import suppress

from onward.base import dates, fs
from onward.base.text import inline, size
from onward.brief import opening, task_lines
from onward.brief.list_open_work import newer_notes, open_above, open_elsewhere
from onward.brief.opening import Told
from onward.conversations import transcript_list
from onward.errors import OnwardError
from onward.hooks import tasks_at_start
from onward.hooks.host_call import HostCall
from onward.hosts import events, table
from onward.hosts.spec import OWN_MARK
from onward.learning import unconfirmed
from onward.learning.digest import Digest
from onward.store import guard_digest, hook_state
from onward.store.hook_state import HookState
from onward.workspace.task_choice import own_task
from onward.workspace.workspace import Workspace

USAGE = (
    "For work that may outlast this conversation, use the onward skill: `onward start GOAL`, "
    "`onward note rule|decision|dead-end TEXT`, `onward checkpoint`, and `onward resume` to go on."
)
HANDOFF_SECONDS = 300
READING_SECONDS = 4  # for what the record lacks; the user waits, and the next start goes on
MOST_OTHER_TASKS = 3


def greet(hook: HostCall, session: HookState, workspace: Workspace) -> list[str]:
    start = hook.payload.event
    after = start.after if isinstance(start, events.Start) else "compact"
    compacted = after == "compact"
    session.compacted = False
    # A repeat is told by the event, since the transcript may have grown and changed the brief.
    event = after if after in ("compact", "clear") else "start"
    if after == "resume" and (stamp := fs.stamp(hook.payload.transcript)):
        event = f"resume {stamp}"  # which has other news than the start had
    # Each compaction needs its brief again, however soon it follows the last.
    id = str(time.time()) if compacted else ""
    if session.has_had(event, id, hook.named):
        return []
    with suppress(OSError, OnwardError):
        transcript_list.remember(hook.host, hook.payload.transcript)
        hook_state.prune()
    if workspace.learnt.exists() and not guard_digest.read_learnt(workspace.root):
        workspace.learnt.renew_guards()  # the project was renamed
    is_known = session.began < session.seen  # to the hooks, and so it has had an opening
    lines = _lines(hook, workspace, after, is_known)
    for problem in dict.fromkeys([*workspace.project.problems, *workspace.store.problems.values()]):
        hook.log(f"{hook.host} {hook.name}: {problem}")
    return [*lines, _usage(hook)]


def _usage(hook: HostCall) -> str:
    return USAGE if table.load(hook.host).hides_skills else ""


def _lines(hook: HostCall, workspace: Workspace, after: str, is_known: bool) -> list[str]:
    """Return the opening, and then any saved notes."""
    if workspace.store.vault.is_wiped():
        return ["The notes in .onward were deleted. `onward resume` brings them back."]
    if after == "fork" or (after != "compact" and _accept_handoff(workspace)):
        return []  # it has been told all already
    if after == "resume" and (until := _left_at(workspace)):
        return _on_return(hook, workspace, Told(until=until, had_opening=is_known))
    own = own_task(workspace)
    tasks, set_aside = ([], []) if own else tasks_at_start.in_play(workspace)
    if not (own or tasks or after == "compact"):
        return [_opening(hook, workspace, after, Told([*set_aside, *_pointers(workspace)]))]
    from onward.hooks import saved_notes  # with all that words a brief

    if own:
        return [saved_notes.of_task(workspace, own, saved_notes.OWN_TASK).text(workspace)]
    if after == "compact":
        talk = saved_notes.of_own_talk(workspace, hook.payload.transcript)
        text = talk.text(workspace) if talk else _opening(hook, workspace, after, Told())
        return [text, saved_notes.named(tasks) if tasks else ""]
    if len(tasks) > 1:
        text = _opening(hook, workspace, after, Told(set_aside))
        return [text, saved_notes.listed(workspace, tasks, used=size(text))]
    brief = saved_notes.as_background(workspace, tasks[0])
    text = _opening(hook, workspace, after, Told(set_aside, brief.conversations))
    return [text, brief.text(workspace, used=size(text))]


def _left_at(workspace: Workspace) -> str:
    """Return when the conversation last did anything, if its transcript tells."""
    found = workspace.transcripts.with_keys([workspace.conversation])
    return found[0].ended if found else ""


def _on_return(hook: HostCall, workspace: Workspace, told: Told) -> list[str]:
    """Return what has happened since it was left. It gets its task's brief if that has changed."""
    own, (changed, lines) = own_task(workspace), tasks_at_start.changed_since(workspace, told.until)
    if not (own and changed):
        lines += [f"Saved meanwhile: {task_lines.summary(task)}" for task in changed]
        return [_opening(hook, workspace, "resume", told._replace(pointers=lines))]
    from onward.hooks import saved_notes

    brief = saved_notes.of_task(workspace, own, saved_notes.CHANGED_TASK)
    text = _opening(hook, workspace, "resume", told._replace(has_rules=True))
    return [text, brief.text(workspace, used=size(text))]


def _opening(hook: HostCall, workspace: Workspace, after: str, told: Told) -> str:
    digest = Digest(workspace.project, READING_SECONDS)
    hook.has_read_all = True
    known = {workspace.conversation, *told.conversations}
    if _is_attended(hook, workspace, after) and unconfirmed.claim_review(workspace, digest):
        told = told._replace(asks_to_learn=True)
    room = opening.MOST_BYTES - size(f"{OWN_MARK} \n{_usage(hook)}")
    return opening.text(workspace, digest, told._replace(conversations=known), room)


def _is_attended(hook: HostCall, workspace: Workspace, after: str) -> bool:
    """Return whether a person is known to have begun this conversation just now."""
    if after in ("resume", "compact") or hook.is_headless(workspace.project):
        return False
    can_tell = hook.hooks.is_headless or (hook.hooks.marks_headless and hook.payload.transcript)
    return bool(can_tell) or after == "clear"


def _pointers(workspace: Workspace) -> list[str]:
    """Return a line for open tasks in other work trees, and one for another tool's notes."""
    lines = []
    if elsewhere := [f"- {line}" for line in open_elsewhere(workspace, MOST_OTHER_TASKS)]:
        intro = "Other work trees have open tasks. They matter only if the user asks for one."
        lines.append("\n".join([intro, *elsewhere]))
    lines += open_above(workspace)[:MOST_OTHER_TASKS]
    if notes := newer_notes(workspace):
        place = inline(fs.relative(notes[0].files[0], workspace.root) or notes[0].path, 200)
        advice = "Only if the user wants to go on with that work: `onward resume`."
        lines.append(f"Handoff notes are in {place}. {advice}")
    return lines


def _accept_handoff(workspace: Workspace) -> bool:
    """Give an agent that `onward continue` started its task. Return whether this is one."""
    host, local = workspace.conversation.partition(":")[0], workspace.local
    offer = local.read("handoffs", host)
    if dates.seconds(dates.now()) - dates.seconds(str(offer.get("date"))) > HANDOFF_SECONDS:
        return False
    with workspace.store.lock(fs.BRIEFLY):
        local.write("handoffs", host, {})
        workspace.takes.add(workspace.conversation, str(offer.get("task")))
    return True
