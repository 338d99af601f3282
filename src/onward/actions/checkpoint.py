"""Update a task in one atomic write, with the state of the repository at that moment."""

from collections.abc import Sequence
from typing import Any

from onward import validate
from onward.actions._pass_on import pass_on
from onward.base import dates
from onward.base.text import capitalised, clip, count, listing
from onward.conversations import open_requests
from onward.errors import UsageError
from onward.language import user_prompts
from onward.model import Entry, Said, Task
from onward.store.notes_folder import PROJECT
from onward.tasks import add_entry, match_steps
from onward.tasks.add_entry import Note
from onward.tasks.edit_task import changing
from onward.tasks.resolve_entry import resolve_ids
from onward.tasks.save_checkpoint import SavedCheckpoint, save_checkpoint
from onward.tasks.snapshot_upkeep import tidy
from onward.vault.work_snapshots import describe_skipped
from onward.workspace import user_input
from onward.workspace.workspace import Reply, Workspace

MOST_NEXT, MOST_PLANNED, MOST_TO_FILE = 3, 15, 8
TEXT_FIELDS = ("goal", "done_when", "out_of_scope", "now", "status")
INPUT_KINDS = dict.fromkeys(TEXT_FIELDS, str) | {
    "next": list[str],
    "done": list[str],
    "resolve": list[str],
    "notes": list[Any],
}


def checkpoint(workspace: Workspace, *, input: str | None = None, **flags: Any) -> Reply:
    """Save all that was given, or nothing. A flag outranks the same key of the JSON input."""
    given = user_input.read_object(workspace, input, INPUT_KINDS) | flags
    fields = _clean_fields(workspace, given)
    actions = _next_actions(workspace, given.get("next", ()))
    notes = _new_notes(workspace, given.get("notes", ()))

    with changing(workspace, create=True, goal=fields.get("goal", "")) as task:
        previous, old_goal, old_content = task.checkpoint, task.goal, _content(task)
        was_noted = any(max(e.date, e.resolved_at) > previous.date for e in task.entries)
        step_ids, new_steps = _finished_steps(workspace, task, given.get("done", ()))
        resolved = resolve_ids(workspace, task, [*given.get("resolve", ()), *step_ids])
        dropped = _replace_next(workspace, task, actions) if "next" in given else []
        added = [add_entry.add(workspace, task, step) for step in new_steps]
        added += _add_notes(workspace, task, notes)
        _set_fields(workspace, task, fields)
        saved = save_checkpoint(workspace, task)
        # A checkpoint with nothing new in it clears no reminder.
        if was_noted or added or _content(task) != old_content:
            task.checkpoint = task.checkpoint._replace(news=task.checkpoint.date)
    tidy(workspace)

    lines = [f"Checkpoint saved in {task.name}."]
    for entry in added:
        lines += [_describe_added(entry), *add_entry.warnings(workspace, task, entry)]
    for action in actions:
        lines += add_entry.warnings(workspace, task, action)
    lines += map(capitalised, resolved.values())
    lines += [f"No longer next: {clip(entry.text, 300)}" for entry in dropped]
    if task.goal != old_goal:
        lines += _left_from_old_goal(task, fields, has_new_actions="next" in given)
    lines += _unprotected_work(saved)
    lasting = [said for said in saved.unfiled if open_requests.is_lasting(said)]
    # Each is offered once, and then only for as long as its request is in hand.
    lines += _ask_to_file([s for s in lasting if s.date > previous.date or not s.answered])
    data = {
        "task": task.name,
        "lost": saved.lost,
        "snapshot": saved.snapshot.id or None,
        "notes": [entry.id for entry in added],
        "resolved": list(resolved),
        "dropped": [entry.text for entry in dropped],
        "unfiled": [{"id": said.id, "text": said.text} for said in lasting],
    }
    return Reply("\n".join(lines), data, warnings=pass_on(workspace, task))


def _flag(field: str) -> str:
    return f"--{field.replace('_', '-')}"


def _clean_fields(workspace: Workspace, given: dict[str, Any]) -> dict[str, str]:
    """Return the text fields that were given. An empty text clears any but the goal."""
    fields = {}
    for name in TEXT_FIELDS:
        if name in given:
            clean = user_input.required if name == "goal" else user_input.clean
            fields[name] = clean(workspace, given[name], _flag(name))
    return fields


def _next_actions(workspace: Workspace, texts: Sequence[str]) -> list[Entry]:
    actions = [add_entry.validated(workspace, Note("next", text)) for text in texts if text.strip()]
    if len(actions) > MOST_NEXT:
        raise UsageError(
            f"give at most {MOST_NEXT} next actions, and the rest as `onward note step TEXT`"
        )
    return actions


def _new_notes(workspace: Workspace, objects: Sequence[object]) -> list[tuple[Note, Entry]]:
    notes = []
    for number, data in enumerate(objects, 1):
        request = Note(**validate.request(Note.__annotations__, data, f"note {number}"))
        is_shared = add_entry.is_shared(workspace, request)
        entry = add_entry.validated(workspace, request)
        notes.append((request._replace(project=is_shared), entry))
    return notes


