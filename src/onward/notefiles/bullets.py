"""Entries and checks as bullets. What shows is the truth; the comment holds the rest."""

from onward.base.redact import Scrub
from onward.base.text import code, one_line
from onward.language import outcomes
from onward.model import SOURCES, Check, Entry, Json, from_json, to_json
from onward.notefiles.markdown import Bullet, escape, unescape

# The label of a nested bullet, and the field that it fills.
DETAILS = {
    "Why": "why", "Source": "source", "Quote": "quote", "Evidence": "evidence", "Due": "due",
    "Until": "until", "Match": "match", "Stop": "stop", "Resolved": "resolution",
    "From": "origin",
}  # fmt: skip
VISIBLE = frozenset({"kind", "text", "resolved", *DETAILS.values()})
TICKED_KINDS = ("next", "step", "blocker", "waiting")  # the others are struck through


def read_entry(bullet: Bullet, kind: str, scrub: Scrub) -> Entry:
    text, details = _split_details(bullet.body())
    resolved = False
    if kind in TICKED_KINDS and text[0][:3] in ("[ ]", "[x]", "[X]"):
        resolved, text[0] = text[0][1] != " ", text[0][3:].lstrip()
    if text[0].startswith("~~") and text[-1].rstrip().endswith("~~"):
        resolved, text = True, "\n".join(text).rstrip()[2:-2].split("\n")
    shown: Json = {"kind": kind, "text": scrub(unescape(text)), "resolved": resolved}
    for field, lines in details:
        value = scrub(unescape(lines))
        if field == "match":
            shown[field] = [*shown.get(field, []), value]
        elif field == "stop":
            shown[field] = value.lower() in ("yes", "true")
        elif field == "source":
            shown[field] = value.lower() if value.lower() in SOURCES else "agent"
        else:
            shown[field] = value
    hidden = {key: value for key, value in bullet.data.items() if key not in VISIBLE}
    return from_json(Entry, hidden | shown)


def entry_lines(entry: Entry) -> list[str]:
    text = "\n  ".join(escape(entry.text))
    if entry.kind in TICKED_KINDS:
        box = "x" if entry.resolved else " "
        text = f"[ ] ~~{text}~~" if entry.is_cancelled else f"[{box}] {text}"
    elif entry.resolved:
        text = f"~~{text}~~"
    lines = [f"- {text}"]
    for label, field in DETAILS.items():
        value = getattr(entry, field)
        if value != Entry._field_defaults[field]:
            values = {"match": value, "stop": ["yes"]}.get(field, [value])
            lines += [f"  - {label}: " + "\n    ".join(escape(each)) for each in values]
    return "\n".join(lines).split("\n")


def entry_data(entry: Entry) -> Json:
    return {key: value for key, value in to_json(entry).items() if key not in VISIBLE}


def check_lines(check: Check) -> list[str]:
    kept = " (kept)" if check.keep else ""
    result = outcomes.describe(check.outcome) + f" on {one_line(check.branch)}" * bool(check.branch)
    return [f"- {code(one_line(check.command))} gave {result}{kept}"]


def _split_details(body: list[str]) -> tuple[list[str], list[tuple[str, list[str]]]]:
    text = current = body[:1]
    details: list[tuple[str, list[str]]] = []
    for line in body[1:]:
        item = line.lstrip()
        is_bullet = item[:2] in ("- ", "* ", "+ ")
        label, colon, value = item[2:].partition(":") if is_bullet else ("", "", "")
        if colon and (field := DETAILS.get(label.strip("* ").capitalize())):
            details.append((field, current := [value.strip()]))
        else:
            current = text if is_bullet else current
            current.append(line if current is text else line.removeprefix("  "))
    return text, details
