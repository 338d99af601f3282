"""A run's life: its row and code at launch, its log meanwhile, and its scores at the end.

`python -m onward.experiments.run_supervisor` is what stays with a detached run, and ends with it.
"""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence

from onward.base import dates, processes
from onward.base.redact import printable
from onward.errors import OnwardError
from onward.experiments import add_row, edit_row, ledger_file, run_state, scores, wording
from onward.experiments.add_row import Launch
from onward.experiments.edit_row import Details
from onward.experiments.run_state import RunState
from onward.verify import run_command
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace

NOT_FOUND, NOT_EXECUTABLE = 127, 126  # as in a shell
PATIENCE_SECONDS = 300  # for the notes' lock: hours of training hang on it
_SCORE = (
    r"""(?i)(?<![\w/.-]){}["']?\s?[=:]\s*(?:\w+\.\w+\(|tensor\()?"""
    r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan)(?!\w)"
)


def begin(
    workspace: Workspace, change: str, details: Details, command: str, outer: Launch | None = None
) -> tuple[Reply, Launch, int | None]:
    """Returns the lock that shows it to be alive, unless it is the run `outer`, which has one."""
    reply = add_row.add(workspace, change, details._replace(verdict=scores.RUNNING), outer)
    own = Launch(
        task_choice.named(workspace, reply.data["task"]).id, reply.data["id"], workspace.root
    )
    if own == outer:
        return reply, own, None
    lock = run_state.hold(workspace.store, own.experiment)
    run = RunState(own.experiment, workspace.store.scrub(command), processes.machine(), dates.now())
    run_state.save(workspace.store, run)
    return reply, own, lock


def supervise(
    workspace: Workspace, own: Launch, lock: int, argv: Sequence[str], names: Sequence[str]
) -> Reply:
    path = run_state.log_path(workspace.store, own.experiment)
    log = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    # Unbuffered, or the log's last line would be minutes old.
    environment = {"PYTHONUNBUFFERED": "1", **os.environ, add_row.VARIABLE: ":".join(own)}
    problems = []
    with open(path, "rb") as output:  # kept open, in case `git clean` deletes it
        try:
            status = run_command.run(
                argv, workspace.folder, log=log, lock=lock, environment=environment
            ).exit_code
        except OSError as error:
            status = NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_EXECUTABLE
            problems.append(
                f"cannot run {workspace.store.scrub(str(error.filename))}: {error.strerror}"
            )
            os.write(log, f"{problems[0]}\n".encode(errors="replace"))
        finally:
            os.close(log)
        found: dict[str, str] = {}
        patterns = {name: re.compile(_SCORE.replace("{}", re.escape(name))) for name in names}
        while names and (line := printable(output.readline(2**20).decode(errors="replace"))):
            found |= {n: each for n in names for each in patterns[n].findall(line)[-1:]}
    problems += [f"the output has no {name}=VALUE" for name in names if name not in found]
    try:
        reply = end(own, status, Details(found))
    except OnwardError as error:  # the run's own exit status still passes through
        scores = "".join(f" --metric {name}={value}" for name, value in found.items())
        again = f"onward experiment set exp-{own.experiment}{scores} --verdict TEXT"
        reply = Reply(f"The run's result was not saved: {error}. To save it: {again}", {})
    os.close(lock)
    return reply._replace(status=status, warnings=problems)


def end(own: Launch, status: int, details: Details, cause: str = "") -> Reply:
    """The script's own word for a score or a verdict stands."""
    workspace = Workspace(own.root)  # anew, since the notes may have been wiped meanwhile
    store = workspace.store
    with store.lock(PATIENCE_SECONDS):
        run = run_state.load(store, own.experiment) or RunState(own.experiment)
        try:
            run_state.save(store, run._replace(ended=dates.now(), exit_code=status))
        except OnwardError:
            run_state.note_end(store, own.experiment, status)
            raise
        ledger = ledger_file.load(store, (header := task_choice.named(workspace, own.task)).name)
        if not (old := next((row for row in ledger.rows if row.id == own.experiment), None)):
            raise OnwardError(
                f"its row has been removed, so its scores are not kept: {details.metrics}"
            )
        cause = cause or (f"exit status {status}" if status > 0 else f"signal {-status}")
        verdict = f"crash: {cause}" if status else old.verdict * (old.verdict != scores.RUNNING)
        known = {name.casefold() for name in old.metrics}
        metrics = {k: v for k, v in details.metrics.items() if k.casefold() not in known}
        details = edit_row.validated(workspace, details._replace(metrics=metrics, verdict=verdict))
        row = ledger.rows[ledger.rows.index(old)] = edit_row.with_details(ledger, old, details)
        edit_row.save(workspace, header, ledger, edit_row.told(row))
    took = f" after {dates.span(time.time() - dates.seconds(run.began))}" * bool(run.began)
    return edit_row.reply_for(
        header, ledger, row, [f"Ended{took}: {wording.describe(row, 200)}"], {}
    )


def detach(
    workspace: Workspace, own: Launch, lock: int, argv: Sequence[str], names: Sequence[str]
) -> None:
    """In a session of its own, so that it outlives whoever started it."""
    if sys.platform == "win32":  # where no lock is handed down
        os.close(lock)
        options = {
            "creationflags": subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
        }
    else:
        options = {"start_new_session": True, "pass_fds": [lock]}
    streams = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    command = [sys.executable, "-P", "-m", __name__]
    child = subprocess.Popen(
        command, cwd=workspace.folder, stdin=subprocess.PIPE, **streams, **options
    )  # type: ignore[call-overload]
    child.stdin.write(json.dumps([own, lock, argv, names]).encode())
    child.stdin.close()
    child.returncode = 0  # nobody here will wait for it
    if sys.platform != "win32":
        os.close(lock)


def _main() -> None:
    own, lock, argv, names = json.load(sys.stdin)
    workspace, own = Workspace("."), Launch(*own)
    lock = run_state.hold(workspace.store, own.experiment) if sys.platform == "win32" else lock
    supervise(workspace, own, lock, argv, names)


if __name__ == "__main__":
    _main()
