"""Choose and word the jobs: those of the work in hand, and the live ones of other work."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from onward.base import dates
from onward.base.job_states import DIED, ENDED, FAILED, LIVE, OVER, UNKNOWN
from onward.base.text import code, count, inline, listing, quoted
from onward.brief.budget import RankedLine
from onward.experiments import verdicts
from onward.jobs.job_list import is_stale
from onward.language.scheduler_answers import GONE, IDS, SUBMISSION, can_be_asked
from onward.model import Job, Rank

SECTION = "Jobs"
STATES = {
    FAILED: "FAILED",
    DIED: "DIED without a result",
    UNKNOWN: "cannot tell from here whether it runs",
}
ADVICE = "Launch no live job again. `onward jobs` asks how they stand, and takes their scores"
MOST_UNWATCHED, MOST_ENDED, MOST_OTHERS = 6, 2, 6
SUBMISSION_SECONDS = 2 * dates.DAY  # for as long, one that the ledger lacks is told of


def is_awaited(job: Job) -> bool:
    """Tell whether its row still waits for its result."""
    return bool(job.row and verdicts.is_under_way(job.row))


def is_news(job: Job, saved: str) -> bool:
    """Tell whether the work's own job belongs in its brief, after a checkpoint of that date."""
    if job.kind == SUBMISSION:
        return time.time() - dates.seconds(job.began) < SUBMISSION_SECONDS
    if job.state not in OVER:
        return not is_stale(job)
    if job.entry or is_awaited(job):
        return True
    if job.kind in IDS:  # it may have ended long before anybody heard of it
        return job.heard > saved or time.time() - dates.seconds(job.heard) < dates.DAY
    return bool(job.row) and job.heard > saved


def takes_resources(job: Job) -> bool:
    """Tell whether other work should hear of it. A server behind `&` concerns nobody else."""
    if job.kind == SUBMISSION or job.state in OVER or is_stale(job):
        return False
    if job.kind in IDS:
        return not job.detail.startswith(GONE)
    is_left_to_train = job.task and re.search(r"\b(?:nohup|tmux|screen|setsid)\b", job.command)
    return bool(job.state in LIVE or job.host or is_left_to_train)


def place(job: Job) -> str:
    """Return where it runs, as in `slurm:7100042 on login1`; nothing for a process here."""
    is_named = job.kind in (*IDS, SUBMISSION) or (job.handle and not job.handle.endswith(":"))
    handle = job.handle.removesuffix(":") if is_named else ""
    return " on ".join(filter(None, (handle, job.host)))


def state(job: Job) -> str:
    text = STATES.get(job.state, job.state) + (f" ({inline(job.detail, 80)})" if job.detail else "")
    if job.handle and job.heard:
        text += f", {'last heard of' if job.state == UNKNOWN else 'as of'} {dates.ago(job.heard)}"
    elif job.row and job.state in (ENDED, FAILED):
        text += f" {dates.ago(job.heard)}"
    elif job.row and job.began:
        text += f", begun {dates.ago(job.began)}"
    if job.handle and job.state == ENDED and is_awaited(job):
        text += ", and its score is not taken yet"
    return f"{text}.{_last_line(job)}"


def of_note(job: Job) -> str:
    """Return what follows the job's note, if more is known than the note says."""
    if not (job.handle or job.log or job.state != UNKNOWN or (job.entry and job.entry.process)):
        return ""
    return f" Now: {', '.join(filter(None, (inline(place(job)), state(job))))}"


