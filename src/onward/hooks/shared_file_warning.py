"""Tell an agent, once, that another live one has changed the file that it is about to edit."""

from __future__ import annotations

import os
import time

from onward.hooks.host_call import HostCall
from onward.hosts import spec
from onward.hosts.hook_payloads import Tool
from onward.repo import locate
from onward.store.hook_state import HookState

MOST_FILES = 200  # that are remembered
RECENT_SECONDS = 86_400
READING_SECONDS = 2


def answer(hook: HostCall, tool: Tool, session: HookState) -> str:
    """Return the warning, if one is due. Transcripts are read only for a file that may need it."""
    paths = [os.path.join(hook.payload.folder, path) for path in tool.paths]
    may_warn = hook.meaning == (spec.BEFORE if hook.hooks.warns_before else spec.TOOL)
    doubtful = [path for path in paths if may_warn and _may_be_shared(hook, session, path)]
    for path in paths:
        if may_warn or hook.meaning == spec.TOOL:  # its own edit is no reason to look again
            session.files.pop(path, None)
            session.files[path] = time.time()
    session.files = dict(list(session.files.items())[-MOST_FILES:])
    return _look_up(hook, session, doubtful) if doubtful else ""


def _may_be_shared(hook: HostCall, session: HookState, path: str) -> bool:
    if path in session.shared:
        return False
    changed = os.path.getmtime(path) if os.path.exists(path) else 0
    if path in session.files:
        return hook.meaning == spec.BEFORE and changed > session.files[path]
    return changed > time.time() - RECENT_SECONDS or bool(locate.shared_folder(hook.root))


def _look_up(hook: HostCall, session: HookState, paths: list[str]) -> str:
    from onward.base import dates
    from onward.base.text import inline
    from onward.conversations import cites, shared_files
    from onward.conversations.project import Project
    from onward.hosts import table
    from onward.store.notes_folder import Store

    project, lines = Project(Store(hook.root)), []
    if project.store.vault.is_wiped():  # with its private strings
        return ""
    project.deadline = hook.began + READING_SECONDS
    by_others = shared_files.by_others(project, hook.conversation)
    for path in paths:
        tree, name = shared_files.in_tree(project, path)
        if not (edits := by_others.get(name)):
            continue
        edit = max(edits, key=lambda edit: (edit.tree == tree, edit.date))
        who = f"{table.title(edit.conversation)}, {cites.of(edit.conversation)}"
        where, advice = "", "Read it again first, and keep that agent's changes."
        if edit.tree != tree:
            where, advice = f" in {inline(edit.tree, 200)}", "The two may conflict when merged."
        lines.append(
            f"{spec.OWN_MARK} Another live conversation ({who}) changed {inline(name, 200)}{where} "
            f"{dates.ago(edit.date)}. {advice}"
        )
        session.shared = [*session.shared[-MOST_FILES:], path]
    return "\n".join(lines)
