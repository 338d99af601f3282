"""The one list of a project's jobs, from its tasks' files and its transcripts. It asks nobody."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence

from onward.base import dates, fs, job_states
from onward.base.job_states import UNKNOWN
from onward.conversations.turn_types import Conversation, ToolCall
from onward.errors import OnwardError
from onward.experiments import ledger_file, verdicts
from onward.jobs import remembered, same_job, saved_jobs, seen_jobs
from onward.language.scheduler_answers import SUBMISSION, can_be_asked
from onward.model import Entry, Header, Job, Ledger, Task
from onward.store.notes_folder import Store
from onward.store.takes import Take
from onward.workspace import task_work
from onward.workspace.workspace import Workspace

WEEK = 7 * dates.DAY  # without news, after which a job's state is no longer taken for known
MOST_FINISHED = 10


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


def present_verdicts(workspace: Workspace, ledger: Ledger) -> dict[str, str]:
    """Return, by a row's id, what to show for a "running" or "scheduled" that may not hold.

    A run that is killed cannot write its own end into the ledger.
    """
    rows = list(filter(verdicts.is_under_way, ledger.rows))
    listed = gather(workspace) if any(row.jobs for row in rows) else []
    found = {}
    for row in rows:
        jobs = [job for job in listed if job.row and job.row.id == row.id]
        states = {job.state for job in jobs or saved_jobs.of_row(workspace.store, row)}
        if UNKNOWN in states:
            found[row.id] = f"last known as {row.verdict}"
        elif states and states.isdisjoint(job_states.LIVE):
            found[row.id] = ", ".join(sorted(states))
    return found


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
    for store, header in _with_possible_jobs(tasks):
        given = loaded.get(header.name) if store is workspace.store else None
        notes, ledger = (given[0].entries, given[1]) if given else _load(store, header, bool(seen))
        own = list(saved_jobs.of_ledger(store, ledger))
        seen = [job for job in seen if not same_job.is_on_a_row(job, own, ledger.rows)]
        for entry in (entry for entry in notes if entry.kind == "waiting"):
            own, seen = same_job.with_note(saved_jobs.of_note(store, entry), entry, own, seen)
        saved += [job._replace(task=header.name, root=store.root) for job in own]

    runs = [job for job in saved if job.row and can_be_asked(job.handle)]
    news = seen_jobs.News((call for _, call in calls), remembered.answers(stores), runs)
    dismissed = remembered.dismissed(stores)
    jobs = [news.applied(job) for job in (*saved, *seen) if job.id not in dismissed]
    return sorted(map(unknown_if_stale, jobs), key=lambda job: job.began)


def _with_possible_jobs(tasks: Sequence[tuple[Store, Header]]) -> list[tuple[Store, Header]]:
    """Return the open tasks, and the last few that were finished this week."""
    since = dates.stamp(time.time() - WEEK)
    finished = sorted((t for t in tasks if t[1].finished > since), key=lambda t: t[1].finished)
    return [*(task for task in tasks if not task[1].finished), *finished[-MOST_FINISHED:]]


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
    ledger = Ledger()
    if table and (has_runs or is_any_seen):
        ledger = ledger_file.try_load(store, header.name)
    return task.entries if task else [], ledger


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
