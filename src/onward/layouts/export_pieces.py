"""The pieces of an exported file, written so that the reader gives back exactly what went in."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from onward.base import dates
from onward.layouts.spec import Subject
from onward.model import Entry, derived_id
from onward.notefiles.bullets import DETAILS
from onward.notefiles.table_cells import to_line

LABELS = {
    "next": "Next action", "done_when": "Done when", "out_of_scope": "Out of scope",
    "now": "Current subtask", "dead-end": "Dead end",
}  # fmt: skip
_SIGNATURE = r"\n<!-- Written by Onward \((\w+)\)[^\n]*-->"


def signed(text: str) -> str:
    """Add a checksum that shows, in any clone, whether the file is as Onward wrote it."""
    return f"{text}\n<!-- Written by Onward ({derived_id(text)}); left alone once edited. -->\n"


def is_signed(text: str) -> bool:
    return bool(re.search(_SIGNATURE, text))


def is_untouched(text: str) -> bool:
    parts = re.fullmatch(rf"(?s)(.*){_SIGNATURE}\s*", text.replace("\r\n", "\n"))
    return bool(parts and derived_id(parts[1]) == parts[2])


def document(title: str, head: Iterable[str], sections: Mapping[str, Sequence[str]]) -> str:
    """Put together a signed file from its title, its first lines and its sections' lines."""
    parts = [[f"# {title}", *head]]
    parts += [[f"## {name}", *lines] for name, lines in sections.items()]
    return signed("\n\n".join("\n".join(lines).rstrip() for lines in parts) + "\n")


def head(subject: Subject, **labels: str) -> list[str]:
    """Return a file's first lines: these labels, and the task's dates and name."""
    header = subject.task.header
    for label, moment in (("Started", header.started), ("Updated", header.updated)):
        if moment:
            labels[label] = dates.local(moment, dates.MINUTE)
    labels["Onward task"] = header.name
    return [f"- {label}: {to_line(text)}" for label, text in labels.items() if text]


def field(subject: Subject, name: str, *others: str) -> list[str]:
    """Return a field as a paragraph for its own heading, and others as labelled bullets."""
    text = getattr(subject.task, name)
    lines = [_labelled(name, text, name), ""] if text else []
    return lines + fields(subject, *others)


def fields(subject: Subject, *names: str) -> list[str]:
    texts = ((name, getattr(subject.task, name)) for name in names)
    return [f"- {_labelled(name, text, '')}" for name, text in texts if text]


def entries(subject: Subject, *kinds: str, under: str = "", dated: bool = False) -> list[str]:
    """Return bullets for these kinds. All get a label but `under`, which the heading names."""
    chosen = (entry for kind in kinds for entry in subject.entries if entry.kind == kind)
    return bullets(chosen, under, dated=dated)


def bullets(chosen: Iterable[Entry], under: str = "", *, dated: bool = False) -> list[str]:
    lines = []
    for entry in chosen:
        box = ""
        if entry.kind == "step" or (entry.kind == "next" and entry.due):
            box = "[x] " if entry.resolved else "[ ] "
        lines.append(f"- {box}{_labelled(entry.kind, entry.text, under)}")
        lines += [f"  - {label}: {to_line(text)}" for label, text in _details(entry)]
        if dated and entry.date:
            lines.append(f"  - Noted: {dates.local(entry.date)}")
    return lines


def timeline(subjects: Sequence[Subject]) -> dict[str, Sequence[str]]:
    """Return the tasks' events as sections, one for each minute."""
    events = []
    for subject in subjects:
        prefix = f"{subject.task.name}: " if len(subjects) > 1 else ""
        events += [(event.date, prefix + event.text) for event in subject.events]
    events.sort(key=lambda event: event[0])
    minutes = groupby(events, lambda event: dates.local(event[0], dates.MINUTE))
    return {minute: [f"- {to_line(text)}" for _, text in group] for minute, group in minutes}


def check(subject: Subject) -> list[str]:
    return [f"- Check: {to_line(subject.check)}"]


def _labelled(topic: str, text: str, under: str) -> str:
    from onward.layouts import (
        heading_meanings,  # with every language, which a search for notes spares
    )

    line = to_line(text)
    if topic == under and not heading_meanings.labelled(line)[0]:
        return line
    return f"{LABELS.get(topic, topic.capitalize())}: {line}"


def _details(entry: Entry) -> Iterator[tuple[str, str]]:
    for label, name in DETAILS.items():
        value = getattr(entry, name)
        if name in ("resolution", "origin") or value == Entry._field_defaults[name]:
            continue
        if name == "match":
            yield from ((label, pattern) for pattern in value)
        else:
            yield label, "yes" if name == "stop" else value
