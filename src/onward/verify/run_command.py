"""Run a command as if Onward were not there: its output, exit status and signals pass through."""

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import takewhile
from typing import NamedTuple

from onward.language.command_outcomes import telling_lines

MOST_LINES = 100_000
MAX_PARTIAL_LINE = 2**16
LINGER_SECONDS = 0.5  # for output from what the command left running in the background
FORWARDED = ("SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT")


class Completed(NamedTuple):
    exit_code: int  # negative for a signal
    seconds: float
    output: str  # only the lines that may bear on the outcome


class _Pump(threading.Thread):
    """Copies one stream of the child to `target`, keeping the telling lines."""

    def __init__(self, target: int | None, log: int | None) -> None:
        super().__init__(daemon=True)
        self.target, self.log = target, log
        self.waiting = False  # for the child to write
        self.lines: deque[str] = deque(maxlen=MOST_LINES)
        self.reader, self.writer = _channel(target)

    def run(self) -> None:
        partial = b""
        # Once `| head` has left, the pipe is closed, so that the child learns of it as usual.
        while (chunk := self._read()) and self._write(chunk):
            whole, _, partial = (partial + chunk).rpartition(b"\n")
            partial = partial[-MAX_PARTIAL_LINE:]
            self.lines.extend(telling_lines(whole.decode("utf-8", "replace")))
        self.lines.extend(telling_lines(partial.decode("utf-8", "replace")))
        os.close(self.reader)

    def drain(self) -> None:
        """Wait for the rest of the output, but not long for a stream that is merely left open."""
        waited = 0.0
        while self.is_alive() and waited < LINGER_SECONDS:
            self.join(0.05)
            if self.waiting:
                waited += 0.05

    def _read(self) -> bytes:
        self.waiting = True
        try:
            return os.read(self.reader, 2**16)
        except OSError:  # how a terminal reports its end
            return b""
        finally:
            self.waiting = False

    def _write(self, chunk: bytes) -> bool:
        """Copy a chunk to the log and the target. Return False once the target is closed."""
        if self.log is not None:
            with suppress(OSError):  # a full disk must not stop the training
                os.write(self.log, chunk)
        while chunk and self.target is not None:
            try:
                chunk = chunk[os.write(self.target, chunk) :]
            except BlockingIOError:
                time.sleep(0.01)
            except OSError:
                return False
        return True


def run(
    argv: Sequence[str],
    folder: str,
    *,
    quiet: bool = False,
    log: int | None = None,
    lock: int | None = None,
    environment: Mapping[str, str] = os.environ,
) -> Completed:
    """Run the command, which shares `lock`. Raise OSError if it cannot be started."""
    variables = list(takewhile(re.compile(r"[A-Za-z_]\w*=").match, argv[:-1]))  # as in a shell
    given = dict(variable.split("=", 1) for variable in variables)
    program, *arguments = argv[len(variables) :]
    if sys.platform == "win32":
        program = shutil.which(program) or program  # which finds npm.cmd for npm
    out, err = (_Pump(None if quiet else target, log) for target in (1, 2))
    began = time.monotonic()
    out.start()
    err.start()
    try:
        child = subprocess.Popen(
            [program, *arguments],
            cwd=folder,
            env={**environment, **given},
            pass_fds=[lock] if lock is not None and sys.platform != "win32" else [],
            stdin=subprocess.DEVNULL if quiet else None,
            stdout=out.writer,
            stderr=err.writer,
        )
    finally:
        os.close(out.writer)
        os.close(err.writer)
    with _forwarding_signals(child):
        exit_code = child.wait()
    seconds = time.monotonic() - began
    out.drain()
    err.drain()
    # One stream after the other: mixed as they arrive, a line of one can split the other's summary.
    return Completed(exit_code, seconds, "\n".join([*out.lines.copy(), *err.lines.copy()]))


def _channel(target: int | None) -> tuple[int, int]:
    """Open a pipe, or a terminal if the output ends in one, so that it keeps its colours."""
    if sys.platform != "win32" and target is not None and os.isatty(target):
        import termios
        import tty

        with suppress(OSError, termios.error):
            reader, writer = os.openpty()
            tty.setraw(writer)
            termios.tcsetwinsize(writer, termios.tcgetwinsize(target))
            return reader, writer
    return os.pipe()


@contextmanager
def _forwarding_signals(child: "subprocess.Popen[bytes]") -> Iterator[None]:
    def forward(number: int, frame: object) -> None:
        # The keyboard's signals reach the child by themselves; a second would cut its clean-up.
        if signal.Signals(number).name in ("SIGTERM", "SIGHUP") or not _has_keyboard():
            child.send_signal(number)

    numbers = []
    if threading.current_thread() is threading.main_thread():  # no other may handle signals
        numbers = [getattr(signal, name) for name in FORWARDED if hasattr(signal, name)]
    before = {number: signal.signal(number, forward) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _has_keyboard() -> bool:
    if sys.platform == "win32":
        return True
    with suppress(OSError), open("/dev/tty", "rb") as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
