"""The hosts that Onward knows. Each one's description is loaded when it is asked for."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from onward.hosts.spec import Host, TranscriptFormat

TERMINAL = "terminal"  # the one conversation of everybody whose host is not known

# Name: title, module, and the variables in the agent's shell that hold its conversation's id. One
# ending in "?" shows only which host it is. An agent started by another inherits its variables,
# so the hosts that are more often started that way come first.
HOSTS = {
    "codex": ("Codex", "codex", "CODEX_SESSION_ID CODEX_THREAD_ID"),
    "kilo": ("Kilo", "kilo", "ONWARD_KILO_SESSION KILO?"),  # it sets OPENCODE too
    "opencode": ("OpenCode", "opencode", "OPENCODE_SESSION_ID ONWARD_OPENCODE_SESSION OPENCODE?"),
    "qwen-code": ("Qwen Code", "qwen_code", "QWEN_CODE_SESSION_ID QWEN_CODE?"),
    "gemini-cli": ("Gemini CLI", "gemini_cli", "GEMINI_CLI?"),
    "copilot": ("GitHub Copilot", "copilot", "COPILOT_AGENT_SESSION_ID COPILOT_CLI?"),
    "claude-code": ("Claude Code", "claude_code", "CLAUDE_CODE_SESSION_ID"),
    "cursor": ("Cursor", "cursor", "CURSOR_CONVERSATION_ID CURSOR_AGENT?"),
    "claude-apps": ("Claude apps", "others.CLAUDE_APPS", ""),
    "kiro": ("Kiro", "others.KIRO", ""),
    "goose": ("Goose", "others.GOOSE", ""),
    "amp": ("Amp", "others.AMP", ""),
    "roo-code": ("Roo Code", "others.ROO_CODE", ""),
    "junie": ("JetBrains Junie", "others.JUNIE", ""),
    "factory-droid": ("Factory Droid", "factory_droid", "ONWARD_DROID_SESSION"),
    "devin": ("Devin", "others.DEVIN", ""),
    "mistral-vibe": ("Mistral Vibe", "mistral_vibe", "VIBE_APP_SERVER_BIN?"),
    "openhands": ("OpenHands", "openhands", ""),
    "letta": ("Letta", "letta", "LETTA_CONVERSATION_ID?"),
}


def load(name: str) -> Host:
    module, _, attribute = HOSTS[name][1].partition(".")
    host: Host = getattr(__import__(f"onward.hosts.{module}", fromlist=["*"]), attribute or "HOST")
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
    form = load(name).transcripts
    assert form
    return form


def readers() -> Iterator[tuple[str, TranscriptFormat]]:
    """Load every host's reader."""
    return ((name, transcript_format(name)) for name in with_transcripts())


def current_conversation() -> str:
    """`host:id` for the conversation whose shell this is; the id is empty if the host hides it."""
    for name, (_, _, variables) in HOSTS.items():
        for variable in variables.split():
            if value := os.environ.get(variable.removesuffix("?")):
                return f"{name}:{'' if variable.endswith('?') else value}"
    return TERMINAL


def title(conversation: str) -> str:
    """The name, for people, of a host or of the host of a `host:id`."""
    return HOSTS.get(conversation.partition(":")[0], ("",))[0]
