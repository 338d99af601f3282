"""The entry point. It imports nothing until it knows what was asked for."""

import gc
import os
import sys
from contextlib import suppress


def command() -> None:
    """Run the installed command, and exit without the cost of shutting the interpreter down."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    try:
        status = main()
    except SystemExit as end:  # after the help, or a wrong use of `counter`
        status = end.code if isinstance(end.code, int) else 1
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    # A command is over in moments and makes no cycles: collecting would only cost it a tenth more.
    gc.disable()
    try:
        # A hook skips the parser: it must be quick, and exit status 2 would block the agent.
        if argv[:1] == ["hook"] and argv[1:] not in (["-h"], ["--help"]):
            from onward.hooks import gate

            return gate.run(argv[1:])
        from onward.cli.run import run

        return run(argv)
    finally:
        gc.freeze()
        gc.enable()
