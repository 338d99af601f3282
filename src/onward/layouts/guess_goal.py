"""A goal for notes that state none."""

import re
from collections.abc import Iterator, Sequence

from onward.base import parse_dates
from onward.base.text import sentences
from onward.language import registry
from onward.layouts.found_blocks import PROSE, Finding, is_log
from onward.layouts.heading_meanings import has_label
from onward.layouts.markdown_outline import ITEM, TEXT, is_lead_in
from onward.model import Task

# What a title says of the document rather than of the work.
GENERIC = (
    r"(?:hand-?(?:off|over)(?: to [^()]*)?|document|session|state(?: of play[^()]*)?|task|plan|log"
    r"|notes?|active context|checkpoint|part \d+|current|progress|timeline|memory|files|project"
    r"|status|(?:ready to )?resume(?: instructions)?|(?:start|read) (?:\w+ ){0,5}(?:here|first)"
    r"|(?:for )?(?:the )?(?:next \w+|claude|codex|gemini|agents?|ai)\b(?:,[^()]*| code)?"
    r"|continuity(?: ledger)?|\d{4}-\d\d-\d\d|\d\d?:\d\d)"
)
GENERIC_UNSPACED = registry.pattern("document")
# A sentence that says what the project is, what is being done, or only what the file is.
DEFINITION = registry.pattern("definition")
ACTIVITY = r"^[A-Z]\w+ing\b|\b(?:[Ww]e|[Yy]ou)(?:'re| are) \w+ing\b"
ABOUT_THE_FILE = registry.pattern("about the file")
TELLING = (PROSE, "about", "now", "summary", "status")  # topics that may say what the work is
LEAST_LENGTH = 24  # bytes, for a text to say what the work is


def guess(task: Task, findings: Sequence[Finding]) -> str:
    """Return the best stand-in for a goal that the notes offer, or ""."""
    if task.name:
        return f"Carry on with {task.name}"
    return next(filter(None, _candidates(task, findings)), "")


def _candidates(task: Task, findings: Sequence[Finding]) -> Iterator[str]:
    """Yield texts that may do as the goal, the best first. Any of them may be empty."""
    titles = [finding for finding in findings if finding.topic == "title"]
    yield from (subject(t.block.text) for t in titles if "(current)" in t.block.text.lower())
    dated = (t for t in titles if parse_dates.leading(t.block.text) and not is_log(t.context))
    yield from (subject(t.block.text) for t in dated)
    yield task.goal  # picked out of a sentence
    title, openings = _title(findings), list(_openings(findings))
    yield from (_under(title, text) for topic, text in openings if topic == "about")
    yield from (_under(title, text) for _, text in openings[:6] if re.search(DEFINITION, text))
    yield task.now
    yield from (_under(title, text) for _, text in openings[:3] if re.search(ACTIVITY, text))
    yield from (_under(title, text) for topic, text in openings if topic == "summary")
    if len(title.encode()) < LEAST_LENGTH:
        for topic, text in openings:
            if topic == "status" or not has_label(text):
                yield _under(title, text)
    yield title


def told_by_title(task: Task, findings: Sequence[Finding]) -> list[str]:
    """Return the title, if it says something of the work that the goal does not."""
    title = _title([finding for finding in findings if not finding.context.exact])
    is_news = len(title.encode()) >= LEAST_LENGTH and title.casefold() not in task.goal.casefold()
    return [title] if is_news else []


def _title(findings: Sequence[Finding]) -> str:
    first = next((finding.block for finding in findings if finding.topic == "title"), None)
    return subject(first.text) if first and first.lead == "#" else ""


def subject(title: str) -> str:
    """Return a title without its words about the document."""
    text = re.sub(GENERIC_UNSPACED, "", title.removeprefix(parse_dates.leading(title))[:300])
    text = re.sub(r"_|\s+|\.md\b", " ", text)
    text = re.sub(rf"(?i)[(（](?:{GENERIC}|[\s,])*+[)）]", "", text).replace("  ", " ")
    edges = rf"(?i)^[^\w`(]*(?:{GENERIC}(?![\w-])[^\w`(]*)*+|(?:[^\w-]++{GENERIC})*+[\s,.—–-]*$"
    parts = (re.sub(edges, "", part) for part in re.split(r" [—–|·-] |[:：](?!\d)", text))
    return ": ".join(part for part in parts if any(map(str.isalpha, part)))


def _openings(findings: Sequence[Finding]) -> Iterator[tuple[str, str]]:
    """Yield the first sentence of each statement that may say what the work is, with its topic."""
    for topic, block, context, _ in findings:
        is_statement = block.form == TEXT or (block.form == ITEM and topic != PROSE)
        if is_statement and topic in TELLING and not context.is_old:
            text = "".join(sentences(block.text[:1000])[:1])
            is_about_work = not (re.search(ABOUT_THE_FILE, text) or is_lead_in(text))
            if is_about_work and len(text.encode()) >= LEAST_LENGTH:
                yield "about" if context.topic == "about" else topic, text


def _under(title: str, text: str) -> str:
    return text if title.casefold() in text.casefold() else f"{title}: {text}"
