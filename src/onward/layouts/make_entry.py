"""An entry from what the reader found: its kind, its source, its reason and its date."""

import re
from datetime import datetime, timedelta

from onward.base import dates, parse_dates
from onward.base.text import code
from onward.language import meaning
from onward.layouts.findings import Finding
from onward.layouts.outline import CODE, ROW, Block
from onward.model import SOURCES, Entry, derived_id

# The topics that are not kinds of entry themselves: their kind, and their source.
KIND_OF = {
    "todo": ("step", "agent"), "done": ("step", "agent"), "confirmed": ("fact", "user"),
    "evidence": ("fact", "tool"), "suggestion": ("step", "suggestion"),
    "command": ("fact", "agent"),
    "status": ("fact", "agent"), "summary": ("fact", "agent"), "now": ("fact", "agent"),
}  # fmt: skip
RULE_LENGTH = 160


def of(finding: Finding, near: datetime) -> Entry:
    """The same words give the same id at every reading."""
    topic, block, context, _ = finding
    kind, source = KIND_OF.get(topic, (topic, "agent"))
    text = _commands(block.text) if block.form == CODE else block.text
    entry = _with_details(Entry(kind=kind, text=text, source=source), block)
    heading = "".join(context.titles[-1:]).lower()
    if topic == "evidence":
        entry = entry._replace(evidence=entry.evidence or "as the notes give it")
    elif context.exact:
        entry = entry._replace(text="Last check: " * (topic == "command") + text)
    elif kind == "file" and heading in ("changed", "generated"):
        entry = entry._replace(why=entry.why or heading)
    elif kind == "rule" and len(text) > RULE_LENGTH and not entry.why:
        entry = _with_reason_apart(entry)
    elif kind in ("next", "step"):
        entry = _with_date(entry, near)
    cells = [entry.why] if block.form == ROW else []  # two tables may have a row of one name
    return entry._replace(
        id=derived_id(kind, entry.text, entry.due, *cells),
        date=entry.date or (dates.stamp(context.date.timestamp()) if context.date else ""),
        resolved=bool(block.ticked) or (topic == "done" and block.ticked is None),
    )


def _commands(script: str) -> str:
    lines = (line.strip() for line in script.replace("\\\n", " ").split("\n"))
    parts = [re.split(r"\s+# ", line, maxsplit=1) for line in lines if line]
    return " ".join(
        p[0] if p[0].startswith("#") else code(p[0]) + "".join(f" ({r})" for r in p[1:])
        for p in parts
    ).replace("# ", "")


def _with_details(entry: Entry, block: Block) -> Entry:
    if block.form == ROW:
        cells = (
            cell if len(block.details) == 1 else f"{name}: {cell}" for name, cell in block.details
        )
        is_refuted = any(cell.lstrip("*").lower().startswith("reject") for _, cell in block.details)
        return entry._replace(text="Rejected: " * is_refuted + entry.text, why="; ".join(cells))
    for name, value in block.details:
        if name == "match":
            entry = entry._replace(match=(*entry.match, value))
        elif name == "stop":
            entry = entry._replace(stop=value.lower() == "yes")
        elif name == "date" and dates.seconds(value):
            entry = entry._replace(date=dates.normalised(value))
        elif (
            name in ("quote", "evidence")
            or (name in ("due", "until") and dates.seconds(value))
            or (name == "source" and value in SOURCES)
        ):
            entry = entry._replace(**{name: value})  # type: ignore[arg-type]
        else:
            remark = value if name == "why" else f"{name.capitalize()}: {value}"
            entry = entry._replace(why=f"{entry.why} {remark}".strip())
    return entry


def _with_date(entry: Entry, near: datetime) -> Entry:
    """ "Jul 13: Check the leaderboard" is due on that day."""
    written = parse_dates.leading(entry.text)
    if written and re.match(r"\**[:：]", entry.text.partition(written)[2]):
        moment = parse_dates.past(written, near + timedelta(300))
        return entry._replace(due=parse_dates.as_local(moment)) if moment else entry
    return entry


def _with_reason_apart(entry: Entry) -> Entry:
    """A brief never shortens a rule, so the sentences that only explain it become its reason."""
    first, *rest = re.split(r"(?<=[.!?] )(?=[A-Z`*])|(?<=\.\*\* )|(?<=。)", entry.text)
    orders = [part for part in rest if meaning.is_rule(part)]
    reason = "".join(part for part in rest if part not in orders)
    return entry._replace(text="".join([first, *orders]).strip(), why=reason.strip())
