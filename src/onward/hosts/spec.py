"""The terms in which a host is described.

A hook loads its host's module at every turn, so this file and those modules import little: no
`typing`, and plain classes where a NamedTuple would do.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

    from onward.hosts.events import Event
    from onward.model import Json

# What a hook's event means, whatever the host calls it.
START, PROMPT, BEFORE, TOOL = "start", "prompt", "before", "tool"  # the last two: around a tool
STOP, COMPACT, CLOSE = "stop", "compact", "close"
DECLINE = "decline"  # in place of BEFORE, for a reply that keeps the tool from running

STDIO_SERVER = {"command": "onward", "args": ["mcp"]}
SHARED_SKILLS = ".agents/skills"


def expand(path: str) -> str:
    """`~/x`, or `{VARIABLE:~/default}/x` for a folder that the variable moves."""
    if path.startswith("{"):
        choice, _, rest = path[1:].partition("}")
        variable, _, default = choice.partition(":")
        path = (os.environ.get(variable) or default) + rest
    return os.path.normpath(os.path.expanduser(path))


def hook_command(host: str, event: str = "") -> str:
    """Some hosts block the user if a hook's program is missing, as it may be for a teammate."""
    return " ".join(filter(None, ("onward hook", host, event, "2>/dev/null || true")))


class Place:
    """A file or folder in a project and in the user's home; empty where the host has none."""

    def __init__(self, project: str = "", user: str = "") -> None:
        self.project, self.user = project, user


class Source:
    """A transcript that may be one of this project's."""

    def __init__(self, path: str, id: str, cwd: str = "", modified: float = 0) -> None:
        self.path, self.id = path, id
        self.cwd = cwd  # if it is known without reading the transcript
        self.modified = modified  # given only for a conversation in a database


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


class Transcripts:
    def __init__(
        self,
        *,
        find: Callable[[str, Collection[str]], Iterable[Source]],
        recognises: Callable[[Json], bool],
        reader: type[Reader],
        helpers: Callable[[str], list[str]] | None = None,
        beside: Callable[[str], Iterable[Event]] | None = None,
        base: Callable[[str, Json], tuple[str, int, bool] | None] | None = None,
        export: Callable[[str, str], Json] | None = None,
        is_dated: bool = True,
    ) -> None:
        self.find = find  # those in a project, and those with these ids wherever they are
        self.recognises = recognises  # whether only this host writes such a record
        self.reader = reader
        self.helpers = helpers  # the files of a conversation's subagents
        self.beside = beside  # what the files beside a transcript say
        # From a path and its first record to the file that holds the history before it, how many
        # of that file's bytes count, and whether the rest was taken back.
        self.base = base
        self.export = export  # a conversation in a database, as one record
        self.is_dated = is_dated  # whether its records tell their time


class Hooks:
    def __init__(
        self,
        *,
        file: Place,
        events: Mapping[str, str],
        reply: Callable[[str, str, str], Json],
        entry: Callable[[str, str], Json] | None = None,
        renames: Mapping[str, str] | None = None,
        plugin: str = "",
        required: Json | None = None,
        is_caller: Callable[[Json], bool] | None = None,
        compaction_mark: bytes = b"",
        warns_before: bool = False,
    ) -> None:
        self.file = file
        self.events = events  # the host's name for each, and what it means
        self.reply = reply  # from that name, its meaning and a text to what the hook prints
        self.entry = entry  # from that name and its meaning to an item of hooks.<name>
        self.renames = renames or {}  # the keys of its payloads, and Claude Code's for them
        self.plugin = plugin  # or else the bundled file that is installed instead
        self.required = required or {}  # what else the file must hold
        self.is_caller = is_caller  # for a host that also runs the hooks meant for Claude Code
        self.compaction_mark = compaction_mark  # in the transcript, where no hook tells of one
        self.warns_before = warns_before  # what BEFORE says reaches the model, with the result


class Server:
    """Where the MCP server is registered."""

    def __init__(
        self,
        file: Place,
        key: str = "mcpServers",
        entry: Json = STDIO_SERVER,
        *,
        listed: bool = False,
        create: bool = True,
        on_path: bool = True,
    ) -> None:
        self.file, self.key, self.entry = file, key, entry
        self.listed = listed  # a list of entries with a name, rather than a table by name
        self.create = create  # false where a new project file would hide the user's settings
        self.on_path = on_path  # false for an app that does not get the shell's PATH


class Host:
    def __init__(
        self,
        *,
        marks: Sequence[str],
        programs: Sequence[str] = (),
        skills: Place | None = None,
        instructions: Sequence[str] = ("AGENTS.md",),
        user_instructions: str = "",
        server: Server | None = None,
        hooks: Hooks | None = None,
        allow: Callable[[Sequence[str]], list[str]] | None = None,
        transcripts: Transcripts | None = None,
        launch: Sequence[str] | None = None,
        hides_skills: bool = False,
        afterwards: str = "",
        obstacle: Callable[[str], str] | None = None,
        mcp_conversation: Callable[[Json], str] | None = None,
    ) -> None:
        self.marks = marks  # folders, in the project or the home, that show that it is in use
        self.programs = programs  # the first is distinctive enough to show that too
        self.skills = skills or Place()
        self.instructions = instructions  # it reads the first of these that exists
        self.user_instructions = user_instructions
        self.server, self.hooks, self.transcripts = server, hooks, transcripts
        self.allow = allow  # from commands to the items of permissions.allow, beside the hooks
        self.launch = launch  # the arguments that come between the program and a first message
        self.hides_skills = hides_skills  # its model sees a skill's name but not its description
        self.afterwards = afterwards  # what the user must do before the hooks run
        self.obstacle = obstacle  # from a file of hooks to why they will not run
        self.mcp_conversation = mcp_conversation  # from the _meta of an MCP call to its id
