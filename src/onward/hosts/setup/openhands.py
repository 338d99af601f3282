"""The set-up and hooks of OpenHands CLI."""

import os
import re

from onward.base import fs
from onward.hosts import spec
from onward.hosts.spec import ConfigPath

HOME = "{OPENHANDS_PERSISTENCE_DIR:~/.openhands}"
USER_HOOKS = "~/.openhands/hooks.json"  # which that variable does not move
# 1.16 starts no conversation if an MCP tool is named like its own, or has an argument `kind`.
RENAMED = {"finish": {"name": "onward_finish"}, "note": {"arguments": {"kind": {"name": "type"}}}}
SERVER = {**spec.STDIO_SERVER, "tools": RENAMED}


def _keys(path: str, event: str) -> list[str]:
    """Return the keys of an event's list of hooks, spelled as the user's file spells them.

    OpenHands 1.16 takes several spellings. But beside "hooks" it ignores the rest of the file, and
    it fails on an event that is spelled in two ways.
    """
    if not os.path.exists(path) and os.path.exists(spec.expand(USER_HOOKS)):
        return []  # a new file in the project would hide the user's
    config = fs.read_json(path)
    is_wrapped = "hooks" in config or not config
    by_event = config.get("hooks") if is_wrapped else config
    snake_case = re.sub(r"\B([A-Z])", r"_\1", event).lower()
    if isinstance(by_event, dict) and snake_case in by_event:
        event = snake_case
    return ["hooks", event] if is_wrapped else [event]


def _reply(event: str, meaning: str, text: str) -> dict[str, object]:
    if meaning in (spec.STOP, spec.DECLINE):
        return {"decision": "deny", "reason": text}
    return {"additionalContext": text}


def _entry(event: str, meaning: str) -> dict[str, object]:
    command = spec.hook_command("openhands", event)
    return {"hooks": [{"type": "command", "command": command, "timeout": 10}]}


HOST = spec.Host(
    tried="1.16.0",
    marks=[".openhands", HOME],
    programs=["openhands"],
    server=spec.McpConfig(
        file=ConfigPath(user=f"{HOME}/mcp.json"), entry=SERVER, required=["tools"]
    ),
    hooks=spec.Hooks(
        file=ConfigPath(".openhands/hooks.json", USER_HOOKS),
        # No SessionEnd: with any hook there, 1.16 leaves with a traceback.
        events={
            "UserPromptSubmit": spec.PROMPT,
            "PreToolUse": spec.BEFORE,
            "PostToolUse": spec.TOOL,  # only to count: the model is never given its answer
            "Stop": spec.STOP,
        },
        reply=_reply,
        entry=_entry,
        keys=_keys,
        renames={"working_dir": "cwd", "message": "prompt"},
        greets_at=spec.PROMPT,  # it drops what SessionStart says
    ),
    launch=["--task"],
    beyond_project=f"if you have a {USER_HOOKS}, add the hooks there with `onward init --user`",
)
