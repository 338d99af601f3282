"""Warn of a new entry's paths that do not exist, and of older rules that it may contradict."""

from onward.base.text import clip
from onward.model import Entry, Task
from onward.tasks import add_entry
from onward.verify import anchors
from onward.workspace.workspace import Workspace

MOST_RIVALS = 3


def on(workspace: Workspace, task: Task, entry: Entry) -> list[str]:
    """Return the lines of warning on an entry that has just been noted."""
    folders = add_entry.folders(workspace, task.header)
    absent = anchors.absent(entry.text, workspace.root, folders, task.header.dir)
    lines = [f"Not there, so it will not be checked: {clip(place, 200)}" for place in absent]
    if entry.kind == "rule" and (rivals := _rivals(workspace, task, entry)):
        lines.append("These rules stand too. Retire one that no longer holds: `onward resolve ID`.")
        lines += [f"- {clip(rule.text, 300)} ({rule.id})" for rule in rivals[:MOST_RIVALS]]
    return lines


def _rivals(workspace: Workspace, task: Task, new: Entry) -> list[Entry]:
    """Return the other standing rules that share a file, a --match text or many words with it."""
    entries = {entry.id: entry for entry in (*task.entries, *workspace.shared_entries())}
    rules = [e for e in entries.values() if e.kind == "rule" and not e.resolved and e.id != new.id]
    if not rules:
        return []
    from onward.search.related_lessons import related  # loads SQLite

    sharing = [rule for rule in rules if _subjects(rule) & _subjects(new)]
    rivals = {rule.id: rule for rule in (*sharing, *related(new.text, rules, least=0.5))}
    return list(rivals.values())


def _subjects(rule: Entry) -> set[str]:
    return {*rule.match, *(anchor.path for anchor in rule.anchors)}
