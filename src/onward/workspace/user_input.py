"""Check and clean the texts, dates and paths that the user gives."""

import json
import os
import sys

from onward import validate
from onward.base import fs
from onward.base.redact import printable
from onward.base.text import clip
from onward.errors import OnwardError, UsageError
from onward.model import Json
from onward.workspace.workspace import Workspace

MAX_TEXT = 20_000


def clean(workspace: Workspace, text: str, what: str) -> str:
    """Return a user's text as it is stored, with a notice if part of it was redacted."""
    if len(text) > MAX_TEXT:
        raise OnwardError(
            f"{what} has {len(text):,} characters, over the limit of {MAX_TEXT:,}: "
            "put the detail in a file and name that"
        )
    if (kept := workspace.store.scrub(text)) != printable(text):
        cause = "looks like a secret or is marked private, and was dropped"
        workspace.notices.append(f"part of {what} {cause}. Kept: {clip(kept, 200)}")
    return "\n".join(line.rstrip() for line in kept.strip().split("\n"))


def required(workspace: Workspace, text: str, what: str) -> str:
    """Clean a text that must not be empty."""
    if not text.strip():
        raise UsageError(f"{what} is empty")
    if cleaned := clean(workspace, text, what):
        return cleaned
    del workspace.notices[-1:]  # the error says the same
    raise UsageError(f"{what} is empty once its private part is dropped")


def real_path(workspace: Workspace, path: str) -> str:
    """Resolve a path that the user typed in the workspace's folder."""
    return os.path.realpath(os.path.join(workspace.folder, os.path.expanduser(path)))


def existing_path(workspace: Workspace, path: str) -> str:
    """Return the real path of a file or folder that the user named."""
    real = real_path(workspace, path)
    if not (os.path.isfile(real) or os.path.isdir(real)):
        raise OnwardError(f"{path} is not a file or folder: give one that exists")
    return real


def output_path(workspace: Workspace, path: str) -> str:
    """Return the real path of a file that the user wants written."""
    real = real_path(workspace, path)
    if os.path.exists(real) and not os.path.isfile(real):
        raise OnwardError(f"{path} is not a regular file: name a file to write")
    return real


def read_text(
    workspace: Workspace, source: str, limit: int, refusal: type[OnwardError]
) -> tuple[str, str]:
    """Return the text of a file that the user named, or of stdin for "-", and its name."""
    if source == "-":
        source, raw = "standard input", sys.stdin.buffer.read(limit + 1)
    else:
        with open(os.path.join(workspace.folder, source), "rb") as file:
            raw = file.read(limit + 1)
    if len(raw) > limit:
        raise refusal(f"{source} is over the limit of {limit >> 20} MB: send less")
    return fs.decode(raw, source), source


def read_object(workspace: Workspace, source: str | None, kinds: Json) -> Json:
    """Return the JSON object in a file or on stdin, whose keys must be of these kinds."""
    if not source:
        return {}
    text, name = read_text(workspace, source, fs.MAX_NOTES_BYTES, UsageError)
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{name} is not valid JSON ({error}); nothing was saved") from None
    return validate.request(kinds, data, "the input")


def typed_date(typed: str, *, is_ahead: bool = True) -> str:
    """Return a date as it is stored, from one such as "Jan 31" or "+3d"."""
    if not typed:
        return ""
    from onward.base import parse_dates  # loads dateutil

    return parse_dates.typed(typed, is_ahead=is_ahead)
