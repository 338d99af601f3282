"""The set-up and hooks of Codex, whose hooks are modelled on Claude Code's."""

import os

from onward.hosts import spec
from onward.hosts.setup import claude_code
from onward.hosts.spec import ConfigPath

HOME = "{CODEX_HOME:~/.codex}"
TRUST_STEP = (
    "start `codex` here, trust the project, and accept the hooks that it asks you to review"
)


def _settings(path: str) -> dict[str, object]:
    import tomllib

    try:
        with open(path, "rb") as file:
            return tomllib.load(file)
    except (OSError, ValueError):
        return {}


def _fallbacks(root: str) -> list[str]:
    """Return the files that it has been set to read where there is no AGENTS.md."""
    for path in (os.path.join(root, ".codex", "config.toml"), spec.expand(f"{HOME}/config.toml")):
        if isinstance(names := _settings(path).get("project_doc_fallback_filenames"), list):
            return [name for name in map(str, names) if os.path.basename(name) == name]
    return []


def _obstacle(hooks_file: str) -> str:
    """Say why the hooks will not run. Codex 0.177 skips untrusted ones, and `exec` is silent."""
    settings = _settings(spec.expand(f"{HOME}/config.toml"))
    tables = {key: value for key, value in settings.items() if isinstance(value, dict)}
    if tables.get("features", {}).get("hooks") is False:
        return "its config.toml turns hooks off: remove `hooks = false` under [features]"
    trusted = tables.get("hooks", {}).get("state", {})
    if not any(key.startswith(f"{hooks_file}:session_start:") for key in trusted):
        return f"its hooks are not trusted yet: {TRUST_STEP}"
    return ""


HOST = spec.Host(
    tried="0.177.3",
    marks=[".codex", HOME],
    programs=["codex"],
    instructions=["AGENTS.override.md", "AGENTS.md"],
    fallbacks=_fallbacks,
    user_instructions=[f"{HOME}/AGENTS.override.md", f"{HOME}/AGENTS.md"],
    server=spec.McpConfig(
        file=ConfigPath(".codex/config.toml", f"{HOME}/config.toml"),
        key="mcp_servers",
        entry={**spec.STDIO_SERVER, "default_tools_approval_mode": "approve"},
    ),
    # The user's trust is in these very entries, so they must stay the same from release to release.
    hooks=spec.Hooks(
        file=ConfigPath(".codex/hooks.json", f"{HOME}/hooks.json"),
        events=claude_code.EVENTS | {"Interrupt": spec.ABORT},
        reply=spec.claude_style_reply,
        entry=lambda event, meaning: spec.claude_style_entry("codex", meaning, claude_code.TOOLS),
        renames={"turn_id": "prompt_id"},
        needs_trust=True,
        uses_login_shell=True,
        warns_before=True,
        marks_headless=True,
        is_caller=lambda payload: "rollout-" in str(payload.get("transcript_path")),
    ),
    launch=[],
    hides_skills=True,
    afterwards=TRUST_STEP,
    obstacle=_obstacle,
    mcp_conversation=lambda meta: str(meta.get("sessionId") or meta.get("threadId") or ""),
)
