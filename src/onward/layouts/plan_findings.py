"""A planning tool's feature as findings: its purpose, its steps, and what its notes add."""

import os
import re
from collections.abc import Iterator, Mapping
from datetime import datetime

from onward.layouts import markdown_outline, read_by_headings
from onward.layouts.found_blocks import PROSE, Context, Finding
from onward.layouts.markdown_outline import ITEM, TEXT, Block, OutlineSection
from onward.layouts.planning_checklists import Checklist, from_position
from onward.layouts.planning_tools import Feature

# The checklist alone says what is done, and only a tool's state may say what is next.
OVERRULED = ("goal", "next", "todo", "step", "done", "suggestion", "name", "title")
NEXT_OF_GSD = r"(?i)\bnext (phase|plan|command)\**:\** *(?:\1 )?"


def read(feature: Feature, texts: Mapping[str, str], near: datetime) -> Iterator[Finding]:
    """Yield what a feature's files say. `texts` has those that could be read, by their paths."""
    plan = feature.plan
    named = {name: texts[path] for name, path in feature.files.items() if path in texts}
    listed = plan.read(named[plan.checklist]) if plan.checklist in named else Checklist([])
    context = Context(os.path.basename(next(iter(texts))), exact=False)
    name = feature.name or listed.branch.rpartition("/")[2]
    goal = listed.purpose or _purpose(feature, named) or name
    for topic, text in (("name", name), ("goal", goal), ("branch", listed.branch)):
        if text:
            yield Finding(topic, Block(TEXT, text), context)
    state = named.get(plan.state, "")
    yield from next_actions(state, near)
    for step in from_position(listed, state).steps:
        yield Finding("step", Block(ITEM, step.text, ticked=step.is_ticked), context)
    for file in (file for file in plan.notes if file in named):
        shown = os.path.basename(feature.files[file])
        for finding in read_by_headings.read(
            markdown_outline.unwrapped(named[file]), shown, near, exact=False
        ):
            if finding.topic not in OVERRULED:
                yield finding
            elif not finding.is_echo:
                is_old = (file, finding.topic) != (plan.state, "todo")
                yield Finding(PROSE, finding.block, finding.context._replace(is_old=is_old))


def next_actions(state: str, near: datetime) -> list[Finding]:
    """Return what a tool's state says is next, under a heading or a label for that."""
    text = markdown_outline.unwrapped(re.sub(NEXT_OF_GSD, r"Next: \1 ", state))
    found = read_by_headings.read(text, "STATE.md", near, exact=False)
    return [f for f in found if f.topic == "next" and not (f.is_echo or f.block.ticked)]


def _purpose(feature: Feature, named: Mapping[str, str]) -> str:
    """Return what stands under the tool's heading or label for it, or else a file's title."""
    titles = []
    for file, pattern in (*feature.plan.purpose, (feature.plan.checklist, "overview")):
        top = markdown_outline.parse(named.get(file, ""), exact=False)
        if text := next(_under(top, pattern), ""):
            # Spec Kit quotes the user: `User description: "Sort my photos"`.
            return re.sub(r'(?s)^User description: "?(.*?)"?$', r"\1", text)
        titles += [section.title for section in top.sections[:1] if section.level == 1]
    subjects = (re.split(r": | [—–-] ", title, maxsplit=1)[1:] for title in titles)
    return next((subject[0] for subject in subjects if subject), "")


def _under(section: OutlineSection, pattern: str) -> Iterator[str]:
    texts = [block.text for block in section.blocks if block.form in (TEXT, ITEM)]
    if re.fullmatch(rf"(?i)[\W\d]*(?:{pattern})\W*", section.title) and texts:
        yield " ".join(texts[: 4 if markdown_outline.is_lead_in(texts[0]) else 1])
    for text in texts:
        if labelled := re.search(rf"(?i)\*\*(?:{pattern})(?::\*\*|\*\*:) *(.+)", text):
            yield labelled[1]
    for inner in section.sections:
        yield from _under(inner, pattern)
