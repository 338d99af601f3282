"""Rank an index's documents for a query: by its words, their other endings, and its meaning."""

from collections.abc import Iterable
from typing import NamedTuple

from onward.language.stems import STOP_WORDS, stems
from onward.search import terms, word_endings
from onward.search.index import Address, Index, Scores

CANDIDATES = 1_000
ENDING_WEIGHT = 0.7  # of another form of a word, against the form that was asked for
MEANING_WEIGHT = 0.5  # of the nearest text, against the one whose words match best
RANK_SLOPE = 10  # the place at which a score by order has fallen to half


class Query(NamedTuple):
    text: str
    at: str  # a path in the project, if only what concerns it is wanted
    limit: int
    model: str = ""  # of embeddings, if meaning is to count


class Ranking(NamedTuple):
    scores: Scores  # the best first
    forms: list[str]  # the other endings that were searched for


def rank(index: Index, query: Query) -> Ranking:
    """Score the documents that match the query's text."""
    forms = _other_endings(index, query.text)
    most = -1 if query.at else CANDIDATES  # the caller will keep only some
    scores = _by_words(index, query.text, forms, most)
    if query.model:
        from onward.search import embeddings

        nearest = embeddings.nearest(index, query.model, query.text, CANDIDATES)
        # The two are added by their order, since their scores are on different scales.
        scores = by_order(_best_first(scores))
        _add(scores, by_order(_best_first(nearest)), MEANING_WEIGHT)
    if weight := index.kind.neighbour_weight:
        _add(scores, {place: _best_neighbour(scores, place) for place in scores}, weight)
    return Ranking({place: scores[place] for place in _best_first(scores)}, forms)


def by_order(places: Iterable[Address]) -> Scores:
    """Score the first place 1, and each later one less."""
    return {place: RANK_SLOPE / (RANK_SLOPE + number) for number, place in enumerate(places)}


def _best_first(scores: Scores) -> list[Address]:
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _by_words(index: Index, text: str, forms: list[str], most: int) -> Scores:
    """Score the documents that have these words. The best gets 1."""
    if not (words := terms.query(text)):
        return {}
    scores = index.match(words, most)
    if forms:
        _add(scores, index.match(terms.any_of(forms), most, foreign_only=True), ENDING_WEIGHT)
    if weight := index.kind.source_weight:
        of_sources = index.match_sources(words)
        for place in scores:
            scores[place] += weight * of_sources.get(place.source, 0)
    best = max(scores.values(), default=0) or 1
    return {place: score / best for place, score in scores.items()}


def _other_endings(index: Index, text: str) -> list[str]:
    """Return the indexed words that are other forms of the text's, and that it would not match."""
    words = [word for word in word_endings.foreign_words(text) if word not in STOP_WORDS]
    if not words:
        return []
    english_stems = stems(word for word in words if word.isascii())

    def is_new(form: str) -> bool:
        if not form.isascii():
            return True
        # In English, "plan" is no form of "planet", although it is in Swedish.
        return not (stems([form]) <= english_stems or index.is_mostly_english(form))

    forms = word_endings.other_forms(words[: terms.MOST_TERMS], index.foreign_words())
    return sorted(filter(is_new, forms.difference(words)))


def _add(scores: Scores, more: Scores, weight: float) -> None:
    for place, score in more.items():
        scores[place] = scores.get(place, 0) + weight * score


def _best_neighbour(scores: Scores, place: Address) -> float:
    return max(scores.get(Address(place.source, place.position + step), 0) for step in (-1, 1))
