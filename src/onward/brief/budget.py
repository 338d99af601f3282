"""Fit a brief into a number of bytes: whole lines, by rank, and an account of the rest."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from onward.base.text import clip, count, size
from onward.model import Rank


class RankedLine(NamedTuple):
    section: str  # empty for a piece of the talk, which is no bullet
    noun: str  # what it is called when left out
    wordings: Sequence[tuple[Rank, str]]  # the shortest first; a later one replaces it if it fits
    urgency: int = 0  # within a rank, the lowest is kept first


def select(lines: Sequence[RankedLine], room: float, reserve: int = 0) -> list[str]:
    """Return the wording of each line that fits, or "". `reserve` is only for drift and rules."""
    offers = [
        (rank, line.urgency, at, step)
        for at, line in enumerate(lines)
        for step, (rank, _) in enumerate(line.wordings)
    ]
    chosen = [""] * len(lines)
    headed, full = {""}, set[str]()
    for rank, _, at, step in sorted(offers):
        line = lines[at]
        if (step and not chosen[at]) or (not step and line.noun in full):
            continue
        text = f"- {line.wordings[step][1]}" if line.section else line.wordings[step][1]
        cost = size(text) - size(chosen[at]) if step else size(text) + 1
        if line.section not in headed:
            cost += size(f"## {line.section}\n")
        if cost <= (room - reserve if rank > Rank.RULES else room):
            room -= cost
            chosen[at] = text
            headed.add(line.section)
        elif not step and rank > Rank.RULES:
            full.add(line.noun)  # so nothing older shows without what corrected it
    return chosen


def sections(bullets: Sequence[RankedLine], chosen: Sequence[str]) -> list[str]:
    """Put the chosen bullets under their headings."""
    by_heading: dict[str, list[str]] = {}
    for bullet, text in zip(bullets, chosen, strict=False):
        if text:
            by_heading.setdefault(bullet.section, []).append(text)
    return [line for title, body in by_heading.items() for line in (f"## {title}", *body)]


def left_out(bullets: Sequence[RankedLine], chosen: Sequence[str]) -> Counter[str]:
    return Counter(bullet.noun for bullet, text in zip(bullets, chosen, strict=False) if not text)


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
