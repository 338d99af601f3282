"""What one block of a notes file is: by the headings above it, its label and its own words."""

import re
from collections.abc import Iterator

from onward.language import meaning, shell
from onward.layouts import heading_meanings, markdown_outline
from onward.layouts.found_blocks import EVENT, PROSE, Context, Finding, is_log
from onward.layouts.heading_meanings import LASTING
from onward.layouts.markdown_outline import CODE, COMMENT, ITEM, ROW, TEXT, Block
from onward.notefiles import table_cells

WORK = ("next", "todo", "step", "done", "blocker", "goal")  # in these, only a rule is looked for
LOOSE = (PROSE, "about", "fact", "assumption", "lesson")  # a bullet's own words overrule these
# Under these headings, only some lines that introduce a list give it another topic.
OVERRULED_BY = {"done": (*LASTING, "next", "todo", "later"), "file": (*LASTING, "next", "command")}
TELLING_OF_CHECKS = (PROSE, "done", "fact", "status", "summary")
# What a table's Status column makes of a row.
ROW_STATES = {
    "dead-end": "rejected|failed|abandoned|discard|❌",
    "done": "done|complete|✅",
    "fact": "confirmed|verified",
    "assumption": "open|partial|untested",
    "step": "todo|pending|in progress",
}


def read_exact(block: Block, context: Context) -> Iterator[Finding]:
    """Read a block of a file that Onward wrote, by its label or heading alone."""
    label, rest = heading_meanings.labelled(block.text)
    if is_log(context):
        topic, text = EVENT, table_cells.from_line(block.text)
    else:
        topic, text = label or context.topic or PROSE, table_cells.from_line(rest)
    details = [(name, table_cells.from_line(value)) for name, value in block.details]
    if block.form != COMMENT and (block.form, topic, text) != (TEXT, "blocker", "None known."):
        yield Finding(topic, block._replace(text=text, details=details), context)


def read_block(block: Block, context: Context) -> Iterator[Finding]:
    """Yield the block under its topic, and then whatever can be picked out of it."""
    if context.topic in LASTING:
        block = block._replace(ticked=None)  # a ticked decision was taken, and is not over
    label, said = _without_label(block)
    if label == "command" and context.topic in ("next", "todo"):
        label = ""  # there, "Verify: it starts" is a thing to do
    if label and not said.text.strip("*_ "):
        return  # it only introduces what follows
    topic = label or _topic(block, context)
    is_of_phase = label == "status" and context.topic in ("done", "step", "todo", "decision")
    is_void = is_of_phase or block.form == COMMENT or _says_nothing(said.text)
    is_outdated = topic in ("old", "past") or (context.is_past and topic not in LASTING)
    if context.date and (context.is_past or is_log(context)) and not context.is_old:
        yield Finding(EVENT, block, context)
        if not is_void and block.form != CODE:
            yield from _from_log(Finding(topic, said, context, is_echo=True))
    elif context.is_old or is_outdated or is_void:
        yield Finding(PROSE, block, context._replace(is_old=True))
    elif topic == "later":
        yield Finding(PROSE, block, context)
    else:
        # All that a workstream's part of a handoff lists is meant for whoever resumes it.
        topic = topic or ("fact" if context.stream and block.form == ITEM else PROSE)
        yield from _with_cues(Finding(topic, said, context), is_labelled=bool(label))


def _without_label(block: Block) -> tuple[str, Block]:
    """Split off a known label, unless the text needs it, as "Do not: push" does."""
    if block.form not in (TEXT, ITEM):
        return "", block
    if block.text.startswith("Done when "):
        return "done_when", block._replace(text=block.text.removeprefix("Done when "))
    label, rest = heading_meanings.labelled(block.text)
    is_order = label in LASTING and re.match(r"(?i)\W*(?:do|never|must|\w*\d)", block.text)
    if (is_order or label in ("command", "fact")) and rest.strip("*_ "):
        return label, block
    return label, block._replace(text=rest)


def _from_log(finding: Finding) -> Iterator[Finding]:
    """Yield a log's line if it is still of use. Of earlier parts, only what lasts is."""
    if finding.topic not in LASTING and meaning.is_failure(finding.block.text):
        yield finding._replace(topic="dead-end")
    elif finding.topic in LASTING or not finding.context.is_past:
        yield finding


