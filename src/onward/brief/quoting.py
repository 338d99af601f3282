"""The user's words and a conversation's place, as a brief gives them."""

from onward.base import dates
from onward.base.text import clip, ends, inline, one_line, quoted, size
from onward.conversations import cites
from onward.conversations.episodes import REPLY, Move
from onward.conversations.turn_types import Conversation, Turn
from onward.hosts import events, table
from onward.language import meaning, user_prompts

ENDINGS = {
    events.FINISHED: "finished its turn",
    events.INTERRUPTED: "interrupted by the user",
    events.USAGE_LIMIT: "cut off by a usage limit",
    events.API_ERROR: "cut off by an API error",
    events.CUT_OFF: "cut off",
}
MAYBE_RUNNING_SECONDS = 600
RULES_ROOM, TWO_ENDS = 500, 200  # bytes


def ending(conversation: Conversation, reader: str = "") -> str:
    """For example "Claude Code, cut off by a usage limit at 18:42"."""
    host = table.title(conversation.key)
    if conversation.key == reader:
        return f"{host}, this conversation"
    how = ENDINGS.get(conversation.ending, "last seen")
    text = f"{host}, {how} at {dates.clock(conversation.ended)}"
    age = dates.seconds(dates.now()) - dates.seconds(conversation.ended)
    may_run = conversation.ending == events.CUT_OFF and not conversation.is_closed
    return f"{text} (or still running)" if may_run and age < MAYBE_RUNNING_SECONDS else text


def cite(first: Turn, last: Turn | None = None) -> str:
    id = inline(cites.short(first.said.conversation.partition(":")[2]))
    same = last and last.said.conversation == first.said.conversation and last.number > first.number
    return str(cites.Cite(id, first.number, last.number if last and same else None))


def short(text: str, limit: int) -> str:
    """The start of a prompt, and its end if there is room or its point may lie after a paste."""
    is_start_enough = limit < TWO_ENDS and not user_prompts.starts_with_paste(text)
    return clip(text, limit) if is_start_enough else ends(one_line(text), limit)


def gist(text: str, limit: int) -> str:
    """The same, and then its standing instructions word for word."""
    start, room, kept = short(text, limit), RULES_ROOM, []
    for rule in user_prompts.rules(text) if size(text) > limit else ():
        if rule not in start and size(rule) <= room:
            kept.append(rule)
            room -= size(rule)
    return " … ".join([start, *kept])


def prompt(move: Move, limit: int) -> str:
    """Quoted, and with what it answers if it is a reply."""
    words = quoted(short(move.text, limit))
    if move.role != REPLY or not (move.chosen or move.asked):
        return words
    room = max(limit - size(words), limit // 2)
    if move.chosen:
        return f"{words}, which picks the agent's option {quoted(move.chosen, room)}"
    return f"{words}, in reply to {quoted(ends(move.asked, room))}"


def is_plain_yes(move: Move) -> bool:
    is_yes = meaning.is_small_talk(move.text) and meaning.is_approval(move.text)
    return move.role == REPLY and is_yes and bool(move.asked) and not move.turn.said.choice


def is_nudge(move: Move) -> bool:
    return move.role == REPLY and meaning.is_nudge(move.text) and bool(move.asked)
