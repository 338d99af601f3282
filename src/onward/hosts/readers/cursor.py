"""Read Cursor's transcripts, in `~/.cursor/projects/<slug>/agent-transcripts/`.

They hold neither times nor tool results. The format is known only from documentation and one public
transcript.
"""

import os
import re
from collections.abc import Collection, Iterator, Sequence

from onward.base import fs
from onward.hosts import events, message_text
from onward.hosts.events import Call, End, Event, Result
from onward.hosts.readers.transcript_format import Reader, Source, TranscriptFormat
from onward.model import Json

ENDINGS = {"success": events.FINISHED, "aborted": events.INTERRUPTED}
# What its Build button sends, below the plan's name or whatever the user had typed.
PLAN_APPROVAL = "Implement the plan as specified, it is attached for your reference."
# How Cursor wakes its agent when a background command or a subagent has ended.
HOST_TEXTS = (
    "Briefly inform the user about the task result",
    "Perform any necessary follow-up actions in response to",
)


def find(projects: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[Source]:
    """Yield the conversations that began right at a root, since no record names its folder."""
    roots_by_slug = {_folded(root): root for root in roots if root}
    for slug in fs.names_in(projects):
        root = roots_by_slug.get(_folded(slug))
        if not root:
            continue
        folder = os.path.join(projects, slug, "agent-transcripts")
        for name in fs.names_in(folder):
            if name.endswith(".jsonl"):  # the CLI's
                yield Source(os.path.join(folder, name), name.removesuffix(".jsonl"), root)
            else:  # the editor's
                yield Source(os.path.join(folder, name, f"{name}.jsonl"), name, root)


def _folded(path: str) -> str:
    return "-".join(re.findall(r"[A-Za-z0-9]+", path))


class CursorReader(Reader):
    def __init__(self) -> None:
        self.plan_name = ""

    def events(self, record: Json) -> Iterator[Event]:
        if record.get("type") == "turn_ended":
            yield End(ENDINGS.get(record["status"], events.API_ERROR))
        elif "role" not in record:
            yield events.Unknown(record.get("type"))
        elif record["role"] == "user":
            text = message_text.text_of(record["message"]["content"])
            query = re.search(r"(?s)<user_query>(.*)</user_query>", text)
            text, approval, _ = (query[1] if query else text).partition(PLAN_APPROVAL)
            if approval:
                yield events.Proposal("", is_approved=True)
            if not approval or text.strip("# \n") != self.plan_name:
                yield message_text.from_user_role(text, HOST_TEXTS, is_mid_turn=bool(approval))
        else:
            content = record["message"]["content"]
            text = message_text.text_of(content).replace(
                "[REDACTED]", ""
            )  # where its reasoning was
            yield events.AgentMessage(text, None)
            for block in content:
                if block["type"] == "tool_use":
                    yield from message_text.read_or_count(self._plan_or_call, block)

    def _plan_or_call(self, call: Json) -> Iterator[Event]:
        if call["name"] != "CreatePlan":
            yield from _call(call)
            return
        self.plan_name = str(call["input"].get("name", ""))
        yield events.Proposal(call["input"].get("plan", ""))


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
    find=find,
    recognises=lambda record: "role" in record and "message" in record and "type" not in record,
    reader=CursorReader,
    is_dated=False,
)
