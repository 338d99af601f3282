"""Begin a task, with whatever the conversation has done towards it."""

from onward.automem import outbox
from onward.base.text import count
from onward.brief.json_form import related_json
from onward.brief.wording import learnt_elsewhere
from onward.conversations import task_activity
from onward.hosts import table
from onward.model import Entry, Header
from onward.search.related_lessons import related
from onward.tasks import lessons
from onward.workspace import user_input
from onward.workspace.new_task import adoptable, create, scope_of
from onward.workspace.workspace import Reply, Workspace


def start(
    workspace: Workspace,
    goal: str,
    *,
    name: str | None = None,
    dir: str | None = None,
    done_when: str = "",
    out_of_scope: str = "",
) -> Reply:
    fields = {
        "goal": user_input.required(workspace, goal, "the goal"),
        "done_when": user_input.clean(workspace, done_when, "--done-when"),
        "out_of_scope": user_input.clean(workspace, out_of_scope, "--out-of-scope"),
    }
    name = workspace.task_name if name is None else name
    scope = scope_of(workspace, dir)
    with workspace.store.lock():
        adopted = adoptable(workspace)
        header = create(workspace, fields, name, scope, adopted)
    work = task_activity.merged(adopted)
    text = f"Started {header.name}" + (f", for the files under {scope}/." if scope else ".")
    if work.prompts or work.edits:
        requests, edits = count(len(work.prompts), "prompt"), count(len(work.edits), "edited file")
        text += f" It includes the work so far in {table.title(work.key)}: {requests}, {edits}."
    earlier, problems = _learnt_before(workspace, header)
    lines = [text]
    if earlier:
        lines += ["Learnt in other tasks:", *(f"- {learnt_elsewhere(entry)}" for entry in earlier)]
    data = {
        "id": header.id,
        "name": header.name,
        "task": header.name,
        "goal": fields["goal"],
        "related": [related_json(entry) for entry in earlier],
    }
    return Reply("\n".join(lines), data, warnings=problems)


def _learnt_before(workspace: Workspace, header: Header) -> tuple[list[Entry], list[str]]:
    """Return the lessons, from here and from AutoMem, that bear on the goal, and what failed."""
    task = workspace.store.load(header.name)
    local = lessons.bearing_on(
        workspace, task, lessons.neighbours(workspace, task, every_open=True)
    )
    rows, problems = outbox.recalled(workspace, task.goal, 10)
    known = {entry.text for entry in (*local, *workspace.shared_entries())}
    remote = [
        Entry(row["id"], "lesson", row["text"], row["why"] or "", "automem", row["date"] or "")
        for row in rows
        if row["text"] not in known
    ]
    # A server with vectors returns its nearest memories, however far they are.
    return [*local, *related(task.goal, remote, least=0.5)], problems
