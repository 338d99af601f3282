"""Start another agent on the task, with the brief as its first message."""

import shlex
import shutil
from collections.abc import Sequence
from contextlib import suppress

from onward.actions.resume import resume
from onward.base import dates
from onward.conversations import cites
from onward.errors import OnwardError, UsageError
from onward.hosts import table
from onward.hosts.spec import OWN_MARK
from onward.model import Header
from onward.workspace import task_choice
from onward.workspace.new_task import start_from_conversation
from onward.workspace.task_choice import no_task
from onward.workspace.workspace import Reply, Workspace


def continue_(
    workspace: Workspace,
    host: str,
    options: Sequence[str] = (),
    *,
    dry_run: bool = False,
    source: str | None = None,
) -> Reply:
    """Prepare the host's command, as `data["argv"]`. The command line then runs it.

    With `source`, that conversation is handed over rather than the task.
    """
    host = _full_name(host)
    program = _program(host, must_exist=not dry_run)
    header = None if source else task_choice.choose_open(workspace)
    brief = resume(workspace, reader=host, source=source)
    if not header and not source:
        if not brief.data["recovered"]["requests"]:
            no_task()
        if not dry_run:
            with workspace.store.lock():
                header = start_from_conversation(workspace, "") or no_task()
            workspace.tell(f"saved this work as the task {header.name}, for both agents to share")
            brief = resume(workspace, reader=host)
    if header and not dry_run:
        with suppress(OnwardError):  # for the new agent's start hook
            workspace.local.write("handoffs", host, {"task": header.id, "date": dates.now()})
    message = _first_message(program, header, source, brief)
    command = [program, *options, *(table.load(host).launch or ())]
    text = f"Would run: {shlex.join(command)} MESSAGE\n\n{message}" if dry_run else ""
    warnings = [] if header or source else ["without --dry-run, this work is first saved as a task"]
    return Reply(text, {"argv": [*command, message], "folder": workspace.folder}, 0, warnings)


def _full_name(typed: str) -> str:
    """Return the name of the host to start, for which its first word will do, as in "claude"."""
    startable = [name for name in table.HOSTS if table.load(name).launch is not None]
    for name in startable:
        if typed in (name, name.partition("-")[0]):
            return name
    raise UsageError(f"cannot start {typed!r}: give one of {', '.join(startable)}")


def _program(host: str, *, must_exist: bool) -> str:
    names = table.load(host).programs
    for name in names:
        if path := shutil.which(name):
            return path
    if must_exist:
        raise OnwardError(f"`{names[0]}` is not on PATH: install {table.title(host)} first")
    return names[0]


def _first_message(program: str, header: Header | None, source: str | None, brief: Reply) -> str:
    work = f"the task {header.name}" if header else "this work"
    intro = f"{OWN_MARK} The user asks you to take over {work} from another agent."
    if program.lower().endswith((".cmd", ".bat")):  # cmd.exe would cut the brief and run its signs
        option = f" --from {cites.parse(source)}" if source else ""
        return f"{intro} Run onward resume{option}, then carry on."
    can_verify = any(check["keep"] or not check["seen_in"] for check in brief.data["checks"])
    tell = "Run `onward verify`, tell" if can_verify and not source else "Tell"
    return f"{intro} {tell} the user in five lines where it stands, and carry on.\n\n{brief.text}"
