"""Add an entry to a task, or to the project's memory."""

from typing import Any

from onward.language import guard_triggers
from onward.store.notes_folder import PROJECT
from onward.tasks import add_entry
from onward.tasks.add_entry import Note
from onward.tasks.edit_task import changing
from onward.workspace.workspace import Reply, Workspace


def note(workspace: Workspace, kind: str, text: str, **options: Any) -> Reply:
    """Save one entry. The options are the further fields of `Note`."""
    request = Note(kind, text, **options)
    entry = add_entry.validated(workspace, request)
    if add_entry.is_shared(workspace, request):
        with workspace.store.lock(), workspace.store.edit(PROJECT) as task:
            entry = add_entry.add(workspace, task, entry, request.supersedes)
    else:
        with changing(workspace, create=True) as task:
            entry = add_entry.add(workspace, task, entry, request.supersedes)
    message = f"Noted {entry.kind} {entry.id} in {task.name or 'project memory'}."
    if (entry.stop or entry.match) and not guard_triggers.patterns(entry):
        message += " It guards nothing: that takes a rule or a dead end, with --match."
    if entry.quote:
        message += f" {add_entry.describe_quote(entry)}"
    data = {
        "id": entry.id,
        "kind": entry.kind,
        "task": task.name or None,
        "quote_found": bool(entry.heard) if entry.quote else None,
    }
    return Reply("\n".join([message, *add_entry.warnings(workspace, task, entry)]), data)
