"""Word the jobs: runs, `waiting` notes, and what a transcript shows to have been started."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence

from onward.base import dates, processes
from onward.base.text import code, count, inline, quoted
from onward.brief.budget import RankedLine
from onward.conversations.turn_types import Conversation
from onward.experiments import run_state
from onward.language import shell
from onward.model import Job, Rank

SECTION = "Jobs"
STATES = {
    processes.RUNNING: "running",
    processes.ENDED: "ended",
    run_state.FAILED: "FAILED",
    run_state.DIED: "DIED without a result",
    processes.UNKNOWN: "cannot tell from here whether it runs",
}
MOST_SEEN, MOST_ENDED = 6, 2
LONGEST_JOB = 7 * dates.DAY  # after which one seen in a transcript is taken to be over
SEEN_SECONDS = 2 * dates.DAY  # before the conversation's end


def state(job: Job) -> str:
    text = STATES[job.state]
    if job.since:
        is_over = job.state in (processes.ENDED, run_state.FAILED)
        text += f"{'' if is_over else ', begun'} {dates.ago(job.since)}"
    if job.last_line:
        return f"{text}. Its log's last line, of {dates.ago(job.written)}: {quoted(job.last_line)}"
    return f"{text}."


def tally(jobs: Sequence[Job]) -> list[str]:
    """For the five lines. A run that has ended well is only a row."""
    states = Counter(job.state for job in jobs if job.entry or job.state != processes.ENDED)
    words = {processes.UNKNOWN: "perhaps still running"}
    return [f"{count(number, 'job')} {words.get(state, state)}" for state, number in states.items()]


def of_runs(jobs: Sequence[Job]) -> Iterator[RankedLine]:
    ended = [job for job in jobs if job.row and job.state == processes.ENDED][:-MOST_ENDED]
    for at, job in enumerate(jobs):
        if job.row and job not in ended:
            is_well = job.state == processes.ENDED
            text = state(job._replace(last_line="") if is_well and job.row.metrics else job)
            line = f"Experiment #{job.row.n} {inline(job.row.change, 90)}: {text}"
            yield RankedLine(
                SECTION, "job", [(Rank.DETAIL if is_well else Rank.STANDING, line)], at
            )


def seen(recent: Conversation) -> Iterator[RankedLine]:
    """So that nobody trains or submits twice."""
    oldest, lines = dates.seconds(recent.ended) - SEEN_SECONDS, {}
    for command in (each for each in recent.commands if dates.seconds(each.date) >= oldest):
        text, when = code(inline(command.text, 200)), dates.clock(command.date)
        if command.exit_code:
            continue
        if shell.submits(command.text):
            outcome = "its outcome is unknown" if command.unfinished else "do not send it again"
            lines[text + when] = f"Submitted at {when} with {text}; {outcome}"
        elif dates.seconds(command.date) < time.time() - LONGEST_JOB:
            continue
        elif command.is_detached or shell.detaches(command.text):
            lines[text] = f"Started {text} in the background at {when}; it may still be running"
    for at, line in enumerate(list(lines.values())[-MOST_SEEN:]):
        yield RankedLine(SECTION, "job", [(Rank.RECENT, line)], -at)
