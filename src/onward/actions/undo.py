"""Step back through the changes to the notes."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from onward.base import fs
from onward.base.text import clip
from onward.errors import OnwardError
from onward.hosts.table import TERMINAL
from onward.model import FORGOTTEN
from onward.notefiles.task_file import NotesFile
from onward.store import guard_digest
from onward.sync.merge import forgotten_in
from onward.tasks.version_diff import FORGET, MEMORY, MOST_LINES, difference, label, task_file
from onward.vault.detect_damage import TASK_FILES
from onward.vault.notes_backup import Vault
from onward.vault.version_journal import Version
from onward.workspace.workspace import Reply, Workspace


class _Step(NamedTuple):
    """What taking back its latest change would make of one file."""

    name: str
    undone: Version
    text: str  # empty if there is nothing to go back to
    back: int  # how far back that text will then lie


def undo(workspace: Workspace, *, project: bool = False) -> Reply:
    """Take back the last change, in every file that it was made to."""
    store, vault = workspace.store, workspace.store.vault
    with store.lock():
        vault.catch_up()
        if vault.notices:
            text = "Damage to the notes was taken back. Run it again to undo the change before."
            return Reply(text, {"task": None, "changes": []})
        steps = _last_change(vault, [MEMORY] if project else _undoable_files(workspace))
        if not steps:
            raise OnwardError(
                "there is nothing to undo, or the last change began a task: "
                "`onward history` shows the versions, and --task names another"
            )
        store.prepare()
        lines, changes = [], []
        # Notes last, since a folder is a task only once it has them.
        for step in sorted(steps, key=lambda step: step.name.endswith("task.md")):
            why = f"Undo: {clip(store.scrub(step.undone.why), 150)}"
            fs.replace_file(store.path(*step.name.split("/")), fs.encode(step.text))
            vault.keep(step.name, why, step.back)
            if not step.name.endswith("timeline.md"):
                changed = difference(workspace, step.undone.text, step.text)
                changes += changed
                lines.append(f"In {label(step.name)}: {why}")
                lines += [f"    {line}" for line in changed[:MOST_LINES]]
        guard_digest.discard(store.root)  # a task may be open again
        tasks = sorted({label(step.name) for step in steps if step.name != MEMORY})
        for task in tasks:
            store.log_unless_repeated(task, workspace.event("undo", why))
    return Reply("\n".join(lines), {"task": tasks[0] if tasks else None, "changes": changes})


def _undoable_files(workspace: Workspace) -> list[str]:
    """List the notes' files. The profile and the config are the user's own, and are left out."""
    folder = "" if workspace.task_name is None else os.path.dirname(task_file(workspace))
    names = [
        name
        for name in workspace.store.vault.names()
        if os.path.basename(name) in (*TASK_FILES, MEMORY) and fs.within(name, folder)
    ]
    if folder or workspace.conversation == TERMINAL:
        return names
    # An agent does not take back the writes to another agent's task.
    others = [
        f"tasks/{task.name}"
        for task in workspace.open_tasks()
        if workspace.other_holders(task) and not workspace.has_taken(task)
    ]
    return [name for name in names if os.path.dirname(name) not in others]


def _last_change(vault: Vault, names: list[str]) -> list[_Step]:
    """Return a step for each of these files that the latest change among them was made to."""
    steps = [step for name in names if (step := _step_back(name, vault.versions(name)))]
    last = max((step.undone.change for step in steps), default="")
    return [
        step
        for step in steps
        if step.undone.change == last and step.text not in ("", step.undone.text)
    ]


def _step_back(name: str, versions: Iterator[Version]) -> _Step | None:
    """Find the text from before the file's latest change, reading no further back than that."""
    numbered = enumerate(versions)
    forgotten: list[str] = []
    if not (latest := _skip_undone(numbered, forgotten)):
        return None
    start, undone = latest
    position, target = latest
    for older_position, older in numbered:
        is_before_change = older.change != undone.change or older.back
        if is_before_change and not older.text:
            break  # the change created the file, which stays as it began
        forgotten += _forgotten_in(target)
        position, target = older_position, older
        if is_before_change:
            break
    if position == start:
        return _Step(name, undone, "", 0)
    return _Step(name, undone, _still_forgetting(name, target.text, forgotten), position + 1)


def _skip_undone(
    numbered: Iterator[tuple[int, Version]], forgotten: list[str]
) -> tuple[int, Version] | None:
    """Advance to the newest version that is still in force, and return it with its position.

    Undos, what they took back, and forgets are passed over. The ids that those versions mark as
    forgotten are added to `forgotten`.
    """
    wanted = 0
    for position, version in numbered:
        if position == wanted:
            if version.back <= 0 and version.why != FORGET:
                return position, version
            wanted += max(version.back, 1)
        forgotten += _forgotten_in(version)
    return None


def _forgotten_in(version: Version) -> list[str]:
    try:
        return forgotten_in(version.text)
    except ValueError:
        return []


def _still_forgetting(name: str, text: str, ids: list[str]) -> str:
    """Mark these ids as forgotten in an older text, or a sync would bring their entries back."""
    if not ids:
        return text
    try:
        notes = NotesFile(text, "" if name == MEMORY else label(name), name, str)
    except OnwardError:  # it may be a damaged version, on the way to a sound one
        return text
    notes.task.marks |= dict.fromkeys(ids, FORGOTTEN)
    notes.task.entries = [entry for entry in notes.task.entries if entry.id not in ids]
    return notes.render()
