"""What the reader finds: a block of a notes file, its topic, and what lies above it."""

import os
from datetime import datetime
from typing import NamedTuple

from onward.layouts.markdown_outline import Block

PROSE, EVENT = "prose", "event"
# By a file's name, the topic of what has no other.
FILE_TOPICS = {
    "files": "file",
    "memory": "fact",
    "findings": "fact",
    "backlog": "step",
    "todo": "todo",
}
LOG_FILES = ("timeline", "progress", "log", "journal", "changelog")


class Context(NamedTuple):
    """What the file and the headings above a block say of it."""

    file: str
    exact: bool  # Onward wrote the file, so nothing needs guessing
    topic: str = ""
    titles: tuple[str, ...] = ()
    stream: str = ""
    date: datetime | None = None  # of its part of a log
    is_past: bool = False  # in a part that a later one has followed
    is_old: bool = False


class Finding(NamedTuple):
    topic: str
    block: Block
    context: Context
    is_echo: bool = False  # a sentence picked out of a block that is also kept whole


def stem(file: str) -> str:
    return os.path.splitext(os.path.basename(file))[0].lower()


def is_log(context: Context) -> bool:
    if context.exact:  # the progress.md of an export holds the task's state
        return stem(context.file) == "timeline"
    return stem(context.file) in LOG_FILES
