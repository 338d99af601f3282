"""A place in a conversation: `ID`, `ID:N` or `ID:A-B`, where any unique start names an id."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from onward.base.text import clip, inline
from onward.errors import UsageError

_CITE = r"(?a)([\w-]+)(?::(\d{1,9})(?:-(\d{1,9}))?)?"


class Cite(NamedTuple):
    id: str
    first: int | None = None  # None for the whole conversation
    last: int | None = None

    def __str__(self) -> str:
        turns = "" if self.first is None else f":{self.first}"
        return self.id + turns + (f"-{self.last}" if self.last not in (None, self.first) else "")


def is_cite(text: str) -> bool:
    return bool(re.fullmatch(_CITE, text.strip()))


def parse(text: str) -> Cite:
    found = re.fullmatch(_CITE, text.strip())
    if not found or (found[3] and int(found[3]) < int(found[2])):
        raise UsageError(
            f"{clip(text, 60)!r} is no cite: give ID, ID:N or ID:A-B, as `onward recall` and "
            "`onward conversations` print them"
        )
    if not found[2]:
        return Cite(found[1])
    return Cite(found[1], int(found[2]), int(found[3] or found[2]))


def short(id: str, others: Iterable[str] = ()) -> str:
    """Return the start of an id that tells it from the others. One led by a time needs more."""
    if re.match(r"[a-z]+-[a-z]+-", id) and not re.match(r"[a-f]{8}-", id):
        return id  # it begins with words, which all of that host's ids share
    length = 13 if id[14:15] == "7" or id.startswith("ses_") or id[:13].isdigit() else 8
    for other in others:
        while length < len(id) and other != id and other.startswith(id[:length]):
            length += 1
    return id[:length]


def of(key: str, turn: int = 0) -> str:
    """Return the cite of the conversation `host:id`, or of one of its turns."""
    return str(Cite(inline(short(key.partition(":")[2])), turn or None))
