"""Whether a conversation is still going on."""

import time
from typing import NamedTuple, Protocol

from onward.base import dates
from onward.hosts import events, table
from onward.store import hook_state

UNSURE_SECONDS = 600  # for as long, one whose process cannot be seen may still be running
FORGOTTEN_SECONDS = dates.DAY  # after which a terminal that was left open no longer counts


class Ended(Protocol):
    """How a conversation's transcript ends."""

    @property
    def key(self) -> str: ...
    @property
    def ended(self) -> str: ...
    @property
    def ending(self) -> str: ...
    @property
    def is_closed(self) -> bool: ...


class Presence(NamedTuple):
    is_live: bool = False  # its host still has it open
    is_working: bool = False  # and it is in mid-turn
    is_sure: bool = False  # its process was seen
    is_hooked: bool = False  # the hooks would have heard if the user had left it
    heard: float = 0  # when its transcript or a hook last told of it

    @property
    def is_surely_working(self) -> bool:
        return self.is_sure and self.is_working

    @property
    def is_seen_live(self) -> bool:
        """Return whether more shows it to be live than that it has just ended a turn."""
        return self.is_live and (self.is_working or self.is_sure or self.is_hooked)


def of(conversation: Ended) -> Presence:
    host, _, id = conversation.key.partition(":")
    hooks, ended = hook_state.of(conversation.key), dates.seconds(conversation.ended)
    heard = max(ended, hooks.seen)
    has_failed = conversation.ending in (events.USAGE_LIMIT, events.API_ERROR)
    is_left = conversation.is_closed or hooks.closed >= ended > 0
    if has_failed or is_left or time.time() - heard > FORGOTTEN_SECONDS:
        return Presence(heard=heard)
    find_process = table.load(host).is_alive if host in table.HOSTS else None
    is_alive = find_process(id) if find_process else None
    is_live = time.time() - heard < UNSURE_SECONDS if is_alive is None else is_alive
    is_working = is_live and conversation.ending == events.CUT_OFF
    return Presence(is_live, is_working, bool(is_alive), bool(hooks.seen), heard)
