"""Hosts that get the skill and the MCP server, but no hooks. None of them was ever run."""

import sys

from onward.hosts.spec import SHARED_SKILLS, ConfigPath, Host, McpConfig


def _in_project_and_home(path: str) -> ConfigPath:
    return ConfigPath(path, f"~/{path}")


_DESKTOP = (
    "~/Library/Application Support/Claude"
    if sys.platform == "darwin"
    else "{APPDATA:~/AppData/Roaming}/Claude"
)
_DESKTOP_SERVER = McpConfig(
    file=ConfigPath(user=f"{_DESKTOP}/claude_desktop_config.json"), on_path=False
)
CLAUDE_APPS = Host(
    marks=[_DESKTOP],
    skills=ConfigPath(),
    instructions=(),
    server=_DESKTOP_SERVER if sys.platform in ("darwin", "win32") else None,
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
    server=McpConfig(
        file=ConfigPath(".amp/settings.json", "~/.config/amp/settings.json"), key="amp.mcpServers"
    ),
)
ROO_CODE = Host(
    marks=[".roo", "~/.roo"],
    skills=_in_project_and_home(".roo/skills"),
    instructions=[".roo/rules/onward.md"],
    server=McpConfig(file=ConfigPath(".roo/mcp.json")),
)
JUNIE = Host(
    marks=[".junie", "~/.junie"],
    skills=_in_project_and_home(".junie/skills"),
    instructions=[".junie/AGENTS.md", "AGENTS.md", ".junie/guidelines.md", "AGENTS.md"],
    server=McpConfig(file=_in_project_and_home(".junie/mcp/mcp.json")),
)
DEVIN = Host(
    marks=[".devin", "~/.config/devin", "~/.codeium/windsurf"],
    skills=ConfigPath(".devin/skills", "~/.config/devin/skills"),
    server=McpConfig(file=ConfigPath(".devin/mcp_config.json", "~/.config/devin/mcp_config.json")),
)
