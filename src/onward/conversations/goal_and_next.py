"""Choose, from an episode, what the work is for and what comes next. `brief/` words it."""

from enum import Enum, auto
from typing import NamedTuple

from onward.conversations import episodes
from onward.conversations.episodes import (
    DONE,
    GREETING,
    OPEN,
    QUESTION,
    REPLY,
    REQUEST,
    Episode,
    Move,
)
from onward.conversations.turn_types import (
    APPROVED,
    MESSAGE,
    PROPOSED,
    RECAP,
    SUMMARY,
    Step,
    ToolCall,
    Turn,
)
from onward.hosts.events import FINISHED, INTERRUPTED
from onward.language import agent_messages, meaning, user_prompts


class Goal(NamedTuple):
    """What names an episode. Any part may be empty."""

    recap: str = ""  # the host's, written since the last prompt
    plan: str = ""  # the title of the approved one
    request: Move | None = None  # the order that the episode began with
    latest: Move | None = None  # what set the agent off last, if that is something else
    naming: str = ""  # the agent's own first words, where the user's name nothing

    @property
    def text(self) -> str:
        """Return the one part that serves best as the goal of a task."""
        move = self.request or self.latest
        if self.plan or not move:
            return self.plan or self.naming
        if move.role == REPLY:
            return self.naming or move.chosen or move.asked
        if self.naming and meaning.names_nothing(move.text):
            return self.naming
        return move.text


class ActionKind(Enum):
    """Where the next action comes from."""

    NOTHING = auto()
    ANSWERED = auto()  # the agent's answer leaves nothing to do
    REQUEST = auto()  # the user spoke last
    STEP = auto()  # of the agent's to-do list
    PLAN = auto()  # an approved one, not yet begun
    INTENT = auto()  # what the agent said that it was about to do
    STATED = auto()  # what its last answer says is still to come
    STOPPED = auto()  # the same, where the user then interrupted it
    HELD = auto()  # what it was about to do when the user stopped it with a question
    ERRAND = auto()  # a subagent that has not reported back
    RECAP = auto()  # the host's, for a user who was away
    SUMMARY = auto()  # the host's, at a compaction
    OFFER = auto()  # the user has yet to answer it
    APPROVAL = auto()  # of a plan, which the user has yet to give


class Action(NamedTuple):
    """What the next agent is to do first."""

    kind: ActionKind = ActionKind.NOTHING
    text: str = ""
    move: Move | None = None  # the user's words that it carries out, or that say what it is for
    intent: str = ""  # beside a step

    @property
    def is_pending(self) -> bool:
        return self.kind not in (ActionKind.NOTHING, ActionKind.ANSWERED)


def goal(episode: Episode) -> Goal:
    """Return what names the episode."""
    lead = episode.lead
    if recap := _recap(episode):
        about = recap.removesuffix(agent_messages.next_step(recap, alone=True)).strip()
        return Goal(recap=about or recap, latest=lead)
    plan = agent_messages.title(episode.approved_plan)
    request = None
    if _is_request_alive(episode) and episode.root.text != plan:
        request = episode.root
    if plan:
        return Goal(plan=plan, request=request)
    latest = lead if lead.text and lead is not request else None
    if request and latest:
        return Goal(request=request, latest=latest)
    return Goal(request=request, latest=latest, naming=_naming(episode))


def action(episode: Episode) -> Action:
    """Return what is to be done next in the episode."""
    moves = [move for move in episode.moves if move.role != GREETING] or list(episode.moves)
    if moves[-1].turn.ending == FINISHED:
        return _after_answer(episode)
    last_prompt = next((move for move in reversed(moves) if move.has_substance), moves[-1])
    return _after_cut(episode, last_prompt, moves[-1].turn)


def _is_request_alive(episode: Episode) -> bool:
    """Return whether the first prompt still counts. One that only asked for words may not."""
    root, lead = episode.root, episode.lead
    if root.role != REQUEST:
        return False
    is_follow_up = lead.role == REQUEST and len(lead.text) <= episodes.SHORT_PROMPT
    return root is lead or is_follow_up or user_prompts.orders_change(root.text)


def _naming(episode: Episode) -> str:
    """Return the agent's first words on the work, if they name it better than the user's do."""
    lead = episode.lead
    openings = (turn.opening for turn in _turns_from(episode, lead))
    words = agent_messages.opening(next(filter(None, openings), ""))
    if not lead.text:
        return words
    if episode.state == DONE or meaning.names_nothing(words):
        return ""
    led_to_work = lead.role == QUESTION and lead.turn.worked
    return words if led_to_work or _is_vague(lead) else ""


