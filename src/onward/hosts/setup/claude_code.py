"""The set-up and hooks of Claude Code."""

import os
from collections.abc import Sequence

from onward.base import fs
from onward.hosts import spec
from onward.hosts.spec import ConfigPath

HOME = "{CLAUDE_CONFIG_DIR:~/.claude}"
# Codex's apply_patch is among them, so that one plugin serves both hosts.
TOOLS = "Bash|Edit|Write|MultiEdit|NotebookEdit|apply_patch"

EVENTS = {
    "SessionStart": spec.START,
    "UserPromptSubmit": spec.PROMPT,
    "PreToolUse": spec.BEFORE,
    "PostToolUse": spec.TOOL,
    "Stop": spec.STOP,
    "SessionEnd": spec.CLOSE,
}


def _allow(commands: Sequence[str]) -> list[str]:
    return [*(f"Bash(onward {command} *)" for command in commands), "mcp__onward"]


def _mcp_conversation(meta: dict[str, object]) -> str:
    """Return the id of the calling conversation. After /clear, the server's variable is stale."""
    latest = fs.read_json(spec.expand(f"{HOME}/sessions/{os.getppid()}.json"))
    return str(latest.get("sessionId") or os.environ.get("CLAUDE_CODE_SESSION_ID", ""))


def _is_alive(id: str) -> bool | None:
    """Look for the process that Claude Code has noted for it, since a kill leaves the note."""
    from onward.base import processes

    folder = spec.expand(f"{HOME}/sessions")
    noted = (fs.read_json(os.path.join(folder, name)) for name in fs.names_in(folder))
    own = [one for one in noted if one.get("sessionId") == id and type(one.get("pid")) is int]
    if not own or not os.path.exists("/proc/self/stat"):
        return None
    return any(processes.began(one["pid"]) == str(one.get("procStart")) for one in own)


def _obstacle(hooks_file: str) -> str:
    local = hooks_file.replace("settings.json", "settings.local.json")
    files = [local, hooks_file, spec.expand(f"{HOME}/settings.json")]
    return spec.turned_off(files, "disableAllHooks", True)


HOST = spec.Host(
    tried="2.1.358",
    marks=[".claude", "CLAUDE.md", HOME],
    programs=["claude"],
    skills=ConfigPath(".claude/skills", f"{HOME}/skills"),
    instructions=["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", "CLAUDE.md"],
    user_instructions=[f"{HOME}/CLAUDE.md"],
    server=spec.McpConfig(file=ConfigPath(".mcp.json", "{CLAUDE_CONFIG_DIR:~}/.claude.json")),
    hooks=spec.Hooks(
        file=ConfigPath(".claude/settings.json", f"{HOME}/settings.json"),
        events=EVENTS | {"StopFailure": spec.ABORT},
        reply=spec.claude_style_reply,
        entry=lambda event, meaning: spec.claude_style_entry("claude-code", meaning, TOOLS),
        more_tools="PowerShell|ExitWorktree",
        warns_before=True,
        is_headless=lambda: os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk"),
    ),
    allow=_allow,
    launch=[],
    obstacle=_obstacle,
    is_alive=_is_alive,
    mcp_conversation=_mcp_conversation,
)
