"""What the order of a document says: which part is the latest, and what was finished later."""

import re
from collections.abc import Sequence
from datetime import datetime

from onward.base import parse_dates
from onward.language import meaning, table
from onward.layouts import vocabulary
from onward.layouts.findings import Finding
from onward.layouts.outline import OutlineSection

PHASE, SITTING = table.pattern("phase"), table.pattern("sitting")
MOST_COMPARED = 200  # of the open items, and of the finished ones


def date_of(title: str, near: datetime) -> datetime | None:
    title = re.sub(r"(?i)^\W*(?:session|update|checkpoint|entry)\W*", "", title)
    is_dated = parse_dates.leading(title) or re.match(r"\d\d?[:：]\d\d", title)
    return parse_dates.past(title, near) if is_dated else None


def latest_parts(sections: list[OutlineSection], near: datetime) -> dict[int, bool]:
    """Of sections that follow one another, by date or by number, which one is the latest."""
    parts = []
    for at, section in enumerate(sections):
        moment = date_of(section.title, near)
        number = _number(section, is_dated=bool(moment))
        if not moment and re.search(SITTING, section.title) and re.search(r"\d{4}", section.title):
            moment = parse_dates.past(section.title, near)
        near = moment or near
        if moment or number:
            parts.append((moment.timestamp() if moment else 0, number.zfill(4), at))
    if not all(date for date, _, _ in parts) and all(int(n, 36) for _, n, _ in parts):
        parts = [(0, number, at) for _, number, at in parts]
    if len(parts) > 1 and parts[0][0] > parts[-1][0]:  # the newest is on top
        parts = [(date, number, -at) for date, number, at in parts]
    latest = max(parts, default=None)
    found = {id(sections[abs(part[2])]): part is latest for part in parts}
    return found | dict.fromkeys(map(id, _overtaken(sections)), False)


def _number(section: OutlineSection, *, is_dated: bool) -> str:
    if sitting := re.match(
        rf"\W*{SITTING}(?: \w+)? #?(\d{{1,3}})\b(?![-/.]\d)", section.title, re.A
    ):
        return sitting[1]
    step = re.search(
        rf"(?:(?i:sprint|round|wave)|{PHASE}) ?(\d{{1,4}}|[A-Z]\b)", section.title, re.A
    )
    return step[1] if step and (is_dated or vocabulary.of_heading(section.title) == "goal") else ""


def _overtaken(sections: list[OutlineSection]) -> list[OutlineSection]:
    """Those whose "Next: US-002" has since got a section of its own."""
    found, later = [], set[str]()
    for section in reversed(sections):
        said = (vocabulary.labelled(block.text) for block in section.blocks)
        if any(topic == "next" and later & _codes(rest) for topic, rest in said):
            found.append(section)
        later |= _codes(section.title)
    return found


def _codes(text: str) -> set[str]:
    return set(re.findall(r"\b[A-Z]{1,6}-?\d{1,5}\b", text[:200]))


def with_later_ticks(findings: Sequence[Finding]) -> list[Finding]:
    """Tick what is listed as open, if the same file lists it further down as finished."""
    ticked, finished = list(findings), list[tuple[str, set[str]]]()
    for at in reversed(range(len(findings))):
        topic, block, context, is_echo = findings[at]
        if context.exact or context.is_old or is_echo or len(finished) > MOST_COMPARED:
            continue
        if block.ticked or (topic == "done" and block.ticked is None):
            finished.append((context.file + context.stream, meaning.terms(block.text[:300])))
        elif topic in ("next", "todo", "blocker") and finished:
            terms, place = meaning.terms(block.text[:300]), context.file + context.stream
            if len(terms) > 1 and any(place == where and terms <= done for where, done in finished):
                ticked[at] = findings[at]._replace(block=block._replace(ticked=True))
    return ticked
