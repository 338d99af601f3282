"""Run one command: there is one way out for results, and one for failures."""

import gc
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import TextIO

from onward.base import fs
from onward.base.redact import printable
from onward.base.text import one_line
from onward.cli import parser
from onward.commands.table import PLUMBING
from onward.entrance import enter
from onward.errors import OnwardError, UsageError
from onward.hosts import table
from onward.model import Json
from onward.workspace.workspace import Reply

INTERRUPTED = 130
SHELLS = ("bash", "zsh", "fish", "tcsh")


def run(argv: Sequence[str]) -> int:
    name, given = parser.parse(argv)
    as_json, folder = given.pop("json", False), given.pop("folder", ".")
    is_watched = sys.stdout.isatty() and not as_json
    try:
        if name in PLUMBING:
            return _open_door(name, given, folder)
        ask = _confirm if is_watched and sys.stdin.isatty() else None
        reply = enter(name, given, folder=folder, ask=ask, tell=_warn)
        if name == "continue" and not given.get("dry_run"):
            return _hand_over(reply.data["argv"], reply.data["folder"])
        if name == "report" and is_watched and not given.get("no_open"):
            from onward.actions.report import browse

            browse(reply)
    except (OnwardError, OSError) as error:
        reply = Reply("", {}, 2 if isinstance(error, UsageError) else 1, [str(error)])
    except KeyboardInterrupt:
        return INTERRUPTED
    try:
        if reply.data and (as_json or name == "counter"):
            has_failed = name == "counter" and reply.status
            _write(
                sys.stderr if has_failed else sys.stdout, json.dumps(reply.data, ensure_ascii=False)
            )
        elif reply.text and is_watched and os.environ.get("TERM") != "dumb":
            from onward.cli import terminal

            terminal.show(printable(reply.text))
        elif reply.text:
            _write(sys.stdout, reply.text.rstrip("\n"))
    except OSError as error:
        problem = f"the command is done, but its output could not be written ({error.strerror})"
        reply = Reply("", {}, 1, [*reply.warnings, problem])
    for warning in reply.warnings:
        _warn(warning)
    return _die_of(-reply.status) if reply.status < 0 else reply.status


def _open_door(name: str, given: Json, folder: str) -> int:
    if name == "hook":
        from onward.hooks import gate

        os.chdir(folder)
        return gate.run([given["host"], given.get("event", "")])
    if name == "mcp":
        from onward import mcp_server

        gc.enable()  # unlike the other commands, it runs for hours
        mcp_server.serve(folder)
    elif given["shell"] in SHELLS:
        import shtab

        _write(sys.stdout, shtab.complete(parser.build(), given["shell"]))
    else:
        raise UsageError(f"give one of the shells {', '.join(SHELLS)}")
    return 0


def _hand_over(argv: list[str], folder: str) -> int:
    """Become the agent that `continue` has prepared."""
    # These variables would make the new agent's commands pass for the old one's.
    marks = {name.rstrip("?") for _, _, names in table.HOSTS.values() for name in names.split()}
    environment = {name: value for name, value in os.environ.items() if name not in marks}
    os.chdir(folder)
    if sys.platform == "win32":  # there, exec returns to the shell at once
        import subprocess

        return subprocess.call(argv, env=environment)
    return os.execve(argv[0], argv, environment)


def _confirm(text: str, question: str) -> bool:
    from onward.cli import terminal

    return terminal.confirm(text, question)


def _warn(text: str) -> None:
    with suppress(OSError):  # there is nowhere else to say it
        _write(sys.stderr, f"onward: {one_line(text)}")


def _write(stream: TextIO, line: str) -> None:
    """As UTF-8 whatever the locale says: that is what agents and their hosts read."""
    try:
        stream.buffer.write(fs.encode(printable(line) + "\n"))
        stream.flush()
    except BrokenPipeError:  # `| head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _die_of(number: int) -> int:
    """End as the checked command did, so that a shell or a script sees the same signal."""
    import signal

    if number in signal.valid_signals() and signal.getsignal(number) not in (None, signal.SIG_DFL):
        signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)
    return 128 + number
