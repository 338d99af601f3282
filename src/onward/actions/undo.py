"""Step back through the changes to the notes."""

import os
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from onward.base import fs
from onward.base.text import clip
from onward.errors import OnwardError
from onward.model import FORGOTTEN
from onward.notefiles.task_file import NotesFile
from onward.store import guard_digest
from onward.sync.merge import forgotten_in
from onward.tasks.version_diff import FORGET, MEMORY, MOST_LINES, difference, label, task_file
from onward.vault.damage import TASK_FILES
from onward.vault.version_journal import Version
from onward.workspace.workspace import Reply, Workspace


class _Step(NamedTuple):
    """What taking back its latest change would make of one file."""

    name: str
    undone: Version
    text: str
    back: int  # how far back that text will then lie


def undo(workspace: Workspace, *, project: bool = False) -> Reply:
    """The last change, in every file that it was made to."""
    store, vault = workspace.store, workspace.store.vault
    with store.lock():
        vault.catch_up()
        if vault.notices:
            text = "Damage to the notes was taken back. Run it again to undo the change before."
            return Reply(text, {"task": None, "changes": []})
        names = [MEMORY] if project else _names(workspace)
        steps = [step for name in names if (step := _step_back(name, list(vault.versions(name))))]
        last = max((step.undone.change for step in steps), default="")
        steps = [s for s in steps if s.undone.change == last and s.text not in ("", s.undone.text)]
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
                changes += (own := difference(workspace, step.undone.text, step.text))
                lines += [f"In {label(step.name)}: {why}", *(f"    {o}" for o in own[:MOST_LINES])]
        guard_digest.discard(store.root)  # a task may be open again
        tasks = sorted({label(step.name) for step in steps if step.name != MEMORY})
        for task in tasks:
            store.log_unless_repeated(task, workspace.event("undo", why))
    return Reply("\n".join(lines), {"task": next(iter(tasks), None), "changes": changes})


def _names(workspace: Workspace) -> list[str]:
    """The profile and the config are the user's own, and Onward never writes them."""
    folder = "" if workspace.task_name is None else os.path.dirname(task_file(workspace))
    return [
        name
        for name in workspace.store.vault.names()
        if os.path.basename(name) in (*TASK_FILES, MEMORY) and fs.within(name, folder)
    ]


def _step_back(name: str, versions: list[Version]) -> _Step | None:
    at = 0
    while at < len(versions) and (versions[at].back > 0 or versions[at].why == FORGET):
        at += max(versions[at].back, 1)
    if at >= len(versions):
        return None
    undone = versions[at]
    own = takewhile(lambda each: each.change == undone.change and not each.back, versions[at:])
    target = min(at + len(list(own)), len(versions) - 1)
    target -= not versions[target].text  # the change created the file, which stays as it began
    if target <= at:
        return _Step(name, undone, "", 0)
    return _Step(name, undone, _still_forgetting(name, versions[: target + 1]), target + 1)


def _still_forgetting(name: str, versions: list[Version]) -> str:
    """The last one's text. Without the later marks, a sync would bring forgotten entries back."""
    ids: list[str] = []
    for version in versions[:-1]:
        with suppress(ValueError):
            ids += forgotten_in(version.text)
    with suppress(OnwardError):  # it may be a damaged version, on the way to a sound one
        if ids:
            notes = NotesFile(versions[-1].text, "" if name == MEMORY else label(name), name, str)
            notes.task.marks |= dict.fromkeys(ids, FORGOTTEN)
            notes.task.entries = [entry for entry in notes.task.entries if entry.id not in ids]
            return notes.render()
    return versions[-1].text
