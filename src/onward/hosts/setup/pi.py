"""The set-up and hooks of pi. It has no command hooks, so an extension calls Onward."""

from onward.hosts import spec
from onward.hosts.spec import ConfigPath

HOME = "{PI_CODING_AGENT_DIR:~/.pi/agent}"
INSTRUCTIONS = ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md", "AGENTS.md")

HOST = spec.Host(
    tried="1.11.0",
    marks=[".pi", HOME],
    programs=["pi"],
    instructions=INSTRUCTIONS,
    user_instructions=[f"{HOME}/{name}" for name in INSTRUCTIONS],
    server=spec.McpConfig(
        file=ConfigPath(".pi/mcp.json", f"{HOME}/mcp.json"),
        entry={**spec.STDIO_SERVER, "exposure": "direct"},  # or only its scripts see the tools
    ),
    hooks=spec.by_plugin("pi.js", ConfigPath(".pi/extensions", f"{HOME}/extensions")),
    launch=[],
    afterwards="trust this folder when pi asks",
)
