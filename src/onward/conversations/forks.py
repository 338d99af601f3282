"""How conversations stand to each other: forks, copies, and one-shot runs that only watched."""

from collections.abc import Container, Sequence

from onward.base import dates
from onward.conversations.turn_types import Conversation, Turn

NEARBY_SECONDS = 600


def joined(
    conversations: Sequence[Conversation], parents: Sequence[Conversation]
) -> list[Conversation]:
    """Return the conversations, each fork with its parent's turns as its history.

    Those turns then count once. A parent that nobody went back to loses the turns that the fork
    left behind. A copy in which nothing new was said gives way to its original. `parents` are
    further conversations that a fork may come from.
    """
    by_key = {conversation.key: conversation for conversation in (*parents, *conversations)}
    keys = []
    for conversation in conversations:
        if is_mere_copy(conversation, by_key):
            keys.append(conversation.fork_of)
            continue
        keys.append(conversation.key)
        if conversation.fork_of in by_key:
            fork, parent = _join(by_key[conversation.key], by_key[conversation.fork_of])
            by_key[fork.key], by_key[parent.key] = fork, parent
    return [by_key[key] for key in dict.fromkeys(keys)]


def is_mere_copy(conversation: Conversation, others: Container[str]) -> bool:
    """Return whether it only repeats one of the conversations with those keys."""
    return conversation.fork_of in others and conversation.ended <= conversation.copied


def _join(fork: Conversation, parent: Conversation) -> tuple[Conversation, Conversation]:
    if fork.copied:  # the original has the same turns, and tells them better
        new_turns = tuple(turn for turn in fork.turns if turn.date > fork.copied)
        history = tuple(turn for turn in parent.turns if turn.date[:19] <= fork.copied[:19])
        return fork._replace(turns=(*history, *new_turns)), parent
    shared = _count_shared(fork.turns, parent.turns)
    new_turns = fork.turns[shared:]
    began = new_turns[0].said.date if new_turns else fork.ended
    if not shared:  # the host did not copy the history
        shared = sum(turn.said.date < began for turn in parent.turns)
    history = parent.turns[:shared]
    if new_turns and parent.ended < began:
        parent = parent._replace(turns=history)
    return fork._replace(turns=(*history, *new_turns)), parent


def _count_shared(turns: Sequence[Turn], others: Sequence[Turn]) -> int:
    """Count the first turns with the same prompts. Times cannot tell: a replay may get new ones."""
    shared = 0
    for turn, other in zip(turns, others, strict=False):
        if turn.said.text != other.said.text:
            break
        shared += 1
    return shared


def may_be_bystander(conversation: Conversation) -> bool:
    """Return whether a program started it with one prompt, and it did nothing but talk."""
    is_idle = not any(turn.commands or turn.edits or turn.has_plan for turn in conversation.turns)
    return conversation.is_headless and len(conversation.turns) == 1 and is_idle


def without_bystanders(conversations: Sequence[Conversation]) -> list[Conversation]:
    """Leave out the idle one-shot runs that began during another conversation, or just after.

    A plugin's hook may start such a run to sum up or title that conversation.
    """
    spans = [
        (_began(conversation), dates.seconds(conversation.ended) + NEARBY_SECONDS)
        for conversation in conversations
        if conversation.turns and not may_be_bystander(conversation)
    ]

    def is_bystander(conversation: Conversation) -> bool:
        if not may_be_bystander(conversation):
            return False
        return any(start <= _began(conversation) <= end for start, end in spans)

    return [conversation for conversation in conversations if not is_bystander(conversation)]


def _began(conversation: Conversation) -> float:
    return dates.seconds(conversation.turns[0].said.date)
