"""The one tolerant reader: what each block of a notes file is, by its headings, label and words."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from onward.layouts import outline, vocabulary, when
from onward.layouts.outline import BREAK, CODE, COMMENT, ITEM, ROW, TEXT, Block, Section
from onward.layouts.vocabulary import ABANDONMENT, FAILURE, LASTING, PROHIBITION
from onward.store import cells
from onward.text import sentences

PROSE, EVENT = "prose", "event"
# By a file's name, the topic of what has no other.
FILE_TOPICS = {
    "files": "file",
    "memory": "fact",
    "findings": "fact",
    "backlog": "step",
    "todo": "todo",
}
LOG_FILES = ("timeline", "progress", "log", "journal", "changelog")
# Under these, a line such as "The options are:" and its list are one statement.
NARRATIVE = ("", "goal", "now", "status", "summary")
LONGEST_STATEMENT = 2_000
# What a table's Status column makes of a row.
ROW_STATES = {
    "dead-end": "rejected|failed|abandoned|discard|❌",
    "done": "done|complete|✅",
    "fact": "confirmed|verified",
    "assumption": "open|partial|untested",
    "step": "todo|pending|in progress",
}


class Context(NamedTuple):
    """What the file and the headings above a block say of it."""

    file: str
    exact: bool  # Onward wrote the file, so nothing needs guessing
    topic: str = ""
    titles: tuple[str, ...] = ()
    stream: str = ""
    date: datetime | None = None  # of its part of a log
    is_past: bool = False  # in a part that a later one has followed
    is_old: bool = False


class Finding(NamedTuple):
    topic: str
    block: Block
    context: Context
    is_echo: bool = False  # a sentence picked out of a block that is also kept whole


def read(text: str, file: str, near: datetime, *, exact: bool) -> Iterator[Finding]:
    top = outline.parse(text, exact=exact)
    context = Context(file, exact, FILE_TOPICS.get(stem(file), ""))
    yield from _section(top, context, near)


def stem(file: str) -> str:
    return os.path.splitext(os.path.basename(file))[0].lower()


def is_log(context: Context) -> bool:
    return stem(context.file) in LOG_FILES[: 1 if context.exact else None]


def _section(section: Section, context: Context, near: datetime) -> Iterator[Finding]:
    if not context.exact and section.level > 1 and _is_finished(section, context):
        context = context._replace(topic="done")
    if section.title and not context.is_old and not context.is_past:
        yield Finding("title", Block(TEXT, section.title), context)
    own = context
    for block in _with_leads(section.blocks) if context.topic in NARRATIVE else section.blocks:
        if block.form == BREAK:  # what follows a line across the page is no longer on the topic
            own = context._replace(topic="") if block is not section.blocks[0] else own
        else:
            yield from (_exact if context.exact else _block)(block, own)
    latest = _latest_parts(section.sections, near)
    for inner in section.sections:
        moment = _date_of(inner.title, near)
        near, stream = moment or near, vocabulary.workstream(inner.title)
        topic = vocabulary.of_heading(inner.title, remarks=not context.topic)
        # A document's title says what it is, not what lies under it.
        is_title = inner.level == 1 and (
            len(section.sections) == 1 or not vocabulary.of_label(inner.title)
        )
        is_phase = topic == "step" and context.topic == "todo"
        is_followed = not (
            context.exact or stem(context.file) == "memory" or latest.get(id(inner), True)
        )
        below = context._replace(
            topic=context.topic
            if is_title or is_phase or stream or moment
            else topic or context.topic,
            titles=(*context.titles, inner.title),
            stream=stream or context.stream,
            date=moment or context.date,
            is_past=context.is_past or is_followed,
            is_old=context.is_old or (topic == "old" and not (stream or moment)),
        )
        yield from _section(inner, below, near)


def _with_leads(blocks: list[Block]) -> list[Block]:
    joined: list[Block] = []
    for block in blocks:
        last = joined[-1] if joined else block
        is_part = block.lead and block.form in (TEXT, ITEM) and block.ticked is None
        is_part = is_part and len(last.text) < LONGEST_STATEMENT
        if (
            is_part
            and last.text.startswith(block.lead)
            and not (_lead_topic(block.lead) or vocabulary.labelled(block.text)[0])
        ):
            gap = " " if last.text == block.lead else "; "
            joined[-1] = last._replace(
                text=last.text + gap + block.text, details=[*last.details, *block.details]
            )
        else:
            joined.append(block)
    return joined


def _lead_topic(lead: str) -> str:
    """Of a line that introduces a list. Only one that looks like a heading is read as loosely."""
    bare = re.sub(r"[(（].*", "", lead)
    is_like_heading = bare.isupper() or (
        len(bare.split()) <= 4 and (bare.isascii() or len(bare) < 12)
    )
    topic = (vocabulary.of_heading if is_like_heading else vocabulary.of_label)(lead)
    return "" if topic in vocabulary.HEAD else topic


def _date_of(title: str, near: datetime) -> datetime | None:
    title = re.sub(r"(?i)^\W*(?:session|update|checkpoint|entry)\W*", "", title)
    is_dated = when.leading(title) or re.match(r"\d\d?[:：]\d\d", title)
    return when.past(title, near) if is_dated else None


def _latest_parts(sections: list[Section], near: datetime) -> dict[int, bool]:
    """Of sections that follow one another, by date or as sprints do, which one is the latest."""
    parts = []
    for at, section in enumerate(sections):
        moment = _date_of(section.title, near)
        near = moment or near
        number = re.search(
            r"(?:(?i:sprint|phase|round|wave)|阶段) ?(\d{1,4}|[A-Z]\b)", section.title, re.A
        )
        if moment or (number and vocabulary.of_heading(section.title) == "goal"):
            parts.append(
                (moment.timestamp() if moment else 0, number[1].zfill(4) if number else "", at)
            )
    if len(parts) > 1 and parts[0][0] > parts[-1][0]:  # the newest is on top
        parts = [(date, number, -at) for date, number, at in parts]
    latest = max(parts, default=None)
    return {id(sections[abs(part[2])]): part is latest for part in parts}


def _is_finished(section: Section, context: Context) -> bool:
    """A phase of a plan that says so of itself."""
    states = (vocabulary.labelled(block.text) for block in section.blocks)
    is_phase = context.topic in ("step", "todo") or re.match(r"(?i)\W*(phase|阶段)", section.title)
    return bool(is_phase) and (
        any(
            topic == "status" and re.match(r"(?i)\W*(complete|done|已完成)", rest)
            for topic, rest in states
        )
        or bool(re.search(r"✅|\b(?:DONE|COMPLETED?)\b", section.title))
    )


def _exact(block: Block, context: Context) -> Iterator[Finding]:
    label, rest = vocabulary.labelled(block.text)
    topic = EVENT if is_log(context) else label or context.topic or PROSE
    text = cells.from_line(rest if label and topic != EVENT else block.text)
    details = [(name, cells.from_line(value)) for name, value in block.details]
    if block.form != COMMENT and (block.form, topic, text) != (TEXT, "blocker", "None known."):
        yield Finding(topic, block._replace(text=text, details=details), context)


def _block(block: Block, context: Context) -> Iterator[Finding]:
    label, said = _without_label(block)
    topic = label or _topic(block, context)
    is_of_phase = label == "status" and context.topic in ("done", "step", "todo", "decision")
    if label and not said.text.strip("*_ "):
        return  # it only introduces what follows
    if context.date and (context.is_past or is_log(context)) and not context.is_old:
        yield Finding(EVENT, block, context)
        if not is_of_phase and block.form not in (CODE, COMMENT) and not _says_nothing(said.text):
            yield from _from_log(Finding(topic, said, context, is_echo=True))
    elif (
        context.is_old
        or context.is_past
        or is_of_phase
        or topic == "old"
        or block.form == COMMENT
        or _says_nothing(said.text)
    ):
        yield Finding(PROSE, block, context._replace(is_old=True))
    else:
        # All that a workstream's part of a handoff lists is meant for whoever resumes it.
        topic = topic or ("fact" if context.stream and block.form == ITEM else PROSE)
        yield from _with_cues(Finding(topic, said, context), is_labelled=bool(label))


def _without_label(block: Block) -> tuple[str, Block]:
    """Some keep theirs: without it, "Do not: push" would say the opposite."""
    if block.form not in (TEXT, ITEM):
        return "", block
    if block.text.startswith("Done when "):
        return "done_when", block._replace(text=block.text.removeprefix("Done when "))
    label, rest = vocabulary.labelled(block.text)
    is_needed = label in ("command", "fact") or (
        label in LASTING and re.match(r"(?i)\W*(?:do|never|must|\w*\d)", block.text)
    )
    return label, block if is_needed and rest.strip("*_ ") else block._replace(text=rest)


def _from_log(finding: Finding) -> Iterator[Finding]:
    """Of a log's earlier parts, only what lasts is still of use."""
    context = finding.context
    if finding.topic in LASTING:
        yield finding
    elif re.search(ABANDONMENT, finding.block.text):
        yield finding._replace(topic="dead-end")
    elif not context.is_past and finding.topic != FILE_TOPICS.get(stem(context.file), ""):
        yield finding


