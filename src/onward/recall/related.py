"""The few lessons and dead ends of other tasks that bear on a goal. It runs at every resume."""

import re
from collections.abc import Iterable

from onward.model import Entry
from onward.recall import terms

MOST = 3
# Every task has these, so they tie none to another.
COMMON = """add again agent already always approach avoid bad because better break bug build change
    check code create data default different does don dont down each error every fail fast feature
    file first fix get good implement improve instead issue keep large less like long make model
    more most move need never new next no not now off old one only other out over problem project
    reach remove result run same set slow small start step still support task test than time too
    top tried try under up update use used user using version way without work wrong"""


def related(goal: str, candidates: Iterable[Entry], least: float = 1) -> list[Entry]:
    """One name or long word in common is enough; of plain words it takes two."""
    wanted = _weights(goal)
    scored = []
    for entry in candidates:
        text = f"{entry.text} {entry.why}"
        lowered = text.lower()
        if any(word[:-1] in lowered for word in wanted):
            own = _weights(text)
            score = sum(max(wanted[word], own[word]) for word in wanted.keys() & own.keys())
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
        stem: 0.5 if terms.is_cjk(word) or not (word in names or len(word) >= 7) else 1
        for word in terms.words(text[:2000])
        if len(word) > 1
        and not word.isdigit()
        and word not in terms.STOP_WORDS
        and (stem := _stem(word)) not in _COMMON
    }


def _stem(word: str) -> str:
    word = word.removesuffix("s") if len(word) > 3 else word
    ending = next((each for each in ("ion", "ing", "ed", "e") if word.endswith(each)), "")
    return word.removesuffix(ending) if len(word) - len(ending) >= 3 else word


_COMMON = frozenset(map(_stem, COMMON.split()))
