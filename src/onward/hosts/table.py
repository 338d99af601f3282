"""The hosts that Onward knows. A host's set-up and its reader are each loaded on demand."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import ModuleType

    from onward.hosts.readers.transcript_format import TranscriptFormat
    from onward.hosts.spec import Host

TERMINAL = "terminal"  # the one conversation of everybody whose host is not known

# Name: title, module in `setup/`, and the variables in the agent's shell that hold its
# conversation's id. One ending in "?" shows only which host it is. An agent started by another
# inherits its variables, so the hosts that are more often started that way come first.
HOSTS = {
    "codex": ("Codex", "codex", "CODEX_SESSION_ID CODEX_THREAD_ID"),
    "kilo": ("Kilo", "kilo", "ONWARD_KILO_SESSION KILO?"),  # it sets OPENCODE too
    "opencode": ("OpenCode", "opencode", "OPENCODE_SESSION_ID ONWARD_OPENCODE_SESSION OPENCODE?"),
    "qwen-code": ("Qwen Code", "qwen_code", "QWEN_CODE_SESSION_ID QWEN_CODE?"),
    "gemini-cli": ("Gemini CLI", "gemini_cli", "GEMINI_CLI?"),
    "copilot": (
        "GitHub Copilot",
        "copilot",
        "COPILOT_AGENT_SESSION_ID COPILOT_CLI? COPILOT_AGENT?",
    ),
    "claude-code": ("Claude Code", "claude_code", "CLAUDE_CODE_SESSION_ID"),
    "cursor": ("Cursor", "cursor", "CURSOR_CONVERSATION_ID CURSOR_AGENT?"),
    "claude-apps": ("Claude apps", "without_hooks.CLAUDE_APPS", ""),
    "kiro": ("Kiro", "without_hooks.KIRO", ""),
    "goose": ("Goose", "without_hooks.GOOSE", ""),
    "amp": ("Amp", "without_hooks.AMP", ""),
    "roo-code": ("Roo Code", "without_hooks.ROO_CODE", ""),
    "junie": ("JetBrains Junie", "without_hooks.JUNIE", ""),
    "factory-droid": ("Factory Droid", "factory_droid", "ONWARD_DROID_SESSION"),
    "devin": ("Devin", "without_hooks.DEVIN", ""),
    "mistral-vibe": ("Mistral Vibe", "mistral_vibe", "VIBE_APP_SERVER_BIN?"),
    "openhands": ("OpenHands", "openhands", ""),
    "letta": ("Letta", "letta", "LETTA_CONVERSATION_ID?"),
    "antigravity": ("Antigravity", "antigravity", "ANTIGRAVITY_CONVERSATION_ID"),
    "pi": ("pi", "pi", "PI_SESSION_ID PI_CODING_AGENT?"),
    "cline": ("Cline", "cline", "CLINE_CONNECTOR_CLI_LAUNCH?"),
}


def load(name: str) -> Host:
    """Load the description of a host's set-up and hooks."""
    module, _, attribute = HOSTS[name][1].partition(".")
    host: Host = getattr(_import(f"setup.{module}"), attribute or "HOST")
    return host


def with_transcripts() -> list[str]:
    """Return the names of the hosts whose transcripts can be read."""
    from onward.hosts.transcript_places import PLACES

    return list(PLACES)


def transcript_places(name: str) -> list[str]:
    """Return the folders or databases where the host keeps transcripts. They need not exist."""
    from onward.hosts.transcript_places import PLACES

    return list(dict.fromkeys(PLACES[name]()))


def transcript_format(name: str) -> TranscriptFormat:
    """Load the reader of a host that has transcripts."""
    form: TranscriptFormat = _import(f"readers.{HOSTS[name][1]}").FORMAT
    return form


def readers() -> Iterator[tuple[str, TranscriptFormat]]:
    """Load every host's reader."""
    return ((name, transcript_format(name)) for name in with_transcripts())


def current_conversation() -> str:
    """Return `host:id` of the conversation whose shell this is. A host may hide the id."""
    for name, (_, _, variables) in HOSTS.items():
        for variable in variables.split():
            if value := os.environ.get(variable.removesuffix("?")):
                return f"{name}:" if variable.endswith("?") else f"{name}:{value}"
    return TERMINAL


def title(conversation: str) -> str:
    """Return the name, for people, of a host or of the host of a `host:id`. Empty if unknown."""
    name = conversation.partition(":")[0]
    return HOSTS[name][0] if name in HOSTS else ""


def _import(module: str) -> ModuleType:
    return __import__(f"onward.hosts.{module}", fromlist=["*"])  # importlib would slow a hook
