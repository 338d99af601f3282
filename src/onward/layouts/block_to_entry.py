"""An entry from what the reader found: its kind, its source, its reason and its date."""

import re
from datetime import datetime, timedelta

from onward.base import dates, parse_dates
from onward.base.text import code
from onward.language import meaning
from onward.layouts.found_blocks import Finding
from onward.layouts.markdown_outline import CODE, ROW, Block
from onward.model import SOURCES, Entry, derived_id

# The topics that are not kinds of entry themselves: their kind, and their source.
KIND_OF = {
    "todo": ("step", "agent"), "done": ("step", "agent"), "confirmed": ("fact", "user"),
    "evidence": ("fact", "tool"), "suggestion": ("step", "suggestion"),
    "command": ("fact", "agent"), "status": ("fact", "agent"), "summary": ("fact", "agent"),
}  # fmt: skip
RULE_LENGTH = 160


def of(finding: Finding, near: datetime) -> Entry:
    """Make the entry. The same words give the same id at every reading."""
    topic, block, context, _ = finding
    kind, source = KIND_OF.get(topic, (topic, "agent"))
    text = _commands(block.text) if block.form == CODE else block.text
    entry = Entry(kind=kind, text=text, source=source)
    entry = _with_cells(entry, block) if block.form == ROW else _with_details(entry, block)
    heading = "".join(context.titles[-1:]).lower()
    if topic == "evidence":
        entry = entry._replace(evidence=entry.evidence or "as the notes give it")
    elif context.exact:
        entry = entry._replace(text=f"Last check: {text}" if topic == "command" else text)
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
    """Put a script on one line: its commands as code, with their comments as words."""
    parts = []
    for line in filter(None, map(str.strip, script.replace("\\\n", " ").split("\n"))):
        command, *comment = re.split(r"\s+# ", line, maxsplit=1)
        if command.startswith("#"):
            parts.append(command)
        else:
            parts.append(f"{code(command)} ({comment[0]})" if comment else code(command))
    return " ".join(parts).replace("# ", "")


def _with_cells(entry: Entry, row: Block) -> Entry:
    """Make a row's other cells the entry's reason."""
    if any(cell.lstrip("*").lower().startswith("reject") for _, cell in row.details):
        entry = entry._replace(text=f"Rejected: {entry.text}")
    cells = (cell if len(row.details) == 1 else f"{name}: {cell}" for name, cell in row.details)
    return entry._replace(why="; ".join(cells))


def _with_details(entry: Entry, block: Block) -> Entry:
    """Fill the entry's fields from its nested bullets. What fits no field joins its reason."""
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
    """Make an entry that begins with a date, as "Jul 13: Check the score" does, due then."""
    written = parse_dates.leading(entry.text)
    if written and re.match(r"\**[:：]", entry.text.partition(written)[2]):
        moment = parse_dates.past(written, near + timedelta(300))
        return entry._replace(due=parse_dates.as_local(moment)) if moment else entry
    return entry


def _with_reason_apart(entry: Entry) -> Entry:
    """Move the sentences that only explain a rule to its reason, which may be cut."""
    first, *rest = re.split(r"(?<=[.!?] )(?=[A-Z`*])|(?<=\.\*\* )|(?<=。)", entry.text)
    orders = [part for part in rest if meaning.is_rule(part)]
    reason = "".join(part for part in rest if part not in orders)
    return entry._replace(text="".join([first, *orders]).strip(), why=reason.strip())
