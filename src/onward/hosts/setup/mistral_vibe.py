"""The set-up and hooks of Mistral Vibe."""

from onward.hosts import spec
from onward.hosts.spec import ConfigPath

HOME = "{VIBE_HOME:~/.vibe}"


def _reply(event: str, meaning: str, text: str) -> dict[str, object]:
    if meaning in (spec.STOP, spec.DECLINE):
        return {"decision": "deny", "reason": text}
    return {"hook_specific_output": {"additional_context": text}}


def _entry(event: str, meaning: str) -> dict[str, object]:
    """Build a hook named after its event: of hooks that share a name, Vibe 3.0 runs only one."""
    command = spec.hook_command("mistral-vibe", event)
    return {"name": f"onward-{event}", "type": event, "command": command, "timeout": 10}


HOST = spec.Host(
    tried="3.0.2",
    marks=[".vibe", HOME],
    programs=["vibe"],
    server=spec.McpConfig(
        file=ConfigPath(".vibe/config.toml", f"{HOME}/config.toml"),
        key="mcp_servers",
        entry={"name": "onward", "transport": "stdio", **spec.STDIO_SERVER},
        listed=True,
        create=False,
    ),
    hooks=spec.Hooks(
        file=ConfigPath(".vibe/hooks.toml", f"{HOME}/hooks.toml"),
        events={"pre_tool": spec.BEFORE, "post_tool": spec.TOOL, "post_agent": spec.STOP},
        reply=_reply,
        entry=_entry,
        keys=lambda path, event: ["hooks"],
        greets_at=spec.TOOL,  # it has no hook at the start, nor at a prompt
    ),
    launch=[],
    afterwards="trust this folder when Vibe asks",
)
