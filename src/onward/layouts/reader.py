"""The one tolerant reader: what each block of a notes file is, by its headings, label and words."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from onward.layouts import cues, outline, vocabulary, when
from onward.layouts.outline import BREAK, CODE, COMMENT, ITEM, ROW, TEXT, Block, Section
from onward.layouts.vocabulary import LASTING
from onward.store import cells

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
NARRATIVE = ("", "about", "goal", "now", "status", "summary")
WORK = ("next", "todo", "step", "done", "blocker", "goal")  # in these, only a rule is looked for
# Under these headings, only some lines that introduce a list give it another topic.
OVERRULED_BY = {"done": (*LASTING, "next", "todo"), "file": (*LASTING, "next", "command")}
TELLING_OF_CHECKS = (PROSE, "done", "fact", "status", "summary")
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
        if not any(each.ticked for each in section.blocks):  # nobody kept its boxes up
            section.blocks[:] = (each._replace(ticked=None) for each in section.blocks)
    if section.title and not context.is_old and not context.is_past:
        yield Finding("title", Block(TEXT, section.title, lead="#" * section.level), context)
    own, blocks = (
        context,
        _with_leads(section.blocks) if context.topic in NARRATIVE else section.blocks,
    )
    if not context.exact and _is_work_list(blocks, context):
        blocks = [each._replace(lead="To do:") if each.is_numbered else each for each in blocks]
    for block in blocks:
        if block.form == BREAK:  # what follows a line across the page is no longer on the topic
            own = context._replace(topic="") if block is not blocks[0] else own
        else:
            yield from (_exact if context.exact else _block)(block, own)
    latest = _latest_parts(section.sections, near)
    for inner in section.sections:
        near = _date_of(inner.title, near) or near
        below = _below(context, inner, near, is_alone=len(section.sections) == 1)
        if not (context.exact or stem(context.file) == "memory" or latest.get(id(inner), True)):
            below = below._replace(is_past=True)
        label, rest = vocabulary.labelled(inner.title)
        if context.topic in ("next", "todo", "dead-end") and (item := _as_item(inner.title)):
            # The heading is the entry, with its first words; the rest is detail.
            first = [block.text for block in inner.blocks[:1] if block.form == TEXT]
            del inner.blocks[: len(first)]
            action = Block(ITEM, ": ".join([item, *first]), ticked=cues.box(inner.title))
            yield from _block(action, below._replace(topic=context.topic))
            below = below._replace(topic="fact")
        elif re.match(r"(?i)\W*first[:：]", inner.title) and not context.exact:
            yield from _block(Block(ITEM, inner.title), below._replace(topic="next"))
        elif not context.exact and _is_bare_phase(inner, below):
            yield from _block(Block(ITEM, inner.title), below._replace(topic="step"))
        elif label in ("goal", "now", "next", "status") and rest and not context.exact:
            yield from _block(Block(TEXT, inner.title), below)  # as in "## Next: ship it"
        yield from _section(inner, below, near)


def _below(context: Context, section: Section, near: datetime, *, is_alone: bool) -> Context:
    title = section.title
    moment, stream = _date_of(title, near), vocabulary.workstream(title)
    topic = vocabulary.labelled(title)[0] or vocabulary.of_heading(title, remarks=not context.topic)
    # A document's title says what it is, not what lies under it.
    is_title = section.level == 1 and (is_alone or not vocabulary.of_label(title))
    # Under a list of work, "Trust boundaries" names a piece of that work.
    is_piece = (topic == "step" and context.topic == "todo") or (
        context.topic in ("done", "next", "todo")
        and section.level > 2
        and topic not in ("done", "next", "todo")
        and (topic in ("goal", "about") or not vocabulary.of_label(title))
    )
    return context._replace(
        topic=context.topic if is_title or is_piece or stream or moment else topic or context.topic,
        titles=(*context.titles, title),
        stream=stream or context.stream,
        date=moment or context.date,
        is_old=context.is_old or (topic == "old" and not (stream or moment)),
    )


def _as_item(title: str) -> str:
    """A heading that is numbered or gives an order, without its number."""
    if numbered := re.match(r"\d+[.)、] (.*)", title):
        return numbered[1]
    order = re.sub(r"^\w+: ", "", title)
    return title if re.match(cues.ORDER, order) and len(order.split()) > 2 else ""


def _is_bare_phase(section: Section, context: Context) -> bool:
    """An open phase with a name, and no boxes to stand for it."""
    return (
        bool(re.match(r"(?i)\W*(?:phase|阶段) ?\w{1,3}\W+\w.{5}", section.title))
        and not (_is_finished(section, context) or context.topic == "done" or context.date)
        and all(block.ticked is None for block in section.blocks)
        and not section.sections
    )


def _is_work_list(blocks: list[Block], context: Context) -> bool:
    """Numbered lines under the goal, or numbered orders under a heading that says nothing."""
    numbered = [block for block in blocks if block.is_numbered and not _lead_topic(block.lead)]
    orders = sum(bool(re.match(cues.ORDER, block.text)) for block in numbered)
    is_open = context.topic in ("goal", "now") and len(numbered) < len(blocks)
    return is_open or (not context.topic and orders > len(numbered) / 2)


def _with_leads(blocks: list[Block]) -> list[Block]:
    joined: list[Block] = []
    for block in blocks:
        last = joined[-1] if joined else block
        is_part = block.lead and block.form in (TEXT, ITEM) and block.ticked is None
        is_part = is_part and not (block.is_numbered and re.match(cues.ORDER, block.text))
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
        len(bare.split()) <= 5 and (bare.isascii() or len(bare) < 12)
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
        or bool(re.search(r"✅|\b(?:DONE|COMPLETED?)\b|[`(\[]complete", section.title))
    )


def _exact(block: Block, context: Context) -> Iterator[Finding]:
    label, rest = vocabulary.labelled(block.text)
    topic = EVENT if is_log(context) else label or context.topic or PROSE
    text = cells.from_line(rest if label and topic != EVENT else block.text)
    details = [(name, cells.from_line(value)) for name, value in block.details]
    if block.form != COMMENT and (block.form, topic, text) != (TEXT, "blocker", "None known."):
        yield Finding(topic, block._replace(text=text, details=details), context)


def _block(block: Block, context: Context) -> Iterator[Finding]:
    if block.ticked and context.topic in LASTING:
        block = block._replace(ticked=None)  # a ticked decision was taken, and is not over
    label, said = _without_label(block)
    if label == "command" and context.topic in ("next", "todo"):
        label = ""  # there, "Verify: it starts" is a thing to do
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
    elif re.search(cues.ABANDONMENT, finding.block.text):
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
    elif (lead := _lead_topic(block.lead)) and lead in OVERRULED_BY.get(topic, (lead,)):
        topic = lead
    if block.form == CODE:
        is_check = len(block.text) < 400 and re.search(cues.CHECK, block.text)
        return topic if topic in ("command", "branch") else "command" if is_check else PROSE
    if topic == "blocker" and block.form == ITEM and re.match(cues.ORDER, block.text):
        return "todo"  # as under "Known issues"
    if block.ticked is not None and topic not in ("next", "todo", "blocker", "done_when", "done"):
        return "todo" if topic in ("goal", "now") else "step"
    is_lead = block.form == TEXT and outline.is_lead_in(block.text) and len(block.text) < 80
    return PROSE if is_lead and topic != "next" else topic


def _says_nothing(text: str) -> bool:
    patterns = (vocabulary.NOTHING, vocabulary.PLACEHOLDER)
    return len(text) < 300 and any(re.fullmatch(pattern, text) for pattern in patterns)


def _with_cues(finding: Finding, *, is_labelled: bool) -> Iterator[Finding]:
    """Rules, dead ends and next steps are often buried under other headings, or under none."""
    topic, block = finding.topic, finding.block
    is_settled = topic in ("dead-end", "done_when", "file") or block.form == CODE
    parts = {} if is_settled else _cued(block)
    first, may_change = next(iter(parts.values()), ""), block.form == ITEM and not is_labelled
    if topic == "rule" and not is_labelled and re.search(cues.ABANDONMENT, block.text):
        topic = "dead-end"  # as under "Watch Outs"
    elif (
        may_change
        and topic in (PROSE, "about", "fact", "assumption", "lesson")
        and first in LASTING
    ):
        topic, parts = first, {}
    yield finding._replace(topic=topic)
    wanted = (
        ("rule",) if topic in WORK or block.ticked else ("next",) if topic == "rule" else cues.CUES
    )
    for part, kind in parts.items():
        is_whole = len(part.encode()) > 12 and not outline.is_lead_in(part.strip("*"))
        if kind in wanted and kind != topic and is_whole:
            yield Finding(kind, Block(ITEM, part), finding.context, is_echo=True)
    for span in re.findall(r"`[^`]{3,200}`", block.text) if topic in TELLING_OF_CHECKS else ():
        if re.search(cues.CHECK, span) and " " in span:
            yield Finding("command", Block(ITEM, span), finding.context, is_echo=True)


def _cued(block: Block) -> dict[str, str]:
    """Each sentence, and its topic. A table's cells are terse, so there only an order counts."""
    if block.form != ROW:
        return {part: cues.of_sentence(part) for part in cues.sentences(block.text)}
    parts = (part for _, cell in block.details for part in cues.sentences(cell))
    return {f"{block.text}: {part}": "rule" for part in parts if re.search(cues.DO_NOT, part)}
