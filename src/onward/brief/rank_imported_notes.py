"""The order of keeping for another tool's notes.

Their entries are long and their kinds are guesses, so no kind may crowd out the others: each gives
its first entries, in short, before any gives more.
"""

from collections.abc import Iterator, Sequence

from onward.base.text import UNLIMITED, inline, quoted
from onward.brief.budget import RankedLine
from onward.brief.wording import Wording
from onward.model import Entry, Rank
from onward.verify.review import Origin

# How many entries of a kind come in each round. The others get one.
SHARES = {"rule": 6, "next": 4, "dead-end": 4, "step": 3, "decision": 3, "blocker": 2, "file": 2}
ROUNDS = 4
HEADING, SHORT, LONG = 60, 150, 350  # bytes


def bullets(
    origin: Origin, wording: Wording, entries: Sequence[Entry], heading: str, noun: str
) -> Iterator[RankedLine]:
    commands = [entry for entry in entries if entry.id in origin.commands]
    for at, entry in enumerate(commands):
        yield _bullet(wording, entry, "Commands", "command", 100 * at + 50, 2 * SHORT)
    for at, entry in enumerate(entry for entry in entries if entry.id not in origin.commands):
        turn = 100 * (at + 1) // SHARES.get(entry.kind, 1)
        yield _bullet(wording, entry, heading, noun, turn, SHORT)


def background(origin: Origin) -> Iterator[RankedLine]:
    """Quote each passage under its own heading. Every heading gets a turn before any gets two."""
    by_heading: dict[str, list[str]] = {}
    for passage in origin.background:
        heading, _, text = passage.rpartition("\n")
        by_heading.setdefault(heading, []).append(text)
    for place, (heading, texts) in enumerate(by_heading.items()):
        title = f"Under {quoted(heading, HEADING)}" if heading else "Also in the notes"
        for at, text in enumerate(texts):
            turn = 200 + 50 * (place + at * len(by_heading))
            sizes = ((_rank(turn), SHORT), (Rank.REST, LONG), (Rank.AGED, UNLIMITED))
            lines = [(rank, inline(text, size)) for rank, size in sizes]
            yield RankedLine(title, "passage", lines, turn)


def _bullet(
    wording: Wording, entry: Entry, heading: str, noun: str, turn: int, size: int
) -> RankedLine:
    is_rule = entry.kind == "rule"  # which is never shortened
    first = wording.entry(entry, UNLIMITED if is_rule else size, bare=True)
    fuller = wording.entry(entry, UNLIMITED if is_rule else LONG)
    rank = Rank.DEAD_ENDS if is_rule else _rank(turn)
    lines = [(rank, first), (Rank.REST if turn > 100 or is_rule else Rank.DETAIL, fuller)]
    return RankedLine(heading, noun, [*lines, (Rank.AGED, wording.entry(entry))], turn)


def _rank(turn: int) -> Rank:
    """After a few rounds, the first entries get their full text before any more are added."""
    return Rank.DEAD_ENDS if turn <= 100 * ROUNDS else Rank.REST
