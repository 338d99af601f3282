"""The set-up and hooks of OpenCode. It has no command hooks, so a small plugin calls Onward."""

from onward.hosts import spec
from onward.hosts.spec import ConfigPath

CONFIG = "{XDG_CONFIG_HOME:~/.config}/opencode"
INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "AGENTS.md")  # a new AGENTS.md would hide CLAUDE.md


def hooks(file: ConfigPath) -> spec.Hooks:
    meanings = (spec.START, spec.PROMPT, spec.BEFORE, spec.TOOL, spec.STOP)
    return spec.Hooks(
        file=file,
        events={meaning: meaning for meaning in meanings},
        reply=spec.plugin_reply,
        warns_before=True,
        plugin="opencode.js",
    )


def server(file: ConfigPath) -> spec.McpConfig:
    entry = {"type": "local", "command": ["onward", "mcp"], "enabled": True}
    return spec.McpConfig(file=file, key="mcp", entry=entry)


HOST = spec.Host(
    tried="1.19.5 and 2.2.5",
    marks=[".opencode", "opencode.json", "opencode.jsonc", CONFIG],
    programs=["opencode"],
    instructions=INSTRUCTIONS,
    user_instructions=[f"{CONFIG}/AGENTS.md", "~/.claude/CLAUDE.md", f"{CONFIG}/AGENTS.md"],
    server=server(ConfigPath("opencode.json", f"{CONFIG}/opencode.json")),
    hooks=hooks(ConfigPath(".opencode/plugins/onward.js", f"{CONFIG}/plugins/onward.js")),
    launch=["--prompt"],
)
