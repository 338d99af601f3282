"""Split texts and queries into the same words, so that identifiers and CJK text are found.

SQLite would keep `getUserName` and a run of Chinese whole, and read `C++` as `c`.
"""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from onward.language.stems import STOP_WORDS, stem_each

MOST_TERMS = 60
TOKENIZER = "tokenize = 'porter unicode61 remove_diacritics 2'"
_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
# Each pattern opens with its rarest sign and then looks back, which is many times as fast.
_CAMEL = r"[A-Z](?:(?<=[a-z\d].)|(?<=[A-Z].)(?=[a-z]{2}))"


def words(text: str) -> list[str]:
    """Return the words in order. An identifier gives its parts, and CJK text every two signs."""
    return re.findall(r"[^\W_]+", _respelt(text).lower())


def indexed(text: str) -> str:
    """Return the text in the form that SQLite is given to index."""
    return " ".join([_respelt(text), *_compounds(text)])


def stems(text: str) -> set[str]:
    """Return the stems of the text's words, without stop words unless it has no others."""
    every = [*words(text), *_compounds(text)]
    telling = [word for word in every if word not in STOP_WORDS]
    return set(stem_each(telling or every).values())


def query(text: str) -> str:
    """Return an FTS5 query for any of the words, with a path or an identifier also as a phrase."""
    every = words(text)
    terms = [word for word in every if word not in STOP_WORDS] or every
    if any(is_cjk(term) and len(term) > 1 for term in terms):
        terms = [term for term in terms if not _is_one_sign(term)]
    phrases = [" ".join(parts) for parts in map(words, text.split()) if len(parts) > 1]
    return any_of([*terms, *_compounds(text), *phrases])


def any_of(terms: Iterable[str]) -> str:
    """Return an FTS5 query for any of these words or phrases."""
    chosen = list(dict.fromkeys(terms))[:MOST_TERMS]
    # CJK text is indexed in pairs, so one sign alone is the start of a pair.
    return " OR ".join(f'"{term}"*' if _is_one_sign(term) else f'"{term}"' for term in chosen)


def _is_one_sign(term: str) -> bool:
    return len(term) == 1 and is_cjk(term)


def is_cjk(word: str) -> bool:
    return not word.isascii() and bool(re.match(f"[{_CJK}]", word))


def _compounds(text: str) -> list[str]:
    """Return `PostgreSQL` and `re-submit` as one word each, as people type them in a query."""
    is_camel = re.compile(_CAMEL).search
    text = " ".join([chunk for chunk in text.split() if "-" in chunk or not chunk[1:].islower()])
    whole = [word for word in re.findall(r"[A-Za-z\d]+", text) if is_camel(word)]
    whole += re.findall(r"\b[A-Za-z]{1,20}-[a-z]{1,20}\b", text)
    return [word.lower().replace("-", "") for word in whole]


def _respelt(text: str) -> str:
    """Put spaces between the parts of a word, and letters for the signs in a name."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("’", "'")
        text = re.sub(f"[{_CJK}]+", _as_pairs, text)
    if "'" in text:
        text = re.sub(r"'(?<=\w')(?:s\b|(?=(?:t|re|ve|ll|d|m)\b))", "", text)
    if "++" in text or re.search("#(?<=[CFcf]#)", text):
        text = re.sub(r"\b([A-Za-z]{1,7})(\+\+|(?<=\b[CFcf])#)", _spell_language, text)
    return re.sub(_CAMEL, lambda capital: " " + capital[0], text)


def _as_pairs(run: re.Match[str]) -> str:
    return f" {' '.join(map(''.join, pairwise(run[0])))} {run[0][-1]} "


def _spell_language(language: re.Match[str]) -> str:
    return language[1].lower() + ("sharp " if language[2] == "#" else "plusplus ")
