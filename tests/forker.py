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
from pathlib import Path

STREAMS = ("stdin", "stdout", "stderr")
SAMPLE = "The password is x. Next I will fix `app/db.py`, and never push. 不要。Shall I?"
WARM_UP_ROUNDS = 4
TOUR = (
    ("resume",),
    ("start", "Port the orders API, part {}"),
    ("note", "dead-end", "A shim for `db_{}` in app/db.py broke it", "--why", SAMPLE),
    ("checkpoint", "--now", SAMPLE, "--next", "Port app/repos/orders.py"),
    ("hook", "claude-code", "SessionStart"),
    ("resume", "--json"),
    ("show", "--json"),
    ("recall", "shim"),
    ("finish",),
)


@functools.cache
def server():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    checkout = Path(__file__).resolve().parents[1]
    env = os.environ | {"TMPDIR": tempfile.gettempdir()}
    process = subprocess.Popen([sys.executable, "-m", __name__], cwd=checkout, env=env, **pipes)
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
        stream = os.open(os.path.join(folder, name), os.O_RDWR | os.O_CREAT)
        os.dup2(stream, number)
        os.close(stream)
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


def import_onward():
    """Import every module, except those whose libraries would make each fork slower."""
    import onward

    # These libraries would also settle on the real home folder for their caches.
    left_out = (".__main__", ".mcp_server", ".draw_svg", ".embeddings")
    for module in pkgutil.walk_packages(onward.__path__, "onward."):
        if not module.name.endswith(left_out):
            importlib.import_module(module.name)


def warm_up():
    """Run the common commands in a throw-away project, in this very process.

    Patterns are then compiled, and bytecode is specialised, once rather than in every child.
    """
    from tests.project import Project
    from tests.transcripts import Claude

    with tempfile.TemporaryDirectory() as home:
        project = Project(Path(home, "project"), home)
        project.init()
        project.write("HANDOFF.md", f"# Notes\n## Odd\n- {SAMPLE}\n## Next\n1. Port `db_1`\n")
        agent = Claude(project).user(SAMPLE).run("pytest -q", "1 failed, 2 passed in 1.0s", 1)
        agent.edit("app/db.py").finish(SAMPLE).user("yes").run("git commit -am x").say(SAMPLE)
        hook = {"session_id": agent.id, "cwd": str(project.root), "source": "startup"}
        Path(home, "stdin").write_text(json.dumps(hook), encoding="utf-8")
        for number in range(WARM_UP_ROUNDS):
            for command in TOUR:
                argv = ["onward", *(word.format(number) for word in command)]
                become(argv, project.root, project.environment, home)
                flush()
        os.chdir("/")


def clear_caches():
    """Forget what the warm-up learnt of its project. The indexes of cue words may stay."""
    for name, module in sys.modules.items():
        if name.startswith("onward.") and not name.startswith("onward.language."):
            for value in vars(module).values():
                if hasattr(value, "cache_clear") and value.__module__ == name:
                    value.cache_clear()
    tempfile.tempdir = None


def flush():
    sys.stdout.flush()
    sys.stderr.flush()


def serve():
    # The standard streams are left to the commands.
    requests, answers, errors = os.dup(0), os.dup(1), os.dup(2)
    import_onward()
    warm_up()
    os.dup2(errors, 2)
    clear_caches()
    gc.freeze()
    with open(requests, encoding="utf-8") as lines:
        for line in lines:
            child = os.fork()
            if not child:
                status = become(*json.loads(line))
                flush()
                os._exit(status)
            os.write(answers, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


if __name__ == "__main__":
    serve()
