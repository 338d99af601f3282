"""Print a task's timeline."""

from onward.base import dates
from onward.base.text import inline, one_line
from onward.hosts import table
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace


def log(workspace: Workspace, limit: int | None = None) -> Reply:
    """The timeline, the oldest first; with `limit`, only that many of the latest events."""
    task = workspace.store.load(task_choice.choose_to_read(workspace).name)
    events = workspace.store.events(task)[-(limit or 0) :]
    lines = [f"# {inline(task.name)} · timeline"]
    is_committed = workspace.store.committed.path_of(f"tasks/{task.name}/timeline.md")
    lines += (
        ["It is committed, so its lines may have come with the repository."] if is_committed else []
    )
    for event in events:
        origin = (dates.local(event.date, dates.MINUTE), table.title(event.conversation))
        lines.append(f"- {', '.join(filter(None, origin))}: {one_line(event.text)}")
    return Reply(
        "\n".join(lines), {"task": task.name, "events": [event._asdict() for event in events]}
    )
