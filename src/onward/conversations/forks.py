"""How conversations stand to each other: forks, and one-shot runs that only watched another."""

from collections.abc import Sequence

from onward.base import dates
from onward.conversations.turns import Conversation, Turn

NEARBY_SECONDS = 600


def joined(found: Sequence[Conversation], parents: Sequence[Conversation]) -> list[Conversation]:
    """Each fork with its parent's turns as its history, which then count once.

    A parent that nobody went back to loses the turns that the fork left behind.
    """
    known = {conversation.key: conversation for conversation in (*parents, *found)}
    for key in [conversation.key for conversation in found if conversation.fork_of in known]:
        fork, parent = known[key], known[known[key].fork_of]
        shared = _shared(fork.turns, parent.turns)
        own = fork.turns[shared:]
        began = own[0].said.date if own else fork.ended
        if not shared:  # the history was not copied
            shared = sum(turn.said.date < began for turn in parent.turns)
        known[key] = fork._replace(turns=(*parent.turns[:shared], *own))
        if own and parent.ended < began:
            known[parent.key] = parent._replace(turns=parent.turns[:shared])
    return [known[conversation.key] for conversation in found]


def _shared(one: Sequence[Turn], other: Sequence[Turn]) -> int:
    """A replayed history may have new times, so its words tell."""
    pairs = enumerate(zip(one, other, strict=False))
    return next(
        (at for at, (a, b) in pairs if a.said.text != b.said.text), min(len(one), len(other))
    )


def may_be_bystander(conversation: Conversation) -> bool:
    is_idle = not any(turn.commands or turn.edits or turn.has_plan for turn in conversation.turns)
    return conversation.is_headless and len(conversation.turns) == 1 and is_idle


def without_bystanders(found: Sequence[Conversation]) -> list[Conversation]:
    """A plugin's hook may start a run to sum up or title a conversation. It has one prompt, does
    nothing, and begins while that conversation is at work or just after."""
    spans = [
        (dates.seconds(each.turns[0].said.date), dates.seconds(each.ended) + NEARBY_SECONDS)
        for each in found
        if each.turns and not may_be_bystander(each)
    ]

    def is_bystander(conversation: Conversation) -> bool:
        began = dates.seconds(conversation.turns[0].said.date)
        return any(start <= began <= end for start, end in spans)

    return [each for each in found if not (may_be_bystander(each) and is_bystander(each))]
