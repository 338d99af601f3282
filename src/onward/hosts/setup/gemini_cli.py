"""The set-up and hooks of Gemini CLI."""

from onward.hosts import spec
from onward.hosts.spec import ConfigPath

HOME = "{GEMINI_CLI_HOME:~}/.gemini"
SETTINGS = ConfigPath(".gemini/settings.json", f"{HOME}/settings.json")


def _reply(event: str, meaning: str, text: str) -> dict[str, object]:
    if meaning in (spec.STOP, spec.DECLINE):
        return {"decision": "deny", "reason": text}
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _entry(event: str, meaning: str) -> dict[str, object]:
    command = spec.hook_command("gemini-cli", event)
    hook = {"name": "onward", "type": "command", "command": command, "timeout": 10_000}  # ms
    return {"hooks": [hook]}


def _obstacle(hooks_file: str) -> str:
    return spec.turned_off([hooks_file, spec.expand(SETTINGS.user)], "hooksConfig.enabled", False)


HOST = spec.Host(
    tried="0.72.0",
    marks=[".gemini", f"{HOME}/projects.json"],  # ~/.gemini alone may be Antigravity's
    programs=["gemini"],
    instructions=["GEMINI.md"],
    user_instructions=[f"{HOME}/GEMINI.md"],
    server=spec.McpConfig(file=SETTINGS),
    hooks=spec.Hooks(
        file=SETTINGS,
        events={
            "SessionStart": spec.START,
            "BeforeAgent": spec.PROMPT,
            "BeforeTool": spec.BEFORE,
            "AfterTool": spec.TOOL,
            "AfterAgent": spec.STOP,
            "SessionEnd": spec.CLOSE,
        },
        reply=_reply,
        entry=_entry,
        compaction_mark=b'"removeIds":',
    ),
    launch=["-i"],
    afterwards="trust this folder when Gemini CLI asks",
    obstacle=_obstacle,
)
