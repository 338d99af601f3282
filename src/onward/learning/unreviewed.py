"""Gather the user's words that nobody has reviewed, and find a quote among all their words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from onward.base.text import plain
from onward.conversations.project import Project
from onward.conversations.turn_types import MESSAGE, PROPOSED, Turn
from onward.language import agent_messages, meaning, user_prompts
from onward.learning import host_memory, repeats, typed_words
from onward.learning.digest import Digest, Prompt
from onward.learning.host_memory import Memory

MOST_PROMPTS = 600  # the latest; several times what the usual budget shows


class Words(NamedTuple):
    """What the user typed in one turn."""

    prompt: Prompt
    text: str
    had_paste: bool
    interrupted: bool  # the agent, to say it
    answers: str  # the agent's words, if it means little without them


class Repeat(NamedTuple):
    words: list[Words]  # the unreviewed ones, the latest first
    times: int  # in how many conversations, counting those that were reviewed


class Unreviewed(NamedTuple):
    words: list[Words]  # the latest first
    repeats: list[Repeat]  # the commonest first
    weighty: set[str]  # the ids of the prompts that may hold or take back a lasting wish
    memories: list[Memory]
    older: int  # further prompts, which a later review gets


def gather(project: Project, digest: Digest, reviewed: set[str]) -> Unreviewed:
    prompts = [prompt for prompt in digest.prompts() if prompt.id not in reviewed]
    # A fork repeats its parent's prompts, with the same ids.
    prompts = list({prompt.id: prompt for prompt in prompts}.values())
    by_id = {prompt.id: _words(project, prompt) for prompt in prompts[:MOST_PROMPTS]}
    found = []
    for wish in repeats.wishes(digest):
        ids = dict.fromkeys(sentence.prompt for sentence in wish.sentences)
        if wish.times > 1 and (words := [by_id[id] for id in ids if id in by_id]):
            found.append(Repeat(words, wish.times))
    return Unreviewed(
        list(by_id.values()),
        sorted(found, key=lambda repeat: repeat.times, reverse=True),
        {sentence.prompt for sentence in digest.latest_sentences if sentence.may_deny},
        [memory for memory in host_memory.read(project) if memory.id not in reviewed],
        len(prompts) - len(by_id),
    )


def _words(project: Project, prompt: Prompt) -> Words:
    before, turn = _turn_and_the_one_before(project, prompt)
    text, message = typed_words.typed(turn), before.remark(MESSAGE, PROPOSED).text
    answers = turn.said.asked
    if not answers and message and user_prompts.leans_on(text, message):
        is_bare = meaning.is_slight(text) and not meaning.is_order(text)
        last_line = message.strip().rpartition("\n")[2] if is_bare else ""
        answers = agent_messages.offer(message) or last_line
    had_paste = plain(text) != plain(turn.said.text)
    return Words(prompt, text, had_paste, turn.said.correction, answers)


def _turn_and_the_one_before(project: Project, prompt: Prompt) -> tuple[Turn, Turn]:
    turns = project.record.turns(prompt.conversation, prompt.turn - 1, prompt.turn)
    by_number = {turn.number: turn for turn in turns}
    return by_number.get(prompt.turn - 1, Turn()), by_number.get(prompt.turn, Turn())


def is_long_enough(quote: str) -> bool:
    """Return whether it has more than two words. Two Chinese or Japanese signs are one."""
    signs = sum(sign.isalpha() and sign > "\u3000" for sign in quote)
    return len(re.findall(r"\S*[^\W\u3000-\uffff]\S*", quote)) + signs / 2 > 2


def prompt_with(project: Project, prompts: Sequence[Prompt], quote: str) -> Prompt | None:
    """Return the first of the prompts in which the user typed the quote, and did not paste it."""
    for prompt in prompts:
        if holds(prompt.text, quote) and holds(_words(project, prompt).text, quote):
            return prompt
    return None


def holds(text: str, quote: str) -> bool:
    """Compare whole words, in any letter case and whatever the signs between them."""
    wanted = plain(quote)
    return (wanted if wanted.isascii() else wanted.strip()) in plain(text)
