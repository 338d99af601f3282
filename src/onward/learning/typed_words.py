"""What the user typed in a turn, and its sentences as the digest keeps them."""

import re
import zlib
from collections.abc import Iterator, Sequence

from onward.base import fs
from onward.base.text import clip, sentences, without_pasted
from onward.conversations.turn_types import APPROVED, MESSAGE, Conversation, Turn
from onward.language import agent_messages, meaning, user_prompts, wishes
from onward.learning.digest import TypedSentence

LONGEST_SENTENCE = 300  # bytes
LONGEST_ROUTINE = 140  # characters of a sentence that people say again
LONGEST_LASTING = 200  # characters
LONGEST_ASIDE = 600  # characters of a prompt in which they say it
LONGEST_HEADLESS = 200  # characters; a longer first prompt is likely a program's
MOST_SENTENCES = 40  # of one prompt: its first and its last


def typed(turn: Turn) -> str:
    """Return a turn's prompt without what was pasted. A plan or a bare command was not typed."""
    text = turn.said.text
    if is_plan(turn) or (text.startswith(("/", "$")) and len(text.split()) == 1):
        return ""
    text = without_pasted(text)
    if text.count("```") % 2:  # a fence that was never closed tells nothing
        text = text.replace("```", "")
    if user_prompts.has_paste(text):
        return "\n".join(user_prompts.own_lines(text))
    return re.sub(r"\n>.*", "", text)  # a quotation of somebody else


def is_plan(turn: Turn) -> bool:
    """Return whether the turn began with a plan that another conversation handed on."""
    return any(part.kind == APPROVED and part.date == turn.said.date for part in turn.parts[:1])


def is_by_program(conversation: Conversation, turn: Turn) -> bool:
    """Return whether a script or another agent has likely written the prompt."""
    is_long = len(turn.said.text) > LONGEST_HEADLESS
    return conversation.is_headless and turn.number == 1 and is_long


def sentences_of(conversation: Conversation, turns: Sequence[Turn]) -> Iterator[TypedSentence]:
    """Yield them. Of a document, only the first and those that may speak against a wish."""
    before: frozenset[str] = frozenset()  # the subject of what was typed last
    message = ""
    for turn in turns:
        if not (is_by_program(conversation, turn) or _says_nothing(turn, message)):
            found = list(_in_turn(turn, before))
            before = frozenset().union(*(one.wanted | one.unwanted for one in found))
            is_document = _is_document(turn)
            yield from found[:1]
            yield from (one for one in found[1:] if one.may_deny or not is_document)
        message = turn.remark(MESSAGE).text


def _says_nothing(turn: Turn, message: str) -> bool:
    """Return whether it is small talk. A "yes" to the agent's question says something."""
    if turn.said.choice or not meaning.is_small_talk(turn.said.text):
        return False
    return not (meaning.is_approval(turn.said.text) and agent_messages.offer(message))


def _is_document(turn: Turn) -> bool:
    """A long prompt is mostly a document, whose "always" is about the work at hand."""
    return len(typed(turn)) > user_prompts.LONG_PROMPT


def _in_turn(turn: Turn, before: frozenset[str]) -> Iterator[TypedSentence]:
    said, text = turn.said, typed(turn)
    every = sentences(text)
    if len(every) > MOST_SENTENCES:
        every = every[: MOST_SENTENCES // 2] + every[-MOST_SENTENCES // 2 :]
    template = zlib.crc32(fs.encode(text)) if len(every) > 1 else 0
    is_own = not (_is_document(turn) or said.choice)  # typed in the user's own voice
    is_aside = len(said.text) <= LONGEST_ASIDE and not user_prompts.has_paste(said.text)
    for at, sentence in enumerate(every):
        stance = wishes.stance(sentence)
        is_request = turn.number == 1 and at == 0
        is_short = is_aside and len(sentence) <= LONGEST_ROUTINE and sentence[0].isalpha()
        is_routine = is_short and not (stance.is_passing or meaning.is_small_talk(sentence))
        yield TypedSentence(
            *(said.conversation, turn.number, said.id, said.date, clip(sentence, LONGEST_SENTENCE)),
            wanted=stance.wanted | before if stance.retracts else stance.wanted,
            unwanted=stance.unwanted | before if stance.retracts else stance.unwanted,
            is_lasting=is_own and stance.is_lasting and _can_stand_alone(sentence, stance),
            may_recur=is_own and is_routine and not (is_request or stance.retracts),
            is_order=stance.is_order,
            is_statement=stance.is_statement and (stance.changes_mind or (is_aside and is_own)),
            changes_mind=stance.changes_mind or stance.retracts,
            template=template,
        )
        before = before | stance.wanted | stance.unwanted


def _can_stand_alone(sentence: str, stance: wishes.Stance) -> bool:
    return bool(stance.wanted or stance.unwanted) and len(sentence) <= LONGEST_LASTING