def _topic(block: Block, context: Context) -> str:
    """Return the topic of a block that has no label, or ""."""
    topic = _inherited_topic(block, context.topic)
    if block.form == CODE:
        if topic in ("command", "branch"):
            return topic
        return "command" if _is_check(block.text) else PROSE
    if topic == "blocker" and meaning.is_order(block.text):
        return "todo"  # as under "Known issues"
    if topic in heading_meanings.NOT_CURRENT:
        return topic
    if block.ticked is not None and topic not in ("next", "todo", "blocker", "done_when", "done"):
        return "todo" if topic in ("goal", "now") else "step"
    is_lead = (
        block.form == TEXT and markdown_outline.is_lead_in(block.text) and len(block.text) < 80
    )
    return PROSE if is_lead and topic != "next" else topic


def _inherited_topic(block: Block, heading: str) -> str:
    """Return the topic by a row's status, else by the line that leads in, else the heading's."""
    lead = lead_topic(block.lead)
    if block.form == ROW:
        states = (
            cell for name, cell in block.details if heading_meanings.of_label(name) == "status"
        )
        state = next(states, "").lstrip("* ").lower()
        for topic, words in ROW_STATES.items():
            if re.match(words, state):
                return topic
        return heading if heading in LASTING else lead or heading
    if heading in OVERRULED_BY and lead not in OVERRULED_BY[heading]:
        return heading
    return lead or heading


def _is_check(script: str) -> bool:
    """Tell whether a script tests or builds the project. Its lines may begin with a prompt."""
    return shell.checking(re.sub(r"(?m)^\$ ", "", script), "") is not None


def _says_nothing(text: str) -> bool:
    patterns = (heading_meanings.NOTHING, heading_meanings.PLACEHOLDER)
    return len(text) < 300 and any(re.fullmatch(pattern, text) for pattern in patterns)


def _with_cues(finding: Finding, *, is_labelled: bool) -> Iterator[Finding]:
    """Yield the finding, and then the rules, dead ends, steps and checks that are buried in it."""
    topic, block, context, _ = finding
    is_settled = topic in ("dead-end", "done_when", "file") or block.form == CODE
    cued = {} if is_settled else _cued(block)
    first = next(iter(cued.values()), "")
    if not is_labelled:
        if topic == "rule" and meaning.is_failure(block.text):
            topic = "dead-end"  # as under "Watch Outs"
        elif block.form == ITEM and topic in LOOSE and first in LASTING:
            topic, cued = first, {}
    yield finding._replace(topic=topic)
    for sentence, kind in cued.items():
        is_whole = len(sentence.encode()) > 12 and not markdown_outline.is_lead_in(
            sentence.strip("*")
        )
        is_wanted = kind == "rule" if topic in WORK else kind not in ("", topic)
        if is_whole and is_wanted:
            yield Finding(kind, Block(ITEM, sentence), context, is_echo=True)
    if topic in TELLING_OF_CHECKS:
        for span in re.findall(r"`[^`]{3,200}`", block.text):
            if " " in span and _is_check(span.strip("`")):
                yield Finding("command", Block(ITEM, span), context, is_echo=True)


def _cued(block: Block) -> dict[str, str]:
    """Return each sentence with its topic. A table's cells are terse: only a ban counts there."""
    if block.form == ROW:
        parts = (part for _, cell in block.details for part in heading_meanings.sentences(cell))
        return {f"{block.text}: {part}": "rule" for part in parts if meaning.forbids(part)}
    return {
        part: heading_meanings.of_sentence(part) for part in heading_meanings.sentences(block.text)
    }


def lead_topic(lead: str) -> str:
    """Return the topic of a line that introduces a list. A short one is read as a heading is."""
    if not lead:
        return ""
    bare = heading_meanings.without_remark(lead)
    is_short = len(bare.split()) <= 5 and (bare.isascii() or len(bare) < 12)
    topic = heading_meanings.of_heading(lead) if is_short else heading_meanings.of_label(lead)
    return "" if topic in heading_meanings.HEAD else topic
