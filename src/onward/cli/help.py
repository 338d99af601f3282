"""The commands as argparse parsers: for the help, a shell's completion, and `counter`."""

import argparse
import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NoReturn

from onward import __version__
from onward.base.redact import scrub
from onward.base.text import capitalised, clip, sentence
from onward.commands.arguments import Argument
from onward.commands.table import COMMANDS, FAMILIES, FOLDER_OPTION, GROUPS, JSON_OPTION
from onward.errors import UsageError
from onward.model import Json

ABOUT = "Working memory for coding agents. What one conversation learns reaches the next."
FIRST_COMMANDS = {
    "set up": ["demo", "init", "doctor"],
    "go on with the work": ["resume", "continue"],
    "say it once": ["learn", "rules"],
    "look back": ["recall", "report"],
    "save a task": ["start", "note", "checkpoint"],
}
MORE = """\
onward                     says where this project stands
onward COMMAND --help      has a command's options and examples
onward experiment --help   lists the commands that log and compare training runs
onward help --all          lists every command"""
MAX_WIDTH = 100
SHELLS = ("bash", "zsh", "fish", "tcsh")


def show(name: str) -> NoReturn:
    """Print a command's help, and exit."""
    _command_parser(name).print_help()
    raise SystemExit(0)


def answer_unknown(words: list[str], rest: Sequence[str] = ()) -> NoReturn:
    """Print a list of commands or the version, and exit; or else suggest the nearest command."""
    last = words[-1] if words else "help"
    if last in ("help", "-h", "--help"):
        topic = " ".join(words[:-1] or rest)
        if topic in COMMANDS:
            show(topic)
        _overview(_listed(topic)).print_help()
        raise SystemExit(0)
    if last == "--version":
        print(f"onward {__version__}")
        raise SystemExit(0)
    problem = "put options after the command" if last.startswith("-") else _not_a_command(words)
    raise UsageError(f"{clip(scrub(problem), 500)} (see `onward help --all`)")


def _not_a_command(words: list[str]) -> str:
    from difflib import get_close_matches

    typed = " ".join(words)
    if words[0] in FAMILIES:  # whose own name would make every member look alike
        verbs = [name.split()[1] for name in _members(words[0])]
        nearest = [f"{words[0]} {verb}" for verb in get_close_matches(words[-1], verbs, 1, 0.7)]
        nearest = nearest or [f"{words[0]} --help"]
    else:
        nearest = get_close_matches(typed, COMMANDS, 1)
    return f"{typed!r} is not a command" + (f": try `onward {nearest[0]}`" if nearest else "")


def _members(family: str) -> list[str]:
    return [name for name in COMMANDS if name.startswith(f"{family} ")]


def parse_counter(words: list[str]) -> Json:
    """Read the arguments of `counter`, with argparse's manners, as the script that it replaces."""
    parsed = vars(_command_parser("counter").parse_args(words))
    return {name: value for name, value in parsed.items() if value is not None}


def completion(shell: str) -> str:
    """Return the script for a shell's tab completion."""
    if shell not in SHELLS:
        raise UsageError(f"give one of the shells {', '.join(SHELLS)}")
    import shtab

    parser = _overview({})
    groups = {"": parser.add_subparsers()}
    for name, command in COMMANDS.items():
        family, _, verb = name.rpartition(" ")
        if family not in groups:
            groups[family] = groups[""].add_parser(family, help=f"{family}s").add_subparsers()
        _add_arguments(groups[family].add_parser(verb, help=command.summary), name)
    return shtab.complete(parser, shell)


def _formatter(prog: str) -> argparse.HelpFormatter:
    columns = os.get_terminal_size(1).columns if os.isatty(1) else 0
    width = min(columns or MAX_WIDTH, MAX_WIDTH)
    return argparse.RawDescriptionHelpFormatter(prog, max_help_position=26, width=width)


def _listed(topic: str) -> Mapping[str, Collection[str]]:
    """Return, under their headings, every command, those of a family, or those for a start."""
    if topic in ("--all", "all"):
        return GROUPS
    if topic in FAMILIES:
        return {topic: _members(topic)}
    return FIRST_COMMANDS


def _overview(groups: Mapping[str, Collection[str]]) -> argparse.ArgumentParser:
    """Return the parser whose help lists these commands."""
    lines = [ABOUT]
    width = max((len(name) for names in groups.values() for name in names), default=0) + 2
    for title, names in groups.items():
        lines += ["", f"{title}:", *(f"    {n:{width}}{COMMANDS[n].summary}" for n in names)]
    usage, about = "onward [-C DIR] COMMAND ...", "\n".join(lines)
    parser = argparse.ArgumentParser("onward", usage, about, MORE, formatter_class=_formatter)
    parser.add_argument("--version", action="version", help="print the version")
    _add(parser, FOLDER_OPTION)
    return parser


def _command_parser(name: str) -> argparse.ArgumentParser:
    command = COMMANDS[name]
    parser = argparse.ArgumentParser(
        f"onward {name}",
        description=sentence(capitalised(command.summary)),
        epilog="\n".join(["examples:", *(f"  onward {line}" for line in command.examples)]),
        formatter_class=_formatter,
    )
    _add_arguments(parser, name)
    return parser


def _add_arguments(parser: argparse.ArgumentParser, name: str) -> None:
    command = COMMANDS[name]
    if name == "counter":
        named = command.arguments
        steps = parser.add_subparsers(dest="step", required=True, help=named["step"].help)
        _add(steps.add_parser("tick"), named["turn_key"]._replace(is_required=True))
        _add(steps.add_parser("complete"), named["checkpoint"]._replace(is_required=True))
        steps.add_parser("status")
        _add(parser, named["state"])
        _add(parser, named["interval"]._replace(kind=int))
    else:
        for argument in command.spellings:
            _add(parser, argument)
    if command.has_json:
        _add(parser, JSON_OPTION)
    _add(parser, FOLDER_OPTION)


def _add(parser: argparse.ArgumentParser, argument: Argument) -> None:
    name, flag, metavar, kind, is_required, help = argument
    if kind is bool:
        parser.add_argument(flag, help=help, action="store_true")
        return
    options: dict[str, Any] = {"metavar": metavar, "help": help}
    if flag:
        options["action"] = "append" if kind in (list, dict) else "store"
        options["type"] = int if kind is int else None
        parser.add_argument(flag, dest=name, required=is_required, **options)
    elif kind is list:
        parser.add_argument(name, nargs="+" if is_required else "*", **options)
    else:
        parser.add_argument(name, nargs=None if is_required else "?", **options)
