"""The dead-end guard's part of a tool hook. With nothing to say, it reads one small file."""

from __future__ import annotations

import os
import time

from onward.base import fs
from onward.hooks.host_call import HostCall
from onward.hosts import spec
from onward.hosts.hook_payloads import Tool, replaced
from onward.hosts.spec import OWN_MARK
from onward.language import guard_triggers
from onward.repo import locate
from onward.store import guard_digest
from onward.store.hook_state import HookState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onward.model import Json
    from onward.workspace.workspace import Workspace

MOST_TOLD = 3  # at once; any others come with the next call that matches


def answer(hook: HostCall, tool: Tool, session: HookState) -> tuple[str, bool]:
    """Return what to tell the agent, and whether the call is declined."""
    may_decline = hook.meaning == spec.BEFORE
    may_warn = hook.meaning == spec.TOOL or hook.hooks.warns_before
    text = tool.command or tool.written
    digest = _digest(hook)
    if not digest:
        return "", False

    def declines(id: str, stop: bool) -> bool:
        return may_decline and stop and session.spoke <= session.refused.get(id, session.spoke)

    def warns(id: str) -> bool:
        return may_warn and id not in session.warned

    places = (
        " ".join([guard_triggers.EDITS, *tool.paths, *replaced(tool.given)]) if tool.paths else ""
    )
    plain, minute = guard_triggers.plain(f"{text} {places}"), time.strftime("%Y-%m-%d %H:%M")
    if not any(
        guard_triggers.applies(wanted, plain)
        and (declines(id, stop) or warns(id))
        and not (until[:1].isdigit() and until < minute[: len(until)])
        for _, entries in digest.values()
        for id, stop, until, wanted in entries
    ):
        return "", False
    from onward.tasks import dead_end_guard, follow_conversation

    here = follow_conversation.to_own_task(_workspace(hook), may_move=False)
    entries = dead_end_guard.against(here, text, is_command=bool(tool.command))
    told = [entry for entry in entries if declines(entry.id, entry.stop)]
    is_declined = bool(told)
    if is_declined:
        session.refused |= {entry.id: time.time() for entry in told}
    else:
        paths = [os.path.join(hook.payload.folder, path) for path in tool.paths]
        entries += dead_end_guard.anchored_at(here, paths, replaced(tool.given), tool.written)
        told = list({entry.id: entry for entry in entries if warns(entry.id)}.values())[:MOST_TOLD]
    session.warned += [entry.id for entry in told if entry.id not in session.warned]
    session.routines += [entry.id for entry in told if entry.learnt_from]
    lines = dead_end_guard.describe(here, told[:MOST_TOLD], is_declined=is_declined)
    return "\n".join(f"{OWN_MARK} {line}" for line in lines), is_declined


def _digest(hook: HostCall) -> Json:
    """Return the digests of the notes and of what was learnt, each renewed if it has changed."""
    root = hook.root
    learnt = guard_digest.read_learnt(root)
    if not guard_digest.is_unchanged(learnt):
        learnt = _workspace(hook).learnt.renew_guards()
    if not _has_notes(root):
        return learnt
    if not guard_digest.is_current(root, notes := guard_digest.read(root)):
        from onward.tasks import dead_end_guard

        notes = dead_end_guard.renew_digest(_workspace(hook))
    return notes | learnt


def _workspace(hook: HostCall) -> Workspace:
    from onward.workspace import workspace

    root = hook.root
    return workspace.Workspace(root, None, hook.conversation, as_found=True, served_from=root)


def _has_notes(root: str) -> bool:
    """Return whether this work tree has notes, or another one, whose memory applies here too."""
    if any(os.path.exists(f"{root}/.onward/{name}") for name in ("tasks", "memory.md")):
        return True
    shared = locate.shared_folder(root)
    vaults = fs.names_in(os.path.join(shared, "onward")) if shared else []
    return any(os.path.isdir(os.path.join(shared, "onward", name, ".onward")) for name in vaults)
