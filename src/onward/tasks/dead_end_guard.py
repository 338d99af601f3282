"""The dead-end guard: which entries speak against what an agent is about to do."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from onward.base import dates, fs
from onward.base.text import inline, sentence
from onward.errors import OnwardError
from onward.language import shell, triggers
from onward.model import Entry, Json, TreeState, source_of
from onward.repo import locate
from onward.repo.tree import open_tree
from onward.store import guard_digest
from onward.store.notes_folder import PROJECT, Store, notes_file
from onward.verify import anchors
from onward.verify.anchor_finder import Finder
from onward.workspace.workspace import Workspace

LONGEST = 600  # bytes of a text or a reason


def renew_digest(workspace: Workspace) -> Json:
    digest = guard_digest.part(os.path.join(workspace.store.folder, "tasks"), [])
    if folders := locate.git_folders(workspace.root):  # so that a new work tree shows
        digest |= guard_digest.part(os.path.join(folders[1], "worktrees"), [])
    for store, name in _sources(workspace):
        since = fs.stamp(path := os.path.join(store.folder, notes_file(name)))
        task = store.try_load(name)
        digest |= guard_digest.part(path, task.entries if task else [], since)
    if not workspace.store.vault.is_wiped():  # a digest would hide that
        with suppress(OnwardError):
            workspace.store.prepare()
            guard_digest.write(workspace.root, digest)
    return digest


def against(workspace: Workspace, text: str, *, is_command: bool) -> list[Entry]:
    """Each with the name of its task as its origin."""
    text = triggers.plain(shell.without_onward(text) if is_command else text)
    return [entry for entry in _standing(workspace) if _applies(entry, text)]


def anchored_at(
    workspace: Workspace, paths: Sequence[str], old: Sequence[str], new: str
) -> list[Entry]:
    """To what an edit of these files changes, whether it is about to be made or has been."""
    edited = {fs.relative(os.path.realpath(path), workspace.root) for path in paths}
    finders = cache(lambda name: _finder(workspace, name))

    def is_touched(seen: anchors.Sighting) -> bool:
        if seen.path not in edited or not (seen.start and old):
            return seen.path in edited
        lines = [
            line.decode(errors="replace") for line in anchors.lines_of(workspace.root, seen.path)
        ]
        text = "\n".join(lines)
        found = [(text.find(each), each.strip("\n")) for each in old if each in text]
        found = found or [(text.find(new), new)] * bool(new and new in text)
        spans = ((text.count("\n", 0, at) + 1, each.count("\n")) for at, each in found)
        return any(start <= seen.end and seen.start <= start + more for start, more in spans)

    return [
        entry
        for entry in (_standing(workspace) if edited else ())
        if entry.kind in triggers.ANCHORED_KINDS
        and any(is_touched(finders(entry.origin).locate(each)) for each in anchors.live(entry))
    ]


def _finder(workspace: Workspace, name: str) -> Finder:
    task = workspace.store.try_load(name) if name in workspace.store.task_names() else None
    baseline = task.baseline if task else TreeState()
    return Finder(open_tree(workspace.root, baseline=baseline), baseline)


def _standing(workspace: Workspace) -> list[Entry]:
    tasks = (workspace.store.load_to_show(header.name) for header in workspace.open_tasks())
    entries = [entry._replace(origin=task.name) for task in tasks if task for entry in task.entries]
    entries = [*workspace.project_entries(), *entries]
    retired = {entry.id for entry in entries if entry.resolved or dates.has_passed(entry.until)}
    return list({entry.id: entry for entry in entries if entry.id not in retired}.values())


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
    is_tried = entry.kind == "dead-end" and not entry.anchors
    what = f"A {entry.kind.replace('-', ' ')} bears on this"
    what = "This was tried before, and was a dead end" if is_tried else what
    why = f" Why: {sentence(inline(entry.why, LONGEST))}" if entry.why else ""
    text = sentence(inline(entry.text, LONGEST))
    return f"{what}, as noted{when} in {where}: {text}{why} ({source_of(entry)}, {entry.id})"


def refusal(entry: Entry) -> str:
    until = f", or wait until {inline(entry.until, 40)} has passed" if entry.until else ""
    return f"Not run. {warning(entry)} Do not work around this: ask the user{until}."
