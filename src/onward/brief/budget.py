"""Fit a brief into a number of bytes: whole bullets, by rank, and an account of the rest."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from onward.base.text import clip, count, size
from onward.model import Rank


class RankedLine(NamedTuple):
    section: str
    noun: str  # what it is called when left out
    wordings: Sequence[tuple[Rank, str]]  # the shortest first; a later one replaces it if it fits
    urgency: int = 0  # within a rank, the lowest is kept first


class Selection(NamedTuple):
    lines: list[str]
    left_out: Counter[str]


def select(
    bullets: Sequence[RankedLine], room: float, reserve: int = 0, slack: int = 0
) -> Selection:
    """Of the room, `reserve` bytes are only for drift and rules, and `slack` not for the spare."""
    offers = [
        (rank, bullet.urgency, at, step)
        for at, bullet in enumerate(bullets)
        for step, (rank, _) in enumerate(bullet.wordings)
    ]
    chosen: dict[int, str] = {}
    headed: set[str] = set()
    full: set[tuple[Rank, str]] = set()
    for rank, _, at, step in sorted(offers):
        bullet = bullets[at]
        if (step and at not in chosen) or (not step and (rank, bullet.noun) in full):
            continue
        line = f"- {bullet.wordings[step][1]}"
        cost = size(line) - size(chosen[at]) if step else size(line) + 1
        cost += 0 if bullet.section in headed else size(f"## {bullet.section}\n")
        if cost <= room - reserve * (rank > Rank.RULES) - slack * (rank >= Rank.SPARE):
            room -= cost
            chosen[at] = line
            headed.add(bullet.section)
        elif not step and rank > Rank.RULES:
            full.add((rank, bullet.noun))  # so nothing older shows without what corrected it
    sections: dict[str, list[str]] = {}
    for at in sorted(chosen):
        sections.setdefault(bullets[at].section, []).append(chosen[at])
    lines = [line for title, body in sections.items() for line in (f"## {title}", *body)]
    return Selection(lines, Counter(b.noun for at, b in enumerate(bullets) if at not in chosen))


def tally(left_out: Counter[str]) -> str:
    return ", ".join(count(number, noun) for noun, number in left_out.items() if number)


def squeeze(lines: Iterable[str], room: int) -> list[str]:
    """Cut the longest lines until all fit, with their line ends."""
    sizes = {line: size(line) + 1 for line in lines}
    limit = max(sizes.values())
    for done, length in enumerate(sorted(sizes.values())):
        share = room // (len(sizes) - done)
        if length > share:
            limit = share
            break
        room -= length
    return [clip(line, limit - 1) for line in sizes]
