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
from typing import BinaryIO, NamedTuple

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
LONGEST_LINE = 2**20
# Such as `auc=0.9`, `'auc': np.float64(0.9)` or `auc: tensor(0.9)`. The name goes in the braces.
_SCORE = (
    r"""(?i)(?<![\w/.-]){}["']?\s?[=:]\s*(?:\w+\.\w+\(|tensor\()?"""
    r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan)(?!\w)"
)


class RunOrder(NamedTuple):
    """What to run, where its output goes, and which scores to read from that."""

    argv: Sequence[str]
    log: str
    score_names: Sequence[str]


def begin(
    workspace: Workspace, change: str, details: Details, command: str, outer: Launch | None = None
) -> tuple[Reply, Launch, int | None]:
    """Add the run's row and record. Return the reply, the run, and the lock that shows it alive.

    There is no lock if it turns out to be the run `outer`, which already holds one.
    """
    reply = add_row.add(workspace, change, details._replace(verdict=scores.RUNNING), outer)
    task = task_choice.named(workspace, reply.data["task"])
    launch = Launch(task.id, reply.data["id"], workspace.root)
    if launch == outer:
        return reply, launch, None
    store = workspace.store
    lock = run_state.hold(store, launch.experiment)
    run = RunState(launch.experiment, store.scrub(command), processes.machine(), dates.now())
    run_state.save(store, run)
    return reply, launch, lock


def supervise(workspace: Workspace, launch: Launch, lock: int, order: RunOrder) -> Reply:
    """Run the command to its end, and record its exit status and scores."""
    # The output is opened now, since the log may be deleted while the command runs.
    with run_state.writing_log(order.log) as log, open(order.log, "rb") as output:
        status, problems = _execute(workspace, launch, order.argv, log, lock)
        metrics = _last_scores(output, order.score_names)
    missing = [name for name in order.score_names if name not in metrics]
    problems += [f"the output has no {name}=VALUE" for name in missing]
    try:
        reply = end(launch, status, metrics)
    except OnwardError as error:  # the run's own exit status still passes through
        flags = "".join(f" --metric {name}={value}" for name, value in metrics.items())
        remedy = f"onward experiment set exp-{launch.experiment}{flags} --verdict TEXT"
        reply = Reply(f"The run's result was not saved: {error}. To save it: {remedy}", {})
    os.close(lock)
    return reply._replace(status=status, warnings=problems)


def _execute(
    workspace: Workspace, launch: Launch, argv: Sequence[str], log: int, lock: int
) -> tuple[int, list[str]]:
    """Return the command's exit status, and the reason if it could not be started."""
    # Unbuffered, or the log's last line would be minutes old.
    environment = {"PYTHONUNBUFFERED": "1", **os.environ, add_row.VARIABLE: ":".join(launch)}
    try:
        done = run_command.run(argv, workspace.folder, log=log, lock=lock, environment=environment)
    except OSError as error:
        problem = f"cannot run {workspace.store.scrub(str(error.filename))}: {error.strerror}"
        os.write(log, f"{problem}\n".encode(errors="replace"))
        return NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_EXECUTABLE, [problem]
    return done.exit_code, []


def _last_scores(output: BinaryIO, names: Sequence[str]) -> dict[str, str]:
    """Return the last value that the output gives for each of these names."""
    if not names:
        return {}
    patterns = {name: re.compile(_SCORE.replace("{}", re.escape(name))) for name in names}
    metrics = {}
    while raw := output.readline(LONGEST_LINE):
        line = printable(raw.decode(errors="replace"))
        for name, pattern in patterns.items():
            if values := pattern.findall(line):
                metrics[name] = values[-1]
    return metrics


def end(launch: Launch, status: int, metrics: dict[str, str], cause: str = "") -> Reply:
    """Record how the run ended. A score that the script itself has logged stands."""
    workspace = Workspace(launch.root)  # anew, since the notes may have been wiped meanwhile
    with workspace.store.lock(PATIENCE_SECONDS):
        run = run_state.save_end(workspace.store, launch.experiment, status)
        header = task_choice.named(workspace, launch.task)
        ledger = ledger_file.load(workspace.store, header.name)
        old = edit_row.row_with_id(ledger, launch.experiment)
        if not old:
            raise OnwardError(f"its row has been removed, so its scores are not kept: {metrics}")
        logged = {name.casefold() for name in old.metrics}
        unlogged = {name: cell for name, cell in metrics.items() if name.casefold() not in logged}
        details = Details(metrics=unlogged, verdict=_verdict(old.verdict, status, cause))
        row = edit_row.with_details(ledger, old, edit_row.validated(workspace, details))
        ledger.rows[ledger.rows.index(old)] = row
        edit_row.save_row(workspace, header, ledger, row)
    took = f" after {dates.span(time.time() - dates.seconds(run.began))}" if run.began else ""
    line = f"Ended{took}: {wording.describe(row, 200)}"
    return edit_row.reply_for(header, ledger, row, [line])


def _verdict(so_far: str, status: int, cause: str) -> str:
    if status == 0:
        return "" if so_far == scores.RUNNING else so_far
    if not cause:
        cause = f"exit status {status}" if status > 0 else f"signal {-status}"
    return f"crash: {cause}"


def detach(workspace: Workspace, launch: Launch, lock: int, order: RunOrder) -> None:
    """Hand the run to a supervisor in a session of its own, so that it outlives this process."""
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
    child.stdin.write(json.dumps([launch, lock, order]).encode())
    child.stdin.close()
    child.returncode = 0  # nobody here will wait for it
    if sys.platform != "win32":
        os.close(lock)


def _main() -> None:
    launch_fields, lock, order_fields = json.load(sys.stdin)
    workspace, launch = Workspace("."), Launch(*launch_fields)
    if sys.platform == "win32":
        lock = run_state.hold(workspace.store, launch.experiment)
    supervise(workspace, launch, lock, RunOrder(*order_fields))


if __name__ == "__main__":
    _main()
