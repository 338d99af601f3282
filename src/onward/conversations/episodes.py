"""From turns to episodes: one request, and the turns that serve it.

Structure decides first: whether the turn before had ended, changed anything, or asked something.
Words decide only what is left.
"""

from collections.abc import Sequence
from typing import NamedTuple

from onward.conversations.turns import (
    APPROVED,
    MESSAGE,
    PROPOSED,
    WHOLE_TURNS,
    Remark,
    Step,
    Turn,
)
from onward.hosts.events import CUT_OFF, FINISHED
from onward.language import meaning, prompts, replies

# What a prompt does.
REQUEST, QUESTION = "request", "question"
REPLY = "reply"  # to what the agent asked or offered
NUDGE, GREETING = "nudge", "greeting"
UNPROMPTED = "unprompted"  # the transcript holds no prompt for the turn
# How an episode stands.
OPEN, WAITING, DONE = "open", "waiting", "done"
SHORT_PROMPT = 80  # characters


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


class Episode(NamedTuple):
    moves: tuple[Move, ...]

    @property
    def turns(self) -> list[Turn]:
        return [move.turn for move in self.moves]

    @property
    def worked(self) -> bool:
        return any(move.turn.worked for move in self.moves)

    @property
    def root(self) -> Move:
        """The first move of substance, unless the user stopped it at once and put it anew."""
        root, *later = [move for move in self.moves if move.has_substance] or self.moves
        for move in later:
            own, turn = meaning.terms(root.text), root.turn
            is_put_anew = len(own & meaning.terms(move.text)) > 0.7 * len(own)
            if turn.remarks or turn.worked or turn.ending == FINISHED or not is_put_anew:
                break
            root = move
        return root

    @property
    def lead(self) -> Move:
        """The last move that set the agent off, rather than steered it on its way."""
        moves = self.moves[self.moves.index(root := self.root) :]
        return next((m for m in reversed(moves) if m.has_substance and not m.steers), root)

    @property
    def plan(self) -> tuple[Step, ...]:
        """The agent's to-do list, unless it has since done a whole turn's work without it."""
        for turn in reversed(self.turns):
            if turn.has_plan or (turn.worked and turn.ending == FINISHED):
                return turn.plan
        return ()

    @property
    def approved_plan(self) -> str:
        """A plan in writing that the user has accepted, by the host's means or by a reply."""
        accepted = False
        for move in reversed(self.moves):
            plan = move.turn.remark(PROPOSED, APPROVED)
            if plan.text:
                return plan.text if accepted or plan.kind == APPROVED else ""
            accepted |= move.turn.worked or (move.role == REPLY and not move.turn.said.correction)
        return ""

    @property
    def last_words(self) -> Remark:
        """Of the work itself, where a question on the side came after them."""
        moves = self.moves[: self._aside] if self._aside else self.moves
        said = (move.turn.remark(MESSAGE) for move in reversed(moves))
        return next((remark for remark in said if remark.text), Remark())

    @property
    def is_paused(self) -> bool:
        return bool(self._aside)

    @property
    def _aside(self) -> int:
        """The place of a last question that broke into the work, and that was only answered."""
        for at in reversed(range(1, len(self.moves))):
            move = self.moves[at]
            if move.turn.worked or (move.has_substance and move.role != QUESTION):
                break
            if move.steers and move.role == QUESTION and move.turn.ending == FINISHED:
                before = self.moves[at - 1].turn
                is_last = not any(turn.remarks for turn in self.turns[at + 1 :])
                is_over = (
                    move.turn.said.correction or replies.claim(move.turn.remark(MESSAGE).text)[0]
                )
                return at if is_last and before.worked and not is_over else 0
        return 0

    @property
    def state(self) -> str:
        moves = [move for move in self.moves if move.role != GREETING or move.turn.worked]
        if not moves:
            return DONE
        last = moves[-1].turn
        if last.ending != FINISHED or self._aside or any(turn.errands for turn in self.turns):
            return OPEN
        words = self.last_words.text
        offer = replies.offer(words)
        is_claimed = replies.claim(words)[0] and not replies.next_step(words)
        has_steps = any(step.status != "completed" for step in self.plan)
        if has_steps and last.edits and last.edits[-1].date > self.plan[0].date:
            has_steps = bool(replies.next_step(words))  # agents forget to tick
        if (has_steps and not is_claimed) or meaning.says(replies.closing(words), "waiting"):
            return WAITING if offer else OPEN
        if _is_unstarted(self) and not offer and replies.announces(words):
            return OPEN  # it said what it would do, and stopped
        # An offer of more is no open question, unless what was asked for has not been begun.
        is_asking = offer and not meaning.mentions(offer, "offer") and not is_claimed
        is_planned = any(turn.remark(PROPOSED).text for turn in self.turns)
        is_pending = _is_unstarted(self) and (offer or is_planned)
        if is_asking or is_pending or (self.is_held and offer):
            return WAITING
        return OPEN if self.is_held and prompts.orders_change(self.root.text) else DONE

    @property
    def is_held(self) -> bool:
        """The user broke in to ask something, and the agent has answered but not gone on."""
        last = next((m for m in reversed(self.moves) if m.role != GREETING), self.root)
        is_over = last.turn.worked or replies.claim(self.last_words.text)[0]
        return last.steers and last.role == QUESTION and not is_over


