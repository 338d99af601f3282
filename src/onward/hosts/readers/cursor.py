"""Cursor, known only from documentation and one public transcript. Transcripts lie in
`~/.cursor/projects/<slug>/agent-transcripts/`, and hold neither times nor tool results."""

import os
import re
from collections.abc import Collection, Iterator, Sequence

from onward.base import fs
from onward.hosts import events, messages
from onward.hosts.events import Call, End, Event, Result
from onward.hosts.readers.transcript_format import Reader, Source, TranscriptFormat
from onward.hosts.transcript_places import PLACES
from onward.model import Json

ENDINGS = {"success": events.FINISHED, "aborted": events.INTERRUPTED}


def find(projects: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[Source]:
    """No record names the folder, so only a conversation begun at a root can be recognised."""
    slugs = {_folded(root): root for root in roots if root}
    for slug in fs.names_in(projects):
        folder, root = os.path.join(projects, slug, "agent-transcripts"), slugs.get(_folded(slug))
        for name in fs.names_in(folder) if root else ():
            id = name.removesuffix(".jsonl")
            parts = [name] if name != id else [id, f"{id}.jsonl"]  # the CLI's, and the editor's
            yield Source(os.path.join(folder, *parts), id, root or "")


def _folded(path: str) -> str:
    return "-".join("".join(c if c.isascii() and c.isalnum() else " " for c in path).split())


class CursorReader(Reader):
    def events(self, record: Json) -> Iterator[Event]:
        if record.get("type") == "turn_ended":
            yield End(ENDINGS.get(record["status"], events.API_ERROR))
        elif "role" not in record:
            yield events.Unknown(record.get("type"))
        elif record["role"] == "user":
            text = messages.text_of(record["message"]["content"])
            query = re.search(r"(?s)<user_query>(.*)</user_query>", text)
            yield messages.from_user_role(query[1] if query else text)
        else:
            content = record["message"]["content"]
            text = messages.text_of(content).replace("[REDACTED]", "")  # where its reasoning was
            yield events.AgentMessage(text, None)
            for block in content:
                if block["type"] == "tool_use":
                    yield from messages.read_or_count(_call, block)


def _call(call: Json) -> Iterator[Event]:
    given = call["input"]
    if call["name"] == "Shell":
        yield Call("shell", command=given["command"], folder=given.get("working_directory"))
        yield Result("shell")
    elif call["name"] in ("Write", "StrReplace", "Delete"):
        yield events.Edited([given["path"]])
    else:
        yield Call(tool=call["name"], given=given)


FORMAT = TranscriptFormat(
    usual_place="~/.cursor/projects",
    places=PLACES["cursor"],
    find=find,
    recognises=lambda record: "role" in record and "message" in record and "type" not in record,
    reader=CursorReader,
    is_dated=False,
)
