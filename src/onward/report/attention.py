"""What needs the user's attention, each with its next action."""

import os
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from onward.base import dates, job_states
from onward.base.text import code, count, inline, quoted, sentence
from onward.brief import conversation_state, jobs, task_lines
from onward.conversations import cites, work_in_hand
from onward.conversations.turn_types import Conversation
from onward.jobs.job_list import WEEK
from onward.model import Job
from onward.report.task_card import Card
from onward.verify import checks, drift

# The labels, in the order in which they are shown.
LABELS = "Work gone", "Cut off", "Overdue", "Job failed", "Check failing", "Blocked", "Landed"
GONE, CUT_OFF, OVERDUE, JOB_FAILED, CHECK_FAILING, BLOCKED, LANDED = LABELS
LONGEST = 300  # bytes of an entry's text


class Item(NamedTuple):
    label: str
    text: str
    action: str
    card: Card | None = None  # of the task that it is about


def in_order(items: Sequence[Item]) -> list[Item]:
    return sorted(items, key=lambda item: LABELS.index(item.label))


def of_work(card: Card) -> Iterator[Item]:
    """Yield the items of a task, or of the latest work where no task is open."""
    owner = card if card.task.name else None
    for item in _of_work(card):
        yield item._replace(card=owner)


def _of_work(card: Card) -> Iterator[Item]:
    review, given = card.review, card.review.given
    yield from _failed_jobs(given.jobs, card)
    if card.task.header.finished:
        return
    if given.landing.into:
        text = f"Its work on {inline(given.landing.branch)} is in {inline(given.landing.into)}."
        yield Item(LANDED, text, f"{task_lines.finish_command(card.task.name)} closes the task.")
        return
    for lost in review.drift:
        if lost.kind == drift.LOST and not lost.is_stashed:
            yield Item(
                GONE, lost.detail, f"{card.command('restore --dry-run')} shows what is kept."
            )
    if _is_cut_off(card):
        yield cut_off(given.activity.whole, card.command("resume") if card.task.name else "")
    for entry in card.entries:
        resolve = card.command(f"resolve {card.wording.ids[entry.id]}")
        if given.origin:  # another tool's notes, which no command changes
            resolve = f"take it out of {inline(os.path.basename(given.origin.place))}"
        text = sentence(card.wording.text(entry, LONGEST))
        if dates.has_passed(entry.due):
            yield Item(OVERDUE, text, f"Do it, and then {resolve}.")
        elif entry.kind == "blocker":
            yield Item(BLOCKED, text, f"Once it is cleared, {resolve}.")
    for status in review.checks:
        if checks.has_failed(status.check) and (status.current or status is review.checks[0]):
            command = code(inline(status.check.command, 100))
            action = f"Mend it, and run {command} again." if status.current else f"Run {command}."
            yield Item(CHECK_FAILING, card.wording.check(status), action)


def _is_cut_off(card: Card) -> bool:
    """Tell whether its conversation ended in mid-work, after the notes were last saved."""
    if card.choice.is_done:
        return False
    return conversation_state.state(card.review.given.activity.whole) == conversation_state.CUT_OFF


def cut_off(conversation: Conversation, command: str = "") -> Item:
    text = f"{conversation_state.ending(conversation)}: {quoted(work_in_hand.about(conversation))}"
    command = command or f"`onward resume --from {cites.of(conversation.key)}`"
    return Item(CUT_OFF, text, f"Have an agent run {command}.")


def of_other_jobs(found: Sequence[Job]) -> Iterator[Item]:
    """Yield an item on the jobs of no task that have failed this week."""
    return _failed_jobs([job for job in found if time.time() - dates.seconds(job.heard) < WEEK])


def _failed_jobs(found: Sequence[Job], card: Card | None = None) -> Iterator[Item]:
    """Yield one item, on the latest: a sweep can fail by the dozen."""
    failed = [job for job in found if job.state in (job_states.FAILED, job_states.DIED)]
    if not failed:
        return
    job = max(failed, key=lambda job: job.began)
    text = jobs.line(job)
    if len(failed) > 1:
        text += f" {count(len(failed) - 1, 'earlier job')} failed too."
    if card and job.row:
        action = f"{card.command(f'experiment show {job.row.n}')} names its log."
    elif card and job.entry:
        action = f"Once it is seen to, {card.command(f'resolve {card.wording.ids[job.entry.id]}')}."
    else:
        action = f"Once it is seen to, `onward resolve {inline(job.id)}`."
    yield Item(JOB_FAILED, text, action)
