"""A goal for notes that state none."""

import re
from collections.abc import Sequence

from onward.layouts import when
from onward.layouts.outline import TEXT
from onward.layouts.reader import PROSE, Finding, is_log
from onward.model import Task
from onward.text import sentences

# What a title says of the document rather than of the work.
GENERIC = (
    r"(?i)\b(?:hand-?(?:off|over)(?: to .*)?|document|session|state|task|plan|notes?|active context"
    r"|checkpoint|part \d+|current|progress|timeline|memory|files|resume instructions|log)\b"
    r"|交接(?:文档)?|\d{4}-\d\d-\d\d"
)


def guess(task: Task, findings: Sequence[Finding]) -> str:
    """The current part's title, a sentence that states one, the work at hand, or else the title."""
    if task.name:
        return f"Carry on with {task.name}"
    titles = [each for each in findings if each.topic == "title"]
    current = [each for each in titles if "(current)" in each.block.text.lower()]
    current += [e for e in titles if when.leading(e.block.text) and not is_log(e.context)]
    openings = [sentences(e.block.text)[0] for e in findings if _is_opening(e)]
    stated = [
        text
        for text in (*openings[:2], *sentences(task.status)[:1])
        if re.search(r"^[A-Z]\w+ing\b|\b[Ww]e(?:'re| are) \w+ing\b", text)
    ]
    title = "".join(_subject(each) for each in titles[:1] if each.block.lead == "#")
    fallback = ": ".join(filter(None, (title, *stated[:1]))) or "".join(openings[:1])
    return next(filter(None, (*map(_subject, current), task.goal, task.now, fallback)), "")


def _is_opening(finding: Finding) -> bool:
    block = finding.block
    return (
        finding.topic == PROSE
        and block.form == TEXT
        and bool(block.text.strip())
        and not finding.context.is_old
    )


def _subject(title: Finding) -> str:
    text = title.block.text
    return re.sub(GENERIC, "", text.removeprefix(when.leading(text))).strip(" —–-:：()（）")
