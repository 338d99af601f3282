"""The set-up and hooks of GitHub Copilot: its CLI, and VS Code, which reads the same hooks."""

import os

from onward.hosts import spec
from onward.hosts.spec import ConfigPath

HOME = "{COPILOT_HOME:~/.copilot}"
VS_CODE = spec.editor_folders(*spec.VS_CODES)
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


def _servers_of_vs_code() -> list[spec.McpConfig]:
    installed = [folder for folder in VS_CODE if os.path.isdir(spec.expand(folder))]
    files = [ConfigPath(".vscode/mcp.json"), *(ConfigPath(user=f"{f}/mcp.json") for f in installed)]
    entry = {"type": "stdio", **spec.STDIO_SERVER}
    return [spec.McpConfig(file=file, key="servers", entry=entry) for file in files]


def _is_caller(payload: dict[str, object]) -> bool:
    is_in_vs_code = "github.copilot-chat" in str(payload.get("transcript_path")).lower()
    return is_in_vs_code or "COPILOT_CLI" in os.environ


HOST = spec.Host(
    tried="the CLI, 1.0.102",
    sampled="VS Code: two real chats",
    marks=[
        ".github/copilot-instructions.md",
        HOME,
        *(f"{folder}/globalStorage/github.copilot-chat" for folder in VS_CODE),
    ],
    programs=["copilot"],
    server=spec.McpConfig(
        file=ConfigPath(".github/mcp.json", f"{HOME}/mcp-config.json"),
        entry={"type": "stdio", **spec.STDIO_SERVER, "tools": ["*"]},
    ),
    more_servers=_servers_of_vs_code,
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
        is_caller=_is_caller,
    ),
    launch=["-i"],
    afterwards="trust this folder when Copilot asks",
    obstacle=_obstacle,
)