def _topic(block: Block, context: Context) -> str:
    topic = context.topic
    if block.form == ROW:
        states = (cell for name, cell in block.details if vocabulary.of_label(name) == "status")
        state = next(states, "").lstrip("* ").lower()
        stated = (kind for kind, words in ROW_STATES.items() if re.match(words, state))
        topic = next(stated, "") or _lead_topic(block.lead) * (topic not in LASTING) or topic
    elif block.lead and topic != "done":
        topic = _lead_topic(block.lead) or topic
    if block.form == CODE:
        return topic if topic in ("command", "branch") else PROSE
    if block.ticked is not None and topic not in ("next", "todo", "blocker", "done_when", "done"):
        return "todo" if topic in ("goal", "now") else "step"
    is_lead = block.form == TEXT and outline.is_lead_in(block.text) and len(block.text) < 80
    return PROSE if is_lead and topic != "next" else topic


def _says_nothing(text: str) -> bool:
    patterns = (vocabulary.NOTHING, vocabulary.PLACEHOLDER)
    return len(text) < 300 and any(re.fullmatch(pattern, text) for pattern in patterns)


def _with_cues(finding: Finding, *, is_labelled: bool) -> Iterator[Finding]:
    """Rules and dead ends are often buried under other headings, or under none."""
    topic, block = finding.topic, finding.block
    is_settled = topic in ("dead-end", "done", "goal", "done_when", "file") or block.ticked
    parts = [] if is_settled or block.form in (CODE, ROW) else sentences(block.text)
    rules = [part for part in parts if re.search(PROHIBITION, part)]
    failures = [part for part in parts if re.search(FAILURE, part) and part not in rules]
    if topic == "rule":  # under "Watch Outs", something that was tried is a dead end
        is_dead_end = not is_labelled and re.search(ABANDONMENT, block.text)
        yield finding._replace(topic="dead-end") if is_dead_end else finding
        rules, failures = rules if is_dead_end else [], []
    elif (
        topic in (PROSE, "fact", "assumption", "lesson")
        and not is_labelled
        and block.form == ITEM
        and parts[:1]
        and parts[0] in (*rules, *failures)
    ):
        yield finding._replace(topic="rule" if parts[0] in rules else "dead-end")
        return
    else:
        yield finding
    failures = [] if topic in ("next", "todo", "step", "blocker") else failures
    for part in (*rules, *failures):
        if len(part) > 12 and not part.startswith(("It ", "They ", "This ")):  # those need the rest
            kind = "rule" if part in rules else "dead-end"
            yield Finding(kind, Block(ITEM, part), finding.context, is_echo=True)
