"""Cut the talk into pieces, once and in order, and say how much the next agent needs each.

A guess at that decides only what is kept first. `talk.py` fits the pieces into a brief.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import partial
from typing import NamedTuple

from onward.base.text import ends, quoted
from onward.brief import talk_wording
from onward.brief.choose import Choice
from onward.brief.conversation_state import cite_of
from onward.conversations import open_requests, subagents, work_in_hand
from onward.conversations.requests import Request
from onward.conversations.turn_types import (
    APPROVED,
    ERRAND,
    MESSAGE,
    PROPOSED,
    SUMMARY,
    Part,
    Remark,
    Step,
    ToolCall,
    Turn,
)
from onward.hosts.events import FINISHED
from onward.language import agent_messages, meaning, user_prompts
from onward.language.agent_messages import title

SHORT_REPLY = 300  # characters
OFFER_BYTES = 200
RECENT_REQUESTS = 5  # for which a subagent that has not finished comes before the other talk
LATEST_PROMPTS = 4  # of one request, that count as a part of it however little room there is


class Need(IntEnum):
    """What a piece is to the next agent."""

    REQUEST = 1  # with its plan, the message that it answers, and a list whose items it names
    LATEST = 2  # the agent's last message and what followed, and subagents that did not finish
    LASTING = 3  # a prompt that may hold a rule, or lift one
    PROMPT = 4
    AGENT = 5  # any other message or run of calls
    FILES = 6  # the calls of an earlier request, and its subagents that finished


class Piece(NamedTuple):
    """A prompt, a message, a run of tool calls, a to-do list or a subagent."""

    need: Need
    turn: Turn
    word: Callable[[int], str]  # with about that many bytes of quotation at most
    is_in_hand: bool
    is_prompt: bool = False
    calls: Sequence[ToolCall] = ()
    question: str = ""  # the part of a reply's wording that is needless after the message itself


def pieces(choice: Choice, short_ids: Mapping[str, str]) -> list[Piece]:
    """Return the pieces of the earlier talk, and then those of the request in hand."""
    activity = choice.review.given.activity
    turns = [turn for request in activity.requests for turn in request.turns]
    cutter = _Cutter(choice, turns, short_ids)
    at_hand = {said.id for said in activity.whole.prompts}
    # A task keeps the user's words from transcripts that have gone.
    if kept := [Turn(said.turn, said) for said in activity.said if said.id not in at_hand]:
        turns = sorted([*kept, *turns], key=lambda turn: turn.date)
    found = [piece for turn in turns for piece in cutter.of_turn(turn)]
    return sorted(found, key=lambda piece: piece.is_in_hand)


def _turns_in_hand(request: Request) -> list[Turn]:
    """Return the request's turns, from the one with its approved plan if it has one."""
    plan = request.approved_plan
    with_plan = [at for at, turn in enumerate(request.turns) if plan in turn.parts]
    return request.turns[max(with_plan, default=0) :]


def _prompts_asking(requests: Sequence[Request]) -> set[str]:
    """Return the ids of the last request's prompts, and of the one that began its work."""
    last, began = requests[-1], requests[work_in_hand.origin(requests)]
    return {turn.said.id for turn in (began.first, last.first, *last.turns[-LATEST_PROMPTS:])}


def _remarks_meant(requests: Sequence[Request]) -> list[Remark]:
    """Return the plan being carried out, the message answered, and a list that is named."""
    plans = [request.approved_plan for request in work_in_hand.thread(requests)]
    meant = [plan for plan in plans if plan.text][-1:]
    for at in {work_in_hand.origin(requests), len(requests) - 1}:
        if requests[at].is_reply and not (at and requests[at - 1].is_held):
            meant.append(requests[at].answered)
        for turn in requests[at].turns[-LATEST_PROMPTS:]:
            meant.append(work_in_hand.named_items(requests[: at + 1], turn.said.text)[0])
    return meant


def _messages_before_prompts(requests: Sequence[Request]) -> list[Remark]:
    """Return the messages that the last short prompts follow. "Add those" may mean any of them."""
    found = []
    for request in work_in_hand.thread(requests)[-2:]:
        message = request.answered
        for turn in request.turns:
            is_short = len(user_prompts.typed(turn.said.text)) <= SHORT_REPLY
            if is_short or not request.messages:
                found.append(message)
            if turn.remark(MESSAGE).text:
                message = turn.remark(MESSAGE)
    return found[-LATEST_PROMPTS:]


