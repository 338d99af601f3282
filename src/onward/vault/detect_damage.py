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
    """Say what has happened to a file, if that cannot have been meant; else return ""."""
    name = os.path.basename(path)
    if name not in (*TASK_FILES, MEMORY_FILE) or not os.path.isfile(copy):
        return ""
    if not os.path.lexists(path):
        return "was missing" if os.path.isdir(os.path.dirname(path)) else ""
    if not os.path.isfile(path) or not os.access(path, os.R_OK) or fs.is_alike(path, copy):
        return ""
    if name == "timeline.md" and fs.read_bytes(path, 100).strip(FILLING):
        return ""
    content, kept = fs.read_bytes(path).rstrip(b"\0"), fs.read_bytes(copy).rstrip(b"\0")
    if not content.strip(FILLING):
        return "was empty" if kept.strip(FILLING) else ""
    return "was cut short" if _is_cut_short(name, content, kept) else ""


def _is_cut_short(name: str, content: bytes, kept: bytes) -> bool:
    lost = kept[len(content) :] if kept.startswith(content) else b""
    is_mid_line = not content.endswith(b"\n") and bool(lost.partition(b"\n")[0].strip())
    if name == "experiments.md":
        return is_mid_line
    # Last lines may have been deleted on purpose, but nobody deletes the data that names a task.
    has_lost_data = FORMAT_LINE in lost or TASK_LINE in lost
    return (is_mid_line or has_lost_data or _is_torn(content)) and _is_sound(kept)


def _is_torn(notes: bytes) -> bool:
    """Tell, without the copy, whether the notes stop in mid-line before their data's end."""
    last_line = notes.rpartition(b"\n")[2]
    if not last_line:
        return False
    if FORMAT_LINE not in notes:
        return b'<!-- {"' in notes
    return last_line.startswith(b"<") and not last_line.rstrip().endswith(b"-->")


def is_half_removed(notes: str, copies: str) -> bool:
    """Tell whether more has gone than some tasks' folders, as after an interrupted `git clean`."""
    here = fs.names_in(f"{notes}/tasks")
    absent = set(fs.names_in(f"{copies}/tasks")).difference(here)
    gone = [name for name in absent if os.path.isfile(f"{copies}/tasks/{name}/task.md")]
    if not os.path.exists(f"{notes}/.gitignore"):
        return bool(gone or here) or os.path.isfile(f"{copies}/{MEMORY_FILE}")
    if not gone:
        return False
    if len(gone) > 1 and not here:
        return True
    expected = {"tasks"} | {"local", MEMORY_FILE}.intersection(fs.names_in(copies))
    return not expected.issubset(fs.names_in(notes))


def _is_sound(notes: bytes) -> bool:
    """Tell whether the copy can be read. A broken comment that was deleted must not come back."""
    with suppress(OnwardError):
        return bool(read_header(notes.decode("utf-8", "replace"), "", ""))
    return False
