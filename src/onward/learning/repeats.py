"""Group the user's sentences that say the same."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from onward.learning.digest import Digest, TypedSentence

LEAST_SHARED = 2  # stems of two sentences that say the same
SHARE_OF_SHORTER, SHARE_OF_LONGER, SHARE_OF_FACT = 0.65, 0.4, 0.6
# The words of "commit and push", which recurs everywhere and is no wish.
WRAP_UP = frozenset("commit merg mr pr pull push request ship".split())
# Stems that most wishes have. One of them alone does not show that two are on the same subject.
COMMON = WRAP_UP | frozenset(
    """ad add chang check creat delet fix implement keep line project put remov repo run test updat
    us write""".split()
)
MOST_COMPARED = 12  # sentences of earlier groups, so that a start's cost has a bound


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
        counts = Counter(stem for sentence in self.sentences for stem in sentence.subject)

        def fitness(sentence: TypedSentence) -> tuple[bool, float]:
            # Each stem counts for it if most of them have that, and else against it.
            fit = sum(2 * counts[stem] - len(self.sentences) - 0.5 for stem in sentence.subject)
            return sentence.is_lasting, fit

        return max(self.sentences, key=fitness)

    @property
    def as_one(self) -> TypedSentence:
        """Return the typical wording, as of when it was last said without doubt.

        A sentence of the group that has other words too may be the one that replaces the wish.
        """
        typical = self.typical
        last = next(one for one in self.sentences if one.subject - WRAP_UP <= typical.subject)
        return typical._replace(date=last.date, prompt=last.prompt)


def wishes(digest: Digest) -> list[Wish]:
    """Return what was said in several conversations or is worded as lasting, the latest first."""
    found = []
    for group in _grouped([s for s in digest.latest_sentences if s.is_lasting or s.may_recur]):
        conversations = {digest.original(sentence.conversation) for sentence in group}
        prompts = {sentence.prompt for sentence in group}  # a copy of a conversation has the same
        wish = Wish(group, min(len(conversations), len(prompts)))
        if wish.times > 1 or wish.is_lasting:
            found.append(wish)
    return found


def _grouped(sentences: Sequence[TypedSentence]) -> list[list[TypedSentence]]:
    """Put each sentence into the first group that has one which says the same."""
    groups: list[list[TypedSentence]] = []
    groups_with: dict[str, set[int]] = {}
    for sentence in sentences:
        subject = sentence.subject - WRAP_UP
        seen: set[int] = set()
        near: set[int] = set()  # the groups that have two of its stems
        for stem in subject:
            holding = groups_with.setdefault(stem, set())
            near |= seen & holding
            seen |= holding
        others = ((at, other) for at in sorted(near) for other in groups[at][:3])
        alike = (at for at, other in islice(others, MOST_COMPARED) if says_same(sentence, other))
        at = next(alike, len(groups))
        if at == len(groups):
            groups.append([])
        groups[at].append(sentence)
        for stem in subject:
            groups_with[stem].add(at)
    return groups


def says_same(one: TypedSentence, other: TypedSentence) -> bool:
    shared = len((one.wanted & other.wanted | one.unwanted & other.unwanted) - WRAP_UP)
    if shared < LEAST_SHARED or one.wanted & other.unwanted or one.unwanted & other.wanted:
        return False
    shorter, longer = sorted([len(one.subject - WRAP_UP), len(other.subject - WRAP_UP)])
    if not (one.is_order or other.is_order):  # a fact that is told again has much the same words
        return shared > LEAST_SHARED and shared >= SHARE_OF_FACT * longer
    if one.changes_mind != other.changes_mind and shared < shorter:
        return False
    return shared >= SHARE_OF_SHORTER * shorter and shared >= SHARE_OF_LONGER * longer


def overlaps(one: TypedSentence, other: TypedSentence) -> bool:
    """Return whether it adds little to the other one, although they are not worded alike."""
    shared = (one.wanted & other.wanted | one.unwanted & other.unwanted) - COMMON
    return len(shared) >= LEAST_SHARED and not (one.is_lasting or one.changes_mind)
