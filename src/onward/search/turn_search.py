"""The turns that best answer a query, or that edited a file, each with a few lines of it."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from onward.base import fs
from onward.base.text import clip, sentences, size
from onward.conversations import cites
from onward.conversations.project import Project
from onward.conversations.record import Recorded
from onward.conversations.turn_lines import TOOL, Line, lines_of, without_briefs
from onward.conversations.turns import MESSAGE, Turn
from onward.search import terms, turn_index
from onward.search.note_search import Likeness
from onward.search.turn_index import TURN_BITS
from onward.store.project_data import RECORD

CANDIDATES = 2_000
NEIGHBOUR = 0.3  # of the score of the turn before or after, since a subject runs over several
MEANING, RANK_SLOPE = 0.5, 10  # how the two rankings are fused
MOST_EMBEDDED = 2_000  # the latest turns
SPAN_BYTES, TURN_BYTES = 3_600, 120  # what one `read` prints whole, and what a turn's head takes
EXCERPT = 360
REPEAT = 0.8  # of an excerpt's words


class Query(NamedTuple):
    text: str
    at: str  # a path
    limit: int
    likeness: Likeness | None
    asker: str  # the conversation, whose last turn holds the question
    known: Sequence[str]  # texts that a hit would only repeat


class TurnHit(NamedTuple):
    cite: str
    host: str
    date: str
    text: str
    taken_back: bool
    project: str
    score: float


def search(project: Project, query: Query) -> list[TurnHit]:
    conversations = turn_index.refresh(project)
    scores = _scores(project, conversations, query) if query.text else {}
    if query.at:
        edits = _editing(project, query.at)
        scores = {n: scores[n] for n in edits if n in scores} if query.text else edits
    return _hits(project, conversations, query, scores)


def _select(project: Project, sql: str, *values: object) -> list[Any]:
    return project.record.database.use(lambda db: db.execute(sql, values).fetchall())


def _turns(
    project: Project, conversations: dict[int, Recorded], number: int, beside: int = 0
) -> dict[int, Turn]:
    source, turn = divmod(number, 2**TURN_BITS)
    found = project.record.turns(conversations[source].key, turn - beside, turn + beside)
    return {number - turn + one.number: one for one in found}


def _scores(project: Project, conversations: dict[int, Recorded], query: Query) -> dict[int, float]:
    scores: dict[int, float] = {}
    if words := terms.query(query.text):
        best = "select rowid, -rank from search_words(?) order by rank limit ?"
        scores = dict(_select(project, best, words, -1 if query.at else CANDIDATES))
    if query.likeness:
        latest = "select number from search_turns order by date desc limit ?"
        texts = {
            number: _gist(turn)
            for (number,) in _select(project, latest, MOST_EMBEDDED)
            for turn in _turns(project, conversations, number).values()
        }
        alike = query.likeness(query.text, texts, project.data.path(f"{RECORD}.vectors"))
        scores = _by_rank(scores, 1)
        for number, score in _by_rank(alike, MEANING).items():
            scores[number] = scores.get(number, 0) + score
    return {
        number: score + NEIGHBOUR * max(scores.get(number - 1, 0), scores.get(number + 1, 0))
        for number, score in scores.items()
    }


def _by_rank(scores: dict[int, float], weight: float) -> dict[int, float]:
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    return {number: weight * RANK_SLOPE / (RANK_SLOPE + at) for at, number in enumerate(ranked)}


def _gist(turn: Turn) -> str:
    return f"{turn.said.text[:300]}\n{turn.remark(MESSAGE).text[:700]}"


def _editing(project: Project, path: str) -> dict[int, float]:
    """Score the turns that edited the path, the latest highest."""
    latest = "select number, edits from search_turns where edits != '[]' order by date desc"
    paths = [f"{root}/{path}".replace("\\", "/") for root in project.roots]
    numbers = [
        number
        for number, edits in _select(project, latest)
        if any(fs.within(edit, one) for edit in json.loads(edits) for one in (path, *paths))
    ]
    return {number: 1 / place for place, number in enumerate(numbers, 1)}


def _hits(
    project: Project, conversations: dict[int, Recorded], query: Query, scores: dict[int, float]
) -> list[TurnHit]:
    hits: list[TurnHit] = []
    ids = [one.key.partition(":")[2] for one in conversations.values()]
    digests = set[int]()
    used = {
        (number << TURN_BITS) + project.record.about(one.key).turns_begun
        for number, one in conversations.items()
        if one.key == query.asker
    }
    told = [terms.stems(text) for text in query.known]
    for number in sorted(scores, key=lambda n: (scores[n], n), reverse=True):
        if len(hits) == query.limit:
            break
        ((digest,),) = _select(project, "select digest from search_turns where number = ?", number)
        if number in used or digest in digests:  # a fork repeats its parent
            continue
        digests.add(digest)
        turns = _turns(project, conversations, number, 1)
        turn = turns[number]
        text = _excerpt(lines_of(turn, project.roots), query.text)
        own = terms.stems(re.sub(r"\b(?:User|Agent): ", "", text))
        if not own or any(len(own & other) >= REPEAT * len(own) for other in told):
            continue
        told.append(own)
        span = [number] if query.at else _span(number, turns, scores.keys() - used)
        used.update(span)
        host, _, id = conversations[number >> TURN_BITS].key.partition(":")
        cite = str(
            cites.Cite(cites.short(id, ids), turns[min(span)].number, turns[max(span)].number)
        )
        is_taken_back = bool(turn.taken_back_in)
        hits.append(
            TurnHit(cite, host, turn.date, text, is_taken_back, project.root, scores[number])
        )
    return hits


def _span(number: int, turns: dict[int, Turn], matching: set[int]) -> list[int]:
    """Return the turn with those beside it that match too, as far as one `read` has room."""
    span = [number]
    for other in (number + 1, number - 1):
        if other not in matching or other not in turns:
            continue
        lines = (line for one in (*span, other) for line in lines_of(turns[one]))
        talk = sum(size(line.text) for line in lines if line.speaker != TOOL)
        is_alike = bool(turns[other].taken_back_in) == bool(turns[number].taken_back_in)
        if is_alike and talk + TURN_BYTES * (len(span) + 1) < SPAN_BYTES:
            span.append(other)
    return span


def _excerpt(lines: list[Line], query: str) -> str:
    """The sentence with most of the query in it, and what follows. Else the request and answer."""
    wanted = terms.stems(query)
    lines = [line for line in lines if line.speaker != TOOL or terms.stems(line.text) & wanted]
    parts = [
        (who, part)
        for who, text in lines
        for sentence in sentences(without_briefs(text))
        for part in re.findall(rf"\S.{{0,{EXCERPT // 2}}}(?!\S)|\S{{1,{EXCERPT // 6}}}", sentence)
    ]
    stems = [terms.stems(part) & wanted for _, part in parts]
    rarity = {stem: 1 + 1 / max(sum(stem in each for each in stems), 1) for stem in wanted}
    weights = [sum(rarity[stem] for stem in each) for each in stems]
    if not any(weights):
        said = {who: without_briefs(text) for who, text in lines}
        return " ".join(f"{who.capitalize()}: {clip(t, EXCERPT // 2)}" for who, t in said.items())
    text, speaker = "", ""
    for who, part in parts[weights.index(max(weights)) :]:
        text += f" {who.capitalize()}:" * (who != speaker) + f" {part}"
        speaker = who
        if size(text) > EXCERPT:
            break
    return clip(text, EXCERPT)
