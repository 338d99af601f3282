"""The set-up and hooks of Cline."""

from onward.hosts import spec
from onward.hosts.spec import ConfigPath

HOME = "{CLINE_DIR:~/.cline}"

HOST = spec.Host(
    tried="the CLI, 3.0.76",
    marks=[".cline", ".clinerules", HOME],
    programs=["cline"],
    user_instructions=["~/.agents/AGENTS.md"],
    server=spec.McpConfig(file=ConfigPath(user=f"{HOME}/data/settings/cline_mcp_settings.json")),
    hooks=spec.by_plugin("cline.js", ConfigPath(".cline/plugins", f"{HOME}/plugins")),
    hides_skills=True,
    launch=["--tui"],  # without it, a first message runs with every tool approved
)
