"""Which hosts are in use, and which pieces each one gets."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from onward.base import fs
from onward.commands.table import COMMANDS
from onward.hosts import spec, table
from onward.install import shipped_files
from onward.install.config_entries import (
    Hook,
    Instruction,
    ListItem,
    Piece,
    Required,
    Setting,
    ToolHook,
)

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


def both_scopes(root: str) -> list[Scope]:
    return [Scope(root), Scope(root, user=True)]


def in_use(root: str) -> list[str]:
    """Return the host that is calling, and those whose files or program are on this machine."""
    calling = table.current_conversation().partition(":")[0]
    return [name for name in table.HOSTS if name == calling or _has_traces(table.load(name), root)]


def _has_traces(host: spec.Host, root: str) -> bool:
    if any(os.path.exists(os.path.join(root, spec.expand(mark))) for mark in host.marks):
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
        yield from _hooks(host.hooks, path)
        if host.allow:
            for rule in host.allow(SAFE_COMMANDS):
                yield ListItem("permissions", path, ["permissions", "allow"], rule)
    if host.server and (path := scope.path(host.server.file)):
        yield from _server(host.server, path, scope)


def instructions(name: str, scope: Scope, *, every: bool = False) -> list[Piece]:
    """Return the instruction for the file that the host reads, or for `every` one it might."""
    paths = _instruction_files(name, scope)
    if paths and not every:
        paths = [next(filter(os.path.exists, paths), paths[-1])]
    return [Instruction(path) for path in paths]


def hidden_by(new: str, names: Iterable[str], scope: Scope) -> tuple[str, str] | None:
    """Find a host, and the file of the user's rules that it would ignore once `new` exists."""
    for name in names:
        paths = _instruction_files(name, scope)
        current = next(filter(os.path.isfile, paths), "")
        if current and new in paths[: paths.index(current)]:
            users_rules = Instruction(current).remove(fs.read_text(current))
            if users_rules:
                return name, current
    return None


def _instruction_files(name: str, scope: Scope) -> list[str]:
    host = table.load(name)
    files = host.user_instructions if scope.user else host.instructions
    return [scope.path(spec.ConfigPath(file, file)) for file in files]


def _hooks(hooks: spec.Hooks, path: str) -> Iterator[Piece]:
    if not hooks.entry:
        yield Piece("hooks", path, shipped_files.plugin(hooks.plugin), folder=path)
        return
    for key, value in hooks.required.items():
        yield Required("hooks", path, [key], value)
    for event, meaning in hooks.events.items():
        keys = hooks.keys(path, event) if hooks.keys else ["hooks", event]
        if keys:
            entry = hooks.entry(event, meaning)
            yield Hook("hooks", path, [*keys], entry)
            if hooks.more_tools and "matcher" in entry:
                yield ToolHook("hooks", path, [*keys], entry | {"matcher": hooks.more_tools})


def _server(server: spec.McpConfig, path: str, scope: Scope) -> Iterator[Piece]:
    if not os.path.exists(path) and os.path.exists(f"{path}c"):
        path += "c"  # the user's is opencode.jsonc
    entry = server.entry
    if not server.on_path:
        entry = entry | {"command": shutil.which("onward") or os.path.abspath(sys.argv[0])}
    if server.create or scope.user or os.path.exists(path):
        if server.listed:
            yield ListItem("MCP", path, [server.key], entry)
        else:
            yield Setting("MCP", path, [server.key, "onward"], entry)
