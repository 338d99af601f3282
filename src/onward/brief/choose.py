"""The third step of a resume: choose the work in hand, before any of it is worded."""

from collections.abc import Sequence
from typing import NamedTuple

from onward.base import dates
from onward.conversations import open_requests
from onward.conversations.requests import DONE, Request
from onward.language import agent_messages
from onward.model import Entry, Said
from onward.verify.review import Review

USUAL_BUDGET, UNSAVED_BUDGET = 4_000, 12_000  # bytes


class Choice(NamedTuple):
    review: Review
    actions: Sequence[Entry]  # the saved ones: overdue first, dated ones last
    requests: Sequence[Request] = ()  # all of them, if anything has happened since the notes
    news: Sequence[Said] = ()  # what the user has asked for in the last one since then
    is_done: bool = True  # the last request

    @property
    def outranks_notes(self) -> bool:
        return bool(self.news) and not self.is_done

    @property
    def budget(self) -> int:
        """Return the most bytes that the brief may have, unless the user has set that."""
        if not self.requests:
            return USUAL_BUDGET
        recent = self.review.given.activity.recent
        if self.review.task.name:
            has_more = bool(recent.prompts or recent.edits or recent.runs)
        else:  # finished work that ends in an offer is often taken further
            has_more = bool(agent_messages.offer(self.requests[-1].last_words.text))
        return UNSAVED_BUDGET if has_more or not self.is_done else USUAL_BUDGET


def choose(review: Review) -> Choice:
    task, requests = review.task, review.given.activity.requests
    actions = [entry for entry in review.entries if entry.kind == "next"]
    actions.sort(key=lambda entry: (not dates.has_passed(entry.due), entry.due))
    if task.header.finished or not requests or _last_date(requests[-1]) <= task.checkpoint.date:
        return Choice(review, actions)
    saved = max(task.checkpoint.date or task.header.started, *(e.date for e in actions), "")
    asked = open_requests.requests(turn.said for turn in requests[-1].turns if turn.said.text)
    news = [s for s in asked if s.date > saved and s.text.strip(".") != task.goal.strip(".")]
    return Choice(review, actions, requests, news, requests[-1].state == DONE)


def _last_date(request: Request) -> str:
    turn = request.turns[-1]
    moments = (record.date for record in (*turn.parts, *turn.plan))
    return max([turn.said.date, *moments]) or "unknown"
