"""Entries and checks as bullets. What shows is the truth; the comment holds the rest."""

from onward.base.redact import Scrub
from onward.base.text import code, one_line
from onward.language import command_outcomes
from onward.model import SOURCES, Check, Entry, Json, from_json, to_json
from onward.notefiles.markdown import Bullet, escape, unescape

# The label of a nested bullet, and the field that it fills.
DETAILS = {
    "Why": "why", "Source": "source", "Quote": "quote", "Evidence": "evidence", "Due": "due",
    "Until": "until", "Match": "match", "Stop": "stop", "Resolved": "resolution",
    "From": "origin",
}  # fmt: skip
NOT_IN_COMMENT = frozenset({"kind", "text", "resolved", "learnt_from", *DETAILS.values()})
TICKED_KINDS = ("next", "step", "blocker", "waiting")  # the others are struck through


def read_entry(bullet: Bullet, kind: str, scrub: Scrub) -> Entry:
    lines, details = _split_details(bullet.body())
    resolved = False
    if kind in TICKED_KINDS and lines[0].startswith(("[ ]", "[x]", "[X]")):
        resolved = not lines[0].startswith("[ ]")
        lines[0] = lines[0][3:].lstrip()
    if lines[0].startswith("~~") and lines[-1].rstrip().endswith("~~"):
        resolved = True
        lines = "\n".join(lines).rstrip()[2:-2].split("\n")
    shown: Json = {"kind": kind, "text": scrub(unescape(lines)), "resolved": resolved}
    for field, detail_lines in details:
        value = scrub(unescape(detail_lines))
        if field == "match":
            shown[field] = [*shown.get(field, []), value]
        elif field == "stop":
            shown[field] = value.lower() in ("yes", "true")
        elif field == "source":
            shown[field] = value.lower() if value.lower() in SOURCES else "agent"
        else:
            shown[field] = value
    hidden = {key: value for key, value in bullet.data.items() if key not in NOT_IN_COMMENT}
    return from_json(Entry, hidden | shown)


def of(record: Entry | Check) -> Bullet:
    if isinstance(record, Check):
        return Bullet([_check_line(record)], to_json(record), [])
    hidden = {key: value for key, value in to_json(record).items() if key not in NOT_IN_COMMENT}
    return Bullet(_entry_lines(record), hidden, [])


def _entry_lines(entry: Entry) -> list[str]:
    text = "\n  ".join(escape(entry.text))
    if entry.kind in TICKED_KINDS:
        box = "x" if entry.resolved else " "
        text = f"[ ] ~~{text}~~" if entry.is_cancelled else f"[{box}] {text}"
    elif entry.resolved:
        text = f"~~{text}~~"
    lines = [f"- {text}"]
    for label, field in DETAILS.items():
        for value in _detail_values(entry, field):
            lines.append(f"  - {label}: " + "\n    ".join(escape(value)))
    return "\n".join(lines).split("\n")


def _detail_values(entry: Entry, field: str) -> list[str]:
    value = getattr(entry, field)
    if value == Entry._field_defaults[field]:
        return []
    if field == "match":
        return list(value)
    return ["yes"] if field == "stop" else [value]


def _check_line(check: Check) -> str:
    line = f"- {code(one_line(check.command))} gave {command_outcomes.describe(check.outcome)}"
    if check.branch:
        line += f" on {one_line(check.branch)}"
    if check.keep:
        line += " (kept)"
    return line


def _split_details(body: list[str]) -> tuple[list[str], list[tuple[str, list[str]]]]:
    """Split a bullet's lines into those of its text, and each labelled field with its own."""
    text = body[:1]
    details: list[tuple[str, list[str]]] = []
    is_in_detail = False
    for line in body[1:]:
        item = line.lstrip()
        if item.startswith(("- ", "* ", "+ ")):
            label, colon, value = item[2:].partition(":")
            field = DETAILS.get(label.strip("* ").capitalize()) if colon else None
            is_in_detail = field is not None
            if field:
                details.append((field, [value.strip()]))
                continue
        if is_in_detail:
            details[-1][1].append(line.removeprefix("  "))
        else:
            text.append(line)
    return text, details
