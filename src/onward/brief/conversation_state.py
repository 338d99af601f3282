"""How a conversation stands, in a few words."""

from onward.base import dates
from onward.conversations import cites, presence, requests
from onward.conversations.turn_types import Conversation, Turn
from onward.hosts import events, table

CUT_OFF, WAITING, WORKING, DONE = "cut off", "waiting", "working", "done"
ENDINGS = {
    events.FINISHED: "finished its turn",
    events.INTERRUPTED: "interrupted by the user",
    events.USAGE_LIMIT: "cut off by a usage limit",
    events.API_ERROR: "cut off by an API error",
    events.CUT_OFF: "cut off",
}


def cite_of(turn: Turn) -> str:
    return cites.of(turn.said.conversation, turn.number)


def state(conversation: Conversation) -> str:
    found = requests.grouped(conversation.turns)
    if found and found[-1].state == requests.DONE:
        return DONE
    if not found and conversation.ending == events.FINISHED:
        return DONE
    if found and found[-1].last.ending == events.FINISHED:
        return WAITING
    return WORKING if presence.of(conversation).is_working else CUT_OFF


def ending(conversation: Conversation, reader: str = "") -> str:
    """Say how it ended, as in "Claude Code, cut off by a usage limit at 18:42"."""
    host = table.title(conversation.key)
    if conversation.key == reader:
        return f"{host}, this conversation"
    now = presence.of(conversation)
    if now.is_surely_working:
        return f"{host}, working now"
    how = ENDINGS.get(conversation.ending, "last seen")
    text = f"{host}, {how} at {dates.clock(conversation.ended)}"
    return f"{text} (or still running)" if now.is_working else text
