"""Find an entry, a check or the user's words by their id, and mark them as over."""

from collections.abc import Sequence

from onward.base import dates
from onward.base.text import capitalised, clip, listing
from onward.errors import OnwardError, UsageError
from onward.model import CANCELLED, Check, Entry, Said, Task
from onward.store.notes_folder import PROJECT
from onward.tasks import match_steps
from onward.verify.checks import with_seen_runs
from onward.workspace.workspace import Workspace


def resolve_ids(
    workspace: Workspace, task: Task, ids: Sequence[str], why: str = ""
) -> dict[str, str]:
    """Resolve each id, and return what was done, by full id. One wrong id changes nothing."""
    if not ids:
        return {}
    shared = workspace.project_and_learnt()
    records = [find_record(workspace, task, shared, id.strip().lower()) for id in ids]
    reason = f" Why: {why}" if why else ""
    done = {}
    for record in records:
        if isinstance(record, Entry):
            what = _resolve_entry(workspace, task, record, why, is_shared=record in shared)
        elif isinstance(record, Check):
            task.marks[record.id] = dates.now()
            task.checks = [check for check in task.checks if check.id != record.id]
            what = f"retired the check {record.command}"
        else:
            task.marks[record.id] = dates.now()
            what = f"dismissed the user's words {record.id}"  # which must stay off the timeline
        workspace.log(task, "resolve", capitalised(what) + reason)
        done[record.id] = what
    return done


def _resolve_entry(
    workspace: Workspace, task: Task, entry: Entry, why: str, *, is_shared: bool
) -> str:
    what = f"{entry.kind} {entry.id}: {clip(entry.text, 200)}"
    if entry.resolved:
        return f"already resolved {what}"
    resolved = entry._replace(resolved=True, resolved_at=dates.now(), resolution=why)
    if entry.learnt_from:
        with workspace.learnt.edit() as learnt:
            learnt.put(resolved)
        what = f"the learnt {entry.kind} {entry.id}"  # whose text must stay off the timeline
    elif is_shared:
        with workspace.store.edit(PROJECT) as memory:
            memory.put(resolved)
    if any(copy.id == entry.id for copy in task.entries):  # both hold it, once it was carried
        task.put(resolved._replace(origin=""))
    return f"{CANCELLED if resolved.is_cancelled else 'resolved'} {what}"


def find_record(
    workspace: Workspace, task: Task, shared: Sequence[Entry], prefix: str
) -> Entry | Check | Said:
    """Find a record by the start of its id, an entry by its text, or a step by some words."""
    if not prefix:
        raise UsageError("an id is empty")
    records: list[Entry | Check | Said] = [*task.entries, *shared, *task.checks]
    if task.name and not any(record.id == prefix for record in records):
        from onward.workspace import task_work  # loads the conversations

        seen = task_work.activity(workspace, task)
        records += [*seen.said, *with_seen_runs(task, seen.whole, None)]
    matches = {record.id: record for record in records if record.id.startswith(prefix)}
    if not matches:
        matches = {entry.id: entry for entry in task.open_entries() if entry.text.lower() == prefix}
    if not matches and " " in prefix:
        matches = {step.id: step for step in match_steps.meant(task, prefix)[:1]}
    if len(matches) == 1:
        return matches.popitem()[1]
    if matches:
        raise OnwardError(f"{prefix} could mean {listing(list(matches), 5)}: give more of the id")
    raise OnwardError(
        f"nothing in {task.name} has the id {clip(prefix, 40)}: `onward show` lists the ids"
    )
