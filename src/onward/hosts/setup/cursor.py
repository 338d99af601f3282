"""The set-up and hooks of Cursor, which are known from its documentation and its SDK."""

import os

from onward.hosts import spec
from onward.hosts.spec import ConfigPath

MUST_ANSWER = ("preToolUse",)  # or the editor refuses every call of a tool


def _reply(event: str, meaning: str, text: str) -> dict[str, object]:
    if meaning == spec.STOP:
        return {"followup_message": text}
    if meaning == spec.DECLINE:  # its runtime gives the agent the first, though its docs say not
        return {"permission": "deny", "user_message": text, "agent_message": text}
    if meaning == spec.PROMPT:
        return {"additional_context": text, "continue": True}
    return {"additional_context": text}


def _entry(event: str, meaning: str) -> dict[str, object]:
    otherwise = spec.ANSWER_NOTHING if event in MUST_ANSWER else "true"
    entry = {"command": spec.hook_command("cursor", event, otherwise), "timeout": 10}
    if meaning == spec.STOP:
        entry["loop_limit"] = 1
    return entry


HOST = spec.Host(
    sampled="a real database of the editor, and a real transcript",
    marks=[".cursor", "~/.cursor", *spec.editor_folders("Cursor")],
    programs=["cursor-agent", "agent"],
    server=spec.McpConfig(file=ConfigPath(".cursor/mcp.json", "~/.cursor/mcp.json")),
    hooks=spec.Hooks(
        file=ConfigPath(".cursor/hooks.json", "~/.cursor/hooks.json"),
        events={
            "sessionStart": spec.START,
            "beforeSubmitPrompt": spec.PROMPT,
            "preToolUse": spec.BEFORE,
            "postToolUse": spec.TOOL,
            "postToolUseFailure": spec.TOOL,  # which a command that fails is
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
        must_answer=MUST_ANSWER,
        required={"version": 1},
        is_caller=lambda payload: "cursor_version" in payload or "CURSOR_VERSION" in os.environ,
    ),
    launch=[],
)
