"""One atomic update of a task, with the state of the repository at that moment."""

import json
from collections.abc import Sequence
from typing import Any

from onward.automem import outbox
from onward.base import dates, fs
from onward.base.text import capitalised, clip, count, listing
from onward.conversations import user_words
from onward.errors import UsageError
from onward.language import prompts
from onward.model import Entry, Said, Task
from onward.store.notes_folder import PROJECT
from onward.tasks import add_entry, entry_warnings, match_steps
from onward.tasks.edit_task import changing
from onward.tasks.note_input import FIELDS, Note, Update, parse_update
from onward.tasks.resolve_entry import Resolution
from onward.tasks.save_checkpoint import settle
from onward.tasks.snapshot_upkeep import tidy
from onward.vault.snapshots import describe_skipped
from onward.workspace import user_input
from onward.workspace.workspace import Reply, Workspace

MOST_NEXT, MOST_PLANNED = 3, 15


def run(workspace: Workspace, input: str | None = None, **given: Any) -> Reply:
    """A flag outranks the same key of the input."""
    text, name = (
        user_input.read_text(workspace, input, fs.MAX_NOTES_BYTES, UsageError)
        if input
        else ("{}", "")
    )
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{name} is not valid JSON ({error}); nothing was saved") from None
    return checkpoint(workspace, parse_update(data | given if isinstance(data, dict) else data))


def checkpoint(workspace: Workspace, update: Update) -> Reply:
    fields = {
        name: (user_input.required if name == "goal" else user_input.clean)(
            workspace, text, f"--{name.replace('_', '-')}"
        )
        for name in FIELDS
        if (text := getattr(update, name)) is not None
    }
    actions = [
        add_entry.validated(workspace, Note("next", text))
        for text in update.next or ()
        if text.strip()
    ]
    if len(actions) > MOST_NEXT:
        raise UsageError(
            f"give at most {MOST_NEXT} next actions, and the rest as `onward note step TEXT`"
        )
    notes = [
        (
            add_entry.is_shared(workspace, request),
            add_entry.validated(workspace, request),
            request.supersedes,
        )
        for request in update.notes
    ]
    with changing(workspace, create=True, goal=fields.get("goal", "")) as task:
        saved, before = task.checkpoint, _substance(task)
        noted = any(max(entry.date, entry.resolved_at) > saved.date for entry in task.entries)
        ticked, finished = _finished_steps(workspace, task, update.done)
        is_new_goal = fields.get("goal", task.goal) != task.goal
        resolved = Resolution(workspace, task, [*update.resolve, *ticked]).apply()
        dropped = [] if update.next is None else _replace_next(workspace, task, actions)
        added = [add_entry.add(workspace, task, step) for step in finished]
        added += [add_entry.add(workspace, task, e, old) for shared, e, old in notes if not shared]
        if any(shared for shared, *_ in notes):
            with workspace.store.edit(PROJECT) as memory:
                added += [
                    add_entry.add(workspace, memory, e, old) for shared, e, old in notes if shared
                ]
        _set_fields(workspace, task, fields)
        unfiled, gone, stashed, snapshot = settle(workspace, task)
        has_news = noted or bool(added) or _substance(task) != before
        news = task.checkpoint.date if has_news else saved.news
        task.checkpoint = task.checkpoint._replace(news=news)
    tidy(workspace)
    lasting = [said for said in unfiled if user_words.is_lasting(said)]
    lines = [f"Checkpoint saved in {task.name}."]
    for entry in added:
        quote = add_entry.describe_quote(entry) if entry.quote and not entry.heard else ""
        lines.append(
            f"Noted {entry.kind} {entry.id}: {clip(entry.text, 60)}{quote and '.' + quote}"
        )
        lines += entry_warnings.on(workspace, task, entry)
    lines += [line for entry in actions for line in entry_warnings.on(workspace, task, entry)]
    lines += map(capitalised, resolved.values())
    lines += [f"No longer next: {clip(entry.text, 300)}" for entry in dropped]
    for name in ("done_when", "out_of_scope") if is_new_goal else ():
        if name not in fields and (text := getattr(task, name)):
            flag = f"--{name.replace('_', '-')}"
            lines.append(
                f"The old {flag} still stands, unless you give a new one: {clip(text, 200)}"
            )
    if is_new_goal and (old := task.open_entries("step", *["next"] * (update.next is None))):
        lines.append(
            "Planned for the old goal. Drop what no longer fits: `onward resolve ID --cancel`"
        )
        lines += [f"- {e.kind}: {clip(e.text, 100)} ({e.id})" for e in old[:MOST_PLANNED]]
    lines += [describe_skipped(snapshot.skipped)] if snapshot.skipped else []
    lines += [f"Uncommitted work on {listing(stashed, 5)} is stashed."] * bool(stashed)
    if missing := [path for path in gone if path not in stashed]:
        lines.append(
            f"Uncommitted work has gone from {listing(missing, 5)}. "
            "If that was not intended, `onward restore` brings back what has a copy."
        )
    data = {
        "task": task.name,
        "lost": gone,
        "snapshot": snapshot.id or None,
        "notes": [entry.id for entry in added],
        "resolved": list(resolved),
        "dropped": [entry.text for entry in dropped],
        "unfiled": [{"id": said.id, "text": said.text} for said in lasting],
    }
    # Each is offered once, and then only for as long as its episode lasts.
    lines += _ask_to_file([said for said in lasting if said.date > saved.date or not said.answered])
    return Reply("\n".join(lines), data, warnings=pass_on(workspace, task))


