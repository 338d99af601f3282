"""A run's life: its row and code at launch, its log meanwhile, and its scores at the end.

`python -m onward.experiments.run_supervisor` is what stays with a detached run, and ends with it.
"""

import json
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from typing import BinaryIO, NamedTuple

from onward.base import dates, job_states, processes
from onward.base.redact import printable
from onward.errors import OnwardError
from onward.experiments import (
    add_row,
    edit_row,
    ledger_file,
    outputs,
    printed_scores,
    run_state,
    sweeps,
    verdicts,
    wording,
)
from onward.experiments.add_row import Launch
from onward.experiments.edit_row import Details
from onward.experiments.run_state import RunState
from onward.language import job_commands
from onward.language.scheduler_answers import SLURM, SUBMISSION, Sign
from onward.model import Experiment, Ledger
from onward.verify import run_command
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace

NOT_FOUND, NOT_EXECUTABLE = 127, 126  # as in a shell
PATIENCE_SECONDS = 300  # for the notes' lock: hours of training hang on it
ANSWER_BYTES = 100_000  # at each end of the output, where a scheduler's answer is looked for


class RunOrder(NamedTuple):
    """What to run, where its output goes, and which scores to read from that."""

    argv: Sequence[str]
    log: str
    score_names: Sequence[str]


class Ending(NamedTuple):
    status: int = 0
    verdict: str = ""  # empty if it ended well
    metrics: Mapping[str, str] = {}
    jobs: Mapping[str, str] = {}  # as a row has them
    host: str = ""


def begin(
    workspace: Workspace, change: str, details: Details, run: RunState, outer: Launch | None = None
) -> tuple[Reply, Launch, int | None]:
    """Add the run's row and record. Return the reply, the run, and the lock that shows it alive.

    There is no lock if it turns out to be the run `outer`, which already holds one.
    """
    reply = add_row.add(workspace, change, details._replace(verdict=verdicts.RUNNING), outer)
    task = task_choice.named(workspace, reply.data["task"])
    launch = Launch(task.id, reply.data["id"], workspace.root)
    if launch == outer:
        return reply, launch, None
    store = workspace.store
    lock = run_state.hold(store, launch.experiment)
    run = run._replace(
        id=launch.experiment, command=store.scrub(run.command), folder=workspace.here
    )
    run_state.save(store, run._replace(machine=processes.machine(), began=dates.now()))
    return reply, launch, lock


def supervise(workspace: Workspace, launch: Launch, lock: int, order: RunOrder) -> Reply:
    """Run the command to its end, and record its exit status, and its scores or its jobs."""
    # The output is opened now, since the log may be deleted while the command runs.
    with run_state.writing_log(order.log) as log, open(order.log, "rb") as output:
        status, problems = _execute(workspace, launch, order.argv, log, lock)
        if launched := _jobs_left(workspace, order.argv, status, output):
            jobs = {sign.handle: "" for sign in launched}
            ending = Ending(status, verdicts.SCHEDULED, jobs=jobs, host=launched[0].host)
        else:
            output.seek(0)
            taken = printed_scores.read(printed_scores.lines_of(output), order.score_names)
            problems += map(workspace.store.scrub, taken.problems)
            cause = f"exit status {status}" if status > 0 else f"signal {-status}"
            ending = Ending(status, f"crash: {cause}" if status else "", taken.metrics)
    try:
        reply = end(launch, ending)
    except OnwardError as error:  # the run's own exit status still passes through
        flags = "".join(f" --metric {name}={value}" for name, value in ending.metrics.items())
        remedy = f"onward experiment set exp-{launch.experiment}{flags} --verdict TEXT"
        reply = Reply(f"The run's result was not saved: {error}. To save it: {remedy}", {})
    os.close(lock)
    return reply._replace(status=status, warnings=problems)


def _jobs_left(
    workspace: Workspace, argv: Sequence[str], status: int, output: BinaryIO
) -> list[Sign]:
    """Return the launches whose result is not in the output: Slurm's, and those that go on."""
    text = output.read(ANSWER_BYTES)
    output.seek(max(os.fstat(output.fileno()).st_size - ANSWER_BYTES, len(text)))
    text += output.read(ANSWER_BYTES)
    command = workspace.store.scrub(shlex.join(argv))
    signs = job_commands.signs(command, status, printable(text.decode(errors="replace")))
    over = {sign.handle for sign in signs if sign.state in job_states.OVER}
    return [
        sign
        for sign in signs
        if sign.launch and not sign.handle.startswith(SUBMISSION)
        if sign.handle not in over or sign.handle.startswith(SLURM)
        if sign.host or not sign.handle.startswith(job_commands.PROCESS)  # a helper, as a rule
    ]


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


def end(launch: Launch, ending: Ending) -> Reply:
    """Record how the run ended. A score that the script itself has logged stands."""
    workspace = Workspace(launch.root)  # anew, since the notes may have been wiped meanwhile
    with workspace.store.lock(PATIENCE_SECONDS):
        run = run_state.save_end(workspace.store, launch.experiment, ending.status, ending.host)
        header = task_choice.named(workspace, launch.task)
        ledger = ledger_file.load(workspace.store, header.name)
        old = sweeps.row_of_run(ledger, launch.experiment)
        if not old:
            raise OnwardError(
                f"its row has been removed, so its scores are not kept: {ending.metrics}"
            )
        is_cut_short = ending.verdict not in ("", verdicts.SCHEDULED)
        if is_cut_short and run.is_sweep and old.id == run.id and _has_finished_trial(old):
            old = sweeps.close_first_trial(ledger, old, run.trial)
        row = _ended(workspace, ledger, old, ending)
        ledger.rows[ledger.rows.index(old)] = row
        if row.id != run.id and not (row.verdict or row.metrics or row.outputs or ending.jobs):
            ledger.rows.remove(row)  # nothing is left of the sweep but its trials
            row = ledger.rows[-1]
        edit_row.save_row(workspace, header, ledger, row)
    if ending.verdict == verdicts.SCHEDULED:
        line = f"#{row.n} goes on as {', '.join(ending.jobs)}. `onward jobs` follows it."
    else:
        took = f" after {dates.span(time.time() - dates.seconds(run.began))}"
        line = f"Ended{took if run.began and not ending.jobs else ''}: {wording.describe(row, 200)}"
    if not (row.metrics or row.verdict or row.outputs or run.score_names):
        line += ". It has no score: `--score NAME` takes one from a run's output."
    return edit_row.reply_for(header, ledger, row, [line])


def _has_finished_trial(row: Experiment) -> bool:
    return bool(row.metrics) and not verdicts.has_failed(row)


def _ended(workspace: Workspace, ledger: Ledger, old: Experiment, ending: Ending) -> Experiment:
    logged = {name.casefold() for name in old.metrics}
    unlogged = {
        name: cell for name, cell in ending.metrics.items() if name.casefold() not in logged
    }
    verdict = ending.verdict or ("" if verdicts.is_under_way(old) else old.verdict)
    details = edit_row.validated(workspace, Details(metrics=unlogged, verdict=verdict))
    row = edit_row.with_details(workspace, ledger, old, details)
    if verdict != verdicts.SCHEDULED:
        row = outputs.as_written(workspace.root, row)
    return row._replace(jobs={**row.jobs, **ending.jobs})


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
