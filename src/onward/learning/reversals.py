"""Find the user's later words that may take a wish back.

People withdraw a wish in too many ways for any list: "eslint is gone", "billing goes to the other
team". So besides what plainly speaks against it, a later statement on its subject is shown too, and
the same order with a word changed, until a review has judged them.
"""

from collections.abc import Container, Sequence

from onward.learning.digest import Digest, TypedSentence
from onward.learning.repeats import COMMON

MOST = 2
SAME_START = 4  # letters, by which a misspelt word is known
MOST_STEMS = 9  # of a sentence in which one telling stem is enough
# A stem that other sentences have in more conversations than this is the project's, not the wish's.
MOST_CONVERSATIONS = 4


def find(digest: Digest, wish: TypedSentence, reviewed: Container[str]) -> list[TypedSentence]:
    """Return the likeliest, the oldest first. `reviewed` holds the ids of judged prompts."""
    subject = wish.subject
    on_subject = (one for one in digest.latest_sentences if not subject.isdisjoint(one.subject))
    others = [one for one in on_subject if not _only_repeats(one, wish)]
    denials = [one for one in digest.denials_since(wish.date) if _follows(one, wish)]
    unjudged = [one for one in others if _follows(one, wish) and one.prompt not in reviewed]
    telling = _telling_stems(wish, others) if denials or unjudged else frozenset()

    weights = {}  # whether it is plainly against the wish, the stems in common, and its date
    for later in unjudged:
        shared = subject & later.subject
        is_statement = later.is_statement and _is_about(wish, shared, later.subject, telling)
        if is_statement or _changes_a_word(wish, later):
            weights[later] = False, len(shared), later.date
    for later in denials:
        opposed = _opposed(wish, later)
        if _is_about(wish, opposed, later.unwanted or later.wanted, telling):
            weights[later] = True, len(opposed), later.date
    likeliest = sorted(weights, key=lambda later: weights[later], reverse=True)
    distinct = list({later.text: later for later in likeliest}.values())
    return sorted(distinct[:MOST], key=lambda later: later.date)


def _follows(later: TypedSentence, wish: TypedSentence) -> bool:
    """In the wish's own prompt only a retraction counts, which is for and against the same."""
    if later.prompt == wish.prompt:
        return not later.wanted.isdisjoint(later.unwanted)
    return later.date >= wish.date


def _only_repeats(later: TypedSentence, wish: TypedSentence) -> bool:
    """Return whether it adds nothing to the wish, or is an order that holds all of it."""
    if later.changes_mind or not later.unwanted <= wish.unwanted:
        return False
    holds_all = later.is_order and wish.subject - COMMON <= later.subject
    return holds_all or later.wanted - COMMON <= wish.wanted


def _changes_a_word(wish: TypedSentence, later: TypedSentence) -> bool:
    """Return whether it is the wish with one new word, which is no slip in typing an old one."""
    shared, new = wish.subject & later.subject, later.subject - wish.subject - COMMON
    if len(new) != 1 or any(stem[:SAME_START] == min(new)[:SAME_START] for stem in wish.subject):
        return False
    is_half = 2 * len(shared) >= max(len(wish.subject), len(later.subject))
    return is_half and len(shared) > 1 and not shared <= COMMON


def _telling_stems(wish: TypedSentence, others: Sequence[TypedSentence]) -> frozenset[str]:
    """Return the stems that name the wish's subject alone. One Chinese sign is too little."""
    conversations: dict[str, set[str]] = {stem: set() for stem in wish.subject - COMMON}
    for one in others:
        for stem in one.subject.intersection(conversations):
            conversations[stem].add(one.conversation)
    rare = (stem for stem, keys in conversations.items() if len(keys) <= MOST_CONVERSATIONS)
    return frozenset(stem for stem in rare if len(stem) > 1)


def _opposed(wish: TypedSentence, later: TypedSentence) -> frozenset[str]:
    """Return the stems that one of the two asks for, and the other against."""
    stems = wish.wanted & later.unwanted
    if later.is_lasting or later.changes_mind:
        stems |= wish.unwanted & later.wanted
    return stems


def _is_about(
    wish: TypedSentence, shared: frozenset[str], stems: frozenset[str], telling: frozenset[str]
) -> bool:
    """Return whether what a later sentence's `stems` share with the wish is more than chance."""
    if not shared:
        return False
    particular = wish.subject - COMMON or wish.subject
    is_most_of_wish = 2 * len(shared & particular) >= len(particular) and len(shared) > 1
    is_all_of_later = stems - COMMON == shared - COMMON != frozenset()
    has_telling_stem = bool(shared & telling) and len(stems) <= MOST_STEMS * len(shared)
    return has_telling_stem or is_all_of_later or is_most_of_wish or shared >= particular
