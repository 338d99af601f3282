"""The third step of a resume: choose what the next agent needs, before any of it is worded."""

from collections.abc import Sequence
from typing import NamedTuple

from onward.base import dates
from onward.conversations import episodes, goal_and_next, open_requests
from onward.conversations.episodes import DONE, QUESTION, REPLY, Episode, Move
from onward.conversations.goal_and_next import Action, Goal
from onward.conversations.turn_types import DEAD_END, DECISION, MESSAGE, Remark
from onward.hosts.events import FINISHED
from onward.language import agent_messages, meaning, user_prompts
from onward.model import Entry, Said
from onward.verify.review import Review


class Past(NamedTuple):
    """An episode that is over, or the answered questions of the present one."""

    moves: Sequence[Move]  # those of substance
    outcome: str = ""  # the agent's last words in it
    is_unfinished: bool = False

    @property
    def wishes(self) -> list[str]:
        """Where the user said how things should be, or corrected the agent. That may still hold."""
        found = []
        for move in self.moves:
            is_correction = move.turn.said.correction and move.role == episodes.REQUEST
            is_brief = is_correction and len(move.text) <= episodes.SHORT_PROMPT
            said = [move.text] if is_brief else user_prompts.wishes(move.text)
            found += [each for each in said if each not in user_prompts.rules(move.text)]
        return found


class Choice(NamedTuple):
    review: Review
    actions: Sequence[Entry]  # the saved ones: overdue first, dated ones last
    episode: Episode | None = None  # the present one, if anything happened in it since the notes
    goal: Goal = Goal()
    action: Action = Action()
    news: Sequence[Move] = ()  # what the user has asked for in it since the notes were saved
    steering: Sequence[Move] = ()  # what else the user said in it that still holds
    standing: Sequence[Said] = ()  # the user's other words that still bind
    messages: Sequence[Remark] = ()  # the agent's last ones
    answered: str = ""  # the message that the user replied or referred to
    points: str = ""  # an earlier one that lists what is being worked through
    findings: Sequence[Remark] = ()
    history: Sequence[Past] = ()

    @property
    def outranks_notes(self) -> bool:
        return bool(self.news and self.episode and self.episode.state != DONE)


def choose(review: Review) -> Choice:
    task, activity = review.task, review.given.activity
    actions = [entry for entry in review.entries if entry.kind == "next"]
    actions.sort(key=lambda entry: (not dates.has_passed(entry.due), entry.due))
    since = task.checkpoint.date
    found = [each for each in activity.episodes if _last_date(each) > since]
    episode = None if task.header.finished else episodes.current(found)
    if not episode:
        return Choice(review, actions, standing=review.said)
    goal, action = goal_and_next.goal(episode), goal_and_next.action(episode)
    unfiled = {said.id for said in review.said}
    is_live = episode.state != DONE
    approval = episode.lead if is_live and episode.lead.role == REPLY else None
    named = [goal.request, goal.latest, approval]
    steering = [
        move
        for move in episode.moves
        if move not in named
        and move.text != goal.plan
        and move.turn.said.id in unfiled
        and is_live
        and _holds(episode, move)
    ]
    shown = {move.turn.said.id for move in (*named, *steering) if move}
    others = _telling(episode.moves[episode.moves.index(episode.root) :])
    asides = [
        Past([m])
        for m in others
        if m.turn.said.id not in shown and m is not action.move and m.text != goal.plan
    ]
    before = found[: found.index(episode)]
    history = [Past(_telling(e.moves), e.last_words.text, _was_left(e)) for e in before]
    answered, points = _background(episode, since)
    written = max((entry.date for entry in review.entries if entry.kind == "next"), default="")
    return Choice(
        review,
        actions,
        episode,
        goal,
        action,
        news=_news(episode, max(since or task.header.started, written), task.goal),
        steering=steering,
        standing=[s for s in review.said if task.name or open_requests.is_lasting(s)],
        messages=_last_messages(episode, since),
        answered=answered,
        points=points,
        findings=_findings(found, episode, since),
        history=[past for past in (*history, *asides) if _is_worth_telling(past)],
    )


def _telling(moves: Sequence[Move]) -> list[Move]:
    return [move for move in moves if move.text and move.has_substance]


def _was_left(episode: Episode) -> bool:
    return (
        episode.turns[-1].ending != FINISHED
        and not agent_messages.claim(episode.last_words.text)[0]
    )


def _is_worth_telling(past: Past) -> bool:
    """Rules have a place of their own."""
    return not all(user_prompts.is_only_rules(move.text) for move in past.moves)


def _last_date(episode: Episode) -> str:
    turn = episode.turns[-1]
    dates = (record.date for record in (*turn.parts, *turn.plan))
    return max([turn.said.date, *dates]) or "unknown"


def _holds(episode: Episode, move: Move) -> bool:
    """Said on the way, and neither a question that has its answer nor overtaken by an approval."""
    later = episode.moves[episode.moves.index(move) :]
    if move.role == QUESTION:
        return not any(each.turn.remark(MESSAGE).text for each in later)
    is_overtaken = episode.lead in later[1:] and not move.turn.said.choice
    return move.has_substance and not is_overtaken


def _news(episode: Episode, written: str, goal: str) -> list[Move]:
    """A rule or a nudge asks for no more work."""
    return [
        move
        for move in _telling(episode.moves)
        if move.turn.said.date > written
        and not move.turn.said.choice
        and move.text.strip(".") != goal.strip(".")
        and (move.role == REPLY or not user_prompts.is_only_rules(move.text))
    ]


def _last_messages(episode: Episode, since: str) -> list[Remark]:
    last = episode.last_words
    own = [r for turn in episode.turns for r in turn.remarks if r.kind == MESSAGE]
    lead = episode.lead.turn.said.date
    found = [each for each in own if max(since, lead) <= each.date <= last.date]
    return found[-1:] if episode.turns[-1].ending == FINISHED else found[-3:]


def _background(episode: Episode, since: str) -> tuple[str, str]:
    lead = episode.lead
    if episode.state == DONE or lead.turn.said.date < since:
        return "", ""
    reach = 4 if agent_messages.is_list(lead.message) else 1.5  # "fix 2 and 4, and…" is longer
    points = meaning.mentions(lead.text, "pointer") or agent_messages.is_named_in(
        lead.message, lead.text
    )
    refers = (
        lead.role == REPLY
        or lead is not episode.root
        or (points and len(lead.text) < reach * episodes.SHORT_PROMPT)
    )
    refers = refers or (not episode.last_words.text and bool(agent_messages.offer(lead.message)))
    answered = lead.message if refers and not episode.approved_plan else ""
    said = [r.text for turn in episode.turns for r in turn.remarks if r.kind == MESSAGE]
    others = [text for text in said[:-1] if text != answered and agent_messages.is_list(text)]
    return answered, "".join(others[-1:]) if not episode.approved_plan else ""


def _findings(found: Sequence[Episode], episode: Episode, since: str) -> list[Remark]:
    """A dead end stays one. A decision of a finished episode is in the code by now."""
    return [
        remark
        for each in found
        for turn in each.turns
        for remark in turn.remarks
        if remark.date > since
        and (remark.kind == DEAD_END or (remark.kind == DECISION and each is episode))
    ][-4:]
