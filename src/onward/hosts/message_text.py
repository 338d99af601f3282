"""Read what the messages of all hosts have in common: their text, and who wrote it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from onward.base.text import as_pasted
from onward.hosts import events
from onward.hosts.events import API_ERROR, USAGE_LIMIT, End, Event, Notice, Prompt, Unknown
from onward.hosts.spec import OWN_MARK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onward.model import Json

# What a record of an unknown shape raises in a host's reader.
ODD_RECORD = (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError)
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
# Claude Code marks what was pasted into a prompt.
_PASTE = r"(?s)<pasted_content(?: [^>\n]*)?>(.*?)(?:</pasted_content[^>\n]*>|\Z)"
NOBODY_THERE = "The user is not available"  # Copilot's own answer to its agent's question
OUT_OF_QUOTA = (
    "usage limit", "usage_limit", "rate limit", "rate_limit", "billing", "credit", "quota",
    "limit reached", "hit your", "too many requests", "resource_exhausted",
)  # fmt: skip


def read_or_count(read: Callable[[Json], Iterable[Event]], part: Json) -> Iterator[Event]:
    """Read one of a record's parts. If its shape is unknown, say so, and spare the other parts."""
    try:
        yield from read(part)
    except ODD_RECORD:
        yield malformed(part)


def read_each(read: Callable[[Json], Iterable[Event]], parts: Iterable[Json]) -> Iterator[Event]:
    return (event for part in parts for event in read_or_count(read, part))


def malformed(record: object) -> Unknown:
    """Return the event that stands for a record which could not be read."""
    kind = record.get("type") if isinstance(record, dict) else None
    return Unknown(f"malformed {kind if isinstance(kind, str) else 'record'}")


def unread_calls(blocks: Iterable[Json], call_type: str) -> list[Unknown]:
    """Tell of the blocks that name a tool and are not of the type that the host's calls have."""
    return [malformed(block) for block in blocks if "name" in block and block["type"] != call_type]


def text_of(content: object) -> str:
    """Return the text of a message, whose content is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    if not isinstance(content, list):
        return ""
    texts = [block["text"] for block in content if isinstance(block, dict) and block.get("text")]
    return "\n".join(texts)


def blocks_of(content: str | list[Json]) -> list[Json]:
    """Return a message's content as a list of blocks, even if it is a string."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def from_user_role(
    text: str, own_texts: tuple[str, ...] = (), *, is_mid_turn: bool = False
) -> Prompt | Notice:
    """Tell what a person typed from what a machine put in the user's role.

    `own_texts` are how this host's own messages begin.
    """
    if "<pasted_content" in text:
        text = re.sub(_PASTE, lambda paste: as_pasted(paste[1]), text)
    if "</" in text:
        text = _unwrapped(text).strip()
        if dispatch := re.match(_DISPATCH, text):
            return Notice(is_aside=bool(dispatch["scheduled"]))
    text = text.strip()
    if not text or text.startswith((OWN_MARK, *own_texts)):
        return Notice(is_aside=OWN_MARK in text)
    return Prompt(text, is_mid_turn=is_mid_turn)


def _unwrapped(text: str) -> str:
    """Remove the elements that the host added to a prompt."""
    pattern, start = re.compile(_WRAPPER), 0
    while element := pattern.match(text, start):
        start = element.end()
    text = text[start:]
    for name in ("system-reminder", "hook_context"):  # these follow the user's words as well
        *closed, last = text.split(f"</{name}>")
        text = "".join(part.rpartition(f"<{name}>")[0] for part in closed) + last
    return text


def as_subagent_talk(happened: Iterable[Event]) -> Iterator[Event]:
    """Turn the prompts and replies in a subagent's own file into its task and its words."""
    for event in happened:
        if not isinstance(event, Prompt | events.AgentMessage):
            yield event
        elif text := event.text.strip():
            is_task = isinstance(event, Prompt)
            is_report = isinstance(event, events.AgentMessage) and bool(event.is_final)
            message = events.SubagentMessage(text, is_task=is_task, is_report=is_report)
            message.date = event.date
            yield message


def end_by_error(error: str) -> End:
    """Return the end of a turn that failed with this message."""
    return End(USAGE_LIMIT if any(words in error.lower() for words in OUT_OF_QUOTA) else API_ERROR)


def patched_files(patch: str) -> list[str]:
    """Return the paths in an `apply_patch` text, also where it stands in a JavaScript string."""
    return re.findall(r"\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)(?:\\n|\n)", patch)
