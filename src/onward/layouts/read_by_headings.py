"""The one tolerant reader. It walks a notes file and works out what its headings say."""

import re
from collections.abc import Iterator
from datetime import datetime

from onward.language import meaning, registry
from onward.layouts import heading_meanings, latest_part, markdown_outline
from onward.layouts.classify_block import lead_topic, read_block, read_exact
from onward.layouts.found_blocks import FILE_TOPICS, Context, Finding, stem
from onward.layouts.markdown_outline import BREAK, ITEM, TEXT, Block, OutlineSection

# Under these, a line such as "The options are:" and its list are one statement.
NARRATIVE = ("", "about", "goal", "now", "status", "summary")
LONGEST_STATEMENT = 2_000
WORK_LISTS = ("done", "next", "todo")

PHASE, COMPLETE = registry.pattern("phase"), registry.pattern("complete")


def read(text: str, file: str, near: datetime, *, exact: bool) -> Iterator[Finding]:
    """Yield every block of a Markdown text under its topic. `near` dates what lacks a year."""
    top = markdown_outline.parse(text, exact=exact)
    context = Context(file, exact, FILE_TOPICS.get(stem(file), ""))
    yield from _section(top, context, near)


def _section(section: OutlineSection, context: Context, near: datetime) -> Iterator[Finding]:
    blocks = section.blocks
    if not context.exact and section.level > 1 and _is_finished(section, context):
        context = context._replace(topic="done")
        if not any(block.ticked for block in blocks):  # nobody kept its boxes up
            blocks = [block._replace(ticked=None) for block in blocks]
    if section.title and not context.is_old and not context.is_past:
        yield Finding("title", Block(TEXT, section.title, lead="#" * section.level), context)
    yield from _blocks(blocks, context)
    superseded: set[int] = set()
    if not context.exact and stem(context.file) != "memory":  # no part of a memory is outdated
        superseded = latest_part.superseded(section.sections, near)
    for position, inner in enumerate(section.sections):
        near = latest_part.date_of(inner.title, near) or near
        below = _below(context, inner, near, is_alone=len(section.sections) == 1)
        if position in superseded:
            below = below._replace(is_past=True)
        yield from _subsection(inner, context.topic, below, near)


def _blocks(blocks: list[Block], context: Context) -> Iterator[Finding]:
    if context.exact:
        for block in blocks:
            yield from read_exact(block, context)
        return
    if context.topic in NARRATIVE:
        blocks = _with_leads(blocks)
    if not context.topic and _is_work_list(blocks):
        blocks = [block._replace(lead="To do:") if block.is_numbered else block for block in blocks]
    for position, block in enumerate(blocks):
        if block.form != BREAK:
            yield from read_block(block, context)
        elif position > 0:  # what follows a line across the page is no longer on the topic
            context = context._replace(topic="")


def _subsection(
    section: OutlineSection, outer_topic: str, context: Context, near: datetime
) -> Iterator[Finding]:
    """Read a section whose heading may itself be an entry, as "### 1. Build it" may."""
    is_current = not (context.is_past or context.topic == "later")
    is_in_list = is_current and outer_topic in ("next", "todo", "dead-end")
    if is_in_list and (text := _as_item(section.title)):
        if section.blocks and section.blocks[0].form == TEXT:
            text += f": {section.blocks[0].text}"
            section = section._replace(blocks=section.blocks[1:])
        item = Block(ITEM, text, ticked=heading_meanings.box(section.title))
        yield from read_block(item, context._replace(topic=outer_topic))
        context = context._replace(topic="fact")  # the rest is detail
    elif not context.exact:
        yield from _in_heading(section, context)
    yield from _section(section, context, near)


def _in_heading(section: OutlineSection, context: Context) -> Iterator[Finding]:
    """Yield what the heading itself states, as in "## Next: ship it"."""
    label, rest = heading_meanings.labelled(section.title)
    if re.match(r"(?i)\W*first[:：]", section.title):
        yield from read_block(Block(ITEM, section.title), context._replace(topic="next"))
    elif _is_bare_phase(section, context):
        yield from read_block(Block(ITEM, section.title), context._replace(topic="step"))
    elif label in ("goal", "now", "next", "status") and rest:
        yield from read_block(Block(TEXT, section.title), context)


