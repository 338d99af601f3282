"""The set-up and hooks of Qwen Code, whose hooks are modelled on Claude Code's."""

from onward.hosts import spec
from onward.hosts.spec import ConfigPath

HOME = "{QWEN_HOME:~/.qwen}"
SETTINGS = ConfigPath(".qwen/settings.json", f"{HOME}/settings.json")
TOOLS = "^(run_shell_command|edit|write_file|notebook_edit)$"
TIMEOUT = 10_000  # older versions count in milliseconds, and 0.24 takes 1000 or more to mean that


HOST = spec.Host(
    tried="0.24.4",
    marks=[".qwen", "QWEN.md", HOME],
    programs=["qwen"],
    instructions=["QWEN.md", "AGENTS.md"],
    user_instructions=[f"{HOME}/QWEN.md"],
    server=spec.McpConfig(file=SETTINGS),
    hooks=spec.Hooks(
        file=SETTINGS,
        events={
            "SessionStart": spec.START,
            "UserPromptSubmit": spec.PROMPT,
            "PreToolUse": spec.BEFORE,
            "PostToolUse": spec.TOOL,
            "PostToolUseFailure": spec.TOOL,  # which a command that fails is
            "Stop": spec.STOP,
            "StopFailure": spec.ABORT,
            "SessionEnd": spec.CLOSE,
        },
        reply=spec.claude_style_reply,
        entry=lambda event, meaning: spec.claude_style_entry("qwen-code", meaning, TOOLS, TIMEOUT),
    ),
    launch=["-i"],
)
