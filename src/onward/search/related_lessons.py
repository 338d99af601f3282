"""Choose the few lessons and dead ends of other tasks that bear on a goal."""

import re
from collections.abc import Sequence

from onward.language.stems import STOP_WORDS, stem_each, stems
from onward.model import Entry
from onward.search import terms

MOST_SHOWN = 3
LONGEST_TEXT = 2_000
LONG_WORD = 7  # letters
NAME_WEIGHT, PLAIN_WEIGHT = 1, 0.5
# Worth searching for, so no stop words. But every task has them, so they tie none to another.
EVERYDAY_WORK = """add after again agent already always approach avoid bad because before better
    break bug build change check code create data default different don dont down each error every
    fail fast feature file first fix get good implement improve instead issue keep large less like
    long make model more most move need never new next no not now off old one only other out over
    problem project reach remove result run same set slow small start step still support task test
    time top tried try under up update use used user using version way without work wrong""".split()
# Code, a capital that does not start a sentence, an identifier, or a file's name.
_NAME = r"`[^`]*`|(?<![.!?:] )(?<!^)\b[A-Z]\w*|\b\w+[A-Z\d_]\w*|\w+\.[a-z]\w*"


def related(goal: str, candidates: Sequence[Entry], least: float = 1) -> list[Entry]:
    """Return the entries that share a name, a long word or two plain words with the goal."""
    goal_words = _weigh_words(goal)
    starts = {word[:3] for word in goal_words}
    near = []
    for entry in candidates:
        text = f"{entry.text} {entry.why}"
        if any(start in text.lower() for start in starts):  # far cheaper than weighing it
            near.append((entry, _weigh_words(text)))
    if not near:
        return []
    stem_of = stem_each(set(goal_words).union(*(words for _, words in near)))
    wanted = {stem_of[word]: weight for word, weight in goal_words.items()}
    telling = wanted.keys() - stems(EVERYDAY_WORK)
    scored = []
    for entry, words in near:
        offered = {stem_of[word]: weight for word, weight in words.items()}
        score = sum(max(wanted[stem], offered[stem]) for stem in telling & offered.keys())
        if score >= least:
            scored.append((score, entry))
    scored.sort(key=lambda pair: (pair[0], pair[1].date, pair[1].id), reverse=True)
    distinct = {entry.text.casefold(): entry for _, entry in scored}
    return list(distinct.values())[:MOST_SHOWN]


def _weigh_words(text: str) -> dict[str, float]:
    text = text[:LONGEST_TEXT]
    names = set(terms.words(" ".join(re.findall(_NAME, text))))
    weights: dict[str, float] = {}
    for word in terms.words(text):
        if len(word) > 1 and not word.isdigit() and word not in STOP_WORDS:
            is_telling = (word in names or len(word) >= LONG_WORD) and not terms.is_cjk(word)
            weights[word] = NAME_WEIGHT if is_telling else PLAIN_WEIGHT
    return weights