def episodes(turns: Sequence[Turn]) -> list[Episode]:
    """The oldest first. Of turns whose words are no longer kept, each is an episode of its own."""
    old, recent = turns[:-WHOLE_TURNS], turns[-WHOLE_TURNS:]
    found = [Episode((Move(turn._replace(ending=FINISHED, plan=()), REQUEST),)) for turn in old]
    before: Turn | None = None
    for turn in recent:
        move = _move(turn, before)
        if move.role == REPLY and meaning.is_nudge(move.text) and found[-1].is_paused:
            move = Move(turn, NUDGE)  # back to the work that a question broke into
        if before and _joins(found[-1], move):
            found[-1] = Episode((*found[-1].moves, move))
        else:
            found.append(Episode((move._replace(steers=False),)))
        # After "thanks" or "ok" that the agent never answered, its message is still the last.
        is_passing = move.role == GREETING and not turn.remarks and before
        before = before if is_passing else turn
    return found


def current(found: Sequence[Episode]) -> Episode | None:
    """The newest of substance; or else one in which the agent went on at a mere "continue"."""
    newest = (each for each in reversed(found) if each.root.has_substance or each.worked)
    nudged = (each for each in reversed(found) if each.root.role == NUDGE and each.last_words.text)
    return next(newest, None) or next(nudged, None)


def _move(turn: Turn, before: Turn | None) -> Move:
    said = turn.said
    steers = bool(before and before.ending != FINISHED)
    if not said.text:
        return Move(turn, UNPROMPTED, steers)
    if said.choice:
        return Move(turn, REPLY, steers, asked=said.asked)
    # A message that the agent was cut off after, or went on from, asked nothing of the user.
    last = before.remark(MESSAGE, PROPOSED) if before and not turn.is_mid_turn else Remark()
    offer = replies.offer(last.text) if last.kind == MESSAGE else ""
    message = last.text if offer or not steers else ""
    options = replies.options(message) if (labels := meaning.picks(said.text)) else {}
    chosen = " ".join(options.get(label, "") for label in labels).strip()
    role = REPLY if chosen else _role(said.text, message, offer, is_plan=last.kind == PROPOSED)
    closing = replies.title(message) if last.kind == PROPOSED else replies.closing(message)
    asked = (offer or closing) if role == REPLY else ""
    return Move(turn, role, steers and not offer, message, asked, chosen)


