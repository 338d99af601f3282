"""What the order of a document says: which part is the latest, and what was finished later."""

import re
from collections.abc import Iterable
from datetime import datetime

from onward.base import parse_dates
from onward.language import meaning, registry
from onward.layouts import heading_meanings
from onward.layouts.found_blocks import Finding
from onward.layouts.markdown_outline import OutlineSection

PHASE, SITTING = registry.pattern("phase"), registry.pattern("sitting")
MOST_COMPARED = 200  # finished items


def date_of(title: str, near: datetime) -> datetime | None:
    """Return the date or time that a heading begins with."""
    title = re.sub(r"(?i)^\W*(?:session|update|checkpoint|entry)\W*", "", title)
    is_dated = parse_dates.leading(title) or re.match(r"\d\d?[:：]\d\d", title)
    return parse_dates.past(title, near) if is_dated else None


def superseded(sections: list[OutlineSection], near: datetime) -> set[int]:
    """Return the positions of the sections that a later one follows, by date or by number."""
    parts = []
    for position, section in enumerate(sections):
        title = section.title
        moment = date_of(title, near)
        if not moment and re.search(SITTING, title) and re.search(r"\d{4}", title):
            moment = parse_dates.past(title, near)
        near = moment or near
        number = _number(title, is_dated=bool(moment))
        if moment or number:
            parts.append((moment.timestamp() if moment else 0, number.zfill(4), position))
    if not all(date for date, _, _ in parts) and all(int(number, 36) for _, number, _ in parts):
        parts = [(0, number, position) for _, number, position in parts]
    if parts:
        is_newest_on_top = parts[0][0] > parts[-1][0]  # which decides between two of one day
        parts.remove(max(parts if is_newest_on_top else reversed(parts), key=lambda part: part[:2]))
    return {position for _, _, position in parts} | _overtaken(sections)


def _number(title: str, *, is_dated: bool) -> str:
    """Return the number of a session, or that of a sprint or phase which has a date or a goal."""
    if sitting := re.match(rf"\W*{SITTING}(?: \w+)? #?(\d{{1,3}})\b(?![-/.]\d)", title, re.A):
        return sitting[1]
    step = re.search(rf"(?:(?i:sprint|round|wave)|{PHASE}) ?(\d{{1,4}}|[A-Z]\b)", title, re.A)
    return step[1] if step and (is_dated or heading_meanings.of_heading(title) == "goal") else ""


def _overtaken(sections: list[OutlineSection]) -> set[int]:
    """Return the positions of those whose "Next: US-002" has since got a section of its own."""
    positions = set()
    later: set[str] = set()
    for position, section in reversed(list(enumerate(sections))):
        labelled = (heading_meanings.labelled(block.text) for block in section.blocks)
        if any(topic == "next" and later & _codes(rest) for topic, rest in labelled):
            positions.add(position)
        later |= _codes(section.title)
    return positions


def _codes(text: str) -> set[str]:
    return set(re.findall(r"\b[A-Z]{1,6}-?\d{1,5}\b", text[:200]))


def with_later_ticks(findings: Iterable[Finding]) -> list[Finding]:
    """Tick what one file lists as open, if it lists it further down as finished."""
    ticked = list(findings)
    finished: list[tuple[str, set[str]]] = []  # a workstream, and the terms of an item
    for position, finding in reversed(list(enumerate(ticked))):
        topic, block, context, _ = finding
        if context.exact or len(finished) > MOST_COMPARED:
            break
        if block.ticked or (topic == "done" and block.ticked is None):
            if not context.is_old:
                finished.append((context.stream, meaning.terms(block.text[:300])))
        elif topic in ("next", "todo", "blocker") and finished:
            terms = meaning.terms(block.text[:300])
            done = (words for stream, words in finished if stream == context.stream)
            if len(terms) > 1 and any(terms <= words for words in done):
                ticked[position] = finding._replace(block=block._replace(ticked=True))
    return ticked
