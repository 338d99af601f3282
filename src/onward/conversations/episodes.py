"""Group a conversation's turns into episodes: one request, and the turns that serve it.

Structure decides first: whether the turn before had ended, changed anything, or asked something.
Words decide only what is left. Each rule has a row in `tests/conversations/test_episodes.py`.
"""

from collections.abc import Sequence
from typing import NamedTuple

from onward.conversations.turn_types import (
    APPROVED,
    MESSAGE,
    PROPOSED,
    WHOLE_TURNS,
    Remark,
    Step,
    Turn,
)
from onward.hosts.events import CUT_OFF, FINISHED
from onward.language import agent_messages, meaning, user_prompts

# The role of a prompt.
REQUEST, QUESTION = "request", "question"
REPLY = "reply"  # to what the agent asked or offered
NUDGE, GREETING = "nudge", "greeting"
UNPROMPTED = "unprompted"  # the transcript holds no prompt for the turn
# The state of an episode.
OPEN, WAITING, DONE = "open", "waiting", "done"

SHORT_PROMPT = 80  # characters
REPEATED_SHARE = 0.7  # of a request's terms, above which a later prompt only rewords it
SHARED_TERMS = 2  # that show two texts to be about the same thing


class Move(NamedTuple):
    """A turn, and what its prompt does."""

    turn: Turn
    role: str
    steers: bool = False  # the turn before had not ended
    message: str = ""  # the agent's, that came just before the prompt
    asked: str = ""  # for a reply, the part of that message that it answers
    chosen: str = ""  # the options that it picks

    @property
    def text(self) -> str:
        return self.turn.said.text

    @property
    def has_substance(self) -> bool:
        if self.role == UNPROMPTED:
            return bool(self.turn.worked or self.turn.remark(MESSAGE).text)
        return self.role not in (NUDGE, GREETING)

    @property
    def is_aside(self) -> bool:
        """Return whether it is a question that broke into the work, and was merely answered."""
        if not self.steers or self.role != QUESTION or self.turn.ending != FINISHED:
            return False
        return not self.turn.worked and not _claims_success(self.turn.remark(MESSAGE).text)


class Episode(NamedTuple):
    """The moves that serve one request, the oldest first."""

    moves: tuple[Move, ...]

    @property
    def turns(self) -> list[Turn]:
        return [move.turn for move in self.moves]

    @property
    def worked(self) -> bool:
        return any(turn.worked for turn in self.turns)

    @property
    def root(self) -> Move:
        """Return the first move of substance, or its rewording if the user stopped it at once."""
        root, *later = [move for move in self.moves if move.has_substance] or self.moves
        for move in later:
            if root.turn.remarks or root.turn.worked or not _rewords(move.text, root.text):
                break
            root = move
        return root

    @property
    def lead(self) -> Move:
        """Return the last move that set the agent off, rather than steered it on its way."""
        root = self.root
        for move in reversed(self.moves[self.moves.index(root) :]):
            if move.has_substance and not move.steers:
                return move
        return root

    @property
    def plan(self) -> tuple[Step, ...]:
        """Return the agent's to-do list, unless it has since done a turn's work without it."""
        for turn in reversed(self.turns):
            if turn.has_plan or (turn.worked and turn.ending == FINISHED):
                return turn.plan
        return ()

    @property
    def approved_plan(self) -> str:
        """Return the last written plan, if a dialog, a reply or later work has accepted it."""
        is_accepted = False
        for move in reversed(self.moves):
            plan = move.turn.remark(PROPOSED, APPROVED)
            if plan.text:
                return plan.text if is_accepted or plan.kind == APPROVED else ""
            if move.turn.worked or (move.role == REPLY and not move.turn.said.correction):
                is_accepted = True
        return ""

    @property
    def last_words(self) -> Remark:
        """Return the agent's last message. After a nudge, the answer to an aside is skipped."""
        is_nudged = False
        for move in reversed(self.moves):
            message = move.turn.remark(MESSAGE)
            if message.text and not (is_nudged and move.is_aside):
                return message
            is_nudged = move.role == NUDGE
        return Remark()

    @property
    def is_held(self) -> bool:
        """Return whether the work has stood still since an aside."""
        last = next((move for move in reversed(self.moves) if move.role != GREETING), self.root)
        return last.is_aside

    @property
    def state(self) -> str:
        """Return OPEN if the agent has more to do, WAITING if it is the user's turn, or DONE."""
        turns = [move.turn for move in self.moves if move.role != GREETING or move.turn.worked]
        if not turns:
            return DONE
        if turns[-1].ending != FINISHED or any(turn.errands for turn in turns):
            return OPEN
        return _state_after_answer(self, turns[-1])


