"""A command's arguments, each declared as a usage line would show it:

GOAL              a text, in its place       [--why TEXT]        optional
[--short]         true or false              [--at PATH...]      a list
[--limit N]       a number, as is BYTES      [--metric NAME=VALUE...]   a mapping
source: [--from PATH]    where Python and MCP have another name for it
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from onward import validate
from onward.errors import UsageError
from onward.model import Json

KINDS_BY_METAVAR: dict[str, type] = {"": bool, "N": int, "BYTES": int, "NAME=VALUE": dict}


class Argument(NamedTuple):
    name: str
    flag: str = ""  # empty for a positional argument
    metavar: str = ""
    kind: type = str
    is_required: bool = False
    help: str = ""


class Command(NamedTuple):
    summary: str
    usage: Mapping[str, str]  # each argument, and its help
    examples: Sequence[str]
    has_json: bool = True
    # Only for those that run no other program and write only Onward's own files: "reads" or
    # "writes". The installer pre-approves them, and MCP offers them.
    access: str = ""
    advice: str = ""  # for a model, which sees no help on the arguments

    @property
    def arguments(self) -> dict[str, Argument]:
        """Return the arguments by name. Of [TASK] and [--task NAME], the later one counts."""
        return {argument.name: argument for argument in self.spellings}

    @property
    def spellings(self) -> list[Argument]:
        """Return the arguments as the command line has them, where two may share a name."""
        return [_parse_usage(usage, help) for usage, help in self.usage.items()]


def _parse_usage(usage: str, help: str) -> Argument:
    name, _, usage = usage.rpartition(": ")
    is_required = not usage.startswith("[")
    value, flag = usage.strip("[]"), ""
    if value.startswith("--"):
        flag, _, value = value.partition(" ")
    metavar = value.removesuffix("...")
    kind = KINDS_BY_METAVAR.get(metavar, list if value.endswith("...") else str)
    name = name or flag.removeprefix("--").replace("-", "_") or metavar.lower()
    return Argument(name, flag, metavar, kind, is_required, help)


def checked(command: str, arguments: Mapping[str, Argument], given: Mapping[str, object]) -> Json:
    """Return the values that were given to a command, without the Nones, or raise a UsageError."""
    kinds = {name: _annotation(argument) for name, argument in arguments.items()}
    plain = {name: _as_plain(value, kinds.get(name)) for name, value in given.items()}
    values = validate.request(kinds, plain, command)
    for name, argument in arguments.items():
        if argument.is_required and name not in values:
            raise UsageError(f"{command} needs {name}: {argument.help}")
        if argument.kind is int and values.get(name, 1) < 1:
            raise UsageError(f"in {command}, {name} must be a whole number above 0")
    return values


def _annotation(argument: Argument) -> object:
    if argument.kind is dict:
        return Json
    if argument.kind is list:
        return list[Any] if argument.metavar == "JSON" else list[str]
    return argument.kind


def _as_plain(value: object, kind: object) -> object:
    """Turn a path into a text, and likewise a number where a text is wanted."""
    if isinstance(value, list | tuple):
        return [_as_plain(item, None) for item in value]
    if isinstance(value, os.PathLike) or (kind is str and type(value) is int):
        return str(value)
    return value
