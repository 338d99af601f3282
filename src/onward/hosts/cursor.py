"""Cursor, known only from documentation and one public transcript. Transcripts lie in
`~/.cursor/projects/<slug>/agent-transcripts/`, and hold neither times nor tool results."""

from __future__ import annotations

import json
import os
import re

from onward.base import fs
from onward.hosts import events, messages, spec
from onward.hosts.events import Call, End, Result
from onward.hosts.spec import ConfigPath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

    from onward.hosts.events import Event
    from onward.model import Json

ENDINGS = {"success": events.FINISHED, "aborted": events.INTERRUPTED}
# The editor refuses every call of a tool unless this hook answers.
SILENCE: dict[str, Json] = {"preToolUse": {"permission": "allow"}}


def find(projects: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[spec.Source]:
    """No record names the folder, so only a conversation begun at a root can be recognised."""
    slugs = {_folded(root): root for root in roots if root}
    for slug in fs.names_in(projects):
        folder, root = os.path.join(projects, slug, "agent-transcripts"), slugs.get(_folded(slug))
        for name in fs.names_in(folder) if root else ():
            id = name.removesuffix(".jsonl")
            parts = [name] if name != id else [id, f"{id}.jsonl"]  # the CLI's, and the editor's
            yield spec.Source(os.path.join(folder, *parts), id, root or "")


def _folded(path: str) -> str:
    return "-".join("".join(c if c.isascii() and c.isalnum() else " " for c in path).split())


class Reader(spec.Reader):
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


def _reply(event: str, meaning: str, text: str) -> Json:
    if meaning == spec.STOP:
        return {"followup_message": text}
    if meaning == spec.DECLINE:
        return {"permission": "deny", "agent_message": text}
    return {"additional_context": text} | ({"continue": True} if meaning == spec.PROMPT else {})


def _entry(event: str, meaning: str) -> Json:
    otherwise = f"echo '{json.dumps(SILENCE[event])}'" if event in SILENCE else "true"
    entry = {"command": spec.hook_command("cursor", event, otherwise), "timeout": 10}
    return entry | ({"loop_limit": 1} if meaning == spec.STOP else {})


HOST = spec.Host(
    marks=[".cursor", "~/.cursor"],
    programs=["cursor-agent", "agent"],
    server=spec.McpConfig(file=ConfigPath(".cursor/mcp.json", "~/.cursor/mcp.json")),
    hooks=spec.Hooks(
        file=ConfigPath(".cursor/hooks.json", "~/.cursor/hooks.json"),
        events={
            "sessionStart": spec.START,
            "beforeSubmitPrompt": spec.PROMPT,
            "preToolUse": spec.BEFORE,
            "postToolUse": spec.TOOL,
            "preCompact": spec.COMPACT,
            "stop": spec.STOP,
            "sessionEnd": spec.CLOSE,
        },
        reply=_reply,
        entry=_entry,
        renames={
            "conversation_id": "session_id",
            "generation_id": "prompt_id",
            "loop_count": "stop_hook_active",
        },
        silence=SILENCE,
        required={"version": 1},
        is_caller=lambda payload: "cursor_version" in payload or "CURSOR_VERSION" in os.environ,
    ),
    transcripts=spec.TranscriptFormat(
        usual_place="~/.cursor/projects",
        places=lambda: [spec.expand("~/.cursor/projects")],
        find=find,
        recognises=lambda record: "role" in record and "message" in record and "type" not in record,
        reader=Reader,
        is_dated=False,
    ),
    launch=[],
)
