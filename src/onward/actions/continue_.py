"""Start another agent on the task, with the brief as its first message."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

from onward.actions.resume import resume
from onward.base import dates
from onward.conversations import cites
from onward.errors import OnwardError, UsageError
from onward.hosts import table
from onward.hosts.spec import OWN_MARK
from onward.workspace import task_choice
from onward.workspace.new_task import start_from_conversation
from onward.workspace.task_choice import no_task
from onward.workspace.workspace import Reply, Workspace


def handoff(
    workspace: Workspace,
    host: str,
    options: Sequence[str] = (),
    *,
    dry_run: bool = False,
    source: str | None = None,
) -> Reply:
    """`data["argv"]` is the command to run in the workspace's folder; `options` go to the host.

    With `source`, that conversation is handed over rather than the task.
    """
    startable = [name for name in table.HOSTS if table.load(name).launch is not None]
    host = next((name for name in startable if name.partition("-")[0] == host), host)
    if host not in startable:
        raise UsageError(f"cannot start {host!r}: give one of {', '.join(startable)}")
    spec = table.load(host)
    program = next(filter(None, map(shutil.which, spec.programs)), None)
    if not program and not dry_run:
        raise OnwardError(f"`{spec.programs[0]}` is not on PATH: install {table.title(host)} first")
    program, header = (
        program or spec.programs[0],
        None if source else task_choice.choose_open(workspace),
    )
    reply = resume(workspace, reader=host, source=source)
    if not (header or source or reply.data["recovered"]["requests"]):
        no_task()
    if not (header or source or dry_run):
        with workspace.store.lock():
            header = start_from_conversation(workspace, "") or no_task()
        reply = resume(workspace, reader=host)
    named = f" the task {header.name}" if header else " this work"
    intro = f"{OWN_MARK} The user asks you to take over{named} from another agent."
    steps = (
        "Run `onward verify`, tell" if reply.data["checks"] and (header or not source) else "Tell"
    )
    steps += " the user in five lines where it stands, and carry on."
    message = f"{intro} {steps}\n\n{reply.text}"
    if program.lower().endswith((".cmd", ".bat")):  # cmd.exe would cut the text and run its signs
        place = f" --from {cites.parse(source)}" if source else ""
        message = f"{intro} Run onward resume{place}, then carry on."
    if header and not dry_run:
        with suppress(OnwardError):  # for the new agent's start hook
            workspace.local.write("handoffs", host, {"task": header.id, "date": dates.now()})
    argv = [program, *options, *(spec.launch or ()), message]
    preview = f"Would run: {shlex.join(argv[:-1])} MESSAGE\n\n{message}"
    return Reply(preview if dry_run else "", {"argv": argv, "folder": workspace.folder})


def hand_over(reply: Reply) -> int:
    """Become the agent that `handoff` has prepared."""
    argv = reply.data["argv"]
    os.chdir(reply.data["folder"])
    if sys.platform == "win32":  # there, exec returns to the shell at once
        return subprocess.call(argv, env=host_environment())
    return os.execve(argv[0], argv, host_environment())


def host_environment() -> dict[str, str]:
    """Without what would make the new agent's commands pass for the old one's."""
    names = {name.rstrip("?") for _, _, names in table.HOSTS.values() for name in names.split()}
    return {name: value for name, value in os.environ.items() if name not in names}


run = handoff