def _role(text: str, message: str, offer: str, *, is_plan: bool) -> str:
    if meaning.is_small_talk(text):
        is_yes = meaning.is_approval(text) and (offer or not meaning.is_greeting(text))
        if not (is_yes or meaning.is_nudge(text)):
            return GREETING
        return REPLY if message else NUDGE
    may_answer = (offer or is_plan) and not prompts.has_paste(text)
    if may_answer and (meaning.is_approval(text, firmly=True) or meaning.is_refusal(text)):
        return REPLY
    if prompts.only_asks(text):
        return QUESTION
    is_asked = offer and may_answer and not meaning.mentions(offer, "offer")
    if is_asked and _shares(text, _terms_of(message)):  # to "Which do you prefer?"
        return REPLY
    is_short = len(text) <= SHORT_PROMPT and "\n" not in text and text[0] not in "/$"
    # "Ok, now the docs" is no answer, and a short order of something else is none either.
    is_known = is_short and (_shares(text, meaning.terms(offer)) or _points_back(text))
    if (
        may_answer
        and is_short
        and (is_known or (is_plan and prompts.orders_change(text)) or not prompts.gives_order(text))
    ):
        return REPLY
    return REPLY if message and is_short and _only_points_back(text) else REQUEST


def _joins(episode: Episode, move: Move) -> bool:
    if not move.has_substance or move.turn.is_mid_turn:
        return True
    if not episode.root.has_substance and not episode.worked:
        return False
    if move.role == UNPROMPTED:
        return move.steers or not move.turn.number
    before = episode.turns[-1]
    if (
        episode.root.role == UNPROMPTED and not episode.root.turn.number
    ):  # work from before any prompt
        return False
    if before.ending == CUT_OFF and not (before.remarks or before.commands or before.edits):
        return True  # two prompts in a row
    if move.steers:
        return not (move.role == REQUEST and _is_new_subject(episode, move))
    if move.role == REPLY:
        goes_on = meaning.is_nudge(move.text) and not replies.offer(move.message)
        return goes_on or not has_delivered(episode) or episode.state != DONE
    if _is_unstarted(episode):
        is_planning = any(
            t.remark(PROPOSED).text for t in episode.turns
        ) and not prompts.orders_change(move.text)
        return is_planning or not _is_new_subject(episode, move)
    return _reopens(episode, move)


def _is_unstarted(episode: Episode) -> bool:
    """A change was ordered or planned, and so far there have only been words."""
    is_planned = any(turn.remark(PROPOSED, APPROVED).text for turn in episode.turns)
    return (is_planned or prompts.orders_change(episode.root.text)) and not has_delivered(episode)


def has_delivered(episode: Episode) -> bool:
    """Not every change is an edit or a known command, so its own word that it is done counts."""
    return episode.worked or bool(replies.claim(replies.opening(episode.last_words.text))[0])


def _is_new_subject(episode: Episode, move: Move) -> bool:
    """An order or a question that shares no subject with the episode, and does not refer to it."""
    text = move.text
    if move.role == REQUEST and (not prompts.gives_order(text) or prompts.rules(text)):
        return False
    words = (t for turn in episode.turns for t in (turn.opening, turn.remark(PROPOSED).text))
    known = _terms_of(*(each.text for each in episode.moves), *words, move.message)
    return not (_shares(text, known) or _points_back(text))


def _shares(text: str, known: set[str]) -> bool:
    own = meaning.terms(text, without="order") or meaning.terms(text)
    return len(own & known) >= min(2, max(len(own) * 0.6, 1))


def _reopens(episode: Episode, move: Move) -> bool:
    """A short prompt that says the work is not done, or asks for nothing that was not asked."""
    if len(move.text) > SHORT_PROMPT or move.role != REQUEST:
        return False
    own = meaning.terms(move.text)
    is_complaint = meaning.mentions(move.text, "complaint") and not prompts.gives_order(move.text)
    return is_complaint or (len(own) > 1 and own <= _terms_of(*(m.text for m in episode.moves)))


def follows_up(move: Move) -> bool:
    """Whether a request that joined an episode is too short to stand without its first one."""
    return move.role == REQUEST and len(move.text) <= SHORT_PROMPT


def _points_back(text: str) -> bool:
    return len(text) <= SHORT_PROMPT and meaning.mentions(text, "pointer")


def _only_points_back(text: str) -> bool:
    """As "fix them" does."""
    return _points_back(text) and not meaning.terms(text, without="order")


def _terms_of(*texts: str) -> set[str]:
    return set().union(*(meaning.terms(part) for text in texts for part in (text, text[-1000:])))
