"""Run one command: there is one way out for results, and one for failures."""

import json
import os
import sys
from collections.abc import Sequence
from typing import TextIO

from onward import fs
from onward.actions.workspace import Reply
from onward.cli import quick
from onward.errors import OnwardError, UsageError
from onward.redact import printable
from onward.text import one_line

INTERRUPTED = 130


def run(argv: Sequence[str]) -> int:
    if not (parsed := quick.parse(argv)):
        from onward.cli import parser

        parsed = parser.parse(argv)
    command, arguments = parsed
    try:
        reply = command.run(arguments)
    except OnwardError as error:
        reply = Reply("", {}, 2 if isinstance(error, UsageError) else 1, [str(error)])
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        reply = Reply("", {}, 1, [f"{cause}: put that right and try again"])
    except KeyboardInterrupt:
        return INTERRUPTED
    if reply.data and getattr(arguments, "json", False):
        _write(sys.stdout, json.dumps(reply.data, ensure_ascii=False) + "\n")
    elif reply.text:
        _show(reply.text.rstrip("\n") + "\n")
    for warning in (*getattr(arguments, "notices", ()), *reply.warnings):
        _write(sys.stderr, f"onward: {one_line(warning)}\n")
    return _die_of(-reply.status) if reply.status < 0 else reply.status


def _show(text: str) -> None:
    if sys.stdout.isatty() and os.environ.get("TERM") != "dumb":
        from onward.cli import terminal

        terminal.show(printable(text))
    else:
        _write(sys.stdout, text)


def _write(stream: TextIO, text: str) -> None:
    """As UTF-8 whatever the locale says: that is what agents and their hosts read."""
    try:
        stream.buffer.write(fs.encode(printable(text)))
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
