"""Hosts that get the skill and the MCP server, but no hooks. All only read about, never run."""

import sys

from onward.hosts.spec import SHARED_SKILLS, Host, Place, Server


def _both(path: str) -> Place:
    return Place(path, f"~/{path}")


_DESKTOP = (
    "~/Library/Application Support/Claude"
    if sys.platform == "darwin"
    else "{APPDATA:~/AppData/Roaming}/Claude"
)
CLAUDE_APPS = Host(
    marks=[_DESKTOP],
    skills=Place(),
    instructions=(),
    server=Server(file=Place(user=f"{_DESKTOP}/claude_desktop_config.json"), on_path=False)
    if sys.platform in ("darwin", "win32")
    else None,
    afterwards="run `onward skill --zip onward.zip`, and upload it under Customize > Skills",
)
KIRO = Host(
    marks=[".kiro", "~/.kiro"],
    skills=_both(".kiro/skills"),
    server=Server(file=_both(".kiro/settings/mcp.json")),
)
GOOSE = Host(
    marks=[".goosehints", "~/.config/goose"],
    instructions=[".goosehints"],
    server=Server(file=_both(".agents/plugins/onward/.mcp.json")),  # from version 1.39
)
AMP = Host(
    marks=[".amp", "~/.config/amp"],
    skills=Place(SHARED_SKILLS, "~/.config/agents/skills"),
    server=Server(
        file=Place(".amp/settings.json", "~/.config/amp/settings.json"), key="amp.mcpServers"
    ),
)
ROO_CODE = Host(
    marks=[".roo", "~/.roo"],
    skills=_both(".roo/skills"),
    instructions=[".roo/rules/onward.md"],
    server=Server(file=Place(".roo/mcp.json")),
)
JUNIE = Host(
    marks=[".junie", "~/.junie"],
    skills=_both(".junie/skills"),
    instructions=[".junie/AGENTS.md", "AGENTS.md", ".junie/guidelines.md", "AGENTS.md"],
    server=Server(file=_both(".junie/mcp/mcp.json")),
)
DEVIN = Host(
    marks=[".devin", "~/.config/devin", "~/.codeium/windsurf"],
    skills=Place(".devin/skills", "~/.config/devin/skills"),
    server=Server(file=Place(".devin/mcp_config.json", "~/.config/devin/mcp_config.json")),
)
