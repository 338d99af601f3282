"""Run `onward` in a process forked from one that has imported it already.

Each call is still a process of its own, with its own environment, folder and streams, but costs a
fifth as much. Tests of start-up itself run the installed command instead.
"""

import atexit
import functools
import gc
import importlib
import json
import os
import pkgutil
import subprocess
import sys
import tempfile
import traceback
from datetime import datetime
from pathlib import Path

STREAMS = ("stdin", "stdout", "stderr")


@functools.cache
def server():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    process = subprocess.Popen([sys.executable, "-P", __file__], **pipes)
    atexit.register(process.communicate)
    return process


def run(argv, cwd, env, stdin):
    with tempfile.TemporaryDirectory() as folder:
        given, *taken = (Path(folder, name) for name in STREAMS)
        given.write_text(stdin, encoding="utf-8")
        print(json.dumps([argv, str(cwd), env, folder]), file=server().stdin, flush=True)
        status = int(server().stdout.readline())
        outputs = (path.read_text(encoding="utf-8") for path in taken)
        return subprocess.CompletedProcess(argv, status, *outputs)


def become(argv, cwd, env, folder):
    from onward.cli.main import main

    for number, name in enumerate(STREAMS):
        os.dup2(os.open(os.path.join(folder, name), os.O_RDWR | os.O_CREAT), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = argv
    try:
        return main()
    except SystemExit as exit:
        return exit.code
    except BaseException:
        traceback.print_exc()
        return 1


def warm_up():
    """Compile the patterns and index the cue words once, rather than in every child."""
    from onward.base.redact import scrub
    from onward.language import meaning, replies
    from onward.layouts import reader

    sample = "The password is x. Next I will fix `app/db.py`, and never push. 不要。Shall I?"
    for function in (scrub, replies.statements, meaning.is_rule, meaning.is_small_talk):
        function(sample)
    list(reader.read(f"# Notes\n## Odd\n- {sample}", "a.md", datetime.now(), exact=False))
    gc.freeze()


def serve():
    import clevercsv  # noqa: F401 (half a second, which no test should pay again)

    import onward

    for module in pkgutil.walk_packages(onward.__path__, "onward."):
        # The libraries of the last two would settle on the real home folder for their caches.
        if not module.name.endswith((".__main__", ".mcp_server", ".drawing", ".meaning")):
            importlib.import_module(module.name)
    warm_up()
    for line in open(os.dup(0), encoding="utf-8"):  # noqa: SIM115 (sys.stdin is left to the child)
        if not (child := os.fork()):
            status = become(*json.loads(line))
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)
        os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


if __name__ == "__main__":
    serve()
