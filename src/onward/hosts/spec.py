"""The terms in which a host's set-up and hooks are described.

Every hook loads this file, so it imports no `typing`, and has plain classes for NamedTuples.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import dataclass_transform

    from onward.model import Json
else:
    dataclass_transform = lambda **_: lambda kind: kind  # noqa: E731


# What a hook's event means, whatever the host calls it.
START, PROMPT, BEFORE, TOOL = "start", "prompt", "before", "tool"  # the last two: around a tool
STOP, COMPACT, CLOSE = "stop", "compact", "close"
ABORT = "abort"  # in place of STOP, after a usage limit, an error or an interrupt
DECLINE = "decline"  # in place of BEFORE, for a reply that keeps the tool from running

# Begins all that Onward says to an agent, which some hosts replay as a prompt.
OWN_MARK = "[Onward]"
TRIAL = "ONWARD_TRIAL"  # a variable by which `doctor` asks a hook only to answer with this word
ANSWER_NOTHING = "echo '{}'"
STDIO_SERVER = {"command": "onward", "args": ["mcp"]}
VS_CODES = ("Code", "Code - Insiders", "VSCodium")
SHARED_SKILLS = ".agents/skills"


def expand(path: str) -> str:
    """Resolve `~/x`, or `{VARIABLE:~/default}/x` for a folder that the variable moves."""
    if path.startswith("{"):
        choice, _, rest = path[1:].partition("}")
        variable, _, default = choice.partition(":")
        path = (os.environ.get(variable) or default) + rest
    return os.path.normpath(os.path.expanduser(path))


def editor_folders(*apps: str) -> list[str]:
    """Return where VS Code, or an editor made from it, keeps the user's state."""
    base = {"darwin": "~/Library/Application Support", "win32": "{APPDATA:~/AppData/Roaming}"}
    return [f"{base.get(sys.platform, '{XDG_CONFIG_HOME:~/.config}')}/{app}/User" for app in apps]


def hook_command(host: str, event: str = "", otherwise: str = "true") -> str:
    """Return the shell command of a hook. It succeeds even where Onward is not installed.

    Some hosts block the user if a hook's program is missing, as it may be for a teammate.
    """
    command = f"onward hook {host} {event}".rstrip()
    if os.name == "nt":  # for PowerShell, cmd and Git Bash alike; cmd passes the end on as words
        return f"{command} ; exit 0"
    return f"{command} 2>/dev/null || {otherwise}"


def claude_style_reply(event: str, meaning: str, text: str) -> Json:
    """Build a hook's output for Claude Code, and for the hosts that copied its hooks."""
    if meaning == STOP:
        return {"decision": "block", "reason": text}
    if meaning == DECLINE:
        denial = {"permissionDecision": "deny", "permissionDecisionReason": text}
        return {"hookSpecificOutput": {"hookEventName": event, **denial}}
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def claude_style_entry(host: str, meaning: str, tools: str, timeout: int = 10) -> Json:
    """Build an item of hooks.<event> for those hosts. `tools` matches the tools to be told of."""
    hooks = [{"type": "command", "command": hook_command(host), "timeout": timeout}]
    if meaning in (BEFORE, TOOL):
        return {"matcher": tools, "hooks": hooks}
    return {"hooks": hooks}


def by_plugin(name: str, folder: ConfigPath) -> Hooks:
    """Describe the hooks of a host in which one of Onward's JavaScript plugins calls them."""
    meanings = (START, PROMPT, BEFORE, TOOL, STOP, COMPACT, ABORT, CLOSE)
    return Hooks(
        file=ConfigPath(*(path and f"{path}/onward.js" for path in (folder.project, folder.user))),
        events={meaning: meaning for meaning in meanings},
        reply=lambda event, meaning, text: {"refusal" if meaning == DECLINE else "text": text},
        warns_before=True,
        plugin=name,
    )


def turned_off(files: Iterable[str], setting: str, off: object) -> str:
    """Say why no hook runs, if the first of these files to have the setting `a.b` has it `off`."""
    from onward.base import fs, jsonc

    for path in filter(os.path.isfile, files):
        try:
            value = jsonc.load(fs.read_text(path))
            for key in setting.split("."):
                value = value[key]
        except (ValueError, LookupError, TypeError):
            continue
        return f"{path} turns all hooks off: remove {setting}" if value == off else ""
    return ""


