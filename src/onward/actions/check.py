"""Run a command, and record its result."""

from collections.abc import Sequence

from onward.base.text import code
from onward.brief import json_form
from onward.brief.wording import change
from onward.errors import OnwardError, UsageError
from onward.language import outcomes
from onward.model import Check, Header, Outcome, Task
from onward.tasks.edit_task import changing
from onward.tasks.run_check import record, run_check
from onward.verify import checks
from onward.workspace import task_choice
from onward.workspace.workspace import Reply, Workspace

NOT_FOUND, NOT_EXECUTABLE = 127, 126  # as in a shell


def check(
    workspace: Workspace, argv: Sequence[str] = (), *, keep: bool = False, accept: bool = False
) -> Reply:
    """The command's own output and exit status pass through; Onward speaks only in warnings."""
    argv = argv[1:] if argv and argv[0] == "--" else argv
    if accept and not argv:
        return _accept(workspace)
    if not argv:
        raise UsageError("give the command after --, as in `onward check -- pytest -q`")
    header = task_choice.choose_open(workspace)
    task = workspace.store.load(header.name) if header else Task(Header())
    try:
        run = run_check(workspace, task, argv, workspace.here, quiet=False)
    except OSError as error:
        hint = "; for a shell line, use sh -c '…'" if " " in str(error.filename) else ""
        status = NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_EXECUTABLE
        program = workspace.store.scrub(str(error.filename or argv[0]))
        return Reply("", {}, status, [f"cannot run {program}: {error.strerror}{hint}"])
    summary = f"{outcomes.describe(run.outcome)} in {run.seconds:.1f} s"
    try:
        workspace.task_name = task.name or None  # the conversation may have moved on meanwhile
        run, task = record(workspace, run._replace(keep=keep), accept=accept)
        message = f"recorded in {task.name} as {run.id}: {summary}{_remarks(run, task)}"
    except OnwardError as error:
        message = f"{summary}, but it was not recorded: {error}"
    return Reply(
        "",
        json_form.check_json(checks.CheckStatus(run, True)),
        run.outcome.exit_code or 0,
        [message],
    )


def _remarks(run: Check, task: Task) -> str:
    parts = [change(run)]
    if checks.is_worse(run):
        parts.append("If that is intended: `onward check --accept`.")
    if not any(each.command == run.command for each in checks.kept(task.checks)):
        cause = "another is" if run.tests else "its output is not that of tests"
        parts.append(f"It is not kept for `onward verify`, since {cause}: --keep keeps it.")
    text = " ".join(filter(None, parts))
    return text and f". {text}"


def _accept(workspace: Workspace) -> Reply:
    with changing(workspace) as task:
        own = checks.of_branch(task.checks, workspace.branch, task)
        if not (worse := list(filter(checks.is_worse, own))):
            raise OnwardError(f"no check of {task.name} is worse than before: nothing to accept")
        lines = [f"Accepted: {code(c.command)} gave {outcomes.describe(c.outcome)}." for c in worse]
        for each, line in zip(worse, lines, strict=True):
            task.checks = checks.with_run(task.checks, each._replace(expected=Outcome()))
            workspace.log(task, "accept", line)
    return Reply("\n".join(lines), {"accepted": [each.id for each in worse]})
