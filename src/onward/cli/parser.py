"""Build the argument parser: for one command if it is known, since building all is slow."""

import argparse
import os
from collections.abc import Sequence
from typing import NoReturn

from onward import __version__
from onward.cli.commands import COMMANDS, GROUPS, Command
from onward.redact import scrub
from onward.text import clip, sentence

DESCRIPTION = (
    "Working memory for coding agents: save a task, and resume it checked against the repository."
)
EXAMPLES = """\
examples:
  onward demo                           see a crashed task resumed
  onward resume                         where does the work here stand?
  onward start 'Move to SQLAlchemy 2.0' --done-when '118 tests pass'
  onward check -- pytest -q
  onward checkpoint --now 'invoices.py half done' --next 'Convert app/invoices.py:40-95'

`onward COMMAND --help` has the options and examples of each command."""


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        # Left to find the width itself, argparse imports shutil and three compression libraries.
        columns = os.get_terminal_size(1).columns if os.isatty(1) else 0
        super().__init__(prog, max_help_position=26, width=min(columns or 100, 100))


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"onward: {clip(scrub(message), 500)} (see `{self.prog} --help`)\n")


def build() -> argparse.ArgumentParser:
    """The parser of every command."""
    parser = _Parser("onward", description=DESCRIPTION, epilog=EXAMPLES, formatter_class=_Formatter)
    parser.add_argument("--version", action="version", version=f"onward {__version__}")
    parser.add_argument("-C", metavar="DIR", help="run as if started in DIR")
    subparsers = parser.add_subparsers(
        dest="name", metavar="COMMAND", title="commands", required=True
    )
    groups = {"": subparsers}
    for name, command in COMMANDS.items():
        group, _, own = name.rpartition(" ")
        if group not in groups:
            parent = subparsers.add_parser(group, help=GROUPS[group], formatter_class=_Formatter)
            groups[group] = parent.add_subparsers(metavar="COMMAND", required=True)
        _fill(
            groups[group].add_parser(own, help=command.summary, formatter_class=_Formatter), command
        )
    return parser


def parse(argv: Sequence[str]) -> tuple[Command, argparse.Namespace]:
    words, rest = list[str](), list(argv)
    options = []
    while rest and " ".join(words) in ("", *GROUPS):
        if rest[0] in ("-C", "--task"):  # both may come before the command
            options += rest[:2]
            del rest[:2]
        else:
            words.append(rest.pop(0))
    name = " ".join(words)
    if name not in COMMANDS:
        parser = build()
        parser.parse_args(["--help"] if argv in ([], ["help"]) else argv)
        parser.error("put options after the command")
    kind = argparse.ArgumentParser if COMMANDS[name].fill else _Parser
    parser = _fill(kind(f"onward {name}", formatter_class=_Formatter), COMMANDS[name])
    arguments, unknown = parser.parse_known_args([*options, *rest])
    if name == "recall":  # a query may be `rm -rf`
        arguments.query += [word for word in unknown if not word.startswith("--")]
        unknown = [word for word in unknown if word.startswith("--")]
    if unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    return COMMANDS[name], arguments


def describe(command: Command) -> str:
    return sentence(command.summary[0].upper() + command.summary[1:])


def _fill(parser: argparse.ArgumentParser, command: Command) -> argparse.ArgumentParser:
    parser.description = describe(command)
    parser.epilog = "examples:\n" + "\n".join(f"  onward {line}" for line in command.examples)
    # A later option must not change what a script's prefix means.
    parser.allow_abbrev = bool(command.fill)
    for name, options in command.arguments.items():
        parser.add_argument(name, **options)
    parser.add_argument(
        "-C", dest="folder", metavar="DIR", default=".", help="run as if started in DIR"
    )
    if command.fill:
        command.fill(parser)
    return parser
