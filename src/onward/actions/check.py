"""Run a command, and record its result."""

from collections.abc import Sequence

from onward.base.text import code
from onward.brief import json_form
from onward.brief.wording import change
from onward.errors import OnwardError, UsageError
from onward.language import command_outcomes
from onward.model import Check, Header, Outcome, Task
from onward.tasks.edit_task import changing, reason_to_refuse
from onward.tasks.run_check import record, run_check
from onward.verify import checks
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace

NOT_FOUND, NOT_EXECUTABLE = 127, 126  # as in a shell


def check(
    workspace: Workspace, argv: Sequence[str] = (), *, keep: bool = False, accept: bool = False
) -> Reply:
    """Run the command, whose output and exit status pass through. Onward only adds warnings."""
    if accept and not argv:
        return _accept(workspace)
    if not argv:
        raise UsageError("give the command after --, as in `onward check -- pytest -q`")
    header = task_choice.choose_open(workspace)
    task = workspace.store.load(header.name) if header else Task(Header())
    refusal = reason_to_refuse(workspace, header) if header else ""
    try:
        run = run_check(workspace, task, argv, workspace.here, quiet=False)
    except OSError as error:
        hint = "; for a shell line, use sh -c '…'" if " " in str(error.filename) else ""
        status = NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_EXECUTABLE
        program = workspace.store.scrub(str(error.filename or argv[0]))
        return Reply("", {}, status, [f"cannot run {program}: {error.strerror}{hint}"])
    summary = f"{command_outcomes.describe(run.outcome)} in {run.seconds:.1f} s"
    try:
        if refusal:
            raise OnwardError(refusal)
        workspace.task_name = task.name or None  # the conversation may have moved on meanwhile
        run, task = record(workspace, run._replace(keep=keep), accept=accept)
        message = f"recorded in {task.name} as {run.id}: {summary}{_remarks(run, task)}"
    except OnwardError as error:
        message = f"{summary}, but it was not recorded: {error}"
    data = json_form.check_json(checks.CheckStatus(run, True))
    return Reply("", data, run.outcome.exit_code or 0, [message])


def _remarks(run: Check, task: Task) -> str:
    """Return the sentences that follow a recorded run's summary, if there are any."""
    parts = [change(run)]
    if checks.is_worse(run):
        parts.append("If that is intended: `onward check --accept`.")
    if not any(kept.command == run.command for kept in checks.kept(task.checks)):
        cause = "another is" if run.tests else "its output is not that of tests"
        parts.append(f"It is not kept for `onward verify`, since {cause}: --keep keeps it.")
    text = " ".join(filter(None, parts))
    return f". {text}" if text else ""


def _accept(workspace: Workspace) -> Reply:
    """Make each result that is worse than the one before the new baseline."""
    with changing(workspace) as task:
        recorded = checks.of_branch(task.checks, workspace.branch, task)
        worse = [run for run in recorded if checks.is_worse(run)]
        if not worse:
            raise OnwardError(f"no check of {task.name} is worse than before: nothing to accept")
        lines = []
        for run in worse:
            task.checks = checks.with_run(task.checks, run._replace(expected=Outcome()))
            line = f"Accepted: {code(run.command)} gave {command_outcomes.describe(run.outcome)}."
            workspace.log(task, "accept", line)
            lines.append(line)
    return Reply("\n".join(lines), {"accepted": [run.id for run in worse]})
