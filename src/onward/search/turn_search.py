"""The turns that best answer a query, or that edited a file, each with a few lines of it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from onward.base.text import clip, sentences, size
from onward.conversations import cites
from onward.conversations.project import Project
from onward.conversations.talk import AGENT, USER
from onward.search import intake, terms, turn_index
from onward.search.note_search import Likeness
from onward.search.turn_index import TURN_BITS, Index, Row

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
    def work(found: Index) -> list[TurnHit]:
        found.refresh(with_helpers=bool(query.at))
        scores = _scores(found, project, query) if query.text else {}
        if query.at:
            edits = _editing(found, query.at)
            scores = {n: scores[n] for n in edits if n in scores} if query.text else edits
        return _hits(found, project, query, scores)

    return turn_index.using(project, work)


def _scores(found: Index, project: Project, query: Query) -> dict[int, float]:
    scores: dict[int, float] = {}
    if words := terms.query(query.text):
        best = "select rowid, -rank from words(?) order by rank limit ?"
        scores = dict(found.run(best, (words, -1 if query.at else CANDIDATES)))
    if query.likeness:
        latest = found.run("select number from turns order by date desc limit ?", (MOST_EMBEDDED,))
        texts = {n: _gist(row) for (n,) in latest.fetchall() for row in found.rows(n, n)}
        alike = query.likeness(query.text, texts, turn_index.path_of(project, turn_index.VECTORS))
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


def _gist(row: Row) -> str:
    said = dict(row.exchange.lines)  # the last words of each
    return f"{said.get(USER, '')[:300]}\n{said.get(AGENT, '')[:700]}"


def _editing(found: Index, path: str) -> dict[int, float]:
    """The latest scores highest. A subagent's edit is of the turn that was under way."""
    numbers = found.run(
        f"""select case own.parent when '' then (source << {TURN_BITS}) + turn else (
            select max(turns.number) from sources above join turns
            on turns.number between above.number << {TURN_BITS}
                and ((above.number + 1) << {TURN_BITS}) - 1
            where above.key = own.parent and turns.date <= edits.date) end
        from edits join sources own on own.number = source
        where edits.path = ?1 or instr(edits.path, ?1 || '/') = 1 order by date desc""",
        (path,),
    )
    ordered = dict.fromkeys(number for (number,) in numbers if number)
    return {number: 1 / at for at, number in enumerate(ordered, 1)}


def _hits(found: Index, project: Project, query: Query, scores: dict[int, float]) -> list[TurnHit]:
    keys, hits = found.keys(), list[TurnHit]()
    ids = [key.partition(":")[2] for key in keys]
    used, digests = set(_asking(found, keys.get(query.asker))), set[int]()
    told = [terms.stems(text) for text in query.known]
    for number in sorted(scores, key=lambda n: (scores[n], n), reverse=True):
        if len(hits) == query.limit:
            break
        digest = found.run("select digest from turns where number = ?", (number,)).fetchone()
        if number in used or not digest or digest[0] in digests:  # a fork repeats its parent
            continue
        digests.add(digest[0])
        rows = {row.number: row for row in found.rows(number - 1, number + 1)}
        row = rows[number]
        text = _excerpt(row, query.text)
        own = terms.stems(re.sub(r"\b(?:User|Agent): ", "", text))
        if not own or any(len(own & other) >= REPEAT * len(own) for other in told):
            continue
        told.append(own)
        span = [number] if query.at else _span(number, rows, scores.keys() - used)
        used.update(span)
        host, _, id = row.key.partition(":")
        first, last = (rows[each(span)].exchange.number for each in (min, max))
        cite = str(cites.Cite(cites.short(id, ids), first, last))
        date = row.exchange.date
        hits.append(TurnHit(cite, host, date, text, not row.stands, project.root, scores[number]))
    return hits


def _asking(found: Index, base: int | None) -> Iterator[int]:
    if base is not None:
        last = "select max(number) from turns where number between ? and ?"
        yield found.run(last, (base, base + 2**TURN_BITS - 1)).fetchone()[0]


def _span(number: int, rows: dict[int, Row], matching: set[int]) -> list[int]:
    """With the turns beside it that match too, as far as one `read` has room for them."""
    span = [number]
    for other in (number + 1, number - 1):
        if other in matching and other in rows and rows[other].stands == rows[number].stands:
            said = (text for each in (*span, other) for _, text in rows[each].exchange.lines)
            fits = sum(map(size, said)) + TURN_BYTES * (len(span) + 1) < SPAN_BYTES
            span += [other] * fits
    return span


def _excerpt(row: Row, query: str) -> str:
    """The sentence with most of the query in it, and what follows. Else the request and answer."""
    wanted = terms.stems(query)
    parts = [
        (who, part)
        for who, text in row.exchange.lines
        for sentence in sentences(intake.without_briefs(text))
        for part in re.findall(rf"\S.{{0,{EXCERPT // 2}}}(?!\S)|\S{{1,{EXCERPT // 6}}}", sentence)
    ]
    stems = [terms.stems(part) & wanted for _, part in parts]
    rarity = {stem: 1 + 1 / max(sum(stem in each for each in stems), 1) for stem in wanted}
    weights = [sum(rarity[stem] for stem in each) for each in stems]
    if not any(weights):
        said = {who: intake.without_briefs(text) for who, text in row.exchange.lines}
        return " ".join(f"{who.capitalize()}: {clip(t, EXCERPT // 2)}" for who, t in said.items())
    text, speaker = "", ""
    for who, part in parts[weights.index(max(weights)) :]:
        text += f" {who.capitalize()}:" * (who != speaker) + f" {part}"
        speaker = who
        if size(text) > EXCERPT:
            break
    return clip(text, EXCERPT)