def episodes(turns: Sequence[Turn]) -> list[Episode]:
    """Return the episodes, the oldest first.

    Older turns come without the agent's words, so each of them is a finished episode of its own.
    """
    old, recent = turns[:-WHOLE_TURNS], turns[-WHOLE_TURNS:]
    grouped = [Episode((Move(turn._replace(ending=FINISHED, plan=()), REQUEST),)) for turn in old]
    before: Turn | None = None
    for turn in recent:
        move = _move(turn, before)
        if move.role == REPLY and meaning.is_nudge(move.text) and grouped[-1].is_held:
            move = Move(turn, NUDGE)  # back to the work that a question broke into
        if before and _joins(grouped[-1], move):
            grouped[-1] = Episode((*grouped[-1].moves, move))
        else:
            grouped.append(Episode((move._replace(steers=False),)))
        # After "thanks" or "ok" that the agent never answered, its message is still the last.
        if move.role != GREETING or turn.remarks:
            before = turn
    return grouped


def current(every: Sequence[Episode]) -> Episode | None:
    """Return the newest episode of substance, or else one in which the agent answered a nudge."""
    for episode in reversed(every):
        if episode.root.has_substance or episode.worked:
            return episode
    for episode in reversed(every):
        if episode.root.role == NUDGE and episode.last_words.text:
            return episode
    return None


def points_back(text: str) -> bool:
    """Return whether a short prompt leans on what came before it, as "fix that" does."""
    return len(text) <= SHORT_PROMPT and meaning.mentions(text, "pointer")


# What a prompt does


def _move(turn: Turn, before: Turn | None) -> Move:
    said = turn.said
    steers = before is not None and before.ending != FINISHED
    if not said.text:
        return Move(turn, UNPROMPTED, steers)
    if said.choice:
        return Move(turn, REPLY, steers, asked=said.asked)

    # A message that the agent went on from, or was cut off after, asked nothing of the user.
    last = before.remark(MESSAGE, PROPOSED) if before and not turn.is_mid_turn else Remark()
    is_plan = last.kind == PROPOSED
    offer = "" if is_plan else agent_messages.offer(last.text)
    steers = steers and not offer
    message = "" if steers else last.text

    options = agent_messages.options(message)
    chosen = " ".join(options[label] for label in meaning.picks(said.text) if label in options)
    role = REPLY if chosen else _role(said.text, message, offer, is_plan=is_plan)
    if role != REPLY:
        return Move(turn, role, steers, message)
    asked = agent_messages.title(message) if is_plan else offer or agent_messages.closing(message)
    return Move(turn, REPLY, steers, message, asked, chosen)


def _role(text: str, message: str, offer: str, *, is_plan: bool) -> str:
    if meaning.is_small_talk(text):
        is_yes = meaning.is_approval(text) and (offer or not meaning.is_greeting(text))
        if not is_yes and not meaning.is_nudge(text):
            return GREETING
        return REPLY if message else NUDGE
    may_answer = (offer or is_plan) and not user_prompts.has_paste(text)
    if may_answer and (meaning.is_approval(text, firmly=True) or meaning.is_refusal(text)):
        return REPLY
    if user_prompts.only_asks(text):
        return QUESTION
    if may_answer and _answers(text, message, offer, is_plan=is_plan):
        return REPLY
    return REQUEST


def _answers(text: str, message: str, offer: str, *, is_plan: bool) -> bool:
    """Return whether a prompt that is neither a yes nor a no still answers the offer or plan."""
    if _is_open_question(offer) and _shares_subject(text, _terms_of(message)):
        return True
    if len(text) > SHORT_PROMPT or text.startswith(("/", "$")):
        return False
    if not user_prompts.gives_order(text) or (is_plan and user_prompts.orders_change(text)):
        return True
    # A short order of something else, such as "Ok, now write the docs", is no answer.
    return _shares_subject(text, meaning.terms(offer)) or points_back(text)


def _is_open_question(offer: str) -> bool:
    """Return whether it is like "Which do you prefer?", and unlike "Want me to add a test?"."""
    return bool(offer) and not meaning.mentions(offer, "offer")


# Which turns belong together