def _finished_steps(
    workspace: Workspace, task: Task, done: Sequence[str]
) -> tuple[list[str], list[Entry]]:
    """The ids of those that the task has, and the others as new entries."""
    ids, new = [], []
    for text in done:
        step = add_entry.validated(workspace, Note("step", text, done=True))
        known = [entry.id for entry in match_steps.meant(task, step.text)]
        ids += known
        new += [] if known else [step]
    return ids, new


def _substance(task: Task) -> object:
    """A checkpoint that leaves this as it was has nothing new, and so clears no reminder."""
    return [getattr(task, name) for name in FIELDS], [(e.kind, e.text) for e in task.open_entries()]


def _replace_next(workspace: Workspace, task: Task, actions: list[Entry]) -> list[Entry]:
    """Returns those that were dropped. Their text stays on the timeline."""
    undated = [entry for entry in task.open_entries("next") if not entry.due]
    wanted = [action.text for action in actions]
    dropped = [entry for entry in undated if entry.text not in wanted]
    # One that stays keeps its id and source, but its place only if the order is unchanged.
    staying = [entry.text for entry in undated if entry.text in wanted]
    in_place = staying == wanted[: len(staying)]
    for entry in dropped if in_place else undated:
        task.entries.remove(entry)
        if entry.text in wanted:
            at = wanted.index(entry.text)
            actions[at] = entry._replace(id=actions[at].id)
        else:
            workspace.log(task, "replace", f"No longer next: {entry.text} ({entry.id})")
        task.marks[entry.id] = dates.now()
    for action in actions:
        add_entry.add(workspace, task, action)
    return dropped


def _set_fields(workspace: Workspace, task: Task, fields: dict[str, str]) -> None:
    if fields.get("goal", task.goal) != task.goal:
        workspace.log(task, "goal", f"The goal changed. It was: {task.goal}")
    for name, text in fields.items():
        setattr(task, name, text)
    told = "".join(
        f" {name.capitalize().replace('_', ' ')}: {text}" for name, text in fields.items()
    )
    workspace.log(task, "checkpoint", f"Checkpoint.{told}")


def _ask_to_file(lasting: list[Said], most: int = 8) -> list[str]:
    if not lasting:
        return []
    lines = [
        "These read like standing instructions. File each with "
        "`onward note rule TEXT --quote WORDS`, or dismiss it with `onward resolve ID`:"
    ]
    for said in lasting[-most:]:
        text = " ".join(prompts.rules(said.text)) or f"{said.asked} {said.text}"
        lines.append(f'- "{clip(text, 400)}" ({said.id})')
    return lines + (
        [f"- and {count(len(lasting) - most, 'older one')}"] if len(lasting) > most else []
    )


def pass_on(workspace: Workspace, task: Task) -> list[str]:
    """After a checkpoint, to the exports and server that the user chose. Returns what failed."""
    problems = []
    if workspace.store.config.export:
        from onward.actions.export import keep_up  # with the layouts, which few projects use

        problems = keep_up(Workspace(workspace.folder, task.name, workspace.conversation))
    return [*problems, *outbox.send(workspace, task)]
