"""Tell an accident from a decision, by comparing the notes with the vault's copy of them.

A task or an entry ends by a command, by a readable edit, or when one task's folder is removed.
"""

import os
from contextlib import suppress

from onward.base import fs
from onward.errors import OnwardError
from onward.notefiles.task_file import read_header

TASK_FILES = ("task.md", "timeline.md", "experiments.md")
MEMORY_FILE = "memory.md"
FILLING = b" \t\r\n\0"  # a power cut leaves zeros
FORMAT_LINE, TASK_LINE = b'<!-- onward {"format"', b'<!-- onward {"task"'


def of_file(path: str, copy: str) -> str:
    """What has happened to it, if that cannot have been meant."""
    name = os.path.basename(path)
    if name not in (*TASK_FILES, MEMORY_FILE) or not os.path.isfile(copy):
        return ""
    if not os.path.lexists(path):
        return "was missing" if os.path.isdir(os.path.dirname(path)) else ""
    if not os.path.isfile(path) or not os.access(path, os.R_OK) or fs.is_alike(path, copy):
        return ""
    if name == "timeline.md" and fs.read_bytes(path, 100).strip(FILLING):
        return ""
    raw, kept = (fs.read_bytes(each).rstrip(b"\0") for each in (path, copy))
    if not raw.strip(FILLING):
        return "was empty" if kept.strip(FILLING) else ""
    rest = kept[len(raw) :] if kept.startswith(raw) else b""
    if name == "experiments.md":
        return "was cut short" if _is_mid_line(raw, rest) else ""
    # Last lines may have been deleted on purpose, but nobody deletes the data that names a task.
    is_cut = _is_mid_line(raw, rest) or FORMAT_LINE in rest or TASK_LINE in rest or _is_torn(raw)
    return "was cut short" if is_cut and _is_sound(kept) else ""


def _is_mid_line(start: bytes, rest: bytes) -> bool:
    return not start.endswith(b"\n") and bool(rest.partition(b"\n")[0].strip())


def _is_torn(notes: bytes) -> bool:
    """For when the copy lacks the last change: they stop in mid-line, before the data's end."""
    last = notes.rpartition(b"\n")[2]
    is_in_comment = last.startswith(b"<") and not last.rstrip().endswith(b"-->")
    return bool(last) and (is_in_comment if FORMAT_LINE in notes else b'<!-- {"' in notes)


def is_half_removed(notes: str, copies: str) -> bool:
    """Whether more has gone than some tasks' folders, as after a `git clean` that was cut short."""
    here = fs.names_in(f"{notes}/tasks")
    absent = set(fs.names_in(f"{copies}/tasks")).difference(here)
    gone = [name for name in absent if os.path.isfile(f"{copies}/tasks/{name}/task.md")]
    if not os.path.exists(f"{notes}/.gitignore"):
        return bool(gone or here) or os.path.isfile(f"{copies}/{MEMORY_FILE}")
    if not gone:
        return False
    beside = ["tasks", *(name for name in fs.names_in(copies) if name in ("local", MEMORY_FILE))]
    return (len(gone) > 1 and not here) or not {*beside} <= {*fs.names_in(notes)}


def _is_sound(notes: bytes) -> bool:
    """Otherwise, deleting a broken comment at the end would only bring it back."""
    with suppress(OnwardError):
        return bool(read_header(notes.decode("utf-8", "replace"), "", ""))
    return False
