"""The few lessons and dead ends of other tasks that bear on a goal."""

import re
import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing

from onward.model import Entry
from onward.search import terms

MOST = 3
# Every task has these, so they tie none to another.
COMMON = """add again agent already always approach avoid bad because better break bug build change
    check code create data default different does don dont down each error every fail fast feature
    file first fix get good implement improve instead issue keep large less like long make model
    more most move need never new next no not now off old one only other out over problem project
    reach remove result run same set slow small start step still support task test than time too
    top tried try under up update use used user using version way without work wrong""".split()


def related(goal: str, candidates: Sequence[Entry], least: float = 1) -> list[Entry]:
    """One name or long word in common is enough; of plain words it takes two."""
    starts = {word[:3] for word in _weights(goal)}
    texts = ((entry, f"{entry.text} {entry.why}") for entry in candidates)
    near = [(e, _weights(text)) for e, text in texts if any(s in text.lower() for s in starts)]
    stems = _stems({*COMMON, *_weights(goal), *(word for _, own in near for word in own)})
    common = {stems[word] for word in COMMON}
    wanted = {stems[word]: weight for word, weight in _weights(goal).items()}
    scored = []
    for entry, words in near:
        own = {stems[word]: weight for word, weight in words.items()}
        score = sum(max(wanted[stem], own[stem]) for stem in wanted.keys() & own.keys() - common)
        scored += [(score, entry.date, entry.id, entry)] * (score >= least)
    best = (entry for *_, entry in sorted(scored, key=lambda each: each[:3], reverse=True))
    return list({entry.text.casefold(): entry for entry in best}.values())[:MOST]


def _weights(text: str) -> dict[str, float]:
    # Not the first word of a sentence, whose capital says nothing.
    marked = re.findall(
        r"`[^`]*`|(?<![.!?:] )(?<!^)\b[A-Z]\w*|\b\w+[A-Z\d_]\w*|\w+\.[a-z]\w*", text[:2000]
    )
    names = set(terms.words(" ".join(marked)))
    return {
        word: 0.5 if terms.is_cjk(word) or not (word in names or len(word) >= 7) else 1
        for word in terms.words(text[:2000])
        if len(word) > 1 and not word.isdigit() and word not in terms.STOP_WORDS
    }


def _stems(words: Collection[str]) -> dict[str, str]:
    """By SQLite's Porter stemmer, which the search index uses too."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("create virtual table words using fts5 (word, tokenize = porter)")
        database.execute("create virtual table stems using fts5vocab (words, instance)")
        database.executemany("insert into words values (?)", zip(words, strict=True))
        found = database.execute("select word, term from stems join words on words.rowid = doc")
        return {word: word for word in words} | dict(found)
