"""Run a scheduler's or Kaggle's own client, with fixed arguments and a time limit."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import NamedTuple

from onward.base.redact import printable
from onward.base.text import clip
from onward.errors import OnwardError

SECONDS = 15
SSH_FAILED = 255
NOT_FOUND = 127  # as the remote shell reports it


class NotInstalled(OnwardError):
    """There is no such client here."""


class TimedOut(OnwardError):
    """The client was stopped, and may have done its work first."""


class Printed(NamedTuple):
    status: int
    output: str
    errors: str

    @property
    def complaint(self) -> str:
        lines = [line for line in (self.errors.strip() or self.output).split("\n") if line.strip()]
        lines = [line for line in lines if "%|" not in line]  # an upload's progress
        telling = [line for line in lines if "error" in line.lower()]
        return clip("".join(telling[-1:] or lines[:1]), 300) or f"exit status {self.status}"


def run(argv: Sequence[str], *, host: str = "", seconds: float = SECONDS) -> Printed:
    """Run the client here, or on that host by `ssh`. Raise an OnwardError if it does not answer."""
    name = argv[0]
    if host:
        argv = ["ssh", "-o", "BatchMode=yes", host, shlex.join(argv)]
    if not (program := shutil.which(argv[0])):
        raise NotInstalled(f"{argv[0]} is not installed here")
    with subprocess.Popen(
        [program, *argv[1:]],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,  # so that all it has started can be stopped with it
    ) as child:
        try:
            streams = child.communicate(timeout=seconds)
        except (subprocess.TimeoutExpired, KeyboardInterrupt) as error:
            _stop(child)
            if isinstance(error, KeyboardInterrupt):
                raise
            raise TimedOut(f"{name} did not answer in {seconds:g} s") from None
    output, errors = (printable(stream.decode(errors="replace")) for stream in streams)
    printed = Printed(child.returncode, output, errors)
    if host and printed.status in (SSH_FAILED, NOT_FOUND):
        raise OnwardError(f"ssh {host} could not run {name}: {printed.complaint}")
    return printed


def _stop(child: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        child.kill()
    else:
        os.killpg(child.pid, signal.SIGKILL)
