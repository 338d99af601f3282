"""Search a project's conversations: what was said, the commands, and the files that were edited."""

import json
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from onward.base import fs
from onward.base.text import capitalised, size
from onward.conversations import cites
from onward.conversations.load_turns import TurnLoader
from onward.conversations.project import Project
from onward.conversations.record_store import Recorded
from onward.conversations.turn_lines import TOOL, lines_of, without_briefs
from onward.conversations.turn_types import ERRAND, MESSAGE, Turn
from onward.search import excerpts, ranking, terms
from onward.search.index import Address, Contents, Document, Index, IndexKind, using, with_progress
from onward.search.ranking import Query, Ranking

# A subject runs over several turns, so a turn's neighbours speak for it.
TURNS = IndexKind("conversations", neighbour_weight=0.3, most_embedded=2_000)
MUCH_TO_READ = 8 * 2**20  # bytes of transcripts, from which reading shows its progress
UNSETTLED = 2  # turns before the last, which what a transcript gains can still change
SPAN_BYTES, TURN_BYTES = 3_600, 120  # what one `read` prints whole, and what a turn's head takes
REPEAT = 0.8  # of an excerpt's words, if it only repeats an earlier result


class FoundTurn(NamedTuple):
    cite: str
    host: str
    date: str
    text: str
    taken_back: bool
    project: str
    score: float


def search(project: Project, query: Query, asker: str, shown: Sequence[str]) -> list[FoundTurn]:
    """Bring the record and its index up to date, and return the best turns.

    Left out are the last turn of the conversation `asker`, which holds the question, and turns that
    only repeat a text in `shown`.
    """
    unread = project.unread()
    is_slow = sum(listed.size for listed in unread) > MUCH_TO_READ
    for listed in with_progress(unread, "Reading conversations", is_slow=is_slow):
        project.refresh(listed)
    stamps, roots = _stamps(project.record.transcripts()), project.recorded_roots

    def work(index: Index) -> list[FoundTurn]:
        indexed = index.stamps()

        def load(key: str) -> Contents:
            has_only_grown = indexed.get(key, "").partition(" ")[0] == stamps[key].partition(" ")[0]
            return _contents(index, key, roots, has_only_grown=has_only_grown)

        index.update(stamps, load)
        ranked = _rank(index, query)
        ranked.scores.pop(Address(asker, index.last_position(asker)), None)
        return _choose(index, project, query, ranked, shown)

    return using(project, TURNS, work)


def _stamps(transcripts: Mapping[str, Recorded]) -> dict[str, str]:
    """Return a stamp for each conversation: its transcript's number, then its files' stamps.

    A subagent's words belong to its parent's turns, unless the record lacks the parent.
    """
    stamps = {
        recorded.key: f"{recorded.number} {recorded.stamp}"
        for recorded in transcripts.values()
        if recorded.root and recorded.parent not in transcripts
    }
    for recorded in transcripts.values():
        if recorded.parent in stamps:
            stamps[recorded.parent] += f" {recorded.stamp}"
    return stamps


def _contents(index: Index, key: str, roots: Sequence[str], *, has_only_grown: bool) -> Contents:
    loader, first = TurnLoader(index.database, key), 0
    if has_only_grown:
        first = max(min(index.last_position(key), loader.about.turns_begun) - UNSETTLED, 0)
    return Contents([_document(turn, roots) for turn in loader.whole_turns(first)], first)


def _document(turn: Turn, roots: Sequence[str]) -> Document:
    talk = [without_briefs(line.text) for line in lines_of(turn) if line.speaker != TOOL]
    errands = [call.text.partition("\n")[0] for call in turn.calls(ERRAND)]
    edits = [_in_project(edit.path, roots) for edit in turn.edits]
    commands = "\n".join(dict.fromkeys(call.text for call in turn.commands))
    for root in roots:
        commands = commands.replace(root, "")
    texts = [*talk, *errands, *edits]
    gist = f"{turn.said.text[:300]}\n{turn.remark(MESSAGE).text[:700]}"
    data = {"checksum": zlib.crc32(fs.encode("\n".join([*texts, commands]))), "edits": edits}
    return Document(turn.number, turn.date, texts, gist, json.dumps(data), commands)


def _in_project(path: str, roots: Sequence[str]) -> str:
    """Return the path as seen from the innermost work tree that holds it."""
    inside = filter(None, (fs.relative(path, root) for root in roots))
    return min(inside, key=len, default=path)


def _rank(index: Index, query: Query) -> Ranking:
    if not query.at:
        return ranking.rank(index, query)
    naming = index.latest("data", holding=[json.dumps(query.at)[:-1]])
    editing = ranking.by_order(
        place
        for place, data in naming.items()
        if any(fs.within(path, query.at) for path in json.loads(data)["edits"])
    )
    if not query.text:
        return Ranking(editing, [])
    scores, forms = ranking.rank(index, query)
    return Ranking({place: scores[place] for place in scores if place in editing}, forms)


def _choose(
    index: Index, project: Project, query: Query, ranked: Ranking, shown: Sequence[str]
) -> list[FoundTurn]:
    """Return the best turns that each say something new, with an excerpt and a cite."""
    wanted = terms.stems(" ".join([query.text, *ranked.forms]))
    ids = [key.partition(":")[2] for key in index.stamps()]
    stems_shown = [terms.stems(text) for text in shown]
    uncited = set(ranked.scores)
    results: list[FoundTurn] = []
    for key, number in _without_copies(index, ranked.scores):
        if (key, number) not in uncited:
            continue
        nearby = TurnLoader(index.database, key).whole_turns(number - 1, number + 1)
        turns = {turn.number: turn for turn in nearby}
        if not (turn := turns.get(number)):  # a hook has just changed it
            continue
        lines = excerpts.excerpt(lines_of(turn, project.recorded_roots), wanted)
        stems = terms.stems(" ".join(line.text for line in lines))
        if not stems or any(len(stems & other) >= REPEAT * len(stems) for other in stems_shown):
            continue
        stems_shown.append(stems)
        matching = [] if query.at else [other for other in turns if (key, other) in uncited]
        span = _span(turn, turns, matching)
        uncited -= {Address(key, cited) for cited in span}
        host, _, id = key.partition(":")
        cite = str(cites.Cite(cites.short(id, ids), min(span), max(span)))
        text = " ".join(f"{capitalised(line.speaker)}: {line.text}" for line in lines)
        is_taken_back, score = bool(turn.taken_back_in), ranked.scores[Address(key, number)]
        results.append(FoundTurn(cite, host, turn.date, text, is_taken_back, project.root, score))
        if len(results) == query.limit:
            break
    return results


def _without_copies(index: Index, places: Iterable[Address]) -> Iterator[Address]:
    """Yield each turn once, although a fork repeats the turns of its parent."""
    seen = set()
    for place in places:
        if (data := index.data(place)) not in seen:
            seen.add(data)
            yield place


def _span(turn: Turn, turns: Mapping[int, Turn], matching: Collection[int]) -> list[int]:
    """Return the turn's number and those of its matching neighbours that fit in one `read`."""
    span = [turn.number]
    for other in (turn.number + 1, turn.number - 1):
        if other not in matching or bool(turns[other].taken_back_in) != bool(turn.taken_back_in):
            continue
        if sum(_printed_size(turns[number]) for number in (*span, other)) < SPAN_BYTES:
            span.append(other)
    return span


def _printed_size(turn: Turn) -> int:
    return TURN_BYTES + sum(size(line.text) for line in lines_of(turn) if line.speaker != TOOL)
