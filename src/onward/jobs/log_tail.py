"""A job's log files, and the last line that it wrote."""

import os
from contextlib import suppress

from onward.base import dates
from onward.base.text import clip
from onward.experiments import job_logs
from onward.model import Job
from onward.store.notes_folder import Store

TAIL_BYTES = 8_000
CLOCK_SLACK = 60  # seconds, by which a log may seem older than its job


def log_files(job: Job) -> list[str]:
    """Return the logs that the job has written, whether or not they may be read."""
    id = job.handle_id
    paths = job_logs.matching(job.log, id) if id.isdecimal() and "%" in job.log else [job.log]
    since = dates.seconds(job.began) - CLOCK_SLACK if job.handle and not job.entry else 0
    return [path for path in paths if os.path.isfile(path) and os.path.getmtime(path) >= since]


def with_log(store: Store, job: Job) -> Job:
    """Return the job with its log's path, last line and time; or with none, if none may be read."""
    is_own_log = job.row and not job.handle  # which Onward itself has written
    owner = store if job.root in ("", store.root) else Store(job.root)
    paths = [path for path in log_files(job) if is_own_log or job_logs.may_read(owner, path)]
    for path in paths[-1:]:
        with suppress(OSError), open(path, "rb") as file:
            file.seek(max(os.path.getsize(path) - TAIL_BYTES, 0))
            lines = store.scrub(file.read(TAIL_BYTES).decode(errors="replace")).split("\n")
            last_line = next((line for line in reversed(lines) if line.strip()), "")
            written = dates.stamp(os.path.getmtime(path))
            return job._replace(log=path, last_line=clip(last_line, 200), written=written)
    return job._replace(log="")
