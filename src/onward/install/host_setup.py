"""Which hosts are in use, and which pieces each one gets."""

import glob
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from onward.base import fs
from onward.commands.table import COMMANDS
from onward.errors import OnwardError
from onward.hosts import spec, table
from onward.install import program, shipped_files
from onward.install.config_entries import (
    COMMAND_KEYS,
    Hook,
    Instruction,
    ListedServer,
    ListItem,
    Piece,
    Required,
    Server,
    ToolHook,
)

IN_RULES_FOLDER = "onward.md"
SAFE_COMMANDS = [name for name, command in COMMANDS.items() if command.access]


class Scope(NamedTuple):
    """Where Onward is set up: in one project, or for all of the user's."""

    root: str  # of the project
    user: bool = False

    def path(self, place: spec.ConfigPath) -> str:
        """Return the full path of a host's file in this scope; empty if it has none here."""
        if self.user:
            return place.user and spec.expand(place.user)
        return place.project and os.path.join(self.root, os.path.normpath(place.project))

    def is_users(self, place: spec.ConfigPath) -> bool:
        """Tell whether that is the user's own file, as a project's is in the home folder."""
        own = self._replace(user=True).path(place)
        return bool(own) and os.path.realpath(own) == os.path.realpath(self.path(place))


def both_scopes(root: str) -> list[Scope]:
    return [Scope(root), Scope(root, user=True)]


def in_use(root: str) -> list[str]:
    """Return the host that is calling, and those whose files or program are on this machine."""
    calling = table.current_conversation().partition(":")[0]
    return [name for name in table.HOSTS if name == calling or _has_traces(table.load(name), root)]


def _has_traces(host: spec.Host, root: str) -> bool:
    paths = (os.path.join(root, spec.expand(mark)) for mark in host.marks)
    if any(glob.glob(glob.escape(path).replace("[*]", "*")) for path in paths):
        return True
    return bool(host.programs and shutil.which(host.programs[0]))


def pieces(name: str, scope: Scope) -> Iterator[Piece]:
    """Yield all that a host gets, except the instructions, which need their own consent."""
    host = table.load(name)
    if skills := scope.path(host.skills):
        folder = os.path.join(skills, "onward")
        for file, text in shipped_files.skill_files().items():
            yield Piece("skill", os.path.join(folder, os.path.normpath(file)), text, folder)
    if host.hooks and (path := scope.path(host.hooks.file)):
        folder = program.folder() if scope.is_users(host.hooks.file) else ""
        for piece in _hooks(host.hooks, path, folder):
            if isinstance(piece, Hook):
                piece.uses_login_shell = host.hooks.uses_login_shell
            yield piece
        if host.allow:
            for rule in host.allow(SAFE_COMMANDS):
                yield ListItem("permissions", path, ["permissions", "allow"], rule)
    for server in filter(None, [host.server, *(host.more_servers() if host.more_servers else ())]):
        if path := scope.path(server.file):
            yield from _server(server, path, scope)


def instructions(name: str, scope: Scope, *, every: bool = False) -> list[Piece]:
    """Return the instruction for the file that the host reads, or for `every` one it might."""
    paths = instruction_files(name, scope)
    if paths and not every:
        paths = [next(filter(_is_read, paths), paths[-1])]
    return [Instruction(path) for path in paths]


def hidden_by(new: str, names: Iterable[str], scope: Scope) -> tuple[str, str] | None:
    """Find a host, and the file of the user's rules that it would ignore once `new` exists."""
    for name in names:
        paths = instruction_files(name, scope)
        current = next(filter(_is_read, paths), "")
        if current and new in paths[: paths.index(current)] and has_users_rules(current):
            return name, current.removesuffix(IN_RULES_FOLDER)
    return None


def instruction_files(name: str, scope: Scope) -> list[str]:
    """Return the files of rules of which a host reads the first, and the one to make otherwise."""
    host = table.load(name)
    files = list(host.user_instructions if scope.user else host.instructions)
    if host.fallbacks and not scope.user:
        files += [*host.fallbacks(scope.root), files[-1]]
    files = [file + IN_RULES_FOLDER if file.endswith("/") else file for file in files]
    return [scope.path(spec.ConfigPath(file, file)) for file in files]


def _is_read(path: str) -> bool:
    return os.path.isfile(path) or _has_neighbours(path)


def _has_neighbours(path: str) -> bool:
    """Tell whether this is Onward's file in a folder of rules that has others."""
    folder, name = os.path.split(path)
    return name == IN_RULES_FOLDER and bool(set(fs.names_in(folder)) - {name})


def has_users_rules(path: str) -> bool:
    with suppress(OSError, OnwardError):
        return _has_neighbours(path) or bool(Instruction(path).remove(fs.read_text(path)))
    return os.path.isfile(path)


def _hooks(hooks: spec.Hooks, path: str, folder: str) -> Iterator[Piece]:
    """Yield a host's hooks. They look for `onward` in that folder too."""
    if not hooks.entry:
        yield Piece("hooks", path, shipped_files.plugin(hooks.plugin, folder), folder=path)
        return
    for key, value in hooks.required.items():
        yield Required("hooks", path, [key], value)
    for event, meaning in hooks.events.items():
        keys = hooks.keys(path, event) if hooks.keys else ["hooks", event]
        if keys:
            entry = hooks.entry(event, meaning)
            for hook in entry.get("hooks", [entry]):
                for key in hook.keys() & COMMAND_KEYS:
                    hook[key] = str(program.HookCommand(hook[key], folder))
            yield Hook("hooks", path, [*keys], entry)
            if hooks.more_tools and "matcher" in entry:
                yield ToolHook("hooks", path, [*keys], entry | {"matcher": hooks.more_tools})


def _server(server: spec.McpConfig, path: str, scope: Scope) -> Iterator[Piece]:
    if not os.path.exists(path) and os.path.exists(f"{path}c"):
        path += "c"  # the user's is opencode.jsonc
    entry: dict[str, Any] = dict(server.entry)
    if scope.is_users(server.file):
        command, here = entry["command"], program.location()
        entry["command"] = [here, *command[1:]] if isinstance(command, list) else here
    if server.create or scope.user or os.path.exists(path):
        kind, keys = (ListedServer, []) if server.listed else (Server, ["onward"])
        piece = kind("MCP", path, [server.key, *keys], entry)
        piece.required = server.required
        yield piece
