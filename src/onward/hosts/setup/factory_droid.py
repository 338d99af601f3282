"""The set-up and hooks of Factory Droid."""

import os
import re

from onward.base import fs
from onward.hosts import spec
from onward.hosts.spec import ConfigPath

HOME = "{FACTORY_HOME_OVERRIDE:~}/.factory"
TOOLS = "Execute|Create|Edit|MultiEdit|ApplyPatch"
EVENTS = {
    "SessionStart": spec.START,
    "UserPromptSubmit": spec.PROMPT,
    "PreToolUse": spec.BEFORE,
    "PostToolUse": spec.TOOL,
    "PreCompact": spec.COMPACT,
    "Stop": spec.STOP,
    "SessionEnd": spec.CLOSE,
}


def _tell_shell(id: str) -> None:
    """Export the conversation's id to the agent's shell, which Droid 0.215 does not do itself."""
    if (path := os.environ.get("CLAUDE_ENV_FILE")) and re.fullmatch(r"[\w-]+", id):
        with open(path, "a", encoding="utf-8") as file:
            file.write(f"\nexport ONWARD_DROID_SESSION={id}\n")


def _obstacle(settings: str) -> str:
    """Say which of Onward's hooks the user's hooks.json hides.

    In Droid 0.215 that file takes the place of settings.json, event by event. Onward does not
    write to it, since that would silence the user's hooks in settings.json.
    """
    path = os.path.join(os.path.dirname(settings), "hooks.json")
    theirs = fs.read_json(path)
    hidden = [name for name in EVENTS if name in theirs and "onward hook" not in str(theirs[name])]
    if hidden:
        return f"{path} hides Onward's hooks for {', '.join(hidden)}: copy them from {settings}"
    return ""


HOST = spec.Host(
    tried="0.215.0",
    marks=[".factory", HOME],
    programs=["droid"],
    skills=ConfigPath(".factory/skills", f"{HOME}/skills"),
    server=spec.McpConfig(
        file=ConfigPath(".factory/mcp.json", f"{HOME}/mcp.json"),
        entry={"type": "stdio", **spec.STDIO_SERVER},
    ),
    hooks=spec.Hooks(
        file=ConfigPath(".factory/settings.json", f"{HOME}/settings.json"),
        events=EVENTS,
        reply=spec.claude_style_reply,
        entry=lambda event, meaning: spec.claude_style_entry("factory-droid", meaning, TOOLS),
        renames={"calling_session_id": "agent_id"},
        tell_shell=_tell_shell,
    ),
    launch=[],
    obstacle=_obstacle,
)
