"""The one list of a project's jobs, from its tasks' files and its transcripts. It asks nobody."""

import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from onward.base import dates, fs, job_states
from onward.base.job_states import UNKNOWN
from onward.base.text import clip
from onward.conversations.turn_types import Conversation, ToolCall
from onward.errors import OnwardError
from onward.experiments import job_logs, ledger_file
from onward.jobs import remembered, saved_jobs, seen_jobs
from onward.language.job_commands import PROCESS
from onward.language.scheduler_answers import SLURM, SUBMISSION, can_be_asked
from onward.model import Entry, Experiment, Header, Job, Ledger, Task
from onward.store.notes_folder import Store
from onward.store.takes import Take
from onward.workspace import task_work
from onward.workspace.workspace import Workspace

WEEK = 7 * dates.DAY  # without news, after which a job's state is no longer taken for known
TAIL_BYTES = 8_000
CLOCK_SLACK = 60  # seconds, by which a log may seem older than its job
SAME_SUBMISSION_SECONDS = 600


def every(workspace: Workspace) -> list[Job]:
    """Return the jobs of every task, also where only evidence ties a conversation to one."""
    jobs = gather(workspace)
    for header in workspace.open_tasks():
        if any(not job.task for job in jobs) and (task := workspace.store.try_load(header.name)):
            launched = launch_dates(task_work.activity(workspace, task).whole)
            jobs = [
                job._replace(task=task.name) if not job.task and job.began in launched else job
                for job in jobs
            ]
    return jobs


def of_conversation(conversation: Conversation) -> list[Job]:
    """Return the jobs as one conversation of another project tells of them."""
    calls = _job_calls(conversation)
    seen = seen_jobs.latest_of_each(job for call in calls for job in seen_jobs.launches(call))
    news = seen_jobs.News(calls, ())
    return [unknown_if_stale(news.applied(job))._replace(log="") for job in seen]


def launch_dates(conversation: Conversation) -> set[str]:
    return {call.date for call in _job_calls(conversation)}


def gather(
    workspace: Workspace,
    shown: Conversation | None = None,
    loaded: Mapping[str, tuple[Task, Ledger]] = {},
) -> list[Job]:
    """Return the jobs, the oldest first.

    `shown` is a conversation that the record may lack, and `loaded` are tasks of this work tree.
    """
    stores = [workspace.store, *(s for s in workspace.other_stores if not s.is_removed)]
    calls = workspace.transcripts.job_commands(time.time() - remembered.KEPT_SECONDS)
    recorded = {(call.date, call.text) for _, call in calls}
    if shown:
        calls += [(shown.key, c) for c in _job_calls(shown) if (c.date, c.text) not in recorded]
    tasks = [(store, header) for store in stores for header in store.headers()]
    seen = seen_jobs.latest_of_each(_launches(workspace, calls, tasks))

    saved: list[Job] = []
    for store, header in tasks:
        if header.finished and time.time() - dates.seconds(header.finished) > WEEK:
            continue
        given = loaded.get(header.name) if store is workspace.store else None
        notes, ledger = (given[0].entries, given[1]) if given else _load(store, header, bool(seen))
        own = list(saved_jobs.of_ledger(store, ledger))
        seen = [job for job in seen if not _is_on_a_row(job, own, ledger.rows)]
        for entry in (entry for entry in notes if entry.kind == "waiting"):
            own, seen = _with_note(saved_jobs.of_note(store, entry), entry, own, seen)
        saved += [job._replace(task=header.name, root=store.root) for job in own]

    runs = [job for job in saved if job.row and can_be_asked(job.handle)]
    news = seen_jobs.News((call for _, call in calls), remembered.answers(stores), runs)
    dismissed = remembered.dismissed(stores)
    jobs = [news.applied(job) for job in (*saved, *seen) if job.id not in dismissed]
    return sorted(map(unknown_if_stale, jobs), key=lambda job: job.began)


def _job_calls(conversation: Conversation) -> list[ToolCall]:
    return [call for call in conversation.commands if call.address or call.is_detached]


