"""Read a plain command line from the table alone, since loading argparse costs a tenth of a call.

Anything else, such as --help or a mistake, is left to argparse. A test holds the two together.
"""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from onward.cli.commands import COMMANDS, Command

PLAIN = {
    "metavar",
    "help",
    "default",
    "action",
    "dest",
    "nargs",
    "type",
}  # of an argument's options


def parse(argv: Sequence[str]) -> tuple[Command, Any] | None:
    command = COMMANDS.get(argv[0]) if argv else None
    if not command or command.fill or any(o.keys() - PLAIN for o in command.arguments.values()):
        return None
    table, words = command.arguments | {"-C": {"dest": "folder", "default": "."}}, list(argv[1:])
    keys = {name: o.get("dest", name.lstrip("-").replace("-", "_")) for name, o in table.items()}
    is_flag = {name: options.get("action") == "store_true" for name, options in table.items()}
    values: dict[str, Any] = {
        keys[name]: o.get("default", False if is_flag[name] else None) for name, o in table.items()
    }
    for name in (name for name in table if not name.startswith("-")):
        if words and not words[0].startswith("-") and table[name].get("nargs") in (None, "?", "*"):
            values[keys[name]] = [words.pop(0)] if table[name].get("nargs") == "*" else words.pop(0)
        elif table[name].get("nargs") != "?":
            return None
    while words:
        if not (name := words.pop(0)).startswith("-") or name not in table:
            return None
        if is_flag[name]:
            values[keys[name]] = True
        elif not words or words[0].startswith("-") or "type" in table[name]:
            return None
        elif table[name].get("action") == "append":
            values[keys[name]] = [*(values[keys[name]] or ()), words.pop(0)]
        else:
            values[keys[name]] = words.pop(0)
    return command, SimpleNamespace(**values)
