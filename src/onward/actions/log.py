"""Print a task's timeline."""

from onward.base import dates
from onward.base.text import inline, one_line
from onward.hosts import table
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace


def log(workspace: Workspace, limit: int | None = None) -> Reply:
    """List the events, the oldest first; with `limit`, only that many of the latest."""
    task = workspace.store.load(task_choice.choose_to_read(workspace).name)
    events = workspace.store.events(task)
    if limit:
        events = events[-limit:]
    lines = [f"# {inline(task.name)} · timeline"]
    if workspace.store.committed.path_of(f"tasks/{task.name}/timeline.md"):
        lines.append("It is committed, so its lines may have come with the repository.")
    for event in events:
        origin = (dates.local(event.date, dates.MINUTE), table.title(event.conversation))
        lines.append(f"- {', '.join(filter(None, origin))}: {one_line(event.text)}")
    data = {"task": task.name, "events": [event._asdict() for event in events]}
    return Reply("\n".join(lines), data)
