"""A conversation in a few words: what it is about now, and how it stands."""

import time

from onward.base import dates
from onward.brief import quoting
from onward.conversations import episodes, goal_and_next
from onward.conversations.turn_types import Conversation
from onward.hosts import events
from onward.store import hook_state

CUT_OFF, WAITING, WORKING, DONE = "cut off", "waiting", "working", "done"
ABOUT = 160  # bytes


def about(conversation: Conversation, limit: int = ABOUT) -> str:
    episode = episodes.current(episodes.episodes(conversation.turns))
    text = goal_and_next.goal(episode).text if episode else ""
    return quoting.short(text or "".join(said.text for said in conversation.prompts[-1:]), limit)


def state(conversation: Conversation) -> str:
    episode = episodes.current(episodes.episodes(conversation.turns))
    if episode and episode.state == episodes.DONE:
        return DONE
    if conversation.ending == events.FINISHED:
        return WAITING if episode else DONE
    ended = dates.seconds(conversation.ended)
    hooks = hook_state.HookState(hook_state.path_of(conversation.key.partition(":")[2]))
    is_open = not conversation.is_closed and hooks.closed < ended
    is_recent = time.time() - ended < quoting.MAYBE_RUNNING_SECONDS
    return WORKING if conversation.ending == events.CUT_OFF and is_open and is_recent else CUT_OFF
