"""Choose, from an episode, what the work is for and what comes next. `headline.py` words it."""

from enum import Enum, auto
from typing import NamedTuple

from onward.conversations import episodes
from onward.conversations.episodes import REPLY, REQUEST, Episode, Move
from onward.conversations.turns import (
    APPROVED,
    MESSAGE,
    PROPOSED,
    RECAP,
    SUMMARY,
    Step,
)
from onward.hosts.events import FINISHED, INTERRUPTED
from onward.language import meaning, prompts, replies


class Goal(NamedTuple):
    """What names an episode. Any part may be empty."""

    recap: str = ""  # the host's, written since the last prompt
    plan: str = ""  # the title of the approved one
    request: Move | None = None  # the order that the episode began with
    latest: Move | None = None  # what set the agent off last, if that is something else
    naming: str = ""  # the agent's own first words, where the user's name nothing

    @property
    def text(self) -> str:
        """As the goal of a task."""
        move = self.request or self.latest
        if move and move.role != REPLY and not (self.naming and meaning.names_nothing(move.text)):
            return self.plan or move.text
        return self.plan or self.naming or (move.chosen or move.asked or move.text if move else "")


class Kind(Enum):
    NOTHING = auto()
    ANSWERED = auto()  # the agent's answer leaves nothing to do
    REQUEST = auto()  # the user spoke last
    STEP = auto()  # of the agent's to-do list
    PLAN = auto()  # an approved one, not yet begun
    INTENT = auto()  # what the agent said that it was about to do
    STATED = auto()  # what its last answer says is still to come
    STOPPED = auto()  # the same, where the user then interrupted it
    HELD = auto()  # what it was about to do when the user stopped it with a question
    ERRAND = auto()
    RECAP = auto()
    SUMMARY = auto()
    OFFER = auto()  # the user has yet to answer it
    APPROVAL = auto()  # of a plan, which the user has yet to give


class Action(NamedTuple):
    kind: Kind = Kind.NOTHING
    text: str = ""
    move: Move | None = None  # the user's words that it carries out, or that say what it is for
    intent: str = ""  # beside a step

    @property
    def is_pending(self) -> bool:
        return self.kind not in (Kind.NOTHING, Kind.ANSWERED)


def goal(episode: Episode) -> Goal:
    if recap := _recap(episode):
        about = recap.removesuffix(replies.next_step(recap, alone=True)).strip()
        return Goal(recap=about or recap, latest=episode.lead)
    root, lead, plan = episode.root, episode.lead, replies.title(episode.approved_plan)
    # A question that was answered, or a request for words that were given, is history.
    is_live = root.role == REQUEST and (
        root is lead or prompts.orders_change(root.text) or episodes.follows_up(lead)
    )
    request = root if is_live and root.text != plan else None
    is_told = bool(lead.text)
    latest = lead if is_told and lead is not request and not plan else None
    is_over = episode.state == episodes.DONE and bool(lead.text)  # its answer names it
    is_vague = _is_vague(lead) or (lead.role == episodes.QUESTION and lead.turn.worked)
    if plan or is_over or not is_vague or (request and latest):
        return Goal("", plan, request, latest)
    turns = episode.turns[episode.moves.index(lead) :]
    opening = next((text for turn in turns if (text := turn.opening)), "")
    naming = replies.opening(opening)
    return Goal(
        "", "", request, latest, "" if lead.text and meaning.names_nothing(naming) else naming
    )


def _is_vague(move: Move) -> bool:
    text = move.text
    points = meaning.mentions(text, "pointer") and len(text) <= episodes.SHORT_PROMPT
    is_thin = meaning.names_nothing(text) or points or prompts.has_paste(text)
    return is_thin or move.role == REPLY or not move.has_substance


def _recap(episode: Episode) -> str:
    last = episode.turns[-1]
    recap = last.remark(RECAP)
    return recap.text if last.ending == FINISHED and recap.date >= last.remark(MESSAGE).date else ""


def action(episode: Episode) -> Action:
    moves = [move for move in episode.moves if move.role != episodes.GREETING] or episode.moves
    last, words = moves[-1], episode.last_words
    steps = [step for step in episode.plan if step.status != "completed"]
    begun = [step for step in steps if step.status == "in_progress"]
    step = next(iter([*begun[-1:], *steps]), Step())
    if last.turn.ending == FINISHED and not episode.is_paused:
        return _after_answer(episode, step)
    told = next((move for move in reversed(moves) if move.has_substance), last)
    since = episode.turns[episode.moves.index(told) :]
    errands = [errand for turn in episode.turns for errand in turn.errands]
    summary = last.turn.remark(SUMMARY)
    summary = summary._replace(text=replies.part_of_summary(summary.text, "about next"))
    has_spoken = episode.is_paused or any(turn.remark(MESSAGE).text for turn in since)
    intent = replies.intent(words.text) if has_spoken else ""
    if step.text and (has_spoken or any(turn.has_plan for turn in since) or told.turn.said.choice):
        return Action(Kind.STEP, step.text, intent=intent if words.date >= step.date else "")
    if errands and errands[-1].date > max(words.date, told.turn.said.date):
        return Action(Kind.ERRAND, errands[-1].text)
    if summary.text and summary.date > words.date:
        return Action(Kind.SUMMARY, replies.opening(summary.text, 350))
    plan = episode.approved_plan
    if plan and (not intent or last.turn.remark(MESSAGE, APPROVED).kind != MESSAGE):
        return Action(Kind.PLAN, replies.title(plan), told if told.steers and not intent else None)
    if intent:
        is_vague = meaning.names_nothing(intent) and "`" not in intent
        purpose = episode.lead if is_vague and episode.lead.text else None
        is_stopped = last.turn.ending == INTERRUPTED
        return Action(Kind.STOPPED, intent) if is_stopped else Action(Kind.INTENT, intent, purpose)
    is_follow_up = told is not episode.root and told.role == REQUEST and _is_vague(told)
    return Action(Kind.REQUEST, episode.root.text if is_follow_up else "", told)


def _after_answer(episode: Episode, step: Step) -> Action:
    words, last = episode.last_words.text, episode.turns[-1]
    errands = [errand.text for turn in episode.turns for errand in turn.errands]
    stopped = (turn.remark(MESSAGE).text for turn in episode.turns if turn.ending != FINISHED)
    held = replies.intent(["", *filter(None, stopped)][-1]) if episode.is_held else ""
    is_open = episode.state == episodes.OPEN
    candidates = (
        (Kind.RECAP, replies.next_step(_recap(episode), alone=True)),
        (Kind.APPROVAL, replies.title(last.remark(PROPOSED).text) * (not episode.approved_plan)),
        (Kind.OFFER, replies.offer(words)),
        (Kind.STEP, step.text if episode.state != episodes.DONE else ""),
        (Kind.STATED, replies.next_step(words)),
        (Kind.ERRAND, "".join(errands[-1:])),
        (Kind.HELD, (held or episode.root.text) if is_open and episode.is_held else ""),
        (Kind.INTENT, replies.intent(words) if is_open else ""),
        (Kind.ANSWERED, replies.closing(words, 300)),
    )
    return next((Action(kind, text) for kind, text in candidates if text), Action())
