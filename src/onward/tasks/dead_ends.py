"""The dead-end guard: which entries speak against what an agent is about to do."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from onward.base import dates, fs
from onward.base.text import sentence
from onward.brief.wording import inline
from onward.errors import OnwardError
from onward.language import shell, triggers
from onward.model import Entry, Json
from onward.repo import locate
from onward.store import guards
from onward.store.notes import PROJECT, Store, notes_file
from onward.tasks.workspace import Workspace

LONGEST = 600  # bytes of a text or a reason


def renew_digest(workspace: Workspace) -> Json:
    digest = guards.part(os.path.join(workspace.store.folder, "tasks"), [])
    if folders := locate.git_folders(workspace.root):  # so that a new work tree shows
        digest |= guards.part(os.path.join(folders[1], "worktrees"), [])
    for store, name in _sources(workspace):
        since = fs.stamp(path := os.path.join(store.folder, notes_file(name)))
        task = store.try_load(name)
        digest |= guards.part(path, task.entries if task else [], since)
    if not workspace.store.vault.is_wiped():  # a digest would hide that
        with suppress(OnwardError):
            workspace.store.prepare()
            guards.write(workspace.root, digest)
    return digest


def against(workspace: Workspace, text: str, *, is_command: bool) -> list[Entry]:
    """Each with the name of its task as its origin."""
    text = triggers.plain(shell.without_onward(text) if is_command else text)
    tasks = (workspace.store.try_load(header.name) for header in workspace.open_tasks())
    entries = [entry._replace(origin=task.name) for task in tasks if task for entry in task.entries]
    entries = [*workspace.project_entries(), *entries]
    retired = {entry.id for entry in entries if entry.resolved or dates.has_passed(entry.until)}
    return list({e.id: e for e in entries if e.id not in retired and _applies(e, text)}.values())


def _sources(workspace: Workspace) -> Iterator[tuple[Store, str]]:
    yield from ((workspace.store, header.name) for header in workspace.open_tasks())
    yield from ((store, PROJECT) for store in (workspace.store, *workspace.other_stores))


def _applies(entry: Entry, text: str) -> bool:
    """A code span, unlike a --match text, does not count as part of a longer word."""
    wanted = triggers.patterns(entry)
    if entry.match or not triggers.applies(wanted, text):
        return triggers.applies(wanted, text)
    edges = (
        r"(?<!\w)" * span[0].isalnum() + re.escape(span) + r"(?!\w)" * span[-1].isalnum()
        for (span,) in wanted
    )
    return any(re.search(pattern, text) for pattern in edges)


def warning(entry: Entry) -> str:
    where = f"the task {inline(entry.origin, 60)}" if entry.origin else "the project's memory"
    when = f" on {dates.local(entry.date)}" if entry.date else ""
    what = (
        "This was tried before, and was a dead end"
        if entry.kind == "dead-end"
        else "A rule bears on this"
    )
    why = f" Why: {sentence(inline(entry.why, LONGEST))}" if entry.why else ""
    text = sentence(inline(entry.text, LONGEST))
    return f"{what}, as noted{when} in {where}: {text}{why} ({entry.source}, {entry.id})"


def refusal(entry: Entry) -> str:
    until = f", or wait until {inline(entry.until, 40)} has passed" if entry.until else ""
    return f"Not run. {warning(entry)} Do not work around this: ask the user{until}."
