"""Texts and queries as the same words, so that paths, identifiers and CJK text are found.

SQLite would keep `getUserName` and a run of Chinese whole, and read `C++` as `c`.
"""

import re
import unicodedata
from itertools import pairwise

from onward.language.stems import STOP_WORDS, stem_each

MOST_TERMS = 60
TOKENIZER = "porter unicode61 remove_diacritics 2"
_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
# Each pattern opens with its rarest sign and then looks back, which is many times as fast.
_CAMEL = r"[A-Z](?:(?<=[a-z\d].)|(?<=[A-Z].)(?=[a-z]{2}))"


def words(text: str) -> list[str]:
    """In their order. An identifier gives its parts, and CJK text every two signs."""
    return re.findall(r"[^\W_]+", _spelt(text).lower())


def indexed(text: str) -> str:
    """For SQLite to cut into words."""
    return " ".join([_spelt(text), *_compounds(text)])


def stems(text: str) -> set[str]:
    """Roughly, to tell how alike two texts are."""
    every = [*words(text), *_compounds(text)]
    telling = [word for word in every if word not in STOP_WORDS]
    return set(stem_each(telling or every).values())


def query(text: str) -> str:
    """For FTS5: any of its telling words, with a path or an identifier also as a phrase."""
    every = words(text)
    terms = [word for word in every if word not in STOP_WORDS] or every
    phrases = [" ".join(parts) for chunk in text.split() if len(parts := words(chunk)) > 1]
    # One sign alone is the start of a pair.
    stars = {term: "*" for term in terms if is_cjk(term) and len(term) == 1}
    if any(is_cjk(term) and len(term) > 1 for term in terms):
        terms = [term for term in terms if term not in stars]
    chosen = list(dict.fromkeys([*terms, *_compounds(text), *phrases]))[:MOST_TERMS]
    return " OR ".join(f'"{term}"{stars.get(term, "")}' for term in chosen)


def is_cjk(word: str) -> bool:
    return not word.isascii() and bool(re.match(f"[{_CJK}]", word))


def _compounds(text: str) -> list[str]:
    """`PostgreSQL` and `re-submit` are also one word each, as people type them in a query."""
    is_camel = re.compile(_CAMEL).search
    text = " ".join([chunk for chunk in text.split() if "-" in chunk or not chunk[1:].islower()])
    whole = [word for word in re.findall(r"[A-Za-z\d]+", text) if is_camel(word)]
    whole += re.findall(r"\b[A-Za-z]{1,20}-[a-z]{1,20}\b", text)
    return [word.lower().replace("-", "") for word in whole]


def _spelt(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("’", "'")
        text = re.sub(f"[{_CJK}]+", _pairs, text)
    if "'" in text:
        text = re.sub(r"'(?<=\w')(?:s\b|(?=(?:t|re|ve|ll|d|m)\b))", "", text)
    if "++" in text or re.search("#(?<=[CFcf]#)", text):
        text = re.sub(r"\b([A-Za-z]{1,7})(\+\+|(?<=\b[CFcf])#)", _named, text)
    return re.sub(_CAMEL, lambda capital: " " + capital[0], text)


def _pairs(run: re.Match[str]) -> str:
    return f" {' '.join(map(''.join, pairwise(run[0])))} {run[0][-1]} "


def _named(language: re.Match[str]) -> str:
    return language[1].lower() + ("sharp " if language[2] == "#" else "plusplus ")