def _joins(episode: Episode, move: Move) -> bool:
    """Return whether the move goes on with the episode, rather than begins another."""
    if not move.has_substance or move.turn.is_mid_turn:
        return True
    # Turn 0 is what a conversation does before any prompt: it carries on the one before it.
    if move.role == UNPROMPTED:
        return move.turn.number == 0
    if episode.root.turn.number == 0:
        return False
    before = episode.turns[-1]
    if before.ending == CUT_OFF and not (before.remarks or before.commands or before.edits):
        return True  # two prompts in a row
    if move.steers:
        return move.role != REQUEST or not _is_new_subject(episode, move)
    if move.role == REPLY:
        goes_on = meaning.is_nudge(move.text) and not agent_messages.offer(move.message)
        return goes_on or not _has_delivered(episode) or episode.state != DONE
    if _is_unstarted(episode):
        is_planning = _has_proposal(episode) and not user_prompts.orders_change(move.text)
        return is_planning or not _is_new_subject(episode, move)
    return _reopens(episode, move)


def _is_new_subject(episode: Episode, move: Move) -> bool:
    """Return whether an order or question neither shares the episode's subject nor points to it."""
    if move.role == REQUEST and (
        not user_prompts.gives_order(move.text) or user_prompts.rules(move.text)
    ):
        return False
    texts = [move.message]
    for turn in episode.turns:
        texts += [turn.said.text, turn.opening, turn.remark(PROPOSED).text]
    return not _shares_subject(move.text, _terms_of(*texts)) and not points_back(move.text)


def _reopens(episode: Episode, move: Move) -> bool:
    """Return whether a short prompt says that the work is not done, or asks for it again."""
    if len(move.text) > SHORT_PROMPT or move.role != REQUEST:
        return False
    if meaning.mentions(move.text, "complaint") and not user_prompts.gives_order(move.text):
        return True
    terms = meaning.terms(move.text)
    return len(terms) > 1 and terms <= _terms_of(*(turn.said.text for turn in episode.turns))


def _rewords(text: str, request: str) -> bool:
    terms = meaning.terms(request)
    return len(terms & meaning.terms(text)) > REPEATED_SHARE * len(terms)


def _shares_subject(text: str, known_terms: set[str]) -> bool:
    """Return whether enough of the text's terms are known. An order's verb counts only if alone."""
    terms = meaning.terms(text, without="order") or meaning.terms(text)
    needed = SHARED_TERMS if len(terms) > 1 else 1
    return len(terms & known_terms) >= needed


def _terms_of(*texts: str) -> set[str]:
    """Return the terms at both ends of each text. `meaning` reads only the start of a long one."""
    terms: set[str] = set()
    for text in texts:
        terms |= meaning.terms(text) | meaning.terms(text[-meaning.LONGEST_SENTENCE :])
    return terms


# How the work stands


def _state_after_answer(episode: Episode, last: Turn) -> str:
    answer = episode.last_words.text
    offer = agent_messages.offer(answer)
    is_claimed = _claims_success(answer) and not agent_messages.next_step(answer)
    has_steps_left = not is_claimed and _has_open_steps(episode, last)
    if has_steps_left or meaning.says(agent_messages.closing(answer), "waiting"):
        return WAITING if offer else OPEN
    if episode.is_held and user_prompts.orders_change(episode.root.text):
        return WAITING if offer else OPEN
    if _is_unstarted(episode):
        if not offer and agent_messages.announces(answer):
            return OPEN  # it said what it would do, and stopped
        if offer or _has_proposal(episode):
            return WAITING
    return WAITING if _is_open_question(offer) and not is_claimed else DONE


def _has_open_steps(episode: Episode, last: Turn) -> bool:
    if all(step.status == "completed" for step in episode.plan):
        return False
    if last.edits and last.edits[-1].date > episode.plan[0].date:
        return bool(agent_messages.next_step(episode.last_words.text))  # agents forget to tick
    return True


def _is_unstarted(episode: Episode) -> bool:
    """Return whether a change was ordered or planned, and so far there have only been words."""
    is_planned = any(turn.remark(PROPOSED, APPROVED).text for turn in episode.turns)
    is_wanted = is_planned or user_prompts.orders_change(episode.root.text)
    return is_wanted and not _has_delivered(episode)


def _has_proposal(episode: Episode) -> bool:
    return any(turn.remark(PROPOSED).text for turn in episode.turns)


def _has_delivered(episode: Episode) -> bool:
    """Return whether the agent changed something, or says so: not every change shows as one."""
    return episode.worked or _claims_success(agent_messages.opening(episode.last_words.text))


def _claims_success(message: str) -> bool:
    kind, _ = agent_messages.claim(message)
    return bool(kind)
