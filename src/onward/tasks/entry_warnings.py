"""What whoever has just noted an entry should know: places that are not there, and rival rules."""

from onward.base.text import clip
from onward.model import Entry, Task
from onward.tasks import add_entry
from onward.verify import anchors
from onward.workspace.workspace import Workspace

MOST_RIVALS = 3


def on(workspace: Workspace, task: Task, entry: Entry) -> list[str]:
    folders = add_entry.folders(workspace, task.header)
    absent = anchors.absent(entry.text, workspace.root, folders, task.header.dir)
    lines = [f"Not there, so it will not be checked: {clip(each, 200)}" for each in absent]
    if entry.kind == "rule" and (rivals := _rivals(workspace, task, entry)):
        lines.append("These rules stand too. Retire one that no longer holds: `onward resolve ID`.")
        lines += [f"- {clip(rule.text, 300)} ({rule.id})" for rule in rivals[:MOST_RIVALS]]
    return lines


def _rivals(workspace: Workspace, task: Task, new: Entry) -> list[Entry]:
    every = {e.id: e for e in (*task.entries, *workspace.shared_entries()) if e.id != new.id}
    rules = [e for e in every.values() if e.kind == "rule" and not e.resolved]
    if not rules:
        return []
    from onward.search.related_lessons import related  # with SQLite

    marks = {*new.match, *(anchor.path for anchor in new.anchors)}
    sharing = [e for e in rules if not marks.isdisjoint([*e.match, *(a.path for a in e.anchors)])]
    return list({e.id: e for e in (*sharing, *related(new.text, rules, least=0.5))}.values())
