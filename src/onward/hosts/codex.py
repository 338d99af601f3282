"""Codex. Its transcripts are `~/.codex/sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl[.zst]`."""

from __future__ import annotations

import os

from onward.hosts import claude_code, codex_records, spec
from onward.hosts.spec import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

HOME = "{CODEX_HOME:~/.codex}"
UUID_LENGTH = 36
TRUST_STEP = (
    "start `codex` here, trust the project, and accept the hooks that it asks you to review"
)


def find(root: str, ids: Collection[str]) -> Iterator[spec.Source]:
    """Nothing in a file's name tells its project, so every file is a candidate."""
    for folder, _, names in os.walk(spec.expand(f"{HOME}/sessions")):
        for name in names:
            if name.endswith((".jsonl", ".jsonl.zst")):
                yield spec.Source(f"{folder}{os.sep}{name}", name.partition(".")[0][-UUID_LENGTH:])


def _obstacle(hooks_file: str) -> str:
    """Codex runs no hook until the user has trusted it, and `codex exec` does not say so."""
    import tomllib

    try:
        with open(spec.expand(f"{HOME}/config.toml"), "rb") as file:
            settings = tomllib.load(file)
    except (OSError, ValueError):
        settings = {}
    tables = {key: value for key, value in settings.items() if isinstance(value, dict)}
    if tables.get("features", {}).get("hooks") is False:
        return "its config.toml turns hooks off: remove `hooks = false` under [features]"
    trusted = tables.get("hooks", {}).get("state", {})
    if not any(key.startswith(f"{hooks_file}:session_start:") for key in trusted):
        return f"its hooks are not trusted yet: {TRUST_STEP}"
    return ""


HOST = spec.Host(
    marks=[".codex", HOME],
    programs=["codex"],
    skills=Place(spec.SHARED_SKILLS, f"~/{spec.SHARED_SKILLS}"),
    user_instructions=f"{HOME}/AGENTS.md",
    server=spec.Server(
        Place(".codex/config.toml", f"{HOME}/config.toml"),
        "mcp_servers",
        {**spec.STDIO_SERVER, "default_tools_approval_mode": "approve"},
    ),
    # The user's trust is in these very entries, so they must stay the same from release to release.
    hooks=spec.Hooks(
        file=Place(".codex/hooks.json", f"{HOME}/hooks.json"),
        events=claude_code.EVENTS,
        reply=claude_code.reply,
        entry=lambda event, meaning: claude_code.entry(meaning, "codex"),
        warns_before=True,
        is_caller=lambda payload: "rollout-" in str(payload.get("transcript_path")),
    ),
    transcripts=spec.Transcripts(
        find=find, recognises=codex_records.recognises, feed=codex_records.feed
    ),
    launch=[],
    hides_skills=True,
    afterwards=TRUST_STEP,
    obstacle=_obstacle,
    mcp_conversation=lambda meta: str(meta.get("sessionId") or meta.get("threadId") or ""),
)
