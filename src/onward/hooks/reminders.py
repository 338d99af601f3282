"""What a hook says once the gate has found that there may be something to do."""

import os
import time

from onward.base.text import count
from onward.hooks import task_progress
from onward.hooks.host_call import HostCall
from onward.hooks.task_progress import TaskProgress
from onward.hosts import events, spec
from onward.hosts.spec import OWN_MARK
from onward.store.hook_state import HookState
from onward.tasks import follow_conversation
from onward.workspace.workspace import Workspace

READING_SECONDS = 6  # hosts stop a hook after 10
SAVE = "`onward checkpoint --now '…' --next '…'`"


def answer(hook: HostCall, session: HookState) -> str:
    folder = os.path.realpath(hook.payload.folder)
    workspace = Workspace(folder, None, hook.conversation, as_found=True, served_from=folder)
    if not workspace.store.vault.is_wiped():  # which only a command puts right, as it may be meant
        workspace.store.repair()
    workspace.project.deadline = hook.began + READING_SECONDS
    start = hook.payload.event
    if isinstance(start, events.Start) and start.after in ("startup", "clear"):
        workspace.inherited_takes = []  # it has no history, and looking for one takes time
    may_move = hook.meaning in (spec.START, spec.STOP, spec.ABORT) or session.compacted
    workspace = follow_conversation.to_own_task(workspace, may_move=may_move)
    workspace.project.deadline = hook.began + READING_SECONDS  # it may be another tree's now
    if hook.meaning in (spec.BEFORE, spec.ABORT, spec.CLOSE):
        task_progress.keep_words(workspace)
        return ""
    if hook.meaning == spec.STOP:
        lines = [_end_turn(hook, session, workspace)]
    elif hook.meaning == spec.START or session.compacted:
        from onward.hooks import opening_brief  # with all that words a brief

        lines = opening_brief.greet(hook, session, workspace)
    else:
        lines = [_remind(session, workspace, task_progress.progress(workspace))]
    for notice in workspace.notices:
        hook.log(notice)
    text = "\n".join(filter(None, lines))
    return text and f"{OWN_MARK} {text}"


def _overdue(session: HookState, workspace: Workspace, progress: TaskProgress) -> str:
    """Return why a checkpoint is due, if one is. A checkpoint clears only what came before it."""
    config, now = workspace.store.config, time.time()
    session.turns = [turn for turn in session.turns if turn > progress.saved]
    session.working = session.working and max(session.working, progress.saved)
    has_turns = session.has_turns(config.turns)
    if not (has_turns or session.has_worked(config.minutes)):
        return ""
    if not _has_changed(session, workspace, max(progress.saved, session.reminded, session.began)):
        session.idle, session.working = now, session.working and now  # so the next hooks are cheap
        return ""
    if has_turns:
        return count(len(session.turns), "turn")
    return f"{count(round((now - session.working) / 60), 'minute')} of work"


def _has_changed(session: HookState, workspace: Workspace, since: float) -> bool:
    return session.edited >= since or task_progress.has_changes(workspace, since)


def _remind(session: HookState, workspace: Workspace, progress: TaskProgress) -> str:
    reason = _overdue(session, workspace, progress)
    if not reason:
        return ""
    session.turns, session.working, session.idle = [], 0.0, 0.0
    if not progress.tasks:
        if session.suggested:
            return ""
        session.suggested = True
        return (
            "Files are being edited with no task saved. If this may take long: `onward start GOAL`."
        )
    session.reminded = time.time()
    if progress.taken:
        return f"{reason} since the last checkpoint of {progress.tasks[0]}. Save one: {SAVE}."
    return (
        f"Only if this conversation works on a saved task ({', '.join(progress.tasks)}): "
        f"after {reason}, save a checkpoint with {SAVE}. Otherwise ignore this."
    )


def _end_turn(hook: HostCall, session: HookState, workspace: Workspace) -> str:
    task_progress.keep_words(workspace)
    progress = task_progress.progress(workspace)
    end = hook.payload.event
    was_stopped = isinstance(end, events.End) and end.how != events.FINISHED
    if not progress.taken or was_stopped or hook.payload.was_prolonged:
        return ""
    if hook.is_headless(workspace.project):  # its last words are its result
        return ""
    _remind(session, workspace, progress)  # time may have run out during the last reply
    if session.reminded <= max(progress.saved, session.asked):
        return ""
    if not _has_changed(session, workspace, session.spoke):
        return ""
    session.asked = time.time()
    return f"A checkpoint of {progress.tasks[0]} is due. Save one before you stop: {SAVE}."
