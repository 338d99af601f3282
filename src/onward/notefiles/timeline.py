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
    return _events(_text(path, 0))


def last(path: str) -> TimelineEvent | None:
    lines = _text(path, TAIL_BYTES).rstrip().rpartition("\n")
    return next(iter(_events(lines[2])), None)


def _text(path: str, tail: int) -> str:
    if not _is_utf8(path):
        return fs.read_text(path)
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        file.seek(max(os.path.getsize(path) - tail, 0) if tail else 0)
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
        events.append(
            _counted(event._replace(text=shown.split(" UTC: ", 1)[-1] if data else shown))
        )
    return events


def _counted(event: TimelineEvent) -> TimelineEvent:
    """Release 0.1 kept the counts of a check only in its words."""
    is_old = event.kind == "check" and event.passed is None
    found = is_old and re.search(r" gave ([\d,]+)(?: \w+)? passed(?:, (\d+) failed)?", event.text)
    return (
        event._replace(passed=int(found[1].replace(",", "")), failed=int(found[2] or 0))
        if found
        else event
    )
