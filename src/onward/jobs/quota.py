"""What has gone to a task's competition, from that task, from others and past the ledger."""

import re
from collections.abc import Iterator, Sequence

from onward.experiments import ledger_file, submissions
from onward.language.scheduler_answers import SUBMISSION
from onward.model import Job, Ledger
from onward.store.notes_folder import Store


def other_ledgers(store: Store, task: str, ledger: Ledger) -> Iterator[Ledger]:
    """Yield the ledgers of the other tasks that are in the same competition."""
    if competition := submissions.competition(ledger):
        for name in (name for name in store.task_names() if name != task):
            if submissions.competition(other := ledger_file.try_load(store, name)) == competition:
                yield other


def used_today(store: Store, task: str, ledger: Ledger, jobs: Sequence[Job]) -> int:
    """Count today's submissions. A row that is only marked as submitted is one that was seen."""
    rows = [
        row
        for one in (ledger, *other_ledgers(store, task, ledger))
        for row in submissions.today(one)
    ]
    seen = sum(
        submissions.is_of_today(job.began) and _is_to(job, task, submissions.competition(ledger))
        for job in jobs
        if job.kind == SUBMISSION
    )
    return len(rows) + max(seen - sum(not row.submission for row in rows), 0)


def _is_to(job: Job, task: str, competition: str) -> bool:
    """Tell whether a submission went to this competition: by its command, or else by its task."""
    if competition and "kaggle " in job.command and "$" not in job.command:
        return competition in re.split(r"[^\w-]+", job.command)
    return job.task == task
