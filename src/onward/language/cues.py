"""Find a language's cues in a sentence. Negation is handled here, and nowhere else.

Cues are separated by commas, and each is a row of words:

    a|b   either word            *ing  any word with that ending     ^  the start of a clause
    @key  a word of that list    …     up to eight other words       $  the end of a clause
    ;     any sign between two clauses

A cue after "!" is a look-alike, whose words then count for nothing. Each Chinese or Japanese sign
is a word. No pattern is compiled, since that would cost a hook more than all its other work.
"""

from __future__ import annotations

from functools import cache

from onward.language import table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Cue = list[frozenset[str]]
    Index = dict[str, list[Cue]]

BREAK = ","  # stands for every sign that ends a clause
LONGEST_GAP = 8
NEGATION_REACH = 3  # words before a cue
_SIGNS = (
    {ord(sign): " " for sign in '"“”`*_[]「」'}
    | {ord(sign): f" {BREAK} " for sign in ",;:!?()…—–|，。！？：；、（）"}
    | {ord("’"): "'"}
)
_NOTATION = {ord("!"): "", ord(";"): BREAK}
_START, _END, _GAP = (frozenset([sign]) for sign in "^$…")


class Sentence:
    def __init__(self, text: str) -> None:
        text = f"{text} ".casefold().replace(". ", ", ").replace(" - ", ", ").translate(_SIGNS)
        self._languages = table.IN_ASCII if text.isascii() else table.SPOKEN
        self.words = _words(text.lstrip("-#>•+ "), self._languages)
        self._starts: set[int] | None = None

    def has(self, kind: str) -> bool:
        """Whether such a cue occurs at all."""
        return any(self.spans(kind))

    def says(self, kind: str) -> bool:
        """Whether such a cue occurs, and is neither denied nor only supposed."""
        return any(not self._is_denied(*found) for found in self._find(kind))

    def opens_with(self, kind: str) -> bool:
        before = self.covered("lead", "greeting", "filler")
        return any(before.issuperset(range(start)) for start, _ in self.spans(kind))

    def spans(self, kind: str) -> Iterator[tuple[int, int]]:
        return ((start, end) for start, end, _ in self._find(kind))

    def covered(self, *kinds: str) -> set[int]:
        """The places of the words that belong to such cues, and of the signs between words."""
        signs = {at for at, word in enumerate(self.words) if not any(map(str.isalnum, word))}
        return signs.union(*(range(*span) for kind in kinds for span in self.spans(kind)))

    def without(self, *kinds: str) -> list[str]:
        covered = self.covered(*kinds)
        return [word for at, word in enumerate(self.words) if at not in covered]

    def _find(self, kind: str) -> Iterator[tuple[int, int, Cue]]:
        cues, look_alikes = _indexes(kind, self._languages)
        void = None
        for start, end, cue in self._matches(cues):
            if void is None:
                void = {at for a, b, _ in self._matches(look_alikes) for at in range(a, b)}
            if void.isdisjoint((start, end - 1)):
                yield start, end, cue

    def _matches(self, index: Index) -> Iterator[tuple[int, int, Cue]]:
        for at, word in enumerate(self.words):
            for cue in index.get(word, ()):
                if end := self._match(cue, at):
                    yield at, end, cue
        for cue in index.get("*", ()):
            for at in range(len(self.words)):
                if end := self._match(cue, at):
                    yield at, end, cue

    def _match(self, cue: Cue, at: int) -> int:
        """Where the cue ends if it begins at this word, or else 0."""
        words = self.words
        for done, wanted in enumerate(cue, 1):
            word = words[at] if at < len(words) else BREAK
            if wanted == _GAP:
                ends = (self._match(cue[done:], at + gap) for gap in range(LONGEST_GAP + 1))
                return next(filter(None, ends), 0)
            if wanted in (_START, _END):
                if not (word == BREAK if wanted == _END else at in self._clause_starts()):
                    return 0
            elif at < len(words) and (word in wanted or _has_ending(word, wanted)):
                at += 1
            else:
                return 0
        return at

    def _clause_starts(self) -> set[int]:
        """After a sign or a joining word, and then after any "please" or "can you"."""
        if self._starts is None:
            self._starts = {0, *(at + 1 for at, word in enumerate(self.words) if word == BREAK)}
            self._starts.update(end for _, end in (*self.spans("joint"), *self.spans("contrast")))
            for start, end in self.spans("lead"):
                if start in self._starts:
                    self._starts.add(end)
        return self._starts

    def _is_denied(self, start: int, end: int, cue: Cue) -> bool:
        breaks = [at + 1 for at, word in enumerate(self.words[:start]) if word == BREAK]
        clause = max([0, *breaks, *(b for _, b in self.spans("contrast") if b <= start)])
        own = frozenset().union(*cue)  # "did not work" brings its own "not"
        last = next((at for at in range(start, end) if self.words[at] == BREAK), end)
        return (
            any(
                max(clause, start - NEGATION_REACH) <= at < start
                or (start <= at < last and self.words[at] not in own)
                for at, _ in self.spans("negation")
            )
            or any(end <= at <= end + 2 for at, _ in self.spans("negation after"))
            or any(clause <= at < start for at, _ in self.spans("supposition"))
        )


def _words(text: str, languages: tuple[str, ...]) -> list[str]:
    if not text.isascii():
        text = "".join(_spaced(sign) if sign > "\u2100" else sign for sign in text)
    spellings = table.data("SPELLINGS", languages)
    words = text.split()
    if spellings.keys().isdisjoint(words):
        return words
    return [part for word in words for part in spellings.get(word, [word])[0].split()]


def _spaced(sign: str) -> str:
    """An arrow or an emoji parts two clauses, as a comma would."""
    return f" {sign if sign.isalnum() else BREAK} "


def _has_ending(word: str, wanted: frozenset[str]) -> bool:
    return "*" in wanted and word != BREAK and not wanted.isdisjoint(_endings(word))


def _endings(word: str) -> list[str]:
    return [f"*{word[-length:]}" for length in range(1, min(len(word) - 2, 3) + 1)]


@cache
def _indexes(kind: str, languages: tuple[str, ...]) -> tuple[Index, Index]:
    """The cues and their look-alikes, each by the words that it can begin with."""
    lists = table.data("CUES", languages)
    indexes: tuple[Index, Index] = {}, {}
    for phrase in filter(str.strip, ",".join(lists.get(kind, ())).split(",")):
        cue = [_choices(word, lists) for word in _words(phrase.translate(_NOTATION), languages)]
        first = cue[cue[0] == _START]
        for word in ["*"] if "*" in first else first:
            indexes["!" in phrase].setdefault(word, []).append(cue)
    return indexes


def _choices(word: str, lists: dict[str, list[str]]) -> frozenset[str]:
    if word.startswith("@"):
        return frozenset(" ".join(lists[word]).split())
    return frozenset([*word.split("|"), *["*"] * ("*" in word)])