def _is_vague(move: Move) -> bool:
    if move.role == REPLY or not move.has_substance:
        return True
    text = move.text
    return meaning.names_nothing(text) or episodes.points_back(text) or user_prompts.has_paste(text)


def _recap(episode: Episode) -> str:
    """Return the host's recap, unless the agent has gone on since."""
    last = episode.turns[-1]
    recap = last.remark(RECAP)
    return recap.text if last.ending == FINISHED and recap.date >= last.remark(MESSAGE).date else ""


def _after_cut(episode: Episode, prompt: Move, last: Turn) -> Action:
    """Choose the action for a turn that has not ended. `prompt` is the last one of substance."""
    words, turns = episode.last_words, _turns_from(episode, prompt)
    has_spoken = any(turn.remark(MESSAGE).text for turn in turns)
    intent = agent_messages.intent(words.text) if has_spoken else ""

    # The to-do list holds once the agent has taken the prompt in, or if that only picked an option.
    step = _open_step(episode)
    is_taken_in = has_spoken or any(turn.has_plan for turn in turns)
    if step.text and (is_taken_in or prompt.turn.said.choice):
        return Action(ActionKind.STEP, step.text, intent=intent if words.date >= step.date else "")

    errand = _last_errand(episode)
    if errand.date > max(words.date, prompt.turn.said.date):
        return Action(ActionKind.ERRAND, errand.text)

    summary = last.remark(SUMMARY)
    summed_up = agent_messages.part_of_summary(summary.text, "about next")
    if summed_up and summary.date > words.date:
        return Action(ActionKind.SUMMARY, agent_messages.opening(summed_up, 350))

    plan = agent_messages.title(episode.approved_plan)
    if plan and not intent:
        return Action(ActionKind.PLAN, plan, prompt if prompt.steers else None)
    if last.remark(MESSAGE, APPROVED).kind == APPROVED:
        return Action(ActionKind.PLAN, plan)

    if intent and last.ending == INTERRUPTED:
        return Action(ActionKind.STOPPED, intent)
    if intent:
        needs_purpose = meaning.names_nothing(intent) and "`" not in intent and episode.lead.text
        return Action(ActionKind.INTENT, intent, episode.lead if needs_purpose else None)

    is_follow_up = prompt is not episode.root and prompt.role == REQUEST and _is_vague(prompt)
    return Action(ActionKind.REQUEST, episode.root.text if is_follow_up else "", prompt)


def _after_answer(episode: Episode) -> Action:
    """Choose the action for a turn that the agent has finished."""
    answer, state = episode.last_words.text, episode.state
    if next_step := agent_messages.next_step(_recap(episode), alone=True):
        return Action(ActionKind.RECAP, next_step)
    proposal = episode.turns[-1].remark(PROPOSED).text
    if proposal and not episode.approved_plan:
        return Action(ActionKind.APPROVAL, agent_messages.title(proposal))
    if offer := agent_messages.offer(answer):
        return Action(ActionKind.OFFER, offer)
    if state != DONE and (step := _open_step(episode).text):
        return Action(ActionKind.STEP, step)
    if next_step := agent_messages.next_step(answer):
        return Action(ActionKind.STATED, next_step)
    if errand := _last_errand(episode).text:
        return Action(ActionKind.ERRAND, errand)
    if state == OPEN and episode.is_held:
        return Action(ActionKind.HELD, _interrupted_intent(episode) or episode.root.text)
    if not answer:
        return Action()
    if state == OPEN:
        return Action(ActionKind.INTENT, agent_messages.intent(answer))
    return Action(ActionKind.ANSWERED, agent_messages.closing(answer, 300))


def _open_step(episode: Episode) -> Step:
    """Return the last step in progress, or else the first one that is pending, or an empty one."""
    steps = [step for step in episode.plan if step.status != "completed"]
    begun = [step for step in steps if step.status == "in_progress"]
    if begun:
        return begun[-1]
    return steps[0] if steps else Step()


def _last_errand(episode: Episode) -> ToolCall:
    errands = [errand for turn in episode.turns for errand in turn.errands]
    return errands[-1] if errands else ToolCall()


def _interrupted_intent(episode: Episode) -> str:
    """Return what the agent was about to do in the last turn that it did not finish."""
    for turn in reversed(episode.turns):
        if turn.ending != FINISHED and (message := turn.remark(MESSAGE).text):
            return agent_messages.intent(message)
    return ""


def _turns_from(episode: Episode, move: Move) -> list[Turn]:
    return episode.turns[episode.moves.index(move) :]
