"""The pieces of an exported file, written so that the reader gives back exactly what went in."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from onward.base import dates
from onward.base.text import sentence
from onward.layouts import vocabulary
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
    """The checksum shows, in any clone, whether the file is still as Onward wrote it."""
    return f"{text}\n<!-- Written by Onward ({derived_id(text)}); left alone once edited. -->\n"


def is_signed(text: str) -> bool:
    return bool(re.search(_SIGNATURE, text))


def is_untouched(text: str) -> bool:
    found = re.fullmatch(rf"(?s)(.*){_SIGNATURE}\s*", text.replace("\r\n", "\n"))
    return bool(found and derived_id(found[1]) == found[2])


def document(title: str, head: Iterable[str], sections: Mapping[str, Sequence[str]]) -> str:
    parts = [[f"# {title}", *head], *([f"## {name}", *lines] for name, lines in sections.items())]
    return signed("\n\n".join("\n".join(lines).rstrip() for lines in parts) + "\n")


def head(subject: Subject, **labels: str) -> list[str]:
    header = subject.task.header
    moments = {"Started": header.started, "Updated": header.updated}
    labels |= {
        label: dates.local(moment, dates.MINUTE) for label, moment in moments.items() if moment
    }
    labels["Onward task"] = header.name
    return [f"- {label}: {to_line(text)}" for label, text in labels.items() if text]


def field(subject: Subject, name: str, *others: str) -> list[str]:
    """The field as a paragraph under its own heading, and others as labelled bullets."""
    text = getattr(subject.task, name)
    lines = [_labelled(name, text, name), ""] if text else []
    return lines + fields(subject, *others)


def fields(subject: Subject, *names: str) -> list[str]:
    texts = ((name, getattr(subject.task, name)) for name in names)
    return [f"- {_labelled(name, text, '')}" for name, text in texts if text]


def entries(subject: Subject, *kinds: str, under: str = "", dated: bool = False) -> list[str]:
    """`under` is the kind that the heading stands for; the others get a label."""
    chosen = (entry for kind in kinds for entry in subject.entries if entry.kind == kind)
    return bullets(chosen, under, dated=dated)


def bullets(chosen: Iterable[Entry], under: str = "", *, dated: bool = False) -> list[str]:
    lines = []
    for entry in chosen:
        has_box = entry.kind == "step" or (entry.kind == "next" and entry.due)
        box = f"[{'x' if entry.resolved else ' '}] " if has_box else ""
        lines.append(f"- {box}{_labelled(entry.kind, entry.text, under)}")
        lines += [f"  - {label}: {to_line(text)}" for label, text in _details(entry, dated)]
    return lines


def timeline(subjects: Sequence[Subject]) -> dict[str, Sequence[str]]:
    prefix = "{}: " if len(subjects) > 1 else ""
    events = [
        (event.date, prefix.format(subject.task.name) + event.text)
        for subject in subjects
        for event in subject.events
    ]
    events.sort(key=lambda event: event[0])
    minutes = groupby(events, lambda event: dates.local(event[0], dates.MINUTE))
    return {minute: [f"- {to_line(text)}" for _, text in group] for minute, group in minutes}


def summary(subject: Subject) -> str:
    parts = (subject.task.now or subject.task.goal, subject.task.status, f"Tree: {subject.tree}")
    return "Summary: " + " ".join(to_line(sentence(part)) for part in parts if part)


def check(subject: Subject) -> list[str]:
    return [f"- Check: {to_line(subject.check)}"]


def _labelled(topic: str, text: str, under: str) -> str:
    line = to_line(text)
    if topic == under and not vocabulary.labelled(line)[0]:
        return line
    return f"{LABELS.get(topic, topic.capitalize())}: {line}"


def _details(entry: Entry, dated: bool) -> Iterator[tuple[str, str]]:
    for label, name in DETAILS.items():
        value = getattr(entry, name)
        if name not in ("resolution", "origin") and value != Entry._field_defaults[name]:
            yield from (
                (label, each) for each in {"match": value, "stop": ["yes"]}.get(name, [value])
            )
    if dated and entry.date:
        yield "Noted", dates.local(entry.date)
