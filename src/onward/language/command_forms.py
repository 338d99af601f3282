"""Which step of a command failed, and whether a later command is another form of that step."""

import os
import re
from itertools import takewhile
from typing import NamedTuple

from onward.language import command_outcomes, shell

Words = list[str]
# They take a program's name, and do not run it.
NOT_RUNNING = frozenset("which type command whereis man install add uninstall test [".split())
# They only set up the shell for the next step.
PREPARING = (*shell.MOVES, *shell.PREPARES, "unset", "nvm", "fnm", "conda", "pyenv", "module")
# A form that works by switching a safeguard off is no lesson for the next agent.
BYPASS = (
    r"(?i)\bsudo\b|--force|\s-f\b|--no-verify|--insecure|--break-system|--admin|--no-gpg"
    r"|skip|ignore|deselect|HUSKY=|hookspath|REJECT_UNAUTHORIZED|ssl.?verify|no.?sandbox"
)


class Failure(NamedTuple):
    step: Words
    steps: list[Words]  # of the whole command
    is_misuse: bool  # the step itself was refused
    cause: str  # the same for each failure of this kind


def steps(command: str) -> list[Words]:
    """Return the words of each simple command, without redirections."""
    parts = (re.sub(r"\s\d?>&?\s?\S+", "", part) for part in shell.split(command))
    return [part.split() for part in parts if part.strip("&|;\n ")]


def failure(command: str, error: str) -> Failure | None:
    """Find the step that the error names, or else the only one that does more than look."""
    every = steps(command)
    if command_outcomes.misuse(command, error):
        step = max(every, key=lambda step: len(command_outcomes.named_in(error, step)))
        named = command_outcomes.named_in(error, step)
        cause = " ".join(dict.fromkeys([step[0], *named]))
        return Failure(step, every, True, cause) if named and step[0] not in shell.MOVES else None
    doing = [step for step in every if step[0] not in (*shell.LOOKS, *shell.MOVES, *shell.PREPARES)]
    doing = doing or [step for step in every if error.startswith(f"{step[0]}: ")]
    if len(doing) != 1:
        return None
    names = [word for word in doing[0][1:] if not word.startswith("-") and not _is_path(word)]
    return Failure(doing[0], every, False, " ".join([doing[0][0], *names[:2]]))


def other_form(failed: Failure, command: str) -> str:
    """Return the part of the command that does what the failed step was to do, if it has one."""
    if re.search(BYPASS, command) and not re.search(BYPASS, " ".join(failed.step)):
        return ""
    every = steps(command)
    for at, step in enumerate(every):
        if step == failed.step:  # perhaps after a `cd`, or with an environment
            before = [each for each in every[:at] if each[0] not in shell.LOOKS]
            is_new = any(each not in failed.steps for each in before)
            is_harmless = all(each[0] in PREPARING for each in before)
            return " && ".join(map(shown, [*before, step])) if is_new and is_harmless else ""
        if _is_other_form(failed, step):
            return shown(step)
    return ""


def _is_other_form(failed: Failure, step: Words) -> bool:
    program, *arguments = failed.step
    if any("$(" in word for word in step):  # it has lost its here-document
        return False
    if step[0] == program:
        return _has_other_options(failed, step)
    if step[0] in shell.LOOKS:
        return False
    names = [_program_name(word) for word in step]
    if _program_name(program) in names:  # now with a wrapper, a variable or a path
        at = names.index(_program_name(program))
        if not NOT_RUNNING.isdisjoint(step[:at]):
            return False
        rest = step[at + 1 :]
        is_missing = failed.is_misuse and failed.cause == program
        is_alike = failed.is_misuse and not set(arguments).isdisjoint(rest)
        return is_missing or is_alike or rest[: len(arguments)] == arguments
    # Another program with the same arguments, or the same without its wrapper.
    is_unwrapped = len(step) > 1 and failed.step[-len(step) :] == step
    return is_unwrapped or (bool(arguments) and step[-len(arguments) :] == arguments)


def _has_other_options(failed: Failure, step: Words) -> bool:
    """Return whether the same program is asked for the same thing in another way."""
    if not failed.is_misuse:
        return set(failed.step) < set(step) and _only_adds_settings(failed.step, step)
    has_options = any(word.startswith("-") for word in step)
    shares_argument = not set(failed.step[1:]).isdisjoint(step)
    return (has_options or shares_argument) and shown(step) != shown(failed.step)


def _only_adds_settings(failed: Words, step: Words) -> bool:
    """Return whether each new option has a value, as in `-U shop`.

    A bare switch that gets past a real failure may turn a safeguard off, and any option of a test
    run may only run fewer tests.
    """
    added = " ".join(word for word in step if word not in failed)
    has_settings = re.fullmatch(r"(?:-\S+?[ =](?!-|false|true)\S+(?: |$))+|''", added)
    return bool(has_settings) and not re.search(r"(?i)test|spec", " ".join(failed))


def shown(step: Words) -> str:
    """Join a step's words. Which file `cat` read, or a list of files, is of no use later."""
    if step[0] in shell.READS and len(step) > 1:
        return " ".join(word for word in step if not _is_path(word))
    files = list(takewhile(_is_path, reversed(step[1:])))
    return " ".join(step[: -len(files)] if len(files) > 1 else step)


def _program_name(word: str) -> str:
    """Return `python` for `.venv/bin/python3`."""
    return os.path.basename(word).rstrip("0123456789.")


def _is_path(word: str) -> bool:
    return "/" in word or "." in word
