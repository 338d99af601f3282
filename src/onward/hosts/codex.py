"""Codex. Its transcripts are `~/.codex/sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl[.zst]`."""

from __future__ import annotations

import os

from onward.hosts import claude_code, codex_records, spec
from onward.hosts.spec import ConfigPath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

    from onward.model import Json

HOME = "{CODEX_HOME:~/.codex}"
UUID_LENGTH = 36
TRUST_STEP = (
    "start `codex` here, trust the project, and accept the hooks that it asks you to review"
)


def find(sessions: str, roots: Sequence[str], ids: Collection[str]) -> Iterator[spec.Source]:
    """Nothing in a file's name tells its project, so every file is a candidate."""
    # An undo or a new page carries the thread on in a new file, rollout-<time>-<thread>_<part>.
    paths = sorted(_files(sessions, _archive(sessions)), key=os.path.basename)
    latest = {_ids(path)[0]: path for path in paths}
    return (spec.Source(path, id) for id, path in latest.items())


def _archive(sessions: str) -> str:
    return os.path.join(os.path.dirname(sessions), "archived_sessions")


def _files(*tops: str) -> Iterator[str]:
    for folder, _, names in (found for top in tops for found in os.walk(top)):
        yield from (f"{folder}{os.sep}{n}" for n in names if n.endswith((".jsonl", ".jsonl.zst")))


def _ids(path: str) -> list[str]:
    name = path.rpartition(os.sep)[2].partition(".")[0]
    return [part[-UUID_LENGTH:] for part in name.split("_")]


def base(path: str, first: Json) -> tuple[str, int, bool] | None:
    """Neither a fork nor an undo copies the history: each names the file that holds it."""
    if not (history := first.get("payload", {}).get("history_base")):
        return None
    home = path.rpartition(f"sessions{os.sep}")[0].removesuffix("archived_")
    sessions = f"{home}sessions" if home else spec.expand(f"{HOME}/sessions")
    files = (
        each for each in _files(os.path.dirname(path), sessions, _archive(sessions)) if each != path
    )
    found = next((each for each in files if _ids(each)[-1] == history["thread_id"]), "")
    is_undo = _ids(found)[0] == first["payload"]["id"]
    return (found, int(history["end_byte_offset"]), is_undo) if found else None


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
    tried="0.177.3",
    marks=[".codex", HOME],
    programs=["codex"],
    instructions=["AGENTS.override.md", "AGENTS.md"],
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
        reply=claude_code.reply,
        entry=lambda event, meaning: claude_code.entry(meaning, "codex"),
        renames={"turn_id": "prompt_id"},
        warns_before=True,
        is_caller=lambda payload: "rollout-" in str(payload.get("transcript_path")),
    ),
    transcripts=spec.TranscriptFormat(
        usual_place="~/.codex/sessions",
        places=lambda: spec.homes(f"{HOME}/sessions"),
        find=find,
        recognises=codex_records.recognises,
        reader=codex_records.Reader,
        base=base,
    ),
    launch=[],
    hides_skills=True,
    afterwards=TRUST_STEP,
    obstacle=_obstacle,
    mcp_conversation=lambda meta: str(meta.get("sessionId") or meta.get("threadId") or ""),
)
