"""The set-up and hooks of OpenCode. It has no command hooks, so a small plugin calls Onward."""

from onward.hosts import spec
from onward.hosts.spec import ConfigPath

CONFIG = "{XDG_CONFIG_HOME:~/.config}/opencode"
INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md", "AGENTS.md")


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
    hooks=spec.by_plugin("opencode.js", ConfigPath(".opencode/plugins", f"{CONFIG}/plugins")),
    launch=["--prompt"],
)
