"""Show the versions of the notes, and step back through them."""

from itertools import islice, pairwise

from onward import dates, fs
from onward.actions.workspace import Reply, Workspace
from onward.errors import OnwardError
from onward.model import FORGOTTEN, Event, is_task_name, new_id
from onward.remote.merge import forgotten_in
from onward.store import guards, markdown
from onward.store.journal import Version
from onward.store.notes import PROJECT, notes_file
from onward.store.notesfile import NotesFile
from onward.text import changed_lines, clip

MEMORY = notes_file(PROJECT)
FORGET = "Forget"  # the reason of a version that undo steps over
MOST_LINES = 30


def history(workspace: Workspace, *, limit: int = 10, project: bool = False) -> Reply:
    workspace.catch_up()
    name = MEMORY if project else _task_file(workspace)
    versions = list(islice(workspace.store.vault.versions(name), limit + 1))
    lines, rows = [f"# {_label(name)} · versions, the newest first"], []
    for version, older in list(pairwise([*versions, Version("", "", "")]))[:limit]:
        changes = _difference(workspace, older.text, version.text)
        why = clip(workspace.store.scrub(version.why), 150)
        lines += [f"## {dates.local(version.date, '%Y-%m-%d %H:%M:%S')} · {why}"]
        lines += [f"    {line}" for line in changes[:MOST_LINES]] + ["    …"] * (
            len(changes) > MOST_LINES
        )
        rows.append({"date": version.date, "why": why, "changes": changes})
    return Reply(
        "\n".join(lines) if rows else f"No version of {_label(name)} is kept.", {"versions": rows}
    )


def undo(workspace: Workspace, *, project: bool = False) -> Reply:
    """Of the task, its ledger or the project's memory: the one that changed last."""
    store, vault = workspace.store, workspace.store.vault
    names = [MEMORY] if project or workspace.task_name is None else []
    if not project and (workspace.task_name or store.task_names()):
        names += [file := _task_file(workspace), file.replace("/task.md", "/experiments.md")]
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
            store.log_unless_repeated(
                _label(name), Event(new_id(), dates.now(), "undo", why, workspace.conversation)
            )
    changes = _difference(workspace, undone.text, text)
    lines = [f"In {_label(name)}: {why}", *(f"    {line}" for line in changes[:MOST_LINES])]
    return Reply(
        "\n".join(lines), {"task": None if name == MEMORY else _label(name), "changes": changes}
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
    notes = NotesFile(older, "" if name == MEMORY else _label(name), name, str)
    notes.task.marks |= dict.fromkeys(ids, FORGOTTEN)
    notes.task.entries = [entry for entry in notes.task.entries if entry.id not in ids]
    return notes.render()


def _task_file(workspace: Workspace) -> str:
    """A task that was deleted can still be named."""
    name = workspace.task_name or ""
    is_deleted = name and is_task_name(name) and not workspace.find(name)
    if not (is_deleted and any(workspace.store.vault.versions(notes_file(name)))):
        name = workspace.choose_to_read().name
    return notes_file(name)


def _label(name: str) -> str:
    return "project memory" if name == MEMORY else name.split("/")[1]


def _difference(workspace: Workspace, older: str, newer: str) -> list[str]:
    before, after = (markdown.visible_lines(text) for text in (older, newer))
    return [workspace.store.scrub(line) for line in changed_lines(before, after)]
