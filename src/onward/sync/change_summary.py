"""What a sync means for people: the code that stays behind, and the entries that have come."""

from collections.abc import Iterator

from onward.base.text import clip, count, listing, plain
from onward.conversations import open_requests
from onward.language import user_prompts
from onward.model import Entry, Header, Json, Task, newly_dirty
from onward.notefiles.task_file import FIELDS, NotesFile
from onward.repo import branch_state
from onward.sync.bundle import Bundle, SharedTask
from onward.verify import drift
from onward.workspace import task_work
from onward.workspace.workspace import Workspace

MOST_LINES = 30


def left_behind(workspace: Workspace) -> Iterator[str]:
    """Yield a warning for each task's code and unfiled rules, which a sync does not send."""
    for header in workspace.open_tasks():
        task = workspace.store.try_load(header.name)
        if code := "; ".join(_unsent_code(workspace, header, task)):
            yield f"Code does not go with the notes. Of {header.name}, still here: {code}."
        if task and (rules := _unfiled_rules(workspace, task)):
            yield (
                f"Rules that were only said are not sent. Of {header.name}, not yet filed: "
                f"{listing(rules, 3)}. To share one: onward note rule TEXT --quote WORDS"
            )


def _unsent_code(workspace: Workspace, header: Header, task: Task | None) -> Iterator[str]:
    branch = header.branch
    if branch and (unpushed := branch_state.unpushed(workspace.root, f"refs/heads/{branch}")):
        yield f"{count(unpushed, 'commit')} on {branch} not pushed"
    if task and branch == workspace.branch:
        tree = workspace.tree(task)
        if edited := list(newly_dirty(tree.dirty, task.baseline)):
            yield f"uncommitted work on {listing(edited, 5)}"
        if stashes := drift.git_state(tree, header, task.baseline).stashes:
            yield f"work in {listing(stashes, 3)}"


def _unfiled_rules(workspace: Workspace, task: Task) -> list[str]:
    entries = [*task.entries, *workspace.shared_entries()]
    left = open_requests.unfiled(task_work.activity(workspace, task).said, task, entries)
    rules = (rule for said in left for rule in user_prompts.rules(said.text))
    return [f'"{clip(rule, 120)}"' for rule in rules if plain(rule) not in plain(task.goal)]


def news(before: Bundle, after: Bundle) -> list[Json]:
    """Return a row for each change that a person would want to hear of."""
    pairs = [(before.tasks.get(id, SharedTask()), task) for id, task in after.tasks.items()]
    pairs.append((SharedTask(notes=before.memory), SharedTask(notes=after.memory)))
    rows = [row for old, new in pairs if old.notes != new.notes for row in _changes(old, new)]
    deleted = (task for id, task in before.tasks.items() if id not in after.tasks)
    return rows + [_row(task.name, "deleted", "task", "") for task in deleted]


def _changes(old: SharedTask, new: SharedTask) -> Iterator[Json]:
    then, now = (NotesFile(side.notes, new.name, new.name, str).task for side in (old, new))
    if new.name and not old.notes:
        yield _row(new.name, "finished" if now.header.finished else "new", "task", now.goal)
        return
    if bool(now.header.finished) != bool(then.header.finished):
        yield _row(new.name, "finished" if now.header.finished else "reopened", "task", now.outcome)
    for field in FIELDS:
        if field != "outcome" and getattr(now, field) != getattr(then, field):
            yield _row(new.name, "changed", field.replace("_", " "), getattr(now, field))
    yield from _entry_changes(new.name, then.entries, now.entries)


def _entry_changes(task: str, then: list[Entry], now: list[Entry]) -> Iterator[Json]:
    unmatched = {entry.id: entry for entry in then}
    for entry in now:
        was = unmatched.pop(entry.id, None)
        was_resolved = was is not None and was.resolved
        if entry.resolved and not was_resolved:
            change = "cancelled" if entry.is_cancelled else "resolved"
            yield _row(task, change, entry.kind, entry.text)
        elif was_resolved and not entry.resolved:
            yield _row(task, "reopened", entry.kind, entry.text)
        elif not was or (was.text, was.why) != (entry.text, entry.why):
            yield _row(task, "changed" if was else "new", entry.kind, entry.text, entry.author)
    for entry in unmatched.values():
        if entry.kind != "next":  # a new next action says enough of the old one
            yield _row(task, "removed", entry.kind, "")  # its text may have been forgotten


def _row(task: str, change: str, kind: str, text: str, author: str = "") -> Json:
    return {
        "task": task or None,
        "change": change,
        "kind": kind,
        "text": text,
        "author": author or None,
    }


def describe(rows: list[Json]) -> list[str]:
    lines = []
    for row in rows[:MOST_LINES]:
        line = f"- {row['task'] or 'Project memory'}, {row['change']} {row['kind']}"
        if row["text"]:
            line += f": {clip(row['text'], 200)}"
        if row["author"]:
            line += f" (by {clip(row['author'], 60)})"
        lines.append(line)
    if len(rows) > MOST_LINES:
        lines.append(f"- and {len(rows) - MOST_LINES:,} more")
    return lines
