"""The one tolerant reader. It walks a notes file and works out what its headings say."""

import re
from collections.abc import Iterator
from datetime import datetime

from onward.language import meaning, table
from onward.layouts import latest_part, outline, sentence_cues, vocabulary
from onward.layouts.classify_block import lead_topic, read_block, read_exact
from onward.layouts.findings import FILE_TOPICS, Context, Finding, stem
from onward.layouts.outline import BREAK, ITEM, TEXT, Block, OutlineSection

# Under these, a line such as "The options are:" and its list are one statement.
NARRATIVE = ("", "about", "goal", "now", "status", "summary")
LONGEST_STATEMENT = 2_000

PHASE, COMPLETE = table.pattern("phase"), table.pattern("complete")


def read(text: str, file: str, near: datetime, *, exact: bool) -> Iterator[Finding]:
    top = outline.parse(text, exact=exact)
    context = Context(file, exact, FILE_TOPICS.get(stem(file), ""))
    yield from _section(top, context, near)


def _section(section: OutlineSection, context: Context, near: datetime) -> Iterator[Finding]:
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
            yield from (read_exact if context.exact else read_block)(block, own)
    latest = latest_part.latest_parts(section.sections, near)
    for inner in section.sections:
        near = latest_part.date_of(inner.title, near) or near
        below = _below(context, inner, near, is_alone=len(section.sections) == 1)
        if not (context.exact or stem(context.file) == "memory" or latest.get(id(inner), True)):
            below = below._replace(is_past=True)
        is_current = not (below.is_past or below.topic == "later")
        if (
            is_current
            and context.topic in ("next", "todo", "dead-end")
            and (item := _as_item(inner.title))
        ):
            # The heading is the entry, with its first words; the rest is detail.
            first = [block.text for block in inner.blocks[:1] if block.form == TEXT]
            del inner.blocks[: len(first)]
            action = Block(ITEM, ": ".join([item, *first]), ticked=sentence_cues.box(inner.title))
            yield from read_block(action, below._replace(topic=context.topic))
            below = below._replace(topic="fact")
        elif not context.exact:
            yield from _in_heading(inner, below)
        yield from _section(inner, below, near)


def _in_heading(section: OutlineSection, context: Context) -> Iterator[Finding]:
    """What the heading itself states, as in "## Next: ship it"."""
    label, rest = vocabulary.labelled(section.title)
    if re.match(r"(?i)\W*first[:：]", section.title):
        yield from read_block(Block(ITEM, section.title), context._replace(topic="next"))
    elif _is_bare_phase(section, context):
        yield from read_block(Block(ITEM, section.title), context._replace(topic="step"))
    elif label in ("goal", "now", "next", "status") and rest:
        yield from read_block(Block(TEXT, section.title), context)


def _below(context: Context, section: OutlineSection, near: datetime, *, is_alone: bool) -> Context:
    title = section.title
    moment, stream = latest_part.date_of(title, near), vocabulary.workstream(title)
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
    is_timed = not (is_title or stream or context.exact)
    if is_timed and topic == "past":
        return context._replace(
            topic=vocabulary.beneath_time(title), titles=(*context.titles, title), is_past=True
        )
    is_piece = is_piece and topic != "later"
    topic = "later" if context.topic == "later" and topic not in vocabulary.LASTING else topic
    return context._replace(
        topic=context.topic if is_title or is_piece or stream or moment else topic or context.topic,
        titles=(*context.titles, title),
        stream=stream or context.stream,
        date=moment or context.date,
        is_old=context.is_old or (topic == "old" and not (stream or moment)),
    )


def _as_item(title: str) -> str:
    """A heading that is numbered or gives an order, without its number."""
    if numbered := re.match(r"(?:\d+[.)、]|Step \d+ ?[.:—–-]) (.*)", title):
        return numbered[1]
    bare = re.sub(r"^\w+: ", "", title)
    return title if meaning.is_order(bare) and len(bare.split()) > 2 else ""


def _is_bare_phase(section: OutlineSection, context: Context) -> bool:
    """An open phase with a name, and no boxes to stand for it."""
    return (
        bool(re.match(rf"\W*{PHASE} ?\w{{1,3}}\W+\w.{{5}}", section.title))
        and not (_is_finished(section, context) or context.topic == "done" or context.date)
        and all(block.ticked is None for block in section.blocks)
        and not section.sections
    )


def _is_work_list(blocks: list[Block], context: Context) -> bool:
    """Numbered lines under the goal, or numbered orders under a heading that says nothing."""
    numbered = [block for block in blocks if block.is_numbered and not lead_topic(block.lead)]
    orders = sum(meaning.is_order(block.text) for block in numbered)
    is_open = context.topic in ("goal", "now") and len(numbered) < len(blocks)
    return is_open or (not context.topic and orders > len(numbered) / 2)


def _with_leads(blocks: list[Block]) -> list[Block]:
    joined: list[Block] = []
    for block in blocks:
        last = joined[-1] if joined else block
        is_part = block.lead and block.form in (TEXT, ITEM) and block.ticked is None
        is_part = is_part and not (block.is_numbered and meaning.is_order(block.text))
        is_part = is_part and len(last.text) < LONGEST_STATEMENT
        if (
            is_part
            and last.text.startswith(block.lead)
            and not (lead_topic(block.lead) or vocabulary.labelled(block.text)[0])
        ):
            gap = " " if last.text == block.lead else "; "
            joined[-1] = last._replace(
                text=last.text + gap + block.text, details=[*last.details, *block.details]
            )
        else:
            joined.append(block)
    return joined


def _is_finished(section: OutlineSection, context: Context) -> bool:
    """A phase of a plan, a piece of work or a blocker that says so of itself."""
    if (
        sentence_cues.box(section.title)
        and vocabulary.of_heading(section.title) not in vocabulary.LASTING
    ):
        return True
    states = (vocabulary.labelled(block.text) for block in section.blocks)
    is_phase = context.topic in ("step", "todo", "next", "blocker") or re.match(
        rf"\W*{PHASE}", section.title
    )
    return bool(is_phase) and (
        any(topic == "status" and re.match(rf"\W*{COMPLETE}", rest) for topic, rest in states)
        or bool(re.search(r"✅|\b(?:DONE|COMPLETED?)\b|[`(\[]complete", section.title))
    )