class ConfigPath:
    """A file or folder in a project and in the user's home; empty where the host has none."""

    def __init__(self, project: str = "", user: str = "") -> None:
        self.project, self.user = project, user


@dataclass_transform(kw_only_default=True)
class Description:
    """A stand-in for a keyword-only dataclass, whose import would slow every hook."""

    def __init__(self, **fields: object) -> None:
        vars(self).update(fields)


class Hooks(Description):
    """Where a host's hooks are registered, and how they are called and answered."""

    file: ConfigPath
    events: Mapping[str, str]  # the host's name for each event, and its meaning
    reply: Callable[[str, str, str], Json]  # (event, meaning, text) -> the hook's output
    entry: Callable[[str, str], Json] | None = None  # (event, meaning) -> an item of hooks.<event>
    plugin: str = ""  # without `entry`: the bundled file that is installed instead
    more_tools: str = ""  # a matcher that gets items of its own, so that the first ones can stay
    # (file, event) -> the keys of the item's list, if not hooks.<event>. Empty to leave it out.
    keys: Callable[[str, str], list[str]] | None = None
    greets_at: str = ""  # where no START reaches the model: the first of these stands in for it
    renames: Mapping[str, str] = {}  # the keys of its payloads, and Claude Code's for them
    must_answer: Collection[str] = ()  # the events at which nothing is said as `{}`
    needs_trust: bool = False  # a hook runs only once the user has accepted its very text
    uses_login_shell: bool = False  # for hooks and commands, so ~/.profile sets their PATH
    required: Mapping[str, object] = {}  # what else the file must hold
    is_caller: Callable[[Json], bool] | None = None  # if it also runs Claude Code's hooks
    is_headless: Callable[[], bool] | None = None  # by the hook's environment
    marks_headless: bool = False  # its transcript tells that, already at the start
    tell_shell: Callable[[str], None] | None = None  # at the start, the conversation's id
    compaction_mark: bytes = b""  # in the transcript, where no hook tells of one
    warns_before: bool = False  # what BEFORE says reaches the model, with the result


class McpConfig(Description):
    """Where the MCP server is registered."""

    file: ConfigPath
    key: str = "mcpServers"
    entry: Json = STDIO_SERVER
    listed: bool = False  # a list of entries with a name, rather than a table by name
    create: bool = True  # false where a new project file would hide the user's settings
    required: Sequence[str] = ()  # the entry's keys without which the host fails


class Host(Description):
    """How Onward is set up in a host, and how the host is started."""

    marks: Sequence[str]  # folders, in the project or the home, that show that it is in use
    tried: str = ""  # the version that the tests run
    sampled: str = ""  # the files that the tests read of what they cannot run
    programs: Sequence[str] = ()  # the first is distinctive enough to show that too
    skills: ConfigPath = ConfigPath(SHARED_SKILLS, f"~/{SHARED_SKILLS}")
    # It reads only the first of these that exists, and the last is made if none does. One that
    # ends in "/" is a folder of rules.
    instructions: Sequence[str] = ("AGENTS.md",)
    fallbacks: Callable[[str], list[str]] | None = None  # for a root: more, from its settings
    user_instructions: Sequence[str] = ()
    server: McpConfig | None = None
    more_servers: Callable[[], list[McpConfig]] | None = None  # for other builds of it
    hooks: Hooks | None = None
    # From commands to the items of permissions.allow, beside the hooks.
    allow: Callable[[Sequence[str]], list[str]] | None = None
    launch: Sequence[str] | None = None  # the arguments between the program and a first message
    hides_skills: bool = False  # its model sees a skill's name but not its description
    afterwards: str = ""  # what the user must do before the hooks run
    beyond_project: str = ""  # likewise, where only a project was set up
    obstacle: Callable[[str], str] | None = None  # from a file of hooks to why they will not run
    # From a conversation's id to whether a process still runs it, or None if that is not known.
    is_alive: Callable[[str], bool | None] | None = None
    mcp_conversation: Callable[[Json], str] | None = None  # from the _meta of an MCP call to its id
