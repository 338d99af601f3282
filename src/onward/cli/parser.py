"""Read a command line, by the table of commands.

argparse would add a third of Python's own start-up to every command, so only the help uses it.
"""

import json
from collections.abc import Iterator, Sequence

from onward.base.redact import scrub
from onward.base.text import clip
from onward.commands.arguments import Argument, Command
from onward.commands.table import COMMANDS, FAMILIES, FOLDER_OPTION, JSON_OPTION
from onward.errors import UsageError
from onward.model import Json

BARE = ""  # the name when no command is given


def parse(argv: Sequence[str]) -> tuple[str, Json]:
    """Return the command's name, and its arguments by name, with any `folder` and `json`.

    A call for help prints it, and raises SystemExit.
    """
    name_words, words = _split_off_name(argv)
    name = " ".join(name_words)
    if not name:
        return BARE, _read_arguments("status", words)
    if name not in COMMANDS:
        from onward.cli import help

        help.answer_unknown(name_words, words)
    if name == "counter":
        from onward.cli import help

        return name, help.parse_counter(words)
    try:
        return name, _read_arguments(name, words)
    except UsageError as error:
        raise UsageError(f"{clip(scrub(str(error)), 500)} (see `onward {name} --help`)") from None


def _split_off_name(argv: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the one or two words of the command's name, and all the others."""
    name_words: list[str] = []
    options, rest = [], list(argv)
    while rest and " ".join(name_words) in ("", *FAMILIES):
        if rest[0] in ("-C", "--task"):  # both may come before the command
            options += rest[:2]
            del rest[:2]
        else:
            name_words.append(rest.pop(0))
    return name_words, [*options, *rest]


def _read_arguments(name: str, words: list[str]) -> Json:
    command = COMMANDS[name]
    given, positional, after_dashes = _read_options(name, words)
    if name == "recall":
        positional, after_dashes = [" ".join([*positional, *after_dashes])], []
    if name == "experiment run" and len(positional) > 1:
        raise UsageError("put -- before the command, and quotes around the change")
    if name == "experiment run" and not positional:
        raise UsageError(
            "CHANGE is missing: say what is new in this run, and then -- and its command"
        )
    for key, value in _assign(command, [*positional, *after_dashes]).items():
        if given.setdefault(key, value) != value:
            raise UsageError("two tasks are named: give TASK or --task, not both")
    for argument in command.spellings:
        if argument.is_required and argument.name not in given:
            needed = [f"{a.flag} {a.metavar}".strip() for a in command.spellings if a.is_required]
            missing = argument.flag or argument.metavar
            raise UsageError(f"{missing} is missing from `onward {name} {' '.join(needed)}`")
    return given


def _read_options(name: str, words: list[str]) -> tuple[Json, list[str], list[str]]:
    """Return the options by name, the other words, and the words after `--`."""
    command = COMMANDS[name]
    options = {option.flag: option for option in (*command.spellings, FOLDER_OPTION) if option.flag}
    if command.has_json:
        options[JSON_OPTION.flag] = JSON_OPTION
    given: Json = {}
    positional, unread = [], iter(words)
    for word in unread:
        flag, attached = _split_option(word)
        if word == "--":
            break
        if word in ("-h", "--help"):
            from onward.cli import help

            help.show(name)
        if flag in options:
            _store(given, options[flag], _option_text(options[flag], attached, unread))
        elif name == "check" and not _looks_like_option(word):
            return given, [word, *unread], []  # any further options are the checked command's
        elif not _looks_like_option(word) or (name == "recall" and not word.startswith("--")):
            positional.append(word)  # a query may be `rm -rf`
        else:
            raise UsageError(f"there is no option {word}")
    return given, positional, list(unread)


def _split_option(word: str) -> tuple[str, str | None]:
    """Split `--why=TEXT` or `-CDIR` into the flag and its value, which is None if it has none."""
    flag, sign, value = word.partition("=")
    if flag.startswith("-C") and flag != "-C":
        return "-C", word.removeprefix("-C")
    return flag, value if sign else None


def _looks_like_option(word: str) -> bool:
    """Tell an option from a text as argparse does: "-", "-0.5" and "- a bullet" are texts."""
    is_number = word[1:].replace(".", "", 1).isdigit()
    return word.startswith("-") and word != "-" and " " not in word and not is_number


def _option_text(option: Argument, attached: str | None, unread: Iterator[str]) -> str:
    """Return the option's value as it was typed, taking the next word if none was attached."""
    if option.kind is bool:
        if attached is not None:
            raise UsageError(f"{option.flag} takes no value")
        return ""
    if attached is not None:
        return attached
    word = next(unread, None)
    if word is None or _looks_like_option(word):
        flag, metavar = option.flag, option.metavar
        raise UsageError(f"{flag} needs a value; if that begins with -, write {flag}={metavar}")
    return word


def _store(given: Json, option: Argument, text: str) -> None:
    if option.kind is bool:
        given[option.name] = True
    elif option.kind is int:
        if not (text.isascii() and text.isdigit() and int(text[:12]) > 0):
            raise UsageError(f"{option.flag} needs a whole number above 0, not {text!r}")
        given[option.name] = int(text[:12])
    elif option.kind is dict:
        key, sign, value = text.partition("=")
        if not (sign and key.strip()):
            raise UsageError(f"after {option.flag}, write {text!r} as NAME=VALUE")
        given.setdefault(option.name, {})[key.strip()] = value
    elif option.metavar == "JSON":
        try:
            given.setdefault(option.name, []).append(json.loads(text))
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{option.flag} is not valid JSON ({error})") from None
    elif option.kind is list:
        given.setdefault(option.name, []).append(text)
    else:
        given[option.name] = text


def _assign(command: Command, words: list[str]) -> Json:
    """Give the words to the positional arguments, in order. A list takes all that remain."""
    given: Json = {}
    for argument in command.spellings:
        if argument.flag or not words:
            continue
        if argument.kind is list:
            given[argument.name], words = words, []
        else:
            given[argument.name], words = words[0], words[1:]
    if words:
        raise UsageError(f"too many arguments: {' '.join(words)}; put quotes around a text")
    return given