def _launches(
    workspace: Workspace,
    calls: Sequence[tuple[str, ToolCall]],
    tasks: Sequence[tuple[Store, Header]],
) -> Iterator[Job]:
    """Yield each launch, with the task that its conversation had taken up by then."""
    by_id = {header.id: (header.name, store.root) for store, header in tasks if header.id}
    takes: dict[str, list[Take]] = {}
    for key, call in sorted(calls, key=lambda pair: pair[1].date):
        for job in seen_jobs.launches(call):
            if key not in takes:
                takes[key] = workspace.transcripts.takes_of(key)
            name, root = by_id.get(_task_at(takes[key], call.date), ("", workspace.root))
            yield job._replace(task=name, root=root)


def _task_at(takes: Sequence[Take], date: str) -> str:
    before = [take.task for take in takes if take.date <= date]
    following = next((take for take in takes if take.date > date), Take())
    return "".join(before[-1:]) or (following.task if following.adopted else "")


def _load(store: Store, header: Header, is_any_seen: bool) -> tuple[list[Entry], Ledger]:
    """Load what of a task may name a job. Most tasks have none, and a look at the bytes tells."""
    try:
        folder = store.path("tasks", header.name)
    except OnwardError:  # a link, which whatever loads that task reports
        return [], Ledger()
    has_notes = re.search(rb"(?im)^#+ *waiting|\0", fs.read_bytes(f"{folder}/task.md"))
    task = store.try_load(header.name) if has_notes else None
    table = fs.read_bytes(f"{folder}/experiments.md")
    has_runs = fs.names_in(store.path("local", "runs")) or re.search(rb"running|Jobs", table)
    is_wanted = table and (has_runs or is_any_seen)
    return task.entries if task else [], ledger_file.try_load(
        store, header.name
    ) if is_wanted else Ledger()


def _is_on_a_row(seen: Job, of_rows: Iterable[Job], rows: Iterable[Experiment]) -> bool:
    if seen.kind == SUBMISSION:
        return any(_is_same_submission(seen, row) for row in rows if row.submission)
    if seen.kind == SLURM:
        return can_be_asked(seen.handle) and any(seen.handle in row.jobs for row in rows)
    later = (job for job in of_rows if job.began >= seen.began)  # a kernel is pushed many times
    return can_be_asked(seen.handle) and any(job.handle == seen.handle for job in later)


def _is_same_submission(seen: Job, row: Experiment) -> bool:
    ref = seen.handle.partition(":")[2]
    if ref and row.submission.get("ref"):
        return ref == row.submission["ref"]
    hides_file = "$" in seen.command or "kaggle " not in seen.command
    sent = dates.seconds(row.params.get("submitted", row.date))
    is_then = abs(sent - dates.seconds(seen.began)) < SAME_SUBMISSION_SECONDS
    return is_then and (hides_file or row.submission.get("file", "\0") in seen.command)


def _with_note(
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
    id = job.handle.partition(":")[2]
    if entry.job:
        return job.handle == entry.job
    if job.kind == PROCESS and entry.log and os.path.basename(entry.log) in job.command:
        return True
    if job.kind == PROCESS and id and entry.process.partition(" ")[0] == id:
        return True
    is_telling = len(id) > 3 and (can_be_asked(job.handle) or id.isdecimal())
    return is_telling and bool(re.search(rf"(?<![\w.]){re.escape(id)}(?!\w)", entry.text))


def is_stale(job: Job) -> bool:
    """Tell whether nobody has learnt its state for a week. A note that is still due never is."""
    if job.state in job_states.OVER or not dates.seconds(job.heard):
        return False
    deadlines = (job.entry.due, job.entry.until) if job.entry else ()
    last = max([dates.seconds(job.heard), *map(dates.seconds, deadlines)])
    return time.time() - last > WEEK


def unknown_if_stale(job: Job) -> Job:
    is_scored_by_now = job.kind == SUBMISSION and time.time() - dates.seconds(job.heard) > dates.DAY
    if job.state in job_states.LIVE and (is_stale(job) or is_scored_by_now):
        return job._replace(state=UNKNOWN, detail=f"it was {job.state}")
    return job


def log_files(job: Job) -> list[str]:
    """Return the logs that the job has written, whether or not they may be read."""
    id = job.handle.partition(":")[2]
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
