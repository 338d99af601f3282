"""`onward counter`, which speaks as the script that it replaces does, not as other commands do."""

import argparse
import json
import os
import sys

from onward import fs
from onward.actions.counter import counter
from onward.errors import OnwardError


def fill(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(dest="step", required=True)
    commands.add_parser("status", help="report, and write nothing")
    tick = commands.add_parser("tick", help="count a turn, unless it was counted before")
    tick.add_argument("--turn-key", required=True, help="the same for every replay of the turn")
    complete = commands.add_parser("complete", help="start again from a new checkpoint")
    complete.add_argument("--checkpoint", required=True, help="the file that was just written")


def run(given: argparse.Namespace) -> int:
    key, checkpoint = (getattr(given, name, None) for name in ("turn_key", "checkpoint"))
    try:
        os.chdir(given.folder)
        report, status = counter(given.state, given.interval, key=key, checkpoint=checkpoint), 0
    except (OSError, ValueError, RecursionError, OnwardError) as error:
        cause = (error.__cause__ or TimeoutError()) if isinstance(error, OnwardError) else error
        report, status = {"error": type(cause).__name__, "state_preserved": True}, 1
    stream = sys.stderr if status else sys.stdout
    stream.buffer.write(fs.encode(json.dumps(report, ensure_ascii=False) + "\n"))
    return status
