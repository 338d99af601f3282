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


class Resolution:
    """Looks every id up first, so that one wrong id changes nothing."""

    def __init__(self, workspace: Workspace, task: Task, ids: Sequence[str], why: str = "") -> None:
        self._workspace, self._task, self._why = workspace, task, why
        self._shared = workspace.project_entries() if ids else []
        self._records = [
            find_record(workspace, task, self._shared, id.strip().lower()) for id in ids
        ]

    def apply(self) -> dict[str, str]:
        """What was done, by id."""
        task, done = self._task, {}
        for record in self._records:
            if isinstance(record, Entry):
                done[record.id] = self._resolve_entry(record)
            else:
                task.marks[record.id] = dates.now()
                task.checks = [check for check in task.checks if check.id != record.id]
                # The user's words stay in local/, so the timeline names only their id.
                what = (
                    f"retired the check {record.command}"
                    if isinstance(record, Check)
                    else f"dismissed the user's words {record.id}"
                )
                done[record.id] = what
            reason = f" Why: {self._why}" if self._why else ""
            self._workspace.log(task, "resolve", capitalised(done[record.id]) + reason)
        return done

    def _resolve_entry(self, entry: Entry) -> str:
        what = f"{entry.kind} {entry.id}: {clip(entry.text, 200)}"
        if entry.resolved:
            return f"already resolved {what}"
        resolved = entry._replace(resolved=True, resolved_at=dates.now(), resolution=self._why)
        if entry in self._shared:
            with self._workspace.store.edit(PROJECT) as memory:
                memory.put(resolved)
        if any(own.id == entry.id for own in self._task.entries):  # both, once it was carried
            self._task.put(resolved._replace(origin=""))
        return f"{CANCELLED if resolved.is_cancelled else 'resolved'} {what}"


def find_record(
    workspace: Workspace, task: Task, shared: Sequence[Entry], prefix: str
) -> Entry | Check | Said:
    if not prefix:
        raise UsageError("an id is empty")
    records: list[Entry | Check | Said] = [*task.entries, *shared, *task.checks]
    if task.name and not any(record.id == prefix for record in records):
        seen = workspace.activity(task)
        records += [*seen.said, *with_seen_runs(task, seen.whole, None)]
    matches = {record.id: record for record in records if record.id.startswith(prefix)}
    matches = matches or {e.id: e for e in task.open_entries() if e.text.lower() == prefix}
    matches = matches or {e.id: e for e in match_steps.meant(task, prefix)[:1] if " " in prefix}
    if len(matches) == 1:
        return matches.popitem()[1]
    if matches:
        raise OnwardError(f"{prefix} could mean {listing(list(matches), 5)}: give more of the id")
    raise OnwardError(
        f"nothing in {task.name} has the id {clip(prefix, 40)}: `onward show` lists the ids"
    )
