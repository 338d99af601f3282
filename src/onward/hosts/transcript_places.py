"""Where each host keeps its transcripts.

Every `resume` looks in all these places, and loads a host's reader only if one of them exists.
"""

import os
from collections.abc import Callable
from contextlib import suppress

from onward.base import fs
from onward.hosts.spec import VS_CODES, editor_folders, expand


def _moved_and_usual(path: str) -> list[str]:
    """Expand `{VARIABLE:default}/x` twice: with the variable, and as if it were not set."""
    return [expand(path), expand("{:" + path.partition(":")[2])]


def _named_by(variable: str, *below: str) -> list[str]:
    """Return a place in the folder that the variable names, if it is set."""
    named = os.environ.get(variable)
    return [os.path.normpath(os.path.join(os.path.expanduser(named), *below))] if named else []


def _opencode_databases(program: str, variable: str) -> list[str]:
    """List the databases of OpenCode or of its fork.

    A build from another channel has opencode-<channel>.db, and the variable can name any file.
    """
    data = "{XDG_DATA_HOME:~/.local/share}/" + program
    databases = [
        os.path.join(folder, name)
        for folder in _moved_and_usual(data)
        for name in fs.names_in(folder)
        if name.startswith(("opencode", program)) and name.endswith(".db")
    ]
    if named := os.environ.get(variable):
        databases.append(os.path.join(expand(data), named))
    return databases


def _qwen_code() -> list[str]:
    places = _moved_and_usual("{QWEN_HOME:~/.qwen}/projects")
    return [*_named_by("QWEN_RUNTIME_DIR", "projects"), *places]


def _mistral_vibe() -> list[str]:
    places = []
    for home in dict.fromkeys(_moved_and_usual("{VIBE_HOME:~/.vibe}")):
        places.append(os.path.join(home, "logs", "session", "unified"))
        config = fs.read_bytes(os.path.join(home, "config.toml"))
        if b"save_dir" in config:
            import tomllib

            with suppress(ValueError, LookupError, TypeError, RecursionError):
                if moved := tomllib.loads(config.decode())["session_logging"]["save_dir"]:
                    places.append(os.path.join(os.path.expanduser(moved), "unified"))
    return places


def _openhands() -> list[str]:
    places = _moved_and_usual("{OPENHANDS_PERSISTENCE_DIR:~/.openhands}/conversations")
    return [*_named_by("OPENHANDS_CONVERSATIONS_DIR"), *places]


def _copilot() -> list[str]:
    chats = [expand(f"{folder}/workspaceStorage") for folder in editor_folders(*VS_CODES)]
    return [*_moved_and_usual("{COPILOT_HOME:~/.copilot}/session-state"), *chats]


def _cursor() -> list[str]:
    databases = [f"{folder}/globalStorage/state.vscdb" for folder in editor_folders("Cursor")]
    return list(map(expand, ["~/.cursor/projects", *databases]))


def _pi() -> list[str]:
    places = _moved_and_usual("{PI_CODING_AGENT_DIR:~/.pi/agent}/sessions")
    return [*_named_by("PI_CODING_AGENT_SESSION_DIR"), *places]


def _cline() -> list[str]:
    places = _moved_and_usual("{CLINE_DIR:~/.cline}/data/sessions")
    return [*_named_by("CLINE_SESSION_DATA_DIR"), *_named_by("CLINE_DATA_DIR", "sessions"), *places]


def _letta() -> list[str]:
    places = _moved_and_usual("{LETTA_CONFIG_DIR:~/.letta}/lc-local-backend/conversations")
    return [*_named_by("LETTA_LOCAL_BACKEND_DIR", "conversations"), *places]


# A host that is listed here has a module in `readers/`, named like its module in `setup/`.
PLACES: dict[str, Callable[[], list[str]]] = {
    "codex": lambda: _moved_and_usual("{CODEX_HOME:~/.codex}/sessions"),
    "kilo": lambda: _opencode_databases("kilo", "KILO_DB"),
    "opencode": lambda: _opencode_databases("opencode", "OPENCODE_DB"),
    "qwen-code": _qwen_code,
    "gemini-cli": lambda: _moved_and_usual("{GEMINI_CLI_HOME:~}/.gemini/tmp"),
    "copilot": _copilot,
    "claude-code": lambda: _moved_and_usual("{CLAUDE_CONFIG_DIR:~/.claude}/projects"),
    "cursor": _cursor,
    "factory-droid": lambda: _moved_and_usual("{FACTORY_HOME_OVERRIDE:~}/.factory/sessions"),
    "mistral-vibe": _mistral_vibe,
    "openhands": _openhands,
    "letta": _letta,
    "antigravity": lambda: [expand("~/.gemini/antigravity-cli/brain")],
    "pi": _pi,
    "cline": _cline,
}