def line(job: Job, twins: Sequence[Job] = ()) -> str:
    """Word a job, together with the others that the same command launched."""
    command, when = code(inline(job.command, 200)), dates.clock(job.began)
    where = inline(listing([place(one) for one in (job, *twins)], 8))
    if job.row:
        label = f"Experiment #{job.row.n} {inline(job.row.change, 90)}"
        about = ", ".join(filter(None, (where, job.command and code(inline(job.command, 80)))))
        return f"{label}{f' ({about})' if job.handle else ''}: {state(job)}"
    if job.entry:
        return f"{inline(job.entry.text, 200)} ({job.entry.id}){of_note(job)}"
    if job.kind == SUBMISSION:
        is_unanswered = job.state == UNKNOWN and not job.detail
        outcome = "its outcome is unknown" if is_unanswered else "do not send it again"
        return (
            f"Submitted at {when} with {command}; {'it FAILED' if job.state == FAILED else outcome}"
        )
    if job.kind in IDS:
        return f"{command} ({where if can_be_asked(job.handle) else job.id}): {state(job)}"
    outcome = "it was stopped" if job.state in OVER else "it may still be running"
    return f"Started {command} in the background at {when}; {outcome} ({job.id}).{_last_line(job)}"


def _last_line(job: Job) -> str:
    told = f" Its log's last line, of {dates.ago(job.written)}: {quoted(job.last_line)}"
    return told if job.last_line else ""


def tally(own: Sequence[Job], others: Sequence[Job] = ()) -> list[str]:
    """For the five lines. A run that has ended well is only a row, and a guess is left out."""
    states = Counter(
        job.state
        for job in own
        if job.entry or job.row or job.kind in IDS
        if job.entry or job.state != ENDED or is_awaited(job)
    )
    words = {UNKNOWN: "perhaps still running"}
    parts = [
        f"{count(number, 'job')} {words.get(state, state)}" for state, number in states.items()
    ]
    live = sum(job.state in LIVE for job in others)
    return [*parts, f"{count(live, 'job')} of other work under way"] if live else parts


def ranked(own: Sequence[Job], others: Sequence[Job]) -> Iterator[RankedLine]:
    """Yield the lines on the jobs, but for those that stand with their notes."""
    listed = [job for job in own if job.row or not job.entry]
    done = [job for job in listed if job.state == ENDED and not is_awaited(job)]
    unwatched = [job for job in listed if not job.row and job.kind not in IDS]
    left_out = {job.id for job in (*done[:-MOST_ENDED], *unwatched[:-MOST_UNWATCHED])}
    for at, (job, *twins) in enumerate(_grouped(job for job in listed if job.id not in left_out)):
        rank = Rank.RECENT if job in unwatched else Rank.STANDING
        if job in done:
            rank = Rank.DETAIL
        has_result = job in done and job.row and job.row.metrics
        text = line(job._replace(last_line="") if has_result or twins else job, twins)
        urgency = -at if job in unwatched else at + len(listed) * (job.state in OVER)
        yield RankedLine(SECTION, "job", [(rank, text)], urgency)
    for at, text in enumerate(of_others(others)):
        yield RankedLine(
            SECTION, "job of other work", [(Rank.STANDING if at < 2 else Rank.DETAIL, text)], at
        )
    if any(can_be_asked(job.handle) and (job.state not in OVER or is_awaited(job)) for job in own):
        yield RankedLine(SECTION, "hint", [(Rank.STANDING, ADVICE)])


def of_others(jobs: Sequence[Job]) -> list[str]:
    groups = _grouped(reversed(jobs))
    lines = []
    for job, *twins in groups[:MOST_OTHERS]:
        whose = f"Of the task {inline(job.task, 60)}" if job.task else "Of another conversation"
        lines.append(f"{whose}: {line(job._replace(last_line='', log=''), twins)}")
    if more := len(groups[MOST_OTHERS:]):
        lines.append(f"{count(more, 'more job')} of other work: `onward jobs`")
    return lines


def _grouped(jobs: Iterable[Job]) -> list[list[Job]]:
    """Put together the jobs in one state that one command launched."""
    groups: dict[object, list[Job]] = {}
    for job in jobs:
        launch = job.command, job.began, job.state, job.detail
        owner = job.task, job.row and job.row.id, job.entry and job.entry.id
        groups.setdefault((owner, launch if can_be_asked(job.handle) else job.id), []).append(job)
    return list(groups.values())
