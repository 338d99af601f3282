"""Step back through the versions of the notes."""

from onward.base import fs
from onward.base.text import clip
from onward.errors import OnwardError
from onward.model import FORGOTTEN
from onward.remote.merge import forgotten_in
from onward.store import guards
from onward.store.journal import Version
from onward.store.notesfile import NotesFile
from onward.tasks.versions import FORGET, MEMORY, MOST_LINES, difference, label, task_file
from onward.tasks.workspace import Reply, Workspace


def undo(workspace: Workspace, *, project: bool = False) -> Reply:
    """Of the task, its ledger or the project's memory: the one that changed last."""
    store, vault = workspace.store, workspace.store.vault
    names = [MEMORY] if project or workspace.task_name is None else []
    if not project and (workspace.task_name or store.task_names()):
        names += [file := task_file(workspace), file.replace("/task.md", "/experiments.md")]
    with store.lock():
        vault.catch_up()
        steps = [
            (*step, name) for name in names if (step := _step_back(list(vault.versions(name))))
        ]
        if not steps:
            raise OnwardError("there is nothing to undo: `onward history` shows the versions")
        undone, target, back, name = max(steps)
        why = f"Undo: {clip(store.scrub(undone.why), 150)}"
        text = _still_forgetting(target.text, next(vault.versions(name)).text, name)
        store.prepare()
        fs.replace_file(store.path(*name.split("/")), fs.encode(text))
        vault.keep(name, why, back)
        guards.discard(store.root)  # the task may be open again
        if name != MEMORY:
            store.log_unless_repeated(label(name), workspace.event("undo", why))
    changes = difference(workspace, undone.text, text)
    lines = [f"In {label(name)}: {why}", *(f"    {line}" for line in changes[:MOST_LINES])]
    return Reply(
        "\n".join(lines), {"task": None if name == MEMORY else label(name), "changes": changes}
    )


def _step_back(versions: list[Version]) -> tuple[Version, Version, int] | None:
    """The change to take back, the version before it, and how far back that will then lie."""
    at = 0
    while at < len(versions) and (versions[at].back > 0 or versions[at].why == FORGET):
        at += max(versions[at].back, 1)
    if at + 1 >= len(versions) or not versions[at + 1].text:
        return None
    return versions[at], versions[at + 1], at + 2


def _still_forgetting(older: str, present: str, name: str) -> str:
    """Without the marks, a sync would bring the forgotten entries back."""
    if not (ids := forgotten_in(present)):
        return older
    notes = NotesFile(older, "" if name == MEMORY else label(name), name, str)
    notes.task.marks |= dict.fromkeys(ids, FORGOTTEN)
    notes.task.entries = [entry for entry in notes.task.entries if entry.id not in ids]
    return notes.render()
