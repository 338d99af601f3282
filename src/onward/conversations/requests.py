"""Group turns into requests, and say how the work on one stands.

A request runs from a prompt until the agent ends a turn by itself, so the grouping is by structure.
Words only decide whether a prompt leans on what came before it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from onward.conversations import subagents
from onward.conversations.turn_types import (
    APPROVED,
    EDIT,
    MESSAGE,
    PROPOSED,
    Remark,
    Step,
    Turn,
)
from onward.hosts.events import FINISHED, INTERRUPTED
from onward.language import agent_messages, meaning, user_prompts

OPEN, WAITING, DONE = "open", "waiting", "done"


class Request(NamedTuple):
    """A prompt, with what the user added while the agent was at work on it."""

    turns: list[Turn]
    answered: Remark = Remark()  # the agent's message or plan that came just before it

    @property
    def first(self) -> Turn:
        """Return the turn that set it off. One that was stopped at once, to be retyped, did not."""
        prompted = [turn for turn in self.turns if _sets_off(turn)]
        for turn in prompted[:-1]:
            if turn.ending != INTERRUPTED or turn.remarks or turn.worked or turn.has_plan:
                return turn
        return prompted[-1] if prompted else self.turns[0]

    @property
    def last(self) -> Turn:
        """Return its last turn, other than a word of thanks."""
        return next((turn for turn in self.turns[::-1] if not _is_thanks(turn)), self.turns[-1])

    @property
    def prompt(self) -> str:
        return self.first.said.text

    @property
    def worked(self) -> bool:
        return any(turn.worked for turn in self.turns)

    @property
    def has_edits(self) -> bool:
        return any(turn.edits for turn in self.turns)

    @property
    def messages(self) -> list[Remark]:
        return [remark for turn in self.turns for remark in turn.remarks if remark.kind == MESSAGE]

    @property
    def last_words(self) -> Remark:
        messages = self.messages
        return messages[-1] if messages else Remark()

    @property
    def is_reply(self) -> bool:
        """Return whether its prompt means little without the agent's message before it."""
        return bool(self.answered.text) and user_prompts.leans_on(self.prompt, self.answered.text)

    @property
    def only_wraps_up(self) -> bool:
        """Return whether it only has earlier work committed, pushed or put up for review."""
        if not meaning.wraps_up(self.prompt):
            return False
        return not self.has_edits or meaning.is_slight(self.prompt)

    @property
    def approved_plan(self) -> Remark:
        """Return the last plan in writing, if a dialog, a reply or later edits have accepted it."""
        plan = self.answered if self.answered.kind == PROPOSED else Remark()
        is_accepted = user_prompts.accepts_plan(self.prompt) if plan.text else False
        for turn in self.turns:
            for part in turn.parts:
                if isinstance(part, Remark) and part.kind in (PROPOSED, APPROVED):
                    plan, is_accepted = part, part.kind == APPROVED
                elif part.kind == EDIT:
                    is_accepted = True
            if turn.ending == INTERRUPTED and not is_accepted:
                plan = Remark()  # the user turned it down
        return plan if is_accepted else Remark()

    @property
    def to_do_list(self) -> tuple[Step, ...]:
        return next((turn.plan for turn in reversed(self.turns) if turn.has_plan), ())

    @property
    def steps(self) -> tuple[Step, ...]:
        """Return the agent's to-do list, unless it has done more than begin on a step since."""
        steps = self.to_do_list
        date = steps[0].date if steps else ""
        edited = {edit.path for turn in self.turns for edit in turn.edits if edit.date > date}
        has_run = any(run.date > date for turn in self.turns for run in turn.runs)
        is_past = len(edited) > 1 or (edited and (has_run or self.last_words.date > date))
        return () if is_past else steps

    def has_edits_after(self, date: str) -> bool:
        return any(edit.date > date for turn in self.turns for edit in turn.edits)

    @property
    def is_held(self) -> bool:
        """Return whether a question broke into the work, and the agent only answered it."""
        last = self.last
        is_answered = last.ending == FINISHED and not last.worked
        is_aside = is_answered and self.worked and user_prompts.asks(last.said.text)
        return is_aside and not self.is_claimed

    @property
    def state(self) -> str:
        """Return OPEN if the agent has more to do, WAITING if it is the user's turn, or DONE."""
        if self.last.ending != FINISHED or self.unfinished_subagents or self.is_held:
            return OPEN
        if self.last.remark(PROPOSED).text and not self.approved_plan.text:
            return WAITING
        answer = self.last_words.text
        has_steps = any(step.status != "completed" for step in self.steps)
        has_more = agent_messages.promises_more(answer) or (has_steps and not self.is_claimed)
        if not agent_messages.offer(answer):
            return OPEN if has_more else DONE
        return WAITING if has_more or self.is_unstarted or self.needs_answer else DONE

    @property
    def is_claimed(self) -> bool:
        return bool(agent_messages.claim(self.last_words.text)[0])

    @property
    def is_unstarted(self) -> bool:
        """Return whether a change was ordered, and so far there have only been words."""
        return user_prompts.orders_change(self.prompt) and not (self.worked or self.is_claimed)

    @property
    def needs_answer(self) -> bool:
        """Return whether it ends like "Which region?", and unlike "Want me to add a test?"."""
        offer = agent_messages.offer(self.last_words.text)
        return bool(offer) and not (meaning.mentions(offer, "offer") or self.is_claimed)

    @property
    def unfinished_subagents(self) -> list[subagents.Subagent]:
        return [one for one in subagents.of_turns(self.turns) if one.state == subagents.UNFINISHED]


def grouped(turns: Sequence[Turn]) -> list[Request]:
    """Return the requests, the oldest first. A conversation of mere greetings has none."""
    found: list[Request] = []
    for turn in turns:
        if found and _joins(found[-1], turn):
            found[-1].turns.append(turn)
        elif not _is_thanks(turn):
            found.append(Request([turn], _last_said(found[-1]) if found else Remark()))
    return found


def _joins(request: Request, turn: Turn) -> bool:
    """Return whether the turn goes on with the request, rather than begins another."""
    # Turn 0 is what a conversation does before any prompt: it carries on the one before it.
    if turn.is_mid_turn or not turn.number or _is_thanks(turn):
        return True
    before = request.last
    if before.ending == FINISHED:
        return False
    if not turn.said.text or meaning.is_small_talk(turn.said.text):
        return not agent_messages.offer(before.remark(MESSAGE).text)
    if turn.said.conversation != before.said.conversation:
        return False
    if before.ending == INTERRUPTED:
        return not user_prompts.changes_subject(
            turn.said.text, request.prompt, request.last_words.text
        )
    return not before.parts  # two prompts in a row


def _last_said(request: Request) -> Remark:
    said = (turn.remark(MESSAGE, PROPOSED) for turn in reversed(request.turns))
    return next((remark for remark in said if remark.text), Remark())


def _sets_off(turn: Turn) -> bool:
    """Return whether its prompt asks for something, or agrees to it. A "continue" does neither."""
    said = turn.said
    return bool(said.text) and not (said.choice or meaning.is_nudge(said.text) or _is_thanks(turn))


def _is_thanks(turn: Turn) -> bool:
    """Return whether its prompt is a mere greeting, after which the agent changed nothing."""
    return not turn.worked and not turn.said.choice and meaning.is_greeting(turn.said.text)
