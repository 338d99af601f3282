"""Texts and queries as the same words, so that paths, identifiers and CJK text are found.

SQLite would keep `getUserName` and a run of Chinese whole, and read `C++` as `c`.
"""

import re
import unicodedata
from itertools import pairwise

STOP_WORDS = frozenset(
    """a about after all also an and any are as at be been before but by can could did do does for
    from had has have he her hers him his how i if in into is it its me my of on or our she should
    so than that the their them then there these they this those to was we were what when where
    which while who whom why will with would you your""".split()
)
MOST_TERMS = 60
TOKENIZER = "porter unicode61 remove_diacritics 2"
_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_CAMEL = r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"


def words(text: str) -> list[str]:
    """In their order. An identifier gives its parts, and CJK text every two signs."""
    text = _spelt(text)
    if not text.islower():
        text = re.sub(_CAMEL, " ", text)
    return re.findall(r"[^\W_]+", text.lower())


def indexed(text: str) -> str:
    return " ".join([*words(text), *_compounds(text)])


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
    found = re.findall(r"[A-Za-z\d]+", text) if not text.islower() else ()
    whole = [word for word in found if not word[1:].islower() and re.search(_CAMEL, word)]
    whole += re.findall(r"\b[A-Za-z]{1,20}-[a-z]{1,20}\b", text) if "-" in text else []
    return [word.lower().replace("-", "") for word in whole]


def _spelt(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("’", "'")
        text = re.sub(f"[{_CJK}]+", _pairs, text)
    if "'" in text:
        text = re.sub(r"(?<=\w)'s\b|(?<=\w)'(?=(?:t|re|ve|ll|d|m)\b)", "", text)
    if "+" in text or "#" in text:
        text = re.sub(r"\b([A-Za-z]{1,7})(\+\+|(?<=\b[CFcf])#)", _named, text)
    return text


def _pairs(run: re.Match[str]) -> str:
    return f" {' '.join(map(''.join, pairwise(run[0])))} {run[0][-1]} "


def _named(language: re.Match[str]) -> str:
    return language[1].lower() + ("sharp " if language[2] == "#" else "plusplus ")
