"""The stems by which two forms of a word count as one, and the words that say nothing.

English is stemmed by the Porter stemmer inside SQLite, which the search index uses too, so nothing
beyond the standard library is loaded. `recall` adds other languages in `search/word_endings.py`.
"""

from collections.abc import Iterable
from functools import cache

TYPE_CHECKING = False  # the prompt hook loads this module, and must not load `typing`
if TYPE_CHECKING:
    from sqlite3 import Connection
    from threading import Lock

# Not "no", "not", "before" or "after": they tell one step or rule from another.
STOP_WORDS = frozenset(
    """a about all also am an and any are as at be been but by can could did do does for from had
    has have he her here hers him his how i if in into is it its just maybe me my of on or our
    please she should so some than that the their them then there these they this those to too us
    was we were what when where which while who whom why will with would you your""".split()
)
FOREIGN_STEM = 5  # letters that stand for a word which cannot be English
MOST_REMEMBERED = 50_000  # words; the MCP server runs for days

_remembered: dict[str, str] = {}


def stems(words: Iterable[str]) -> set[str]:
    """Return the stems of these lower-case words, leaving out the stop words."""
    return set(stem_each(word for word in words if word not in STOP_WORDS).values())


def stem_each(words: Iterable[str]) -> dict[str, str]:
    """Map each lower-case word to its stem. One call for many words is faster than many calls."""
    stem_of, new = {}, []
    for word in set(words):
        if not word.isalpha():
            stem_of[word] = word
        elif not word.isascii():
            stem_of[word] = word[:FOREIGN_STEM]
        elif stem := _remembered.get(word):
            stem_of[word] = stem
        else:
            new.append(word)
    if new:
        new_stems = dict(zip(new, _porter(new), strict=True))
        if len(_remembered) > MOST_REMEMBERED:
            _remembered.clear()
        _remembered.update(new_stems)
        stem_of.update(new_stems)
    return stem_of


def _porter(words: list[str]) -> list[str]:
    """Index the words as one text, and read back what was indexed: SQL has no function for it."""
    database, lock = _scratch_index()
    with lock:
        try:
            database.execute("insert into words values (?)", (" ".join(words),))
            return [stem for (stem,) in database.execute("select term from stems order by offset")]
        finally:
            database.rollback()


@cache
def _scratch_index() -> "tuple[Connection, Lock]":
    import sqlite3
    from _thread import allocate_lock  # `threading` would cost every resume a millisecond

    database = sqlite3.connect(":memory:", check_same_thread=False)
    database.executescript(
        """create virtual table words using fts5 (text, content = '', tokenize = 'porter ascii');
        create virtual table stems using fts5vocab (words, instance)"""
    )
    return database, allocate_lock()
