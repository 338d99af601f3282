"""What one block of a notes file is: by the headings above it, its label and its own words."""

import re
from collections.abc import Iterator

from onward.language import meaning
from onward.layouts import outline, sentence_cues, vocabulary
from onward.layouts.findings import EVENT, FILE_TOPICS, PROSE, Context, Finding, is_log, stem
from onward.layouts.outline import CODE, COMMENT, ITEM, ROW, TEXT, Block
from onward.layouts.vocabulary import LASTING
from onward.notefiles import table_cells

WORK = ("next", "todo", "step", "done", "blocker", "goal")  # in these, only a rule is looked for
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
    label, rest = vocabulary.labelled(block.text)
    topic = EVENT if is_log(context) else label or context.topic or PROSE
    text = table_cells.from_line(rest if label and topic != EVENT else block.text)
    details = [(name, table_cells.from_line(value)) for name, value in block.details]
    if block.form != COMMENT and (block.form, topic, text) != (TEXT, "blocker", "None known."):
        yield Finding(topic, block._replace(text=text, details=details), context)


def read_block(block: Block, context: Context) -> Iterator[Finding]:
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
    elif topic == "later" and not (context.is_old or context.is_past):
        yield Finding(PROSE, block, context)
    elif (
        context.is_old
        or (context.is_past and topic not in LASTING)
        or is_of_phase
        or topic in ("old", "past")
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
    elif meaning.is_failure(finding.block.text):
        yield finding._replace(topic="dead-end")
    elif not context.is_past and finding.topic != FILE_TOPICS.get(stem(context.file), ""):
        yield finding


def _topic(block: Block, context: Context) -> str:
    topic = context.topic
    if block.form == ROW:
        states = (cell for name, cell in block.details if vocabulary.of_label(name) == "status")
        state = next(states, "").lstrip("* ").lower()
        stated = (kind for kind, words in ROW_STATES.items() if re.match(words, state))
        topic = next(stated, "") or lead_topic(block.lead) * (topic not in LASTING) or topic
    elif (lead := lead_topic(block.lead)) and lead in OVERRULED_BY.get(topic, (lead,)):
        topic = lead
    if block.form == CODE:
        is_check = len(block.text) < 400 and re.search(sentence_cues.CHECK, block.text)
        return topic if topic in ("command", "branch") else "command" if is_check else PROSE
    if topic == "blocker" and block.form == ITEM and meaning.is_order(block.text):
        return "todo"  # as under "Known issues"
    if topic in vocabulary.NOT_CURRENT:
        return topic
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
    if topic == "rule" and not is_labelled and meaning.is_failure(block.text):
        topic = "dead-end"  # as under "Watch Outs"
    elif (
        may_change
        and topic in (PROSE, "about", "fact", "assumption", "lesson")
        and first in LASTING
    ):
        topic, parts = first, {}
    yield finding._replace(topic=topic)
    wanted = (
        ("rule",)
        if topic in WORK or block.ticked
        else ("next",)
        if topic == "rule"
        else sentence_cues.TOPICS
    )
    for part, kind in parts.items():
        is_whole = len(part.encode()) > 12 and not outline.is_lead_in(part.strip("*"))
        if kind in wanted and kind != topic and is_whole:
            yield Finding(kind, Block(ITEM, part), finding.context, is_echo=True)
    for span in re.findall(r"`[^`]{3,200}`", block.text) if topic in TELLING_OF_CHECKS else ():
        if re.search(sentence_cues.CHECK, span) and " " in span:
            yield Finding("command", Block(ITEM, span), finding.context, is_echo=True)


def _cued(block: Block) -> dict[str, str]:
    """Each sentence, and its topic. A table's cells are terse, so there only an order counts."""
    if block.form != ROW:
        return {
            part: sentence_cues.of_sentence(part) for part in sentence_cues.sentences(block.text)
        }
    parts = (part for _, cell in block.details for part in sentence_cues.sentences(cell))
    return {f"{block.text}: {part}": "rule" for part in parts if meaning.forbids(part)}


def lead_topic(lead: str) -> str:
    """Of a line that introduces a list. Only one that looks like a heading is read as loosely."""
    bare = re.sub(r"[(（].*", "", lead)
    is_like_heading = bare.isupper() or (
        len(bare.split()) <= 5 and (bare.isascii() or len(bare) < 12)
    )
    topic = (vocabulary.of_heading if is_like_heading else vocabulary.of_label)(lead)
    return "" if topic in vocabulary.HEAD else topic
