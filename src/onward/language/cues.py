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

from onward.language import registry

TYPE_CHECKING = False
if TYPE_CHECKING:
    Cue = list[str]
    Index = dict[str, list[Cue]]

BREAK = ","  # stands for every sign that ends a clause
LONGEST_GAP = 8
NEGATION_REACH = 3  # words before a cue
_SIGNS = (
    {ord(sign): " " for sign in '"“”`*[]「」'}
    | {ord(sign): f" {BREAK} " for sign in ",;:!?()…—–|，。！？：；、（）"}
    | {ord("’"): "'"}
)


class Sentence:
    def __init__(self, text: str) -> None:
        text = f"{text} ".casefold().replace(". ", ", ").replace(" - ", ", ").translate(_SIGNS)
        self._languages = registry.IN_ASCII if text.isascii() else registry.SPOKEN
        self.words = _words(text.lstrip("-#>•+ "), self._languages)
        self._starts: set[int] | None = None
        self._found: dict[str, list[tuple[int, int, Cue]]] = {}

    def has(self, kind: str) -> bool:
        """Whether such a cue occurs at all."""
        return bool(self._find(kind))

    def says(self, kind: str) -> bool:
        """Whether such a cue occurs, and is neither denied nor only supposed."""
        return any(not self._is_denied(*found) for found in self._find(kind))

    def opens_with(self, kind: str) -> bool:
        before = self.covered("lead", "greeting", "filler")
        return any(before.issuperset(range(start)) for start, _ in self.spans(kind))

    def spans(self, kind: str) -> list[tuple[int, int]]:
        return [(start, end) for start, end, _ in self._find(kind)]

    def covered(self, *kinds: str) -> set[int]:
        """The places of the words that belong to such cues, and of the signs between words."""
        places = {at for at, word in enumerate(self.words) if not word.strip(",.-/'")}
        for kind in kinds:
            for start, end, _ in self._find(kind):
                places.update(range(start, end))
        return places

    def without(self, *kinds: str) -> list[str]:
        covered = self.covered(*kinds)
        return [word for at, word in enumerate(self.words) if at not in covered]

    def _find(self, kind: str) -> list[tuple[int, int, Cue]]:
        if kind not in self._found:
            cues, look_alikes = _indexes(kind, self._languages)
            found = self._matches(cues)
            alike = self._matches(look_alikes) if found else ()
            void = {at for start, end, _ in alike for at in range(start, end)}
            self._found[kind] = [each for each in found if void.isdisjoint((each[0], each[1] - 1))]
        return self._found[kind]

    def _matches(self, index: Index) -> list[tuple[int, int, Cue]]:
        anywhere = index.get("*", [])
        return [
            (at, end, cue)
            for at, word in enumerate(self.words)
            if anywhere or word in index
            for cue in index.get(word, []) + anywhere
            if (end := self._match(cue, at))
        ]

    def _match(self, cue: Cue, at: int) -> int:
        """Where the cue ends if it begins at this word, or else 0."""
        words = self.words
        for done, wanted in enumerate(cue, 1):
            word = words[at] if at < len(words) else BREAK
            if wanted == "…":
                ends = (self._match(cue[done:], at + gap) for gap in range(LONGEST_GAP + 1))
                return next(filter(None, ends), 0)
            if wanted in "^$":
                if not (word == BREAK if wanted == "$" else at in self._clause_starts()):
                    return 0
            elif at < len(words) and (word == wanted or _fits(word, wanted)):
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
        own = frozenset().union(*map(_choices, cue))  # "did not work" brings its own "not"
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
    spellings = registry.data("SPELLINGS", languages)
    words = text.split()
    if "_" in text:  # emphasis, unless it is inside a name
        words = [word.strip("_") or BREAK for word in words]
    if spellings.keys().isdisjoint(words):
        return words
    return [part for word in words for part in spellings.get(word, [word])[0].split()]


def _spaced(sign: str) -> str:
    """An arrow or an emoji parts two clauses, as a comma would."""
    return f" {sign if sign.isalnum() else BREAK} "


def _fits(word: str, wanted: str) -> bool:
    choices = _choices(wanted)
    if word in choices or "*" not in wanted:
        return word in choices
    return any(f"*{word[-length:]}" in choices for length in range(1, min(len(word) - 2, 3) + 1))


@cache
def _choices(wanted: str) -> frozenset[str]:
    if wanted.startswith("@"):
        return frozenset(" ".join(registry.data("CUES", registry.IN_ASCII)[wanted]).split())
    return frozenset(wanted.split("|"))


@cache
def _indexes(kind: str, languages: tuple[str, ...]) -> tuple[Index, Index]:
    """The cues and their look-alikes, each by the words that it can begin with."""
    indexes: tuple[Index, Index] = {}, {}
    for phrase in ",".join(registry.data("CUES", languages).get(kind, ())).split(","):
        written = phrase.replace("!", "").replace(";", BREAK)
        cue = written.split() if written.isascii() else _words(written, languages)
        first = cue[cue[0] == "^"] if cue else ""
        for word in ["*"] if "*" in first else _choices(first):
            indexes["!" in phrase].setdefault(word, []).append(cue)
    return indexes