def _content(task: Task) -> object:
    """Return the task's fields and open entries, in a form that can be compared."""
    fields = [getattr(task, name) for name in TEXT_FIELDS]
    return fields, [(entry.kind, entry.text) for entry in task.open_entries()]


def _finished_steps(
    workspace: Workspace, task: Task, done: Sequence[str]
) -> tuple[list[str], list[Entry]]:
    """Return the ids of the finished steps that the task has, and the others as new entries."""
    known_ids, new_steps = [], []
    for text in done:
        step = add_entry.validated(workspace, Note("step", text, done=True))
        if matches := match_steps.meant(task, step.text):
            known_ids += [entry.id for entry in matches]
        else:
            new_steps.append(step)
    return known_ids, new_steps


def _replace_next(workspace: Workspace, task: Task, actions: Sequence[Entry]) -> list[Entry]:
    """Replace the undated next actions, and return those that were dropped."""
    undated = [entry for entry in task.open_entries("next") if not entry.due]
    wanted = [action.text for action in actions]
    dropped = [entry for entry in undated if entry.text not in wanted]
    staying = [entry for entry in undated if entry.text in wanted]
    # One that stays keeps its source, but its id and place only if the order is unchanged.
    is_same_order = [entry.text for entry in staying] == wanted[: len(staying)]
    moved = [] if is_same_order else staying
    for entry in (*dropped, *moved):
        task.entries.remove(entry)
        task.marks[entry.id] = dates.now()
    for entry in dropped:
        workspace.log(task, "replace", f"No longer next: {entry.text} ({entry.id})")
    moved_by_text = {entry.text: entry for entry in moved}
    for action in actions:
        entry = moved_by_text.pop(action.text, action)
        add_entry.add(workspace, task, entry._replace(id=action.id))
    return dropped


def _add_notes(workspace: Workspace, task: Task, notes: list[tuple[Note, Entry]]) -> list[Entry]:
    """Add the task's notes, and then those for the project's memory."""
    own = [(entry, request.supersedes) for request, entry in notes if not request.project]
    shared = [(entry, request.supersedes) for request, entry in notes if request.project]
    added = [add_entry.add(workspace, task, entry, old) for entry, old in own]
    if shared:
        with workspace.store.edit(PROJECT) as memory:
            added += [add_entry.add(workspace, memory, entry, old) for entry, old in shared]
    return added


def _set_fields(workspace: Workspace, task: Task, fields: dict[str, str]) -> None:
    if fields.get("goal", task.goal) != task.goal:
        workspace.log(task, "goal", f"The goal changed. It was: {task.goal}")
    event = "Checkpoint."
    for name, text in fields.items():
        setattr(task, name, text)
        event += f" {name.capitalize().replace('_', ' ')}: {text}"
    workspace.log(task, "checkpoint", event)


def _describe_added(entry: Entry) -> str:
    line = f"Noted {entry.kind} {entry.id}: {clip(entry.text, 60)}"
    if entry.quote and not entry.heard:
        line += f". {add_entry.describe_quote(entry)}"
    return line


def _left_from_old_goal(task: Task, fields: dict[str, str], *, has_new_actions: bool) -> list[str]:
    """Return lines on the limits and plans that were made for the previous goal."""
    lines = []
    for name in ("done_when", "out_of_scope"):
        if name not in fields and (text := clip(getattr(task, name), 200)):
            lines.append(f"The old {_flag(name)} still stands, unless you give a new one: {text}")
    planned = task.open_entries("step") if has_new_actions else task.open_entries("step", "next")
    if planned:
        lines.append(
            "Planned for the old goal. Drop what no longer fits: `onward resolve ID --cancel`"
        )
        lines += [f"- {e.kind}: {clip(e.text, 100)} ({e.id})" for e in planned[:MOST_PLANNED]]
    return lines


def _unprotected_work(saved: SavedCheckpoint) -> list[str]:
    """Return lines on uncommitted work that the snapshot skipped, or that has left the tree."""
    lines = []
    if saved.snapshot.skipped:
        lines.append(describe_skipped(saved.snapshot.skipped))
    if saved.stashed:
        lines.append(f"Uncommitted work on {listing(saved.stashed, 5)} is stashed.")
    if missing := [path for path in saved.lost if path not in saved.stashed]:
        lines.append(
            f"Uncommitted work has gone from {listing(missing, 5)}. "
            "If that was not intended, `onward restore` brings back what has a copy."
        )
    return lines


def _ask_to_file(instructions: Sequence[Said]) -> list[str]:
    if not instructions:
        return []
    lines = [
        "These read like standing instructions. File each with "
        "`onward note rule TEXT --quote WORDS`, or dismiss it with `onward resolve ID`:"
    ]
    for said in instructions[-MOST_TO_FILE:]:
        text = " ".join(user_prompts.rules(said.text)) or f"{said.asked} {said.text}"
        lines.append(f'- "{clip(text, 400)}" ({said.id})')
    if len(instructions) > MOST_TO_FILE:
        lines.append(f"- and {count(len(instructions) - MOST_TO_FILE, 'older one')}")
    return lines
