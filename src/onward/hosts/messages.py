"""What the messages of all hosts have in common."""

from __future__ import annotations

import re

from onward.hosts.events import API_ERROR, USAGE_LIMIT, End, Notice, Prompt, Unknown
from onward.hosts.spec import OWN_MARK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from onward.hosts.events import Event
    from onward.model import Json

# What a record of an unknown shape raises in a host's module.
ODD_RECORD = (KeyError, IndexError, TypeError, AttributeError, ValueError, RecursionError)
# Hosts put their own words into a prompt as elements. Users write elements too, so the names count.
_WRAPPER = (
    r"(?s)\s*<((?:[a-z]+[-_ ])+(?:context|instructions?|reminder|aborted|hook|snapshot)"
    r"|(?:ide|local-command|command|bash|user_shell|goal|hook)[-_][a-z_-]+"
    r"|user_action|user-memory-input|recommended_plugins|attached_files|skill|timestamp)"
    r"(?: [^>]*)?>.*?</\1>"
)
# A whole message from a machine, perhaps after a line that announces it. It is known by its name,
# or by naming its sender or its id as no person would.
_DISPATCH = (
    r"(?:[^\n<]{0,100}:\n+)?<(?:[a-z_-]*notification|(?:teammate|agent|subagent|cross-session)[-_]"
    r"|(?P<scheduled>heartbeat|tick|scheduled[-_]\w+|automation)\b"
    r"|[a-z_-]+ (?:[^>\n]* )?(?:\w+_id|source|from|sender)=|[a-z_-]+>\s*<[a-z]+[-_]id>)"
)
OUT_OF_QUOTA = (
    "usage limit", "usage_limit", "rate limit", "rate_limit", "billing", "credit", "quota",
    "limit reached", "hit your", "too many requests", "resource_exhausted",
)  # fmt: skip


def read_or_count(read: Callable[[Json], Iterable[Event]], part: Json) -> Iterator[Event]:
    """For a record of many parts, where one of an unknown shape must not end the reading."""
    try:
        yield from read(part)
    except ODD_RECORD:
        yield malformed(part)


def malformed(record: object) -> Unknown:
    kind = record.get("type") if isinstance(record, dict) else None
    return Unknown(f"malformed {kind if isinstance(kind, str) else 'record'}")


def text_of(content: object) -> str:
    """A message's content is a string, or a list of blocks of which some have text."""
    if isinstance(content, str):
        return content
    blocks = content if isinstance(content, list) else ()
    return "\n".join([b["text"] for b in blocks if isinstance(b, dict) and b.get("text")])


def from_user_role(
    text: str, own_texts: tuple[str, ...] = (), *, is_mid_turn: bool = False
) -> Prompt | Notice:
    """`own_texts` are how this host's own messages begin."""
    if "</" in text:
        text = _unwrapped(text).strip()
        if dispatch := re.match(_DISPATCH, text):
            return Notice(is_aside=bool(dispatch["scheduled"]))
    text = text.strip()
    is_typed = text and not text.startswith((OWN_MARK, *own_texts))
    return Prompt(text, is_mid_turn=is_mid_turn) if is_typed else Notice(is_aside=OWN_MARK in text)


def _unwrapped(text: str) -> str:
    pattern, start = re.compile(_WRAPPER), 0
    while element := pattern.match(text, start):
        start = element.end()
    text = text[start:]
    for name in ("system-reminder", "hook_context"):  # these follow the user's words as well
        *closed, last = text.split(f"</{name}>")
        text = "".join(part.rpartition(f"<{name}>")[0] for part in closed) + last
    return text


def end_by_error(error: str) -> End:
    return End(USAGE_LIMIT if any(words in error.lower() for words in OUT_OF_QUOTA) else API_ERROR)


def patched_files(patch: str) -> list[str]:
    """The paths in an `apply_patch` text, also where it stands in a JavaScript string."""
    return re.findall(r"\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)(?:\\n|\n)", patch)
