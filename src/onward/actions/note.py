"""Add an entry."""

from typing import Any

from onward.language import triggers
from onward.store.notes_folder import PROJECT
from onward.tasks import entry_warnings
from onward.tasks.add_entry import add, describe_quote, is_shared, validated
from onward.tasks.edit_task import changing
from onward.tasks.note_input import Note
from onward.workspace.workspace import Reply, Workspace


def note(workspace: Workspace, request: Note) -> Reply:
    entry = validated(workspace, request)
    if is_shared(workspace, request):
        with workspace.store.lock(), workspace.store.edit(PROJECT) as task:
            entry = add(workspace, task, entry, request.supersedes)
    else:
        with changing(workspace, create=True) as task:
            entry = add(workspace, task, entry, request.supersedes)
    text = f"Noted {entry.kind} {entry.id} in {task.name or 'project memory'}."
    if (entry.stop or entry.match) and not triggers.patterns(entry):
        text += " It guards nothing: that takes a rule or a dead end, with --match."
    if entry.quote:
        text += describe_quote(entry)
    text = "\n".join([text, *entry_warnings.on(workspace, task, entry)])
    data = {"id": entry.id, "kind": entry.kind, "task": task.name or None}
    return Reply(text, data | {"quote_found": bool(entry.heard) if entry.quote else None})


def run(workspace: Workspace, **given: Any) -> Reply:
    return note(workspace, Note(**given))
