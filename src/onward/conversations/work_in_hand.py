"""Name the work that a conversation's last request belongs to. `brief/` words it."""

from collections.abc import Sequence
from typing import NamedTuple

from onward.base.text import clip
from onward.conversations.requests import DONE, Request, grouped
from onward.conversations.turn_types import (
    MESSAGE,
    PROPOSED,
    SUBAGENT_REPORT,
    Conversation,
    Remark,
    Turn,
)
from onward.hosts.events import FINISHED
from onward.language import agent_messages, meaning, user_prompts

ABOUT = 160  # bytes


class Goal(NamedTuple):
    """What names the work. Any part may be empty."""

    prompt: str = ""  # the user's words that began it
    plan: str = ""  # the title of the approved one
    subject: str = ""  # for a reply, the agent's words that it takes up
    naming: str = ""  # the agent's own first words, where the user's do not name the work
    latest: str = ""  # what the user said last, if that is something else
    latest_subject: str = ""

    @property
    def text(self) -> str:
        """Return the one part that serves best as the work's name."""
        if self.plan or not meaning.is_slight(self.prompt):
            return self.plan or self.prompt
        subject = "" if meaning.is_slight(self.subject) else self.subject
        return subject or self.naming or self.prompt


def goal(requests: Sequence[Request]) -> Goal:
    """Return what names the work of the last request."""
    if not requests:
        return Goal()
    at, last = origin(requests), requests[-1]
    request, work = requests[at], whole(requests)
    plan = work.approved_plan
    starts = [n for n, turn in enumerate(work.turns) if turn is request.first or plan in turn.parts]
    later = [turn for turn in work.turns[starts[-1] + 1 :] if _steers(turn)]
    latest, latest_subject = later[-1].said.text if later else "", ""
    if plan.text:
        return Goal(plan=agent_messages.title(plan.text), latest=latest)
    only_goes_on = meaning.is_nudge(last.prompt) or last.only_wraps_up
    is_steered = any(turn in later for turn in last.turns if turn is not last.first)
    if last is not request and not only_goes_on and not is_steered:
        latest, latest_subject = last.prompt, subject_of(requests)
    subject, naming = subject_of(requests[: at + 1]), ""
    is_talk = request.last.ending == FINISHED and request.prompt and not request.worked
    if request.messages and not is_talk and (subject or user_prompts.is_vague(request.prompt)):
        naming = agent_messages.opening(request.messages[0].text)
    return Goal(request.prompt, "", subject, naming, latest, latest_subject)


def about(conversation: Conversation, limit: int = ABOUT) -> str:
    """Name its latest work. A few closing words that led to no edit do not name that."""
    found = grouped(conversation.turns)
    while len(found) > 1 and _is_afterthought(found[-1]):
        found.pop()
    text = goal(found).text
    return clip(text or "".join(said.text for said in conversation.prompts[-1:]), limit)


def _is_afterthought(request: Request) -> bool:
    if request.has_edits:
        return False
    return meaning.is_slight(request.prompt) and request.state == DONE


def subject_of(requests: Sequence[Request]) -> str:
    """Return the agent's words that the last request takes up: some items, or a proposal."""
    request = requests[-1]
    _, items = named_items(requests, request.prompt)
    if items and user_prompts.only_picks(request.prompt):
        return " ".join(items)
    return agent_messages.proposal(request.answered.text) if request.is_reply else ""


def _steers(turn: Turn) -> bool:
    """Return whether its prompt bears on the work. A question that was only answered does not."""
    text = turn.said.text
    if not text or turn.said.choice or meaning.is_small_talk(text):
        return False
    return not is_answered_question(turn)


def is_answered_question(turn: Turn) -> bool:
    has_answer = bool(turn.remark(MESSAGE).text) and not turn.worked
    return has_answer and user_prompts.asks(turn.said.text)


def whole(requests: Sequence[Request]) -> Request:
    """Return the last request and those that it carries on, as one."""
    since = requests[origin(requests) :]
    return Request([turn for request in since for turn in request.turns], since[0].answered)


def origin(requests: Sequence[Request]) -> int:
    """Return the place of the request that began the work: not of a "commit" or a "continue"."""
    at = len(requests) - 1
    while at > 0:
        planned = _named_plans(requests[: at + 1])
        if planned:
            at = planned[-1]
        elif requests[at].only_wraps_up:
            edited = [n for n in range(at) if requests[n].has_edits]
            at = edited[-1] if edited else at - 1
        elif _carries_on(requests[at], requests[at - 1]):
            at -= 1
        else:
            break
    return at


def _named_plans(requests: Sequence[Request]) -> list[int]:
    """Return the places of the earlier approved plans, if the last request speaks of "the plan"."""
    *earlier, last = requests
    is_short = len(last.prompt) <= user_prompts.LONGEST_PICK
    if not is_short or not meaning.mentions(last.prompt, "the plan") or last.approved_plan.text:
        return []
    return [at for at, request in enumerate(earlier) if request.approved_plan.text]


def _carries_on(request: Request, before: Request) -> bool:
    if meaning.is_nudge(request.prompt):
        return before.worked and not agent_messages.offer(request.answered.text)
    if user_prompts.repeats(request.prompt, before.prompt):
        return True
    if request.is_reply:
        return before.is_unstarted or (before.worked and before.needs_answer)
    known = meaning.terms(before.prompt) | meaning.terms(before.last_words.text)
    return before.is_unstarted and len(known & meaning.terms(request.prompt, "order")) > 1


def thread(requests: Sequence[Request]) -> Sequence[Request]:
    """Return the last requests, as far back as each only replies to the one before or goes on."""
    at = max(origin(requests), 0)
    while at > 0 and requests[at].is_reply:
        at = origin(requests[:at])
    return requests[at:]


def named_items(requests: Sequence[Request], prompt: str) -> tuple[Remark, list[str]]:
    """Find the latest message with the items that a prompt such as "fix 6 and 7" names.

    Return it and those items. The prompt is one of the last request's.
    """
    labels = user_prompts.labels(prompt)
    if not labels:
        return Remark(), []
    turns: list[Turn] = [turn for request in requests for turn in request.turns]
    before = max(at for at, turn in enumerate(turns) if turn.said.text == prompt)
    parts = [part for turn in turns[:before] for part in turn.parts]
    for part in reversed(parts):
        if isinstance(part, Remark) and part.kind in (MESSAGE, PROPOSED, SUBAGENT_REPORT):
            items = agent_messages.items(part.text)
            if all(label in items for label in labels):
                return part, [items[label] for label in labels]
    return Remark(), []
