"""Read a command line. Only the chosen command's parser is built, since building all is slow."""

import argparse
import json
import os
from collections.abc import Sequence
from typing import Any, NoReturn

from onward import __version__
from onward.base.redact import scrub
from onward.base.text import capitalised, clip, sentence
from onward.commands.arguments import Argument
from onward.commands.table import COMMANDS, GROUPS
from onward.model import Json

ABOUT = (
    "Working memory for coding agents: save a task, and resume it checked against the repository."
)
MORE = "`onward demo` shows what it does, and `onward COMMAND --help` has options and examples."
FAMILIES = {name.partition(" ")[0] for name in COMMANDS if " " in name}


class Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        # Left to find the width itself, argparse imports shutil and three compression libraries.
        columns = os.get_terminal_size(1).columns if os.isatty(1) else 0
        super().__init__(prog, max_help_position=26, width=min(columns or 100, 100))


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"onward: {clip(scrub(message), 500)} (see `{self.prog} --help`)\n")


def parse(argv: Sequence[str]) -> tuple[str, Json]:
    """The command's name and what was given for it, with `folder` and perhaps `json`."""
    words, options, rest = list[str](), list[str](), list(argv)
    while rest and " ".join(words) in ("", *FAMILIES):
        if rest[0] in ("-C", "--task"):  # both may come before the command
            options += rest[:2]
            del rest[:2]
        else:
            words.append(rest.pop(0))
    name = " ".join(words)
    if name not in COMMANDS:
        _refuse(words)
    # The counter keeps the manners of the script that it replaces.
    kind = argparse.ArgumentParser if name == "counter" else Parser
    parser = _fill(kind(f"onward {name}", formatter_class=Formatter), name)
    # Its options follow a text in its place, which argparse would take for the command's start.
    cut = rest.index("--") if name == "experiment run" and "--" in rest else len(rest)
    found, unknown = parser.parse_known_args([*options, *rest[:cut]])
    given = {key: value for key, value in vars(found).items() if value is not None}
    if name == "experiment run":
        unknown, given["argv"] = [*given["argv"], *unknown], rest[cut + 1 :]
        if unknown and not given["argv"]:
            parser.error("put -- before the command")
    if name == "recall":  # a query may be `rm -rf`
        given["query"] = " ".join([*given["query"], *(w for w in unknown if w[:2] != "--")])
        unknown = [word for word in unknown if word.startswith("--")]
    if unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    if "named" in given and given.setdefault("task", given["named"]) != given.pop("named"):
        parser.error("two tasks are named: give TASK or --task, not both")
    pairs = (each.name for each in COMMANDS[name].spellings if each.kind is dict)
    return name, given | {key: dict(given[key]) for key in pairs if key in given}


def build() -> argparse.ArgumentParser:
    """The parser of every command, for a shell's completion."""
    parser = _top()
    groups = {"": parser.add_subparsers()}
    for name, command in COMMANDS.items():
        family, _, own = name.rpartition(" ")
        if family not in groups:
            groups[family] = groups[""].add_parser(family, help=f"{family}s").add_subparsers()
        _fill(groups[family].add_parser(own, help=command.summary), name)
    return parser


def _top(family: str = "") -> Parser:
    lines = [ABOUT]
    for title, commands in GROUPS.items():
        rows = [f"    {n:22}{c.summary}" for n, c in commands.items() if n.startswith(family)]
        lines += ["", f"{title}:", *rows] * bool(rows)
    usage = "onward [-C DIR] COMMAND ..."
    parser = Parser("onward", usage, "\n".join(lines), MORE, formatter_class=Formatter)
    parser.add_argument("--version", action="version", version=f"onward {__version__}")
    parser.add_argument("-C", metavar="DIR", help="run as if started in DIR")
    return parser


def _refuse(words: list[str]) -> NoReturn:
    """Unless it is a call for help or for the version."""
    import difflib

    family = words[0] if words and words[0] in FAMILIES else ""
    parser, typed = _top(family), "".join(words[bool(family) :])
    parser.parse_known_args(["--help"] if words in ([], ["help"]) else words)
    if typed.startswith("-"):
        parser.error("put options after the command")
    own = [name for name in COMMANDS if family and name.startswith(family)]
    nearest = difflib.get_close_matches(" ".join(words), own or COMMANDS, 1) if typed else own
    advice = f": try {' or '.join(f'`onward {name}`' for name in nearest)}" if nearest else ""
    parser.error(f"{' '.join(words)!r} is not a command{advice}")


def _fill(parser: argparse.ArgumentParser, name: str) -> argparse.ArgumentParser:
    command = COMMANDS[name]
    parser.description = sentence(capitalised(command.summary))
    parser.epilog = "examples:\n" + "\n".join(f"  onward {line}" for line in command.examples)
    parser.allow_abbrev = name == "counter"  # else a later option could change a script's meaning
    owners: dict[str, argparse.ArgumentParser] = {}
    for each in command.spellings:
        if each.metavar == "STEP" and name == "counter":
            steps = parser.add_subparsers(dest=each.name, required=True, help=each.help)
            owners = {
                "turn_key": steps.add_parser("tick"),
                "checkpoint": steps.add_parser("complete"),
            }
            steps.add_parser("status")
        else:
            argument = each._replace(is_required=each.is_required or each.name in owners)
            _add(owners.get(each.name, parser), argument)
    if command.has_json:
        parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("-C", dest="folder", metavar="DIR", help="run as if started in DIR")
    return parser


def _add(parser: argparse.ArgumentParser, argument: Argument) -> None:
    name, flag, metavar, kind, is_required, help = argument
    options: dict[str, Any] = {"metavar": metavar, "type": READERS.get(metavar)}
    if not flag:
        usual = ("+" if is_required else "*") if kind is list else None if is_required else "?"
        options["nargs"] = {"COMMAND": argparse.REMAINDER, "QUERY": "*"}.get(metavar, usual)
        parser.add_argument("named" if name == "task" else name, help=help, **options)
    elif kind is bool:
        parser.add_argument(flag, dest=name, help=help, action="store_true", default=None)
    else:
        options["action"] = "append" if kind in (list, dict) else "store"
        parser.add_argument(flag, dest=name, help=help, required=is_required, **options)


def _positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text[:12]) > 0):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text[:12])


def _pair(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not (sign and name.strip()):
        raise argparse.ArgumentTypeError(f"write {text!r} as NAME=VALUE")
    return name.strip(), value


READERS = {
    "N": _positive,
    "BYTES": _positive,
    "TURNS": int,
    "NAME=VALUE": _pair,
    "JSON": json.loads,
}
