"""Find a word's other endings in languages other than English, with Snowball's stemmers.

A short note does not show its language, so none is guessed. The words of each text that is not
plainly English are indexed as they are written. A query word then also finds those of them that
share its stem in any language of its script.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from onward.language.stems import STOP_WORDS
from onward.search import terms

LANGUAGES = {  # by the name that Unicode gives their script
    "LATIN": """czech danish dutch finnish french german hungarian indonesian italian norwegian
        polish portuguese romanian spanish swedish turkish""",
    "CYRILLIC": "russian serbian",
    "GREEK": "greek",
    "ARABIC": "arabic persian",
    "ARMENIAN": "armenian",
}
SHORTEST_STEM = 3
SAMPLE = 600  # characters from which a text is judged
ENGLISH_SHARE = 0.06  # of a text's words that must be signs of English; prose has about 0.25
# Stop words that are as common in another language, such as Dutch "of" or German "was".
_SHARED = """a all also am an are as at be by can did do for had has have he her i in is just me my
    of on so to us was we will""".split()
# Terse notes have few stop words, but tend to have one of these.
_TERSE = "add after always before fix keep never not now only run should use used uses".split()
_ENGLISH = STOP_WORDS.difference(_SHARED).union(_TERSE)
_ENGLISH_ENDING = r"[a-z]{2}(?:[^\Wht]ed|[^\Ws]ted|ly|ght)\b"  # not Danish -hed or -sted
_WORD = r"[^\W\d_]{3,40}"


def foreign_words(text: str) -> list[str]:
    """Return the words of the text that may be of a language other than English."""
    if not _is_english(text):
        words = re.findall(_WORD, _normalised(text))
    elif text.isascii():
        return []
    else:  # it may quote some
        quoted = " ".join([chunk for chunk in text.split() if not chunk.isascii()])
        words = [word for word in re.findall(_WORD, _normalised(quoted)) if not word.isascii()]
    return [word for word in dict.fromkeys(words) if not terms.is_cjk(word)]


def other_forms(words: Iterable[str], vocabulary: Sequence[str]) -> set[str]:
    """Return the words of the vocabulary that share a stem with one of the given words."""
    if not vocabulary:
        return set()
    import Stemmer

    plain_words = _without_accents("\n".join(vocabulary)).split("\n")
    unaccented = dict(zip(vocabulary, plain_words, strict=True))
    forms = set()
    for word in words:
        script = unicodedata.name(word[0], "").partition(" ")[0]
        # Stemming every known word in every language would take a second.
        holding: dict[str, list[str]] = {}
        for language in LANGUAGES.get(script, "").split():
            stem = Stemmer.Stemmer(language).stemWord
            roots = _roots(word, stem)
            # Anywhere in the word, since Arabic and Indonesian also have prefixes.
            core = min(roots, key=len)[:SHORTEST_STEM]
            if core not in holding:
                holding[core] = [known for known, plain in unaccented.items() if core in plain]
            forms |= {known for known in holding[core] if roots & _roots(known, stem)}
    return forms


def _roots(word: str, stem: Callable[[str], str]) -> set[str]:
    """Return the word, its stem and the stem of that, all without accents.

    Snowball 3.1 does not always take two forms equally far in one pass: Turkish "ödemeleri" stops
    at "ödeme", and Portuguese "migrações" at "migraçõ".
    """
    once = _without_accents(stem(word))
    roots = {once}
    if not word.isascii():  # or too many English words would meet
        roots.add(_without_accents(stem(once)))
    return {root for root in roots if len(root) >= SHORTEST_STEM} | {_without_accents(word)}


def _is_english(text: str) -> bool:
    words = text[:SAMPLE].lower().split()
    enough = ENGLISH_SHARE * len(words)
    signs = sum(map(_ENGLISH.__contains__, words))
    return signs > enough or signs + len(re.findall(_ENGLISH_ENDING, text[:SAMPLE])) > enough


def _normalised(text: str) -> str:
    # In lower case, Turkish İ would be an i and a separate dot, which splits the word.
    return unicodedata.normalize("NFKC", text).replace("İ", "i").lower()


def _without_accents(text: str) -> str:
    return re.sub(r"[\u0300-\u036f\u064b-\u065f]", "", unicodedata.normalize("NFD", text))
