"""Find the user's later words that may take a wish back.

People withdraw a wish in too many ways for any list: "eslint is gone", "Priya changed teams". So
besides what plainly speaks against it, any later statement on its subject is shown, until a review
has judged that.
"""

from collections.abc import Container, Sequence

from onward.learning.digest import Digest, TypedSentence
from onward.learning.repeats import COMMON, says_same

MOST = 2
MOST_STEMS = 9  # of a sentence in which one telling stem is enough
# A stem that other sentences have in more conversations than this is the project's, not the wish's.
MOST_CONVERSATIONS = 4


def find(digest: Digest, wish: TypedSentence, reviewed: Container[str]) -> list[TypedSentence]:
    """Return the likeliest, the oldest first. `reviewed` holds the ids of judged prompts."""
    on_subject = [
        one for one in digest.latest_sentences if not one.subject.isdisjoint(wish.subject)
    ]
    others = [one for one in on_subject if not _repeats(one, wish)]
    telling = frozenset(stem for stem in wish.subject if _is_telling(stem, others))
    weighed = {}
    for later in (*digest.denials_since(wish.date), *others):
        # Only a retraction, which is for and against the same stems, undoes its own prompt.
        is_own = later.prompt == wish.prompt and later.wanted.isdisjoint(later.unwanted)
        if later.date < wish.date or is_own:
            continue
        opposed, shared = _opposed(wish, later), wish.subject & later.subject
        is_open = later.is_statement and later.prompt not in reviewed and not _repeats(later, wish)
        if _is_about(opposed, wish, later.unwanted or later.wanted, telling):
            weighed[later] = True, len(opposed), later.date
        elif is_open and _is_about(shared, wish, later.subject, telling):
            weighed[later] = False, len(shared), later.date
    likeliest = sorted(weighed, key=lambda later: weighed[later], reverse=True)
    distinct = list({later.text: later for later in likeliest}.values())
    return sorted(distinct[:MOST], key=lambda later: later.date)


def _repeats(later: TypedSentence, wish: TypedSentence) -> bool:
    """Return whether it asks for the same again. A fact with one word changed is another fact."""
    adds_nothing = later.wanted <= wish.wanted and later.unwanted <= wish.unwanted
    return not later.changes_mind and (adds_nothing or (later.is_order and says_same(later, wish)))


def _is_telling(stem: str, others: Sequence[TypedSentence]) -> bool:
    conversations = {one.conversation for one in others if stem in one.subject}
    # One Chinese or Japanese sign is half a word.
    return len(stem) > 1 and stem not in COMMON and len(conversations) <= MOST_CONVERSATIONS


def _opposed(wish: TypedSentence, later: TypedSentence) -> frozenset[str]:
    """Return the stems that one of the two asks for, and the other against."""
    stems = wish.wanted & later.unwanted
    if later.is_lasting or later.changes_mind:
        stems |= wish.unwanted & later.wanted
    return stems


def _is_about(
    shared: frozenset[str], wish: TypedSentence, stems: frozenset[str], telling: frozenset[str]
) -> bool:
    """Return whether what the later `stems` share with the wish is more than chance."""
    particular = wish.subject - COMMON or wish.subject
    if 2 * len(shared & particular) >= len(particular) > 0 and len(shared) >= min(
        2, len(particular)
    ):
        return True
    is_whole_subject = bool(shared) and stems - COMMON <= shared and bool(shared - COMMON)
    return is_whole_subject or (bool(shared & telling) and len(stems) <= MOST_STEMS * len(shared))