class _Cutter:
    def __init__(self, choice: Choice, turns: Sequence[Turn], ids: Mapping[str, str]) -> None:
        review, activity = choice.review, choice.review.given.activity
        self._task, self._is_done, self._ids = review.task, choice.is_done, ids
        self._folder, self._last_conversation = activity.whole.cwd, activity.whole.key
        self._subagents = {id(one.parts[0]): one for one in subagents.of_turns(turns)}

        self._prompts = {said.id: said.text for said in review.prompts}
        self._offers = {
            request.first.said.id: agent_messages.proposal(request.answered.text)
            for request in activity.requests
            if meaning.is_approval(request.prompt) and agent_messages.offer(request.answered.text)
        }
        self._unfiled = {said.id for said in review.said}
        rules = [entry for entry in review.entries if entry.kind == "rule"]
        self._lasting = open_requests.standing(activity.said, rules) | self._unfiled
        requests = () if review.task.header.finished else activity.requests
        self._cut_off = {r.first.said.id for r in requests[:-1] if r.last.ending != FINISHED}

        # Notes do not show that all that was asked for is done, so a task keeps its last request.
        is_open = requests and (review.task.name or not choice.is_done)
        self._asking = _prompts_asking(requests) if requests else set()
        self._meant = _remarks_meant(requests) if is_open else []
        self._plans = [r.approved_plan for r in requests if r.answered.kind == PROPOSED]

        self._last_plan = max((turn.remark(PROPOSED, APPROVED).date for turn in turns), default="")
        self._last = choice.requests[-1] if choice.requests else Request([])
        self._in_hand = _turns_in_hand(self._last) if choice.requests else []
        self._steps = () if choice.is_done else work_in_hand.whole(requests).to_do_list
        self._last_words = self._last.last_words
        self._before_prompts = [] if choice.is_done else _messages_before_prompts(requests)
        self._recent = requests[-RECENT_REQUESTS:][0].turns[0].date if requests else ""

    def of_turn(self, turn: Turn) -> Iterator[Piece]:
        is_in_hand = any(turn is other for other in self._in_hand)
        yield from self._prompt(turn, is_in_hand)
        run: list[ToolCall] = []
        steps = self._steps if turn.plan == self._steps else ()
        for part in self._parts(turn, is_in_hand):
            if steps and part.date > steps[0].date:
                yield from self._calls(run, turn, is_in_hand, steps)
                run, steps = [], ()
            piece = None
            if one := self._subagents.get(id(part)):
                piece = self._subagent(one, turn, is_in_hand)
            elif isinstance(part, Remark):
                piece = self._remark(part, turn, is_in_hand)
            elif not subagents.is_subagent_part(part):
                run.append(part)
            if piece:
                yield from self._calls(run, turn, is_in_hand)
                yield piece
                run = []
        yield from self._calls(run, turn, is_in_hand, steps)

    def _parts(self, turn: Turn, is_in_hand: bool) -> Iterator[Part]:
        """Yield what happened since the notes were saved, and what the request means of the rest.

        Of an earlier turn's messages that is only the last.
        """
        answer, plan = turn.remark(MESSAGE), turn.remark(PROPOSED, APPROVED)
        for part in turn.parts if not self._task.header.finished else ():
            if part.kind in (PROPOSED, APPROVED) and part is not plan:
                continue  # it was proposed once more, or approved
            is_told = part.kind != MESSAGE or is_in_hand or part is answer
            is_unsaved = part.date >= self._task.checkpoint.date
            is_errand = part.kind == ERRAND and isinstance(part, ToolCall) and part.unfinished
            if (is_told and is_unsaved) or is_errand or part in self._meant:
                yield part

    def _prompt(self, turn: Turn, is_in_hand: bool) -> Iterator[Piece]:
        said, task = turn.said, self._task
        is_whole = is_in_hand and not self._is_done and said.id not in task.marks
        text = said.text if is_whole else self._prompts.get(said.id, "")
        plan = turn.remark(APPROVED)
        if not text or (plan.date == said.date and text == title(plan.text)):
            return  # the host passed a plan on, and nobody typed its title
        # A conversation's first prompt tends to say what all the rest is for.
        is_lasting = said.id in self._lasting or (turn.number == 1 and not task.name)
        need = Need.LASTING if is_lasting else Need.PROMPT
        if said.id in self._asking:
            need = Need.REQUEST
        if need == Need.PROMPT and task.header.finished:
            return
        about = cite_of(turn)
        if said.correction:
            about += "; after stopping the agent"
        if said.id in self._cut_off:
            about += "; the agent did not end its turn"
        if task.name and said.id in self._unfiled:
            about += f"; not yet filed, id {self._ids[said.id]}"
        offer = self._offers.get(said.id, "")
        question = f", to {quoted(ends(offer, OFFER_BYTES))}" if offer else ""
        speaker = f"User ({about})" + (f", to {quoted(said.asked)}" if said.asked else question)
        word = partial(talk_wording.prompt, speaker, text, cite_of(turn))
        yield Piece(need, turn, word, is_in_hand, is_prompt=True, question=question)

    def _remark(self, remark: Remark, turn: Turn, is_in_hand: bool) -> Piece | None:
        need = Need.AGENT
        if remark in self._meant:
            need = Need.REQUEST
            if self._in_hand and remark == self._last.answered:
                is_in_hand = self._in_hand[0] is self._last.turns[0]
        elif (
            is_in_hand and remark.date >= self._last_words.date
        ) or remark in self._before_prompts:
            need = Need.LATEST
        if remark.kind == MESSAGE:
            is_of_last = turn.said.conversation in ("", self._last_conversation)
            speaker = "Agent" if is_of_last else f"Agent ({cite_of(turn)})"
        elif remark.kind == APPROVED or remark in self._plans:
            speaker = f"Plan that the user approved ({cite_of(turn)})"
        elif remark.kind == PROPOSED and remark.date < self._last_plan:
            name = quoted(title(remark.text), OFFER_BYTES)
            line = f"Plan that a later one replaced ({cite_of(turn)}): {name}"
            return Piece(Need.AGENT, turn, lambda _: line, is_in_hand)
        elif remark.kind == PROPOSED:
            speaker = f"Plan that the agent proposed ({cite_of(turn)})"
        elif remark.kind == SUMMARY and not turn.said.text:  # it may be the prompt's only trace
            speaker, need, is_in_hand = "The host's summary, unverified", Need.AGENT, False
        else:
            return None
        word = partial(talk_wording.speech, speaker, remark.text, cite_of(turn))
        return Piece(need, turn, word, is_in_hand)

    def _subagent(self, one: subagents.Subagent, turn: Turn, is_in_hand: bool) -> Piece:
        is_unread = max(part.date for part in one.parts) > self._last_words.date
        is_cut_off = one.state != subagents.FINISHED and turn.ending != FINISHED
        is_open = one.state == subagents.UNFINISHED and turn.date >= self._recent
        if any(part in self._meant for part in one.parts):
            need = Need.REQUEST
        elif is_open or (is_in_hand and (is_unread or is_cut_off)):
            need = Need.LATEST
        elif is_in_hand or one.state != subagents.FINISHED:
            need = Need.AGENT
        else:
            need = Need.FILES  # the agent's answer has what came of it
        word = partial(talk_wording.subagent, one, self._folder, cite_of(turn))
        return Piece(need, turn, word, is_in_hand, calls=one.calls)

    def _calls(
        self, calls: list[ToolCall], turn: Turn, is_in_hand: bool, steps: Sequence[Step] = ()
    ) -> Iterator[Piece]:
        """Yield a line for a run of calls, and one for a to-do list that was written after it."""
        if is_in_hand and calls:
            need = Need.LATEST if calls[-1].date >= self._last_words.date else Need.AGENT
            text = talk_wording.folded(calls, self._folder)
        else:
            need, text = Need.FILES, talk_wording.files(calls, self._folder)
        if text:
            yield Piece(need, turn, lambda _: text, is_in_hand, calls=calls)
        if steps:
            yield Piece(Need.LATEST, turn, lambda _: talk_wording.to_do_list(steps), is_in_hand)
