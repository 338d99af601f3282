"""Tell when a row, a note and a launch in a transcript speak of one job."""

import os
import re
from collections.abc import Iterable

from onward.base import dates
from onward.language.job_commands import PROCESS
from onward.language.scheduler_answers import SLURM, SUBMISSION, can_be_asked
from onward.model import Entry, Experiment, Job

SAME_SUBMISSION_SECONDS = 600  # apart, where there is no ref to tell


def is_on_a_row(seen: Job, of_rows: Iterable[Job], rows: Iterable[Experiment]) -> bool:
    if seen.kind == SUBMISSION:
        return any(_is_same_submission(seen, row) for row in rows if row.submission)
    if seen.kind == SLURM:
        return can_be_asked(seen.handle) and any(seen.handle in row.jobs for row in rows)
    later = (job for job in of_rows if job.began >= seen.began)  # a kernel is pushed many times
    return can_be_asked(seen.handle) and any(job.handle == seen.handle for job in later)


def _is_same_submission(seen: Job, row: Experiment) -> bool:
    ref = seen.handle_id
    if ref and row.submission.get("ref"):
        return ref == row.submission["ref"]
    hides_file = "$" in seen.command or "kaggle " not in seen.command
    sent = dates.seconds(row.params.get("submitted", row.date))
    is_then = abs(sent - dates.seconds(seen.began)) < SAME_SUBMISSION_SECONDS
    return is_then and (hides_file or row.submission.get("file", "\0") in seen.command)


def with_note(
    noted: Job, entry: Entry, own: list[Job], seen: list[Job]
) -> tuple[list[Job], list[Job]]:
    """Join a note to the job that it names, or add it. A resolved one takes a seen job away."""
    earlier = [job for job in seen if not entry.resolved or job.began <= entry.resolved_at]
    launch = next((job for job in reversed(earlier) if _is_named(job, entry)), None)
    seen = [job for job in seen if job is not launch]
    if entry.resolved:
        return own, seen
    for at, job in enumerate(own):
        if job.row and not job.entry and job.handle and _is_named(job, entry):
            return [*own[:at], job._replace(entry=entry), *own[at + 1 :]], seen
    if launch and noted.heard:
        noted = launch._replace(id=noted.id, entry=entry, log=noted.log or launch.log)
    return [*own, noted], seen


def _is_named(job: Job, entry: Entry) -> bool:
    """Tell whether the note is of this job: by its handle, its id, its process or its log."""
    id = job.handle_id
    if entry.job:
        return job.handle == entry.job
    if job.kind == PROCESS and entry.log and os.path.basename(entry.log) in job.command:
        return True
    if job.kind == PROCESS and id and entry.process.partition(" ")[0] == id:
        return True
    is_telling = len(id) > 3 and (can_be_asked(job.handle) or id.isdecimal())
    return is_telling and bool(re.search(rf"(?<![\w.]){re.escape(id)}(?!\w)", entry.text))
