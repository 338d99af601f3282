"""Guess whether a turn has ended, for hosts that do not record it."""

from onward.hosts.events import CUT_OFF, FINISHED
from onward.language import agent_messages, meaning


def guessed_ending(last_message: str, *, is_doubted: bool = False) -> str:
    """Return CUT_OFF if the agent's last message announces more work, and else FINISHED.

    `is_doubted` where the host would have marked an end, so that a hint of more work is enough.
    """
    words = last_message[-1000:]
    if agent_messages.announces(words):
        return CUT_OFF
    if not is_doubted or agent_messages.offer(words):
        return FINISHED
    last = "".join(agent_messages.statements(words)[-1:])
    hints = meaning.mentions(last, "intent") or meaning.is_order(last)
    return CUT_OFF if hints and not agent_messages.claim(last)[0] else FINISHED
