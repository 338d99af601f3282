"""Run one command from the command line, and print its reply or its error."""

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
FURTHER = "`onward resume` gives the whole brief, `onward report` a page, and `onward --help` more."


def run(argv: Sequence[str]) -> int:
    """Return the exit status."""
    try:
        name, given = parser.parse(argv)
        as_json, folder = given.pop("json", False), given.pop("folder", ".")
        if name in PLUMBING:
            return _run_plumbing(name, given, folder)
        is_watched = sys.stdout.isatty() and not as_json
        ask = _confirm if is_watched and sys.stdin.isatty() else None
        if name == parser.BARE:
            reply = _where_things_stand(given, folder)
        else:
            reply = enter(name, given, folder=folder, ask=ask, tell=_warn)
        if name == "continue" and not given.get("dry_run"):
            return _hand_over(reply.data["argv"], reply.data["folder"])
        if name == "report" and is_watched and not given.get("no_open"):
            import pathlib
            import webbrowser

            webbrowser.open(pathlib.Path(reply.data["path"]).as_uri())
    except (OnwardError, OSError) as error:
        _warn(str(error))
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return INTERRUPTED
    status, warnings = reply.status, list(reply.warnings)
    try:
        _print(name, reply, as_json=as_json, is_watched=is_watched)
    except OSError as error:
        status = 1
        warnings.append(
            f"the command is done, but its output could not be written ({error.strerror})"
        )
    for warning in warnings:
        _warn(warning)
    return _die_of(-status) if status < 0 else status


def _where_things_stand(given: Json, folder: str) -> Reply:
    """Return the status of the project. Outside any, print the help and exit."""
    reply = enter("status", given, folder=folder, tell=_warn)
    data = reply.data
    has_work = data["task"] or data.get("tasks") or data["recovered"]["host"] or data["entries"]
    if not (has_work or data["git"]):
        from onward.cli import help

        help.answer_unknown([])
    return reply._replace(text=f"{reply.text}\n{FURTHER}")


def _print(name: str, reply: Reply, *, as_json: bool, is_watched: bool) -> None:
    if name == "counter":  # as the script that it replaces: always JSON, and a failure on stderr
        stream = sys.stderr if reply.status else sys.stdout
        _write(stream, json.dumps(reply.data, ensure_ascii=False))
    elif as_json and reply.data:
        _write(sys.stdout, json.dumps(reply.data, ensure_ascii=False))
    elif reply.text and is_watched and os.environ.get("TERM") != "dumb":
        from onward.cli import terminal

        if reply.table:
            terminal.show_table(reply.table)
        else:
            terminal.show(printable(reply.text))
    elif reply.text:
        _write(sys.stdout, reply.text.rstrip("\n"))


def _run_plumbing(name: str, given: Json, folder: str) -> int:
    """Run `hook`, `mcp` or `completion`, which have no action."""
    if name == "hook":
        from onward.hooks import gate

        os.chdir(folder)
        return gate.run([given["host"], given.get("event", "")])
    if name == "mcp":
        from onward import mcp_server

        gc.enable()  # unlike the other commands, it runs for hours
        mcp_server.serve(folder)
    else:
        from onward.cli import help

        _write(sys.stdout, help.completion(given["shell"]))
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
    """Write a line as UTF-8, whatever the locale says: that is what agents' hosts read."""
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
