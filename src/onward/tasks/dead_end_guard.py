"""The dead-end guard: which entries speak against what an agent is about to do."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from onward.base import dates, fs
from onward.base.text import inline, sentence
from onward.errors import OnwardError
from onward.language import guard_triggers, shell
from onward.learning import standing_rules
from onward.model import Entry, Json, Task, TreeState, source_of
from onward.repo import locate
from onward.repo.tree_state import open_tree
from onward.store import guard_digest
from onward.store.notes_folder import PROJECT, notes_file
from onward.verify import anchors
from onward.verify.anchor_finder import Finder
from onward.workspace import task_choice
from onward.workspace.workspace import Workspace

LONGEST = 600  # bytes of a text or a reason


def renew_digest(workspace: Workspace) -> Json:
    """Write and return the digest by which a hook tells, cheaply, that no entry can apply."""
    digest = guard_digest.part(os.path.join(workspace.store.folder, "tasks"), [])
    if folders := locate.git_folders(workspace.root):  # so that a new work tree shows
        digest |= guard_digest.part(os.path.join(folders[1], "worktrees"), [])
    sources = [(workspace.store, header.name) for header in workspace.open_tasks()]
    for store in workspace.other_stores:  # a conversation here may have its task there
        if not store.is_removed:
            digest |= guard_digest.part(os.path.join(store.folder, "tasks"), [])
            sources += [(store, header.name) for header in store.headers() if not header.finished]
    sources += [(store, PROJECT) for store in (workspace.store, *workspace.other_stores)]
    for store, name in sources:
        path = os.path.join(store.folder, notes_file(name))
        since = fs.stamp(path)
        task = store.try_load(name)
        digest |= guard_digest.part(path, task.entries if task else [], since)
    if not workspace.store.vault.is_wiped():  # a digest would hide that
        with suppress(OnwardError):
            workspace.store.prepare()
            guard_digest.write(workspace.root, digest)
    return digest


def against(workspace: Workspace, text: str, *, is_command: bool) -> list[Entry]:
    """Return the entries that speak against a command or a text, with their task as `origin`."""
    text = guard_triggers.plain(shell.without_onward(text) if is_command else text)
    return [entry for entry in _standing(workspace) if _applies(entry, text)]


def anchored_at(
    workspace: Workspace, paths: Sequence[str], old: Sequence[str], new: str
) -> list[Entry]:
    """Return the entries anchored to what an edit changes, before or after it is made."""
    edited = {fs.relative(os.path.realpath(path), workspace.root) for path in paths}
    if not edited:
        return []
    finder_of = cache(lambda task_name: _finder(workspace, task_name))

    def is_touched(place: anchors.Sighting) -> bool:
        if place.path not in edited:
            return False
        if not place.start or not old:  # the anchor, or the edit, is of the whole file
            return True
        spans = _edited_lines(workspace.root, place.path, old, new)
        return any(first <= place.end and place.start <= last for first, last in spans)

    return [
        entry
        for entry in _standing(workspace)
        if entry.kind in guard_triggers.ANCHORED_KINDS
        and any(is_touched(finder_of(entry.origin).locate(a)) for a in anchors.live(entry))
    ]


def _edited_lines(root: str, path: str, old: Sequence[str], new: str) -> list[tuple[int, int]]:
    """Return the first and last line of each old text in the file, or else of the new one."""
    text = "\n".join(line.decode(errors="replace") for line in anchors.lines_of(root, path))
    matches = [(text.find(part), part.strip("\n")) for part in old if part in text]
    if not matches and new and new in text:
        matches = [(text.find(new), new)]
    spans = []
    for offset, part in matches:
        first = text.count("\n", 0, offset) + 1
        spans.append((first, first + part.count("\n")))
    return spans


def _finder(workspace: Workspace, name: str) -> Finder:
    task = workspace.store.try_load(name) if name in workspace.store.task_names() else None
    baseline = task.baseline if task else TreeState()
    return Finder(open_tree(workspace.root, baseline=baseline), baseline)


def _standing(workspace: Workspace) -> list[Entry]:
    """Return the entries in force, from the project's memory, `learn` and the open tasks.

    Any task's dead ends are worth knowing, but the rules of another agent's task are not orders.
    """
    entries, own = workspace.project_and_learnt(), task_choice.own_task(workspace)
    for header in workspace.open_tasks():
        if task := workspace.store.load_to_show(header.name):
            binds = header == own or not _is_with_another_agent(workspace, task, bool(own))
            found = (entry for entry in task.entries if binds or entry.kind == "dead-end")
            entries += [entry._replace(origin=task.name) for entry in found]
    retired = {entry.id for entry in entries if not standing_rules.stands(entry)}
    return list({entry.id: entry for entry in entries if entry.id not in retired}.values())


def _is_with_another_agent(workspace: Workspace, task: Task, has_own_task: bool) -> bool:
    if not workspace.other_holders(task.header):
        return False
    from onward.workspace import task_work  # loads the conversations

    if has_own_task:
        return True
    is_live = bool(task_work.live_holders(workspace, task.header))
    return is_live and task_work.is_on_other_work(workspace, task)


def _applies(entry: Entry, text: str) -> bool:
    """Match an entry. A code span, unlike a --match text, does not count inside a longer word."""
    patterns = guard_triggers.patterns(entry)
    if not guard_triggers.applies(patterns, text):
        return False
    return bool(entry.match) or any(_has_whole(span, text) for (span,) in patterns)


def _has_whole(span: str, text: str) -> bool:
    before = r"(?<!\w)" if span[0].isalnum() else ""
    after = r"(?!\w)" if span[-1].isalnum() else ""
    return bool(re.search(before + re.escape(span) + after, text))


def describe(workspace: Workspace, entries: Sequence[Entry], *, is_declined: bool) -> list[str]:
    """Word each entry. A rule of the project comes with what the user has said against it since."""
    later = standing_rules.later_words(workspace, [e for e in entries if not e.origin])
    lines = []
    for entry in entries:
        line = _warning(entry) + standing_rules.describe_later(later.get(entry.id, ()))
        if is_declined:
            until = f", or wait until {inline(entry.until, 40)} has passed" if entry.until else ""
            line = f"Not run. {line} Do not work around this: ask the user{until}."
        lines.append(line)
    return lines


def _warning(entry: Entry) -> str:
    where = f"the task {inline(entry.origin, 60)}" if entry.origin else "the project's memory"
    when = f" on {dates.local(entry.date)}" if entry.date else ""
    noted = "" if entry.learnt_from else f", as noted{when} in {where}"
    if entry.kind == "dead-end" and not entry.anchors:
        what = "This was tried before, and was a dead end"
    else:
        what = f"A {entry.kind.replace('-', ' ')} bears on this"
    why = f" Why: {sentence(inline(entry.why, LONGEST))}" if entry.why else ""
    text = sentence(inline(entry.text, LONGEST))
    return f"{what}{noted}: {text}{why} ({source_of(entry)}, {entry.id})"
