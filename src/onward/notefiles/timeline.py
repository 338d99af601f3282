"""`timeline.md`: a bullet per event, only ever appended to."""

import os
import re
from collections.abc import Sequence

from onward.base import fs
from onward.base.text import one_line
from onward.model import TimelineEvent, from_json, to_json
from onward.notefiles import markdown

TAIL_BYTES = 64 * 2**10


def append(path: str, events: Sequence[TimelineEvent]) -> None:
    lines = [line for event in events for line in _as_bullet(event).render()]
    with fs.writing(path):
        if not _is_utf8(path):
            fs.replace_file(path, fs.encode(fs.read_text(path)))
        with open(path, "a+b") as file:
            if not file.seek(0, os.SEEK_END):
                lines.insert(0, "# Timeline\n")
            else:
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":  # torn by a kill, or typed by hand
                    lines.insert(0, "")
            file.write(fs.encode("\n".join(lines) + "\n"))
            file.flush()
            os.fsync(file.fileno())


def read(path: str) -> list[TimelineEvent]:
    return _events(_text(path))


def last(path: str) -> TimelineEvent | None:
    last_line = _text(path, TAIL_BYTES).rstrip().rpartition("\n")[2]
    events = _events(last_line)
    return events[0] if events else None


def _text(path: str, tail_bytes: int = 0) -> str:
    """Read the file, or only so many bytes of its end."""
    if not _is_utf8(path):
        return fs.read_text(path)
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        if tail_bytes:
            file.seek(max(os.path.getsize(path) - tail_bytes, 0))
        return file.read().decode("utf-8-sig", "replace")  # a kill may have torn a sign


def _is_utf8(path: str) -> bool:
    return fs.encoding(fs.read_bytes(path, 4)).startswith("utf-8")


def _as_bullet(event: TimelineEvent) -> markdown.Bullet:
    shown = f"{event.date[:10]} {event.date[11:16]} UTC: {one_line(event.text)}"
    return markdown.Bullet([f"- {markdown.escape(shown)[0]}"], to_json(event._replace(text="")), [])


def _events(text: str) -> list[TimelineEvent]:
    events = []
    for line in text.split("\n"):
        if not line.strip() or line.startswith("#"):
            continue
        try:
            shown, data = markdown.split_data(line, 0)
            event = from_json(TimelineEvent, data)
        except ValueError:
            continue  # torn; the task still carries it, and the next write appends it again
        shown = markdown.unescape([shown.strip().lstrip("-*+")])
        if data:  # a line that was typed by hand has no time to take off
            shown = shown.split(" UTC: ", 1)[-1]
        events.append(_with_counts(event._replace(text=shown)))
    return events


def _with_counts(event: TimelineEvent) -> TimelineEvent:
    """Fill in the counts of a check, which release 0.1 kept only in its words."""
    if event.kind != "check" or event.passed is not None:
        return event
    counts = re.search(r" gave ([\d,]+)(?: \w+)? passed(?:, (\d+) failed)?", event.text)
    if not counts:
        return event
    return event._replace(passed=int(counts[1].replace(",", "")), failed=int(counts[2] or 0))
