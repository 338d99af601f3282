"""How a conversation stands, in a few words."""

import time

from onward.base import dates
from onward.conversations import cites, requests
from onward.conversations.turn_types import Conversation, Turn
from onward.hosts import events, table
from onward.store import hook_state

CUT_OFF, WAITING, WORKING, DONE = "cut off", "waiting", "working", "done"
ENDINGS = {
    events.FINISHED: "finished its turn",
    events.INTERRUPTED: "interrupted by the user",
    events.USAGE_LIMIT: "cut off by a usage limit",
    events.API_ERROR: "cut off by an API error",
    events.CUT_OFF: "cut off",
}
MAYBE_RUNNING_SECONDS = 600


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
    hooks = hook_state.HookState(hook_state.path_of(conversation.key.partition(":")[2]))
    is_open = hooks.closed < dates.seconds(conversation.ended)
    return WORKING if is_open and _may_be_running(conversation) else CUT_OFF


def ending(conversation: Conversation, reader: str = "") -> str:
    """Say how it ended, as in "Claude Code, cut off by a usage limit at 18:42"."""
    host = table.title(conversation.key)
    if conversation.key == reader:
        return f"{host}, this conversation"
    how = ENDINGS.get(conversation.ending, "last seen")
    text = f"{host}, {how} at {dates.clock(conversation.ended)}"
    return f"{text} (or still running)" if _may_be_running(conversation) else text


def _may_be_running(conversation: Conversation) -> bool:
    is_recent = time.time() - dates.seconds(conversation.ended) < MAYBE_RUNNING_SECONDS
    return conversation.ending == events.CUT_OFF and not conversation.is_closed and is_recent
