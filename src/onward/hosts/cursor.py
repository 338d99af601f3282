"""Cursor, known only from documentation and one public transcript. Transcripts lie in
`~/.cursor/projects/<slug>/agent-transcripts/`, and hold neither times nor tool results."""

from __future__ import annotations

import os
import re

from onward import fs
from onward.hosts import messages, spec
from onward.hosts.spec import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

    from onward.hosts.recorder import Recorder
    from onward.model import Json

ENDINGS = {"success": spec.FINISHED, "aborted": spec.INTERRUPTED}


def find(root: str, ids: Collection[str]) -> Iterator[spec.Source]:
    """No record names the folder, so only a conversation begun at the root can be recognised."""
    slug = "".join(c if c.isascii() and c.isalnum() else "-" for c in root.lstrip("/"))
    folder = spec.expand(f"~/.cursor/projects/{slug}/agent-transcripts")
    for name in fs.names_in(folder):
        id = name.removesuffix(".jsonl")
        parts = [name] if name != id else [id, f"{id}.jsonl"]  # the CLI's place, and the editor's
        yield spec.Source(os.path.join(folder, *parts), id, root)


def feed(record: Json, log: Recorder) -> None:
    log.memo["undated"] = True
    if record.get("type") == "turn_ended":
        log.end(ENDINGS.get(record["status"], spec.API_ERROR))
        return
    content = record["message"]["content"]
    text = messages.text_of(content)
    if record["role"] == "user":
        query = re.search(r"(?s)<user_query>(.*)</user_query>", text)
        log.prompt(query[1] if query else messages.without_host_elements(text))
        return
    log.say(text := text.replace("[REDACTED]", ""))  # where its reasoning was
    calls = [block for block in content if block["type"] == "tool_use"]
    log.end(spec.CUT_OFF if calls else messages.ending_after_words(text))
    for call in calls:
        log.take(call, _call)


def _call(call: Json, log: Recorder) -> None:
    arguments = call["input"]
    if call["name"] == "Shell":
        log.ran(arguments["command"], None, "", arguments.get("working_directory", ""))
    elif call["name"] in ("Write", "StrReplace", "Delete"):
        log.edit(arguments["path"])


def _reply(event: str, meaning: str, text: str) -> Json:
    if meaning == spec.STOP:
        return {"followup_message": text}
    if meaning == spec.DECLINE:
        return {"permission": "deny", "agent_message": text}
    return {"additional_context": text} | ({"continue": True} if meaning == spec.PROMPT else {})


def _entry(event: str, meaning: str) -> Json:
    entry = {"command": spec.hook_command("cursor", event), "timeout": 10}
    return entry | ({"loop_limit": 1} if meaning == spec.STOP else {})


HOST = spec.Host(
    marks=[".cursor", "~/.cursor"],
    programs=["cursor-agent", "agent"],
    skills=Place(spec.SHARED_SKILLS, f"~/{spec.SHARED_SKILLS}"),
    server=spec.Server(Place(".cursor/mcp.json", "~/.cursor/mcp.json")),
    hooks=spec.Hooks(
        file=Place(".cursor/hooks.json", "~/.cursor/hooks.json"),
        events={
            "sessionStart": spec.START,
            "beforeSubmitPrompt": spec.PROMPT,
            "preToolUse": spec.BEFORE,
            "postToolUse": spec.TOOL,
            "preCompact": spec.COMPACT,
            "stop": spec.STOP,
        },
        reply=_reply,
        entry=_entry,
        required={"version": 1},
        is_caller=lambda payload: "cursor_version" in payload or "CURSOR_VERSION" in os.environ,
    ),
    transcripts=spec.Transcripts(
        find=find,
        recognises=lambda record: "role" in record and "message" in record and "type" not in record,
        feed=feed,
    ),
    launch=[],
)
