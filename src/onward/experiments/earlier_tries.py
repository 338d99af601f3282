"""The earlier experiments that a new one repeats."""

from collections.abc import Collection

from onward.experiments import scores, seeds, verdicts
from onward.language import stems
from onward.model import Experiment, Ledger

SAME_IDEA = 0.6  # the share of their words that two changes must have in common


def find(ledger: Ledger, new: Experiment) -> list[Experiment]:
    """Return true repeats, and discarded runs of the same idea. A shared seed makes no repeat."""
    change, settings = new.change.casefold().split(), seeds.settings(new, with_seed=True)
    has_several_settings = len(seeds.settings(new)) > 1
    repeats, same_settings, discarded = set(), [], []
    for row in ledger.rows:
        if verdicts.is_dead_end(row):
            discarded.append(row)
        can_compare_settings = settings and row.params
        if can_compare_settings and not seeds.has_settings(row, settings):
            continue
        if row.change.casefold().split() == change:
            repeats.add(row.id)
        elif can_compare_settings and has_several_settings:
            same_settings.append(row)

    likeness = _likeness(new.change, {row.change for row in (*same_settings, *discarded)})
    repeats.update(row.id for row in same_settings if likeness[row.change] > 0)
    repeats.update(row.id for row in discarded if likeness[row.change] > SAME_IDEA)
    return [row for row in ledger.rows if row.id in repeats]


def _likeness(change: str, others: Collection[str]) -> dict[str, float]:
    """Return, for each other change, the share of stems that it has in common with this one."""
    if not others:
        return {}
    words = {text: set(scores.words(text)) - stems.STOP_WORDS for text in (change, *others)}
    stem_of = stems.stem_each(set().union(*words.values()))
    own = {stem_of[word] for word in words[change]}
    likeness = {}
    for other in others:
        theirs = {stem_of[word] for word in words[other]}
        likeness[other] = len(own & theirs) / (len(own | theirs) or 1)
    return likeness
