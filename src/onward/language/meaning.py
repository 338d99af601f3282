"""What a sentence or a short message means. The prompt hook asks too, so this imports little."""

from __future__ import annotations

from functools import lru_cache

from onward.base.text import plain, sentences
from onward.language.cues import Sentence
from onward.language.stems import STOP_WORDS, stems

SMALL_TALK = ("approval", "nudge", "greeting", "filler")
LONGEST_SMALL_TALK = 160  # characters
LONGEST_SENTENCE = 1_000
LEAST_NAME = 3  # words
MOST_BESIDES = 3  # words after a "commit", such as "with a sensible message"
LONGEST_ASIDE = 5  # characters of a sentence that any quote may hold by chance


@lru_cache(maxsize=512)
def _read(text: str) -> Sentence:
    return Sentence(text[:LONGEST_SENTENCE])


def is_small_talk(text: str) -> bool:
    """It asks for nothing new: "ok", "thanks", or "Claude ran out of quota, pick up its work"."""
    if len(text) >= LONGEST_SMALL_TALK:
        return False
    sentence = _read(text.lstrip("/$"))
    if text.strip() in ("/compact", "/clear") or not sentence.without(*SMALL_TALK):
        return True
    return sentence.has("handover") and sentence.has("nudge")


def is_nudge(text: str) -> bool:
    """Small talk that tells the agent to go on."""
    return is_small_talk(text) and _read(text.lstrip("/$")).has("nudge")


def opens_with_nudge(text: str) -> bool:
    return _read(text).opens_with("nudge")


def is_greeting(text: str) -> bool:
    """Return whether it is small talk that neither agrees to anything nor asks to go on."""
    if not text or not is_small_talk(text) or is_nudge(text):
        return False
    is_soft = _read(text).has("greeting") and not is_approval(text, firmly=True)
    return is_soft or not _read(text).has("approval")


def wraps_up(text: str) -> bool:
    """Return whether it leads with a commit, a push or a pull request, and says little more."""
    sentence = _read(text.lstrip("/$").replace("-", " ").replace("&", " "))
    spans, known = (
        sentence.spans("wrap up"),
        sentence.covered("wrap up", "wrap-up filler", *SMALL_TALK),
    )
    others = [
        at for at, word in enumerate(sentence.words) if at not in known and word not in STOP_WORDS
    ]
    return bool(spans) and len(others) <= MOST_BESIDES and all(at > spans[0][0] for at in others)


def is_approval(text: str, *, firmly: bool = False) -> bool:
    """Whether it opens with a yes, whatever follows. "Ok" is not firm: it may only open a turn."""
    sentence = _read(text)
    is_soft = firmly and sentence.covered("approval") <= sentence.covered("soft approval")
    return sentence.opens_with("approval") and sentence.says("approval") and not is_soft


def is_question(sentence: str) -> bool:
    """Whether it asks for words. "Can you fix it?" asks for work."""
    read = _read(sentence)
    asks = sentence.rstrip("*_) ").endswith(("?", "？"))
    asks = asks or (read.has("question") and not sentence.endswith((".", "。", "!")))
    return asks and not read.has("request")


def is_order(sentence: str) -> bool:
    read = _read(sentence)
    return read.opens_with("order")


def orders_change(sentence: str) -> bool:
    return _read(sentence).says("change order") and not is_question(sentence)


def forbids(sentence: str) -> bool:
    read = _read(sentence)
    # "Do not hesitate" and "you need not ask" are put as prohibitions, and are the opposite.
    leave = read.covered("permission")
    return read.says("ban") or any(at not in leave for at, _ in read.spans("prohibition"))


def opens_with_ban(sentence: str) -> bool:
    return _read(sentence).opens_with("prohibition") and forbids(sentence)


def is_rule(sentence: str) -> bool:
    """Whether it reads like an instruction that outlasts the work at hand."""
    return (forbids(sentence) or _read(sentence).says("obligation")) and not is_question(sentence)


def grants(prompt: str, quote: str) -> bool:
    """Whether the quoted words allow something where they stand in the prompt.

    Not in "Never push", "Pushing is forbidden", "Should we push?" or a list under "Do not:".
    """
    wanted, lead, verdicts = plain(quote).strip(), "", []
    for sentence in sentences(prompt):
        words = plain(sentence).strip(" -")
        if wanted in words:
            verdicts.append(_allows(sentence, quote) and not _warns(lead))
        elif len(words) > LONGEST_ASIDE and words in wanted and forbids(sentence):
            return False  # the quote runs over several sentences, and this is one of them
        if sentence.rstrip("*").endswith((":", "：")):
            lead = sentence
    return any(verdicts) or not verdicts


def _warns(lead: str) -> bool:
    return forbids(lead) or _read(lead).has("negation")


def _allows(sentence: str, quote: str) -> bool:
    """A denial before the quote reaches it; after it, only what is said of it does."""
    read, wanted = _read(sentence), _read(quote).without()
    places = [at for at in range(len(read.words)) if at not in read.covered()]
    row = [read.words[at] for at in places]
    at = next((at for at in range(len(row)) if row[at : at + len(wanted)] == wanted), None)
    if at is None or not wanted or is_question(sentence):
        return not (is_question(sentence) or forbids(sentence))
    first, last = places[at], places[at + len(wanted) - 1]
    turns = [start for start, _ in read.spans("contrast")]
    since = max([0, *(at for at in turns if at <= first)])
    until = min([len(read.words), *(at for at in turns if at > last)])
    leave = read.covered("permission")

    def occurs(kind: str, start: int, end: int) -> bool:
        return any(start <= at < end and at not in leave for at, _ in read.spans(kind))

    clause_end = next((at for at in range(last, until) if read.words[at] == ","), until)
    return not (
        occurs("negation", since, first + 1)
        or occurs("prohibition", since, clause_end)
        or occurs("negation", last + 1, clause_end)
        or (occurs("ban", since, until) and read.says("ban"))
    )


def speaks_against(words: str) -> bool:
    """Of the words that lead up to a piece of code, as does `advises`."""
    return _read(words).has("dislike")


def advises(words: str) -> bool:
    return _read(words).has("advice")


def is_failure(sentence: str) -> bool:
    """Whether it reports an approach that did not work."""
    return _read(sentence).says("failure") and not sentence.endswith(("?", "？"))


def says(sentence: str, kind: str) -> bool:
    """For the meanings that take no more than a cue: an offer, an intent, a decision and so on."""
    return _read(sentence).says(kind)


def mentions(sentence: str, kind: str) -> bool:
    """The same, where it counts even if it is denied or only supposed."""
    return _read(sentence).has(kind)


def terms(text: str, *without: str) -> set[str]:
    """Return the stems of the words that name the text's subject, less those kinds of cue."""
    words = _read(text).without("common", "approval", "nudge", *without)
    return stems(part for word in words for part in word.split("_"))


def is_slight(text: str) -> bool:
    """Return whether it has too few words to name a piece of work. Two Chinese signs are one."""
    words = sum(1 if term.isascii() or len(term) > 1 else 0.5 for term in terms(text))
    return words < LEAST_NAME
