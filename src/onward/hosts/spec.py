"""The terms in which a host is described.

A hook loads its host's module at every turn, so this file and those modules import little: no
`typing`, and plain classes where a NamedTuple would do.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
    from typing import dataclass_transform

    from onward.hosts.events import Event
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
STDIO_SERVER = {"command": "onward", "args": ["mcp"]}
SHARED_SKILLS = ".agents/skills"


def expand(path: str) -> str:
    """`~/x`, or `{VARIABLE:~/default}/x` for a folder that the variable moves."""
    if path.startswith("{"):
        choice, _, rest = path[1:].partition("}")
        variable, _, default = choice.partition(":")
        path = (os.environ.get(variable) or default) + rest
    return os.path.normpath(os.path.expanduser(path))


def homes(path: str) -> list[str]:
    """Where the variable in such a path puts it, and where it lies without."""
    return [expand(path), expand("{:" + path.partition(":")[2])]


def letters(path: str) -> str:
    """What a path shares with the folder named after it, whichever signs became dashes."""
    return "".join(filter(str.isalnum, path.encode("ascii", "ignore").decode())).lower()


def hook_command(host: str, event: str = "", otherwise: str = "true") -> str:
    """Some hosts block the user if a hook's program is missing, as it may be for a teammate."""
    command = f"onward hook {host} {event}".rstrip()
    if os.name == "nt":  # for PowerShell, cmd and Git Bash alike; cmd passes the end on as words
        return f"{command} ; exit 0"
    return f"{command} 2>/dev/null || {otherwise}"


def turned_off(files: Iterable[str], setting: str, off: object) -> str:
    """Why no hook runs, if the first of these files that has the setting `a.b` has it at `off`."""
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


class Source:
    """A transcript that may be one of this project's."""

    def __init__(self, path: str, id: str, cwd: str = "", modified: float = 0) -> None:
        self.path, self.id = path, id
        self.cwd = cwd  # if it is known without reading the transcript
        self.modified = modified  # given only for a conversation in a database, or in many files


class Reader:
    """Turns the records of one transcript into events, in their order.

    Its attributes are stored between readings, so they are small, plain JSON, and hold no secret
    that redaction would not find.
    """

    def events(self, record: Json) -> Iterable[Event]:
        raise NotImplementedError

    def is_idle(self, start: bytes) -> bool:
        """Whether a line that starts so can say nothing new, and so need not be parsed."""
        return False


@dataclass_transform(kw_only_default=True)
class Description:
    """What a dataclass would be, if a hook had the time to import it."""

    def __init__(self, **fields: object) -> None:
        vars(self).update(fields)


class TranscriptFormat(Description):
    usual_place: str  # for the manual
    places: Callable[[], Iterable[str]]  # the folders or databases that hold them
    # In one such place: those that may lie under these roots, and those with these ids.
    find: Callable[[str, Sequence[str], Collection[str]], Iterable[Source]]
    recognises: Callable[[Json], bool]  # whether only this host writes such a record
    reader: type[Reader]
    helpers: Callable[[str], list[str]] | None = None  # the files of a conversation's subagents
    beside: Callable[[str], Iterable[Event]] | None = None  # what the files beside a transcript say
    # From a path and its first record to the file that holds the history before it, how many of
    # that file's bytes count, and whether the rest was taken back.
    base: Callable[[str, Json], tuple[str, int, bool] | None] | None = None
    export: Callable[[str, str], Json] | None = None  # a conversation in a database, as one record
    owns: Callable[[str], bool] | None = None  # whether a database is this host's
    # The records of a conversation that is spread over many files, from the one that stands for it.
    assemble: Callable[[str], Iterable[Json]] | None = None
    is_dated: bool = True  # whether its records tell their time


class Hooks(Description):
    file: ConfigPath
    events: Mapping[str, str]  # the host's name for each, and what it means
    reply: Callable[[str, str, str], Json]  # from that name, its meaning and a text to the output
    entry: Callable[[str, str], Json] | None = None  # from the first two to an item of hooks.<name>
    more_tools: str = ""  # a matcher that gets items of its own, so that the first ones can stay
    plugin: str = ""  # or else the bundled file that is installed instead
    # From the file and a name to where that item's list is, if not there. Empty to leave it out.
    keys: Callable[[str, str], list[str]] | None = None
    greets_at: str = ""  # where no START reaches the model: the first of these stands in for it
    renames: Mapping[str, str] = {}  # the keys of its payloads, and Claude Code's for them
    silence: Mapping[str, Json] = {}  # the output at those events that must have one
    required: Mapping[str, object] = {}  # what else the file must hold
    is_caller: Callable[[Json], bool] | None = None  # if it also runs Claude Code's hooks
    is_headless: Callable[[], bool] | None = None  # by the hook's environment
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
    on_path: bool = True  # false for an app that does not get the shell's PATH


class Host(Description):
    marks: Sequence[str]  # folders, in the project or the home, that show that it is in use
    tried: str = ""  # the version that the tests run; empty if it was only read about
    programs: Sequence[str] = ()  # the first is distinctive enough to show that too
    skills: ConfigPath = ConfigPath(SHARED_SKILLS, f"~/{SHARED_SKILLS}")
    instructions: Sequence[str] = ("AGENTS.md",)  # it reads the first of these that exists
    user_instructions: list[str] = []  # noqa: RUF012
    server: McpConfig | None = None
    hooks: Hooks | None = None
    transcripts: TranscriptFormat | None = None
    # From commands to the items of permissions.allow, beside the hooks.
    allow: Callable[[Sequence[str]], list[str]] | None = None
    launch: Sequence[str] | None = None  # the arguments between the program and a first message
    hides_skills: bool = False  # its model sees a skill's name but not its description
    afterwards: str = ""  # what the user must do before the hooks run
    obstacle: Callable[[str], str] | None = None  # from a file of hooks to why they will not run
    mcp_conversation: Callable[[Json], str] | None = None  # from the _meta of an MCP call to its id
