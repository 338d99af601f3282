"""A command's arguments, each declared as a usage line would show it:

GOAL              a text, in its place       [--why TEXT]        optional
[--short]         true or false              [--at PATH...]      a list
[--limit N]       a number, as is BYTES      [--metric NAME=VALUE...]   a mapping
source: [--from PATH]    where Python and MCP have another name for it
"""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from onward.base.text import clip
from onward.errors import UsageError
from onward.model import Json

KINDS = {
    str: "a text",
    int: "a whole number above 0",
    bool: "true or false",
    list: "a list",
    dict: "an object of names and values",
}


class Argument(NamedTuple):
    name: str
    flag: str  # empty for one that is told by its place
    metavar: str
    kind: type
    is_required: bool
    help: str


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
        """By name. Of two with one name, as [TASK] and [--task NAME], the later."""
        return {each.name: each for each in self.spellings}

    @property
    def spellings(self) -> list[Argument]:
        return [_argument(usage, help) for usage, help in self.usage.items()]


def _argument(usage: str, help: str) -> Argument:
    name, _, usage = usage.rpartition(": ")
    is_required = not usage.startswith("[")
    usage = usage if is_required else usage[1:-1]
    flag, _, value = usage.partition(" ") if usage.startswith("--") else ("", "", usage)
    metavar = value.removesuffix("...")
    kind: type = {"": bool, "N": int, "BYTES": int, "NAME=VALUE": dict}.get(metavar, str)
    kind = list if kind is str and value != metavar else kind
    name = name or (flag[2:].replace("-", "_") if flag else metavar.lower())
    return Argument(name, flag, metavar, kind, is_required, help)


def checked(name: str, arguments: Mapping[str, Argument], given: Mapping[str, object]) -> Json:
    """What was given to a command, less each None. Nothing is passed over in silence."""
    if unknown := sorted(given.keys() - arguments.keys()):
        known = ", ".join(arguments) or "none"
        raise UsageError(f"{clip(unknown[0], 40)} is not an argument of {name}: use {known}")
    for each in arguments.values():
        if each.is_required and given.get(each.name) is None:
            raise UsageError(f"{name} needs {each.name}: {each.help}")
    return {k: _value(arguments[k], v) for k, v in given.items() if v is not None}


def _value(argument: Argument, value: object) -> object:
    kind = argument.kind
    if isinstance(value, os.PathLike) or (kind is str and type(value) is int):
        value = str(value)
    if kind is list and isinstance(value, str | Sequence):
        items = [value] if isinstance(value, str) else list(value)
        if argument.metavar == "JSON" or all(isinstance(item, str | os.PathLike) for item in items):
            return [str(item) if isinstance(item, os.PathLike) else item for item in items]
        raise UsageError(f"{argument.name} must be a list of texts")
    is_fit = isinstance(value, Mapping) if kind is dict else type(value) is kind
    if not is_fit or (isinstance(value, int) and kind is int and value < 1):
        raise UsageError(f"{argument.name} must be {KINDS[kind]}")
    return value
