"""Run a command, and record its result."""

from collections.abc import Sequence

from onward.brief import report
from onward.errors import OnwardError, UsageError
from onward.language import outcomes
from onward.model import Header, Task
from onward.tasks.checking import record, run_check
from onward.tasks.workspace import Reply, Workspace
from onward.verify import checks

NOT_FOUND, NOT_EXECUTABLE = 127, 126  # as in a shell


def check(workspace: Workspace, argv: Sequence[str], *, keep: bool = False) -> Reply:
    """The command's own output and exit status pass through; Onward speaks only in warnings."""
    argv = argv[1:] if argv and argv[0] == "--" else argv
    if not argv:
        raise UsageError("give the command after --, as in `onward check -- pytest -q`")
    header = workspace.choose_open()
    task = workspace.store.load(header.name) if header else Task(Header())
    try:
        run = run_check(workspace, task, argv, workspace.here, quiet=False)
    except OSError as error:
        hint = "; for a shell line, use sh -c '…'" if " " in argv[0] else ""
        status = NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_EXECUTABLE
        program = workspace.store.scrub(argv[0])
        return Reply("", {}, status, [f"cannot run {program}: {error.strerror}{hint}"])
    summary = f"{outcomes.describe(run.outcome)} in {run.seconds:.1f} s"
    try:
        workspace.task_name = task.name or None  # the conversation may have moved on meanwhile
        run, name = record(workspace, run._replace(keep=keep))
        message = f"recorded in {name} as {run.id}: {summary}"
    except OnwardError as error:
        message = f"{summary}, but it was not recorded: {error}"
    return Reply(
        "", report.check_json(checks.Standing(run, True)), run.outcome.exit_code or 0, [message]
    )
