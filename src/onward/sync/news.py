"""What a sync means for people: the code that stays behind, and the entries that have come."""

from collections.abc import Iterator

from onward.base.text import clip, count, listing, plain
from onward.conversations import user_words
from onward.language import prompts
from onward.model import Json, Task
from onward.notefiles.task_file import FIELDS, NotesFile
from onward.repo import git_status
from onward.sync.bundle import Bundle, SharedTask
from onward.verify import drift
from onward.workspace.workspace import Workspace

MOST_LINES = 30


def left_behind(workspace: Workspace) -> Iterator[str]:
    for header in workspace.open_tasks():
        task, parts = workspace.store.try_load(header.name), []
        ahead = header.branch and git_status.unpushed(workspace.root, f"refs/heads/{header.branch}")
        parts += [f"{count(ahead, 'commit')} on {header.branch} not pushed"] if ahead else []
        if task and header.branch == workspace.branch:
            tree = workspace.tree(task)
            own = [path for path, id in tree.dirty.items() if task.baseline.dirty.get(path) != id]
            parts += [f"uncommitted work on {listing(own, 5)}"] * bool(own)
            stashes = drift.git_state(tree, header, task.baseline).stashes
            parts += [f"work in {listing(stashes, 3)}"] * bool(stashes)
        if parts:
            what = "; ".join(parts)
            yield f"Code does not go with the notes. Of {header.name}, still here: {what}."
        if task and (said := _unfiled_rules(workspace, task)):
            yield (
                f"Rules that were only said are not sent. Of {header.name}, not yet filed: "
                f"{listing(said, 3)}. To share one: onward note rule TEXT --quote WORDS"
            )


def _unfiled_rules(workspace: Workspace, task: Task) -> list[str]:
    entries = [*task.entries, *workspace.shared_entries()]
    left = user_words.unfiled(workspace.activity(task).said, task, entries)
    rules = (rule for said in left for rule in prompts.rules(said.text))
    return [f'"{clip(rule, 120)}"' for rule in rules if plain(rule) not in plain(task.goal)]


def news(before: Bundle, after: Bundle) -> list[Json]:
    pairs = [(before.tasks.get(id, SharedTask()), task) for id, task in after.tasks.items()]
    pairs.append((SharedTask(notes=before.memory), SharedTask(notes=after.memory)))
    gone = (task for id, task in before.tasks.items() if id not in after.tasks)
    return [
        *(row for old, new in pairs if old.notes != new.notes for row in _changes(old, new)),
        *(_row(task.name, "deleted", "task", "") for task in gone),
    ]


def _changes(old: SharedTask, new: SharedTask) -> Iterator[Json]:
    then, now = (NotesFile(each.notes, new.name, new.name, str).task for each in (old, new))
    if new.name and not old.notes:
        yield _row(new.name, "finished" if now.header.finished else "new", "task", now.goal)
        return
    if bool(now.header.finished) != bool(then.header.finished):
        yield _row(new.name, "finished" if now.header.finished else "reopened", "task", now.outcome)
    for field in FIELDS:
        if (text := getattr(now, field)) != getattr(then, field) and field != "outcome":
            yield _row(new.name, "changed", field.replace("_", " "), text)
    known = {entry.id: entry for entry in then.entries}
    for entry in now.entries:
        was = known.pop(entry.id, None)
        if entry.resolved != bool(was and was.resolved):
            change = (
                "cancelled" if entry.is_cancelled else "resolved" if entry.resolved else "reopened"
            )
            yield _row(new.name, change, entry.kind, entry.text)
        elif not was or (was.text, was.why) != (entry.text, entry.why):
            yield _row(new.name, "changed" if was else "new", entry.kind, entry.text, entry.author)
    # Without its text, which may have been forgotten. A new next action says enough of the old.
    yield from (_row(new.name, "removed", e.kind, "") for e in known.values() if e.kind != "next")


def _row(task: str, change: str, kind: str, text: str, author: str = "") -> Json:
    return {
        "task": task or None,
        "change": change,
        "kind": kind,
        "text": text,
        "author": author or None,
    }


def describe(rows: list[Json]) -> list[str]:
    lines = [
        f"- {row['task'] or 'Project memory'}, {row['change']} {row['kind']}"
        + f": {clip(row['text'], 200)}" * bool(row["text"])
        + f" (by {clip(row['author'] or '', 60)})" * bool(row["author"])
        for row in rows[:MOST_LINES]
    ]
    return lines + [f"- and {len(rows) - MOST_LINES:,} more"] * (len(rows) > MOST_LINES)
