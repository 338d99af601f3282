"""The set-up and hooks of GitHub Copilot CLI."""

import os

from onward.hosts import spec
from onward.hosts.spec import ConfigPath

HOME = "{COPILOT_HOME:~/.copilot}"
IN_VS_CODE = {
    spec.START: "SessionStart",
    spec.PROMPT: "UserPromptSubmit",
    spec.BEFORE: "PreToolUse",
    spec.DECLINE: "PreToolUse",
    spec.TOOL: "PostToolUse",
    spec.STOP: "Stop",
}


def _reply(event: str, meaning: str, text: str) -> dict[str, object]:
    """Say it twice: the CLI reads the top level, and VS Code reads what is nested."""
    output = {"additionalContext": text}
    if meaning == spec.STOP:
        output = {"decision": "block", "reason": text}
    elif meaning == spec.DECLINE:
        output = {"permissionDecision": "deny", "permissionDecisionReason": text}
    return output | {"hookSpecificOutput": {"hookEventName": IN_VS_CODE.get(meaning), **output}}


def _entry(event: str, meaning: str) -> dict[str, object]:
    return {
        "type": "command",
        "bash": spec.hook_command("copilot", event),
        "powershell": f"try {{ onward hook copilot {event} }} catch {{}}; exit 0",
        "timeoutSec": 10,
    }


def _obstacle(hooks_file: str) -> str:
    project = os.path.join(os.path.dirname(os.path.dirname(hooks_file)), "copilot")
    files = [
        hooks_file,
        os.path.join(project, "settings.local.json"),
        os.path.join(project, "settings.json"),
        spec.expand(f"{HOME}/settings.json"),
        spec.expand(f"{HOME}/config.json"),
    ]
    return spec.turned_off(files, "disableAllHooks", True)


HOST = spec.Host(
    tried="the CLI, 1.0.102",
    marks=[".github/copilot-instructions.md", HOME],
    programs=["copilot"],
    server=spec.McpConfig(
        file=ConfigPath(".github/mcp.json", f"{HOME}/mcp-config.json"),
        entry={"type": "stdio", **spec.STDIO_SERVER, "tools": ["*"]},
    ),
    hooks=spec.Hooks(
        file=ConfigPath(".github/hooks/onward.json", f"{HOME}/hooks/onward.json"),
        events={
            "sessionStart": spec.START,
            "userPromptSubmitted": spec.PROMPT,
            "preToolUse": spec.BEFORE,
            "postToolUse": spec.TOOL,
            "preCompact": spec.COMPACT,
            "agentStop": spec.STOP,
            "sessionEnd": spec.CLOSE,
        },
        reply=_reply,
        entry=_entry,
        renames={
            "sessionId": "session_id",
            "transcriptPath": "transcript_path",
            "toolName": "tool_name",
            "toolArgs": "tool_input",
        },
        required={"version": 1},
        is_caller=lambda payload: "COPILOT_CLI" in os.environ,
    ),
    launch=["-i"],
    afterwards="trust this folder when Copilot asks",
    obstacle=_obstacle,
)
