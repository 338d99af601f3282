"""What one of the user's sentences asks for and against, and whether it is meant to last.

These are guesses. They choose which words are shown, and the words are then shown as typed.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from onward.language.cues import BREAK, Sentence
from onward.language.stems import stems

LONGEST = 600  # characters that are read
# Cues whose own words are no part of a wish's subject.
WORDING = ("common", "approval", "greeting", "any subject", "negation")


class Stance(NamedTuple):
    """The stems of a sentence's words, by whether it asks for them or against them."""

    wanted: frozenset[str]
    unwanted: frozenset[str]
    is_lasting: bool  # as with "always"
    is_passing: bool  # as with "yet", or "I have just"
    is_order: bool  # or a reminder, as with "did you"
    is_statement: bool  # of how things are or are to be: no question, order or report of a fault
    changes_mind: bool  # as with "instead"
    retracts: bool  # what was said just before, as with "scratch that"


@lru_cache(maxsize=256)
def stance(text: str) -> Stance:
    sentence = Sentence(re.sub(r"https?://\S+", "", text[:LONGEST]))
    against = _places_spoken_against(sentence)
    wording = sentence.covered(*WORDING)
    places = [at for at in range(len(sentence.words)) if at not in wording]
    unwanted = _stems(sentence.words[at] for at in places if at in against)
    wanted = _stems(sentence.words[at] for at in places if at not in against)
    is_passing, changes_mind = sentence.has("passing"), sentence.has("change of mind")
    is_question = text.endswith(("?", "？")) or sentence.has("question")
    is_about_work = is_question or sentence.opens_with("order") or sentence.has("trouble")
    is_telling = sentence.has("statement") or bool(unwanted) or not text.isascii()
    return Stance(
        wanted - unwanted,
        unwanted,
        is_lasting=sentence.has("lasting") and not is_passing,
        is_passing=is_passing or sentence.has("news"),
        is_order=bool(unwanted) or any(map(sentence.has, ("order", "routine", "lasting"))),
        is_statement=changes_mind or (is_telling and not is_about_work),
        changes_mind=changes_mind,
        retracts=sentence.has("retraction"),
    )


def _stems(words: Iterable[str]) -> frozenset[str]:
    return frozenset(stems(part for word in words for part in _parts(word)))


def _parts(word: str) -> list[str]:
    """Split a word at its signs. A file counts as one word, by its bare name."""
    if file := re.fullmatch(r"@?(?:\S*/)?([\w-]+)\.[a-z]{1,4}", word):
        return [file[1]]
    return re.findall(r"[^\W_]+", word)


def _places_spoken_against(sentence: Sentence) -> set[int]:
    """Return the places of the words in a clause like "don't X", and after an "instead of"."""
    breaks = [at for at, word in enumerate(sentence.words) if word == BREAK]
    breaks += [at for at, _ in sentence.spans("contrast")]
    reminders = [at for at, _ in sentence.spans("reminder")]
    places: set[int] = set()
    for kind in ("prohibition", "ban", "unwanted", "rather"):
        for at, _ in sentence.spans(kind):
            start = max([-1, *(each for each in breaks if each < at)]) + 1
            end = min([len(sentence.words), *(each for each in breaks if each > at)])
            if not any(start <= each < end for each in reminders):
                places.update(range(at if kind == "rather" else start, end))
    return places


def grants_release(text: str) -> bool:
    """Return whether it has the agent push, merge or deploy. One that says how does not."""
    sentence = Sentence(text[:LONGEST])
    return sentence.has("no asking") or (sentence.says("unasked") and not sentence.says("ban"))
