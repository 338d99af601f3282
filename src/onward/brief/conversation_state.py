"""A conversation in a few words: what it is about now, and how it stands."""

import time

from onward.base import dates
from onward.base.text import clip, inline
from onward.conversations import cites, requests, work_in_hand
from onward.conversations.turn_types import Conversation, Turn
from onward.hosts import events, table
from onward.language import meaning
from onward.store import hook_state

CUT_OFF, WAITING, WORKING, DONE = "cut off", "waiting", "working", "done"
ENDINGS = {
    events.FINISHED: "finished its turn",
    events.INTERRUPTED: "interrupted by the user",
    events.USAGE_LIMIT: "cut off by a usage limit",
    events.API_ERROR: "cut off by an API error",
    events.CUT_OFF: "cut off",
}
ABOUT = 160  # bytes
MAYBE_RUNNING_SECONDS = 600


def cite(key: str, turn: int = 0) -> str:
    """Return the cite of a conversation, or of one of its turns."""
    return str(cites.Cite(inline(cites.short(key.partition(":")[2])), turn or None))


def cite_of(turn: Turn) -> str:
    return cite(turn.said.conversation, turn.number)


def about(conversation: Conversation, limit: int = ABOUT) -> str:
    """Name its latest work. A few closing words that led to no edit do not name that."""
    found = requests.grouped(conversation.turns)
    while len(found) > 1 and _is_afterthought(found[-1]):
        found.pop()
    text = work_in_hand.goal(found).text
    return clip(text or "".join(said.text for said in conversation.prompts[-1:]), limit)


def _is_afterthought(request: requests.Request) -> bool:
    if request.has_edits:
        return False
    return meaning.is_slight(request.prompt) and request.state == requests.DONE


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
