"""Which step of a command failed, and whether a later command is another form of that step."""

import os
import re
from itertools import takewhile
from typing import NamedTuple

from onward.language import command_outcomes, shell

Words = list[str]
# They take a program's name, and do not run it.
NOT_RUNNING = frozenset("which type command whereis man install add uninstall test [".split())
# A form that works by switching a safeguard off is no lesson for the next agent.
BYPASS = (
    r"(?i)\bsudo\b|--force|\s-f\b|--no-verify|--insecure|--break-system|--admin|--no-gpg"
    r"|skip|ignore|deselect|HUSKY=|hookspath|REJECT_UNAUTHORIZED|ssl.?verify|no.?sandbox"
)


class Failure(NamedTuple):
    step: Words
    folder: str  # as given to `cd`
    is_misuse: bool  # the step itself was refused
    cause: str  # the same for each failure of this kind


def steps(command: str) -> list[Words]:
    """Return the words of each simple command, without redirections."""
    parts = (re.sub(r"\s\d?>&?\s?\S+", "", part) for part in shell.split(command))
    return [part.split() for part in parts if part.strip("&|;\n ")]


def failure(command: str, error: str) -> Failure | None:
    """Find the step that the error names, or else the only one that does more than look."""
    every, folder = steps(command), _folder(command)
    if command_outcomes.misuse(command, error):
        step = max(every, key=lambda step: len(command_outcomes.named_in(error, step)))
        named = command_outcomes.named_in(error, step)
        cause = " ".join(dict.fromkeys([step[0], *named]))
        return Failure(step, folder, True, cause) if named and step[0] not in shell.MOVES else None
    doing = [step for step in every if step[0] not in (*shell.LOOKS, *shell.MOVES, *shell.PREPARES)]
    if len(doing) != 1:
        return None
    names = [word for word in doing[0][1:] if not word.startswith("-") and not _is_path(word)]
    return Failure(doing[0], folder, False, " ".join([doing[0][0], *names[:2]]))


def other_form(failed: Failure, command: str) -> str:
    """Return the part of the command that does what the failed step was to do, if it has one."""
    if re.search(BYPASS, command) and not re.search(BYPASS, " ".join(failed.step)):
        return ""
    every, folder = steps(command), _folder(command)
    for step in every:
        if step == failed.step:
            before = [" ".join(each) for each in every if each[0] in shell.PREPARES]
            before += [f"cd {folder}"] if folder not in ("", failed.folder) else []
            return " && ".join([*before, shown(step)]) if before else ""
        if _is_other_form(failed, step):
            return shown(step)
    return ""


def _is_other_form(failed: Failure, step: Words) -> bool:
    program, *arguments = failed.step
    if any("$(" in word for word in step):  # it has lost its here-document
        return False
    if step[0] != program and (step[0] in shell.LOOKS or not NOT_RUNNING.isdisjoint(step[:-1])):
        return False
    if step[0] == program:
        has_options = any(word.startswith("-") for word in step)
        shares_argument = not set(arguments).isdisjoint(step)
        if failed.is_misuse:
            return (has_options or shares_argument) and shown(step) != shown(failed.step)
        added = step[len(failed.step) :]
        return step[: len(failed.step)] == failed.step and added[0].startswith("--")
    names = [_program_name(word) for word in step]
    if _program_name(program) in names:  # now with a wrapper, a variable or a path
        rest = step[names.index(_program_name(program)) + 1 :]
        is_missing = failed.is_misuse and failed.cause == program
        is_alike = failed.is_misuse and not set(arguments).isdisjoint(rest)
        return is_missing or is_alike or rest[: len(arguments)] == arguments
    # Another program with the same arguments, or the same without its wrapper.
    return bool(arguments) and step[-len(arguments) :] == arguments


def shown(step: Words) -> str:
    """Join a step's words. Which file `cat` read, or a list of files, is of no use later."""
    if step[0] in shell.READS:
        return " ".join(word for word in step if not _is_path(word))
    files = list(takewhile(_is_path, reversed(step[1:])))
    return " ".join(step[: -len(files)] if len(files) > 1 else step)


def _folder(command: str) -> str:
    return next((step[-1] for step in steps(command) if step[0] in shell.MOVES), "")


def _program_name(word: str) -> str:
    """Return `python` for `.venv/bin/python3`."""
    return os.path.basename(word).rstrip("0123456789.")


def _is_path(word: str) -> bool:
    return "/" in word or "." in word