def _below(context: Context, section: OutlineSection, near: datetime, *, is_alone: bool) -> Context:
    """Return the context of what lies under this section's heading."""
    title = section.title
    below = context._replace(titles=(*context.titles, title))
    moment = latest_part.date_of(title, near)
    if stream := heading_meanings.workstream(title):
        return below._replace(stream=stream)
    topic = heading_meanings.of_heading(title, remarks=not context.topic)
    # A document's title says what it is, not what lies under it.
    is_title = section.level == 1 and (is_alone or not heading_meanings.of_label(title))
    if topic == "past" and not (is_title or context.exact):
        return below._replace(topic=heading_meanings.lasting_topic(title), is_past=True)
    if moment:
        return below._replace(date=moment)
    if topic == "old":
        below = below._replace(is_old=True)
    # Under a list of work, "Trust boundaries" names a piece of that work.
    is_in_list = context.topic in WORK_LISTS and topic not in (*WORK_LISTS, "later")
    is_piece = is_in_list and not heading_meanings.of_label(title)
    if not topic or is_title or is_piece or context.topic == "later":
        return below
    return below._replace(topic=topic)


def _as_item(title: str) -> str:
    """Return a heading that is numbered or gives an order, without its number, or ""."""
    if numbered := re.match(r"(?:\d+[.)、]|Step \d+ ?[.:—–-]) (.*)", title):
        return numbered[1]
    bare = re.sub(r"^\w+: ", "", title)
    return title if meaning.is_order(bare) and len(bare.split()) > 2 else ""


def _is_bare_phase(section: OutlineSection, context: Context) -> bool:
    """Tell whether this is an open phase with a name, and no boxes to stand for it."""
    return (
        bool(re.match(rf"\W*{PHASE} ?\w{{1,3}}\W+\w.{{5}}", section.title))
        and not (_is_finished(section, context) or context.topic == "done" or context.date)
        and all(block.ticked is None for block in section.blocks)
    )


def _is_work_list(blocks: list[Block]) -> bool:
    """Tell whether most of the numbered lines give orders."""
    numbered = [block for block in blocks if block.is_numbered and not lead_topic(block.lead)]
    return sum(meaning.is_order(block.text) for block in numbered) > len(numbered) / 2


def _with_leads(blocks: list[Block]) -> list[Block]:
    """Join each plain list to the line that introduces it."""
    joined: list[Block] = []
    for block in blocks:
        if joined and _continues(joined[-1], block):
            last = joined.pop()
            gap = " " if last.text == block.lead else "; "
            details = [*last.details, *block.details]
            joined.append(last._replace(text=last.text + gap + block.text, details=details))
        else:
            joined.append(block)
    return joined


def _continues(last: Block, block: Block) -> bool:
    if not (block.lead and last.text.startswith(block.lead) and len(last.text) < LONGEST_STATEMENT):
        return False
    is_work = block.ticked is not None or (block.is_numbered and meaning.is_order(block.text))
    return block.form in (TEXT, ITEM) and not is_work and not lead_topic(block.lead)


def _is_finished(section: OutlineSection, context: Context) -> bool:
    """Tell whether a phase, a piece of work or a blocker says of itself that it is finished."""
    title = section.title
    if (
        heading_meanings.box(title)
        and heading_meanings.of_heading(title) not in heading_meanings.LASTING
    ):
        return True
    is_work = context.topic in ("step", "todo", "next", "blocker")
    if not (is_work or re.match(rf"\W*{PHASE}", title)):
        return False
    if re.search(r"✅|\b(?:DONE|COMPLETED?)\b|[`(\[]complete", title):
        return True
    labelled = (heading_meanings.labelled(block.text) for block in section.blocks)
    return any(topic == "status" and re.match(rf"\W*{COMPLETE}", rest) for topic, rest in labelled)
