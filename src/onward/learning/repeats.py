"""Group the user's sentences that say the same, and find later ones that speak against a wish."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from onward.learning.digest import MOST_SENTENCES, Digest, TypedSentence

LEAST_SHARED = 2  # stems of two sentences that say the same
SHARE_OF_SHORTER, SHARE_OF_LONGER, SHARE_OF_FACT = 0.65, 0.4, 0.6
LEAST_FOCUS = 0.25  # the share of a later sentence's stems that must be about the wish
MOST_REVERSALS = 2
# Stems that most wishes have. One of them alone does not show that two are on the same subject.
COMMON = frozenset(
    """add chang check creat delet fix implement keep line project put remov repo run test updat
    us write""".split()
)


class Wish(NamedTuple):
    """Sentences that say the same, the latest first."""

    sentences: list[TypedSentence]
    times: int  # the conversations that they were typed in

    @property
    def latest(self) -> TypedSentence:
        return self.sentences[0]

    @property
    def is_lasting(self) -> bool:
        return any(sentence.is_lasting for sentence in self.sentences)

    @property
    def typical(self) -> TypedSentence:
        """Return the wording that stands best for them all. One worded as lasting comes first."""
        counts = Counter(stem for sentence in self.sentences for stem in _subject(sentence))

        def fitness(sentence: TypedSentence) -> tuple[bool, float]:
            # Each stem counts for it if most of them have that, and else against it.
            fit = sum(2 * counts[stem] - len(self.sentences) - 0.5 for stem in _subject(sentence))
            return sentence.is_lasting, fit

        return max(self.sentences, key=fitness)

    @property
    def as_one(self) -> TypedSentence:
        """Return the typical wording, as of when the wish was last said."""
        return self.typical._replace(date=self.latest.date, prompt=self.latest.prompt)


def wishes(digest: Digest, most_sentences: int = MOST_SENTENCES) -> list[Wish]:
    """Return what was said in several conversations or is worded as lasting, the latest first."""
    found = []
    for group in _grouped(digest.possible_wishes(most_sentences)):
        conversations = {digest.original(sentence.conversation) for sentence in group}
        prompts = {sentence.prompt for sentence in group}  # a copy of a conversation has the same
        wish = Wish(group, min(len(conversations), len(prompts)))
        if wish.times > 1 or wish.is_lasting:
            found.append(wish)
    return found


def _grouped(sentences: Sequence[TypedSentence]) -> list[list[TypedSentence]]:
    """Put each sentence with the first group whose first or last one says the same."""
    groups: list[list[TypedSentence]] = []
    groups_with: dict[str, set[int]] = {}
    for sentence in sentences:
        subject = _subject(sentence)
        seen: set[int] = set()
        near: set[int] = set()  # the groups that have two of its stems
        for stem in subject:
            holding = groups_with.setdefault(stem, set())
            near |= seen & holding
            seen |= holding
        alike = (at for at in sorted(near) if any(says_same(sentence, s) for s in groups[at][:5]))
        at = next(alike, len(groups))
        if at == len(groups):
            groups.append([])
        groups[at].append(sentence)
        for stem in subject:
            groups_with[stem].add(at)
    return groups


def says_same(one: TypedSentence, other: TypedSentence) -> bool:
    shared = len(one.wanted & other.wanted) + len(one.unwanted & other.unwanted)
    if shared < LEAST_SHARED or one.wanted & other.unwanted or one.unwanted & other.wanted:
        return False
    shorter, longer = sorted([len(_subject(one)), len(_subject(other))])
    if not (one.is_order or other.is_order):  # a fact that is told again has much the same words
        return shared > LEAST_SHARED and shared >= SHARE_OF_FACT * longer
    if one.changes_mind != other.changes_mind and shared < shorter:
        return False
    return shared >= SHARE_OF_SHORTER * shorter and shared >= SHARE_OF_LONGER * longer


def reversals(digest: Digest, wish: TypedSentence) -> list[TypedSentence]:
    """Return the later sentences that are likeliest to speak against a wish, the oldest first."""
    weighed = []
    for later in digest.possible_reversals:
        if later.date < wish.date:
            break
        if later.prompt == wish.prompt and not (later.wanted & later.unwanted):
            continue  # only a retraction speaks against its own prompt
        if stems := _disputed(wish, later):
            weighed.append((len(stems), later))
    weighed.sort(key=lambda pair: pair[0], reverse=True)
    distinct = list({later.text: later for _, later in weighed}.values())
    return sorted(distinct[:MOST_REVERSALS], key=lambda later: later.date)


def _disputed(wish: TypedSentence, later: TypedSentence) -> frozenset[str]:
    """Return the stems of the wish on which the later sentence may take another view."""
    stems = _in_common(wish.wanted, later.unwanted)
    if later.is_lasting or later.changes_mind:
        stems |= _in_common(wish.unwanted, later.wanted)
        is_repeat = later.wanted <= wish.wanted or wish.wanted <= later.wanted
        if later.changes_mind and not is_repeat:
            stems |= _in_common(wish.wanted, later.wanted)
    # One Chinese or Japanese sign is half a word.
    is_telling = any(len(stem) > 1 and stem not in COMMON for stem in stems)
    has_no_other = bool(stems) and _subject(wish) <= COMMON
    return stems if is_telling or has_no_other or len(stems) > 1 else frozenset()


def _in_common(of_wish: frozenset[str], of_later: frozenset[str]) -> frozenset[str]:
    """Return the shared stems, unless they are a small part of both."""
    shared = of_wish & of_later
    is_chance = len(shared) < LEAST_FOCUS * len(of_later) and 2 * len(shared) < len(of_wish)
    return frozenset() if is_chance else shared


def overlaps(one: TypedSentence, other: TypedSentence) -> bool:
    """Return whether it adds little to the other one, although they are not worded alike."""
    shared = (one.wanted & other.wanted | one.unwanted & other.unwanted) - COMMON
    return len(shared) >= LEAST_SHARED and not (one.is_lasting or one.changes_mind)


def _subject(sentence: TypedSentence) -> frozenset[str]:
    return sentence.wanted | sentence.unwanted
