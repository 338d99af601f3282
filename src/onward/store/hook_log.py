"""The log of the hooks' failures, which all projects share, in the user's data folder."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress

from onward.base import fs

MAX_LOG_BYTES = 64 * 2**10


def log(root: str, line: str) -> None:
    """Append a line to the log that all projects share: the time, the project and the message."""
    move_log_out_of_project(root)
    _append_to_log(root, [f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())} {line}"])


def logged_lines(root: str) -> list[str]:
    """Return this project's lines, each as its time and its message, the oldest first."""
    move_log_out_of_project(root)
    lines = []
    for path in _log_files(fs.user_folder("data")):
        for line in _read_lines(path):
            date, message = _split_line(root, line)
            if message:
                lines.append(f"{date} {message}")
    return sorted(lines)


def rewrite_log(root: str, change: Callable[[str], str]) -> None:
    """Put each of this project's messages through `change`, and drop those that become empty."""
    move_log_out_of_project(root)
    for path in _log_files(fs.user_folder("data")):
        before, after = _read_lines(path), []
        for line in before:
            date, message = _split_line(root, line)
            if not message:
                after.append(line)
            elif changed := change(message):
                after.append(_join_line(root, date, changed))
        if after != before:
            fs.replace_file(path, fs.encode("".join(f"{line}\n" for line in after)), mode=0o600)


def delete(root: str) -> None:
    """Delete this project's lines."""
    rewrite_log(root, lambda message: "")


def move_log_out_of_project(root: str) -> None:
    """Move the log that earlier releases kept in the work tree, unless a sandbox forbids it."""
    for path in _log_files(os.path.join(root, ".onward", "local")):
        if os.path.isfile(path) and fs.is_direct(path):
            with suppress(OSError):
                if os.access(os.path.dirname(path), os.W_OK):  # or it would be copied each time
                    _append_to_log(root, _read_lines(path))
                    os.unlink(path)


def _log_files(log_folder: str) -> tuple[str, str]:
    """Return the paths of the log's older and its current part."""
    path = os.path.join(log_folder, "hooks.log")
    return f"{path}.old", path


def _append_to_log(root: str, lines: list[str]) -> None:
    """Append lines that each start with a time, and name the project in them."""
    older, path = _log_files(fs.user_folder("data"))
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    if os.path.exists(path) and os.path.getsize(path) > MAX_LOG_BYTES:
        os.replace(path, older)
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        for line in lines:
            date, _, message = line.partition(" ")
            file.write(fs.encode(_join_line(root, date, message) + "\n"))


def _read_lines(path: str) -> list[str]:
    text = fs.read_bytes(path, 16 * MAX_LOG_BYTES).decode("utf-8", "replace")
    return [line for line in text.split("\n") if line]


def _join_line(root: str, date: str, message: str) -> str:
    return f"{date} {json.dumps(root)} {message}".replace("\n", " ")


def _split_line(root: str, line: str) -> tuple[str, str]:
    """Return the line's time and its message. The message is empty if it is another project's."""
    date, _, rest = line.partition(" ")
    project = f"{json.dumps(root)} "
    return date, rest.removeprefix(project) if rest.startswith(project) else ""
