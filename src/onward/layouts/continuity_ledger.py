"""CONTINUITY.md, a ledger with fixed labels that agents write in any form of Markdown, or none."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from onward.layouts import heading_meanings
from onward.layouts.found_blocks import PROSE, Finding, stem
from onward.layouts.heading_meanings import LASTING
from onward.layouts.import_only import LEDGER_LABELS

BULLET = r"(?:[-*+]|\d+[.)]) ++"
# As in "2026-03-01T09:30Z [USER]".
STAMP = r"(?:\[?(\d{4}-\d\d-\d\d[\dT:.+Z-]*+)\]?[: ]*+(?:\[[A-Z/+]+\][: ]*+)*+)?"
SIGNS = r"(?:[^\w`\"'(\[|~]|_){0,8}+"  # bold, a dash or an emoji
LABEL = (
    rf"(?:{BULLET})?{STAMP}{SIGNS}((\w[\w /&-]{{0,40}}?) ?(?:\([^()]{{0,80}}\))?)"
    r"(?:[*_]*[:：](?:\*\*|__)?(?: +|$)|\*\*$)(.*)"
)
IN_FIVE_LINES = ("goal", "done_when", "now", "status", "next")


class LedgerPart(NamedTuple):
    """A label and the lines under it."""

    depth: int
    name: str
    lines: list[str]
    takes_equals: bool = False  # its lines are no deeper than the label itself


def is_ledger(file: str, text: str) -> bool:
    return "continuity" in stem(file) or "goal (incl. success criteria)" in text[:500].lower()


def with_headings(text: str) -> str:
    """Make a heading of each label. This goes by lines, since Markdown misreads their nesting."""
    lines = text.expandtabs(4).split("\n")
    labels = [re.fullmatch(LABEL, line.strip()) for line in lines]
    newest = dict(sorted((label[3].lower(), label[1] or "") for label in labels if label))
    # Without a title, the first label would pass for one.
    path = [LedgerPart(-1, "", [] if re.search(r"(?m)^# ", text) else ["#"])]
    parts, level, is_code = [*path], 1, False
    for line, label in zip(lines, labels, strict=True):
        is_fence = line.lstrip().startswith("```")
        is_code ^= is_fence
        if is_code or is_fence or not line.strip():
            path[-1].lines.append(line)
            continue
        if heading := re.match(r"(#+) ", line):
            path, level = [LedgerPart(-1, "", [line])], len(heading[1])
            parts += path
            continue
        name = label[3].lower() if label else ""
        is_standard = bool(re.fullmatch(LEDGER_LABELS, name))
        is_bare = bool(label and not label[4])
        # A bullet lies under a plain line with the same indent.
        depth = 2 * (len(line) - len(line.lstrip())) + bool(re.match(rf" *{BULLET}", line))
        is_sibling = _close(path, depth, is_label=is_standard or is_bare)
        outer = path[-1].name  # under Next, "Goal:" is part of an action
        is_own = is_standard and ("state" in outer or not re.fullmatch(LEDGER_LABELS, outer))
        if label and (is_own or (is_bare and is_sibling)) and label[1] in (None, newest[name]):
            title = f"\n{'#' * min(level + 1, 6)} {label[2]}\n"
            path.append(LedgerPart(depth, name, [title, label[4]], is_bare or depth % 2 == 0))
            parts.append(path[-1])
        else:
            if depth > path[-1].depth:
                path[-1] = path[-1]._replace(takes_equals=False)
            path[-1].lines.append(line)
    return "\n".join(map(_as_markdown, parts))


def _close(path: list[LedgerPart], depth: int, *, is_label: bool) -> bool:
    """End the parts that a line at this depth is not in. Tell whether one was at that depth."""
    while path[-1].depth > depth:
        path.pop()
    is_sibling = path[-1].depth == depth and (is_label or not path[-1].takes_equals)
    if is_sibling:
        path.pop()
    return is_sibling


def _as_markdown(part: LedgerPart) -> str:
    if not part.name:
        return "\n".join(part.lines)
    title, rest, *below = part.lines
    body = textwrap.dedent("\n".join(below))
    return "\n".join([title, rest, body])


def as_stated(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Keep to what the ledger's labels say, and put the newest of a dated list first."""
    for _, group in groupby(findings, lambda finding: (finding.context, finding.topic == "title")):
        # Of what is picked out by its words, only what lasts counts, and not against a label.
        section = [
            f
            for f in group
            if not f.is_echo or (f.topic in LASTING and f.context.topic in ("", f.topic))
        ]
        stated = [finding for finding in section if not finding.is_echo]
        if all(map(_date, stated)):  # a log, whose later lines may undo the earlier ones
            section = sorted(stated, key=_date, reverse=True)
        yield from map(_by_label, section)


def _date(finding: Finding) -> str:
    stamp = re.match(STAMP, finding.block.text)
    return (stamp and stamp[1]) or ""


def _by_label(finding: Finding) -> Finding:
    topic, block, context, _ = finding
    is_open = context.topic in ("now", "blocker") and not block.ticked
    is_verdict = context.topic in ("now", "status") and heading_meanings.box(block.text)
    if topic in ("step", "todo") and (is_open or is_verdict):
        topic, block = context.topic, block._replace(ticked=None)
    if topic in LASTING and not context.topic and _date(finding):
        topic = PROSE
    if topic in IN_FIVE_LINES:
        block = block._replace(text=re.sub(rf"^{STAMP}", "", block.text))
    # What is done is no plan: as steps, it would make open work "3 of 3 steps done".
    return finding._replace(topic=PROSE if topic == "done" else topic, block=block)
