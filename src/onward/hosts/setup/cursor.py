"""The set-up and hooks of Cursor, which is known only from its documentation."""

import json
import os

from onward.hosts import spec
from onward.hosts.spec import ConfigPath

# The editor refuses every call of a tool unless this hook answers.
SILENCE = {"preToolUse": {"permission": "allow"}}


def _reply(event: str, meaning: str, text: str) -> dict[str, object]:
    if meaning == spec.STOP:
        return {"followup_message": text}
    if meaning == spec.DECLINE:
        return {"permission": "deny", "agent_message": text}
    if meaning == spec.PROMPT:
        return {"additional_context": text, "continue": True}
    return {"additional_context": text}


def _entry(event: str, meaning: str) -> dict[str, object]:
    otherwise = f"echo '{json.dumps(SILENCE[event])}'" if event in SILENCE else "true"
    entry = {"command": spec.hook_command("cursor", event, otherwise), "timeout": 10}
    if meaning == spec.STOP:
        entry["loop_limit"] = 1
    return entry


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
    launch=[],
)
