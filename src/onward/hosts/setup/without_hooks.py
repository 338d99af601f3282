"""Hosts that get the skill and the MCP server, but no hooks. None of them was ever run."""

import sys

from onward.base import fs
from onward.hosts.spec import SHARED_SKILLS, ConfigPath, Host, McpConfig, expand


def _in_project_and_home(path: str) -> ConfigPath:
    return ConfigPath(path, f"~/{path}")


_DESKTOP = (
    "~/Library/Application Support/Claude"
    if sys.platform == "darwin"
    else "{APPDATA:~/AppData/Roaming}/Claude"
)
_PACKAGES = "{LOCALAPPDATA:~/AppData/Local}/Packages"


def _desktop_server(folder: str) -> McpConfig:
    return McpConfig(file=ConfigPath(user=f"{folder}/claude_desktop_config.json"))


def _packaged_folders() -> list[str]:
    """Return where the app's Windows package finds its config, in place of the usual folder."""
    names = [name for name in fs.names_in(expand(_PACKAGES)) if name.startswith("Claude_")]
    return [f"{_PACKAGES}/{name}/LocalCache/Roaming/Claude" for name in names]


CLAUDE_APPS = Host(
    marks=[_DESKTOP, f"{_PACKAGES}/Claude_*"],
    skills=ConfigPath(),
    instructions=(),
    server=_desktop_server(_DESKTOP) if sys.platform in ("darwin", "win32") else None,
    more_servers=lambda: list(map(_desktop_server, _packaged_folders())),
    afterwards="run `onward skill --zip onward.zip`, and upload it under Customize > Skills",
)
KIRO = Host(
    marks=[".kiro", "~/.kiro"],
    skills=_in_project_and_home(".kiro/skills"),
    server=McpConfig(file=_in_project_and_home(".kiro/settings/mcp.json")),
)
GOOSE = Host(
    marks=[".goosehints", "~/.config/goose"],
    instructions=[".goosehints"],
    server=McpConfig(file=_in_project_and_home(".agents/plugins/onward/.mcp.json")),  # from 1.39
)
AMP = Host(
    marks=[".amp", "~/.config/amp"],
    skills=ConfigPath(SHARED_SKILLS, "~/.config/agents/skills"),
    instructions=["AGENTS.md", "AGENT.md", "CLAUDE.md", "AGENTS.md"],
    server=McpConfig(
        file=ConfigPath(".amp/settings.json", "~/.config/amp/settings.json"), key="amp.mcpServers"
    ),
)
ROO_CODE = Host(
    marks=[".roo", ".roorules", "~/.roo"],
    skills=_in_project_and_home(".roo/skills"),
    instructions=[".roo/rules/", ".roorules", ".clinerules", ".roo/rules/"],
    server=McpConfig(file=ConfigPath(".roo/mcp.json")),
)
JUNIE = Host(
    marks=[".junie", "~/.junie"],
    skills=_in_project_and_home(".junie/skills"),
    instructions=[
        ".junie/AGENTS.md",
        "AGENTS.md",
        ".junie/guidelines.md",
        ".junie/guidelines/",
        "AGENTS.md",
    ],
    server=McpConfig(file=_in_project_and_home(".junie/mcp/mcp.json")),
)
DEVIN = Host(
    marks=[".devin", "~/.config/devin", "~/.codeium/windsurf"],
    skills=ConfigPath(".devin/skills", "~/.config/devin/skills"),
    server=McpConfig(file=ConfigPath(".devin/mcp_config.json", "~/.config/devin/mcp_config.json")),
)
