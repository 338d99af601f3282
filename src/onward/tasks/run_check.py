"""Run a command for a task, and record its outcome."""

import os
import shlex
from collections.abc import Sequence

from onward.base import dates
from onward.base.redact import MASK
from onward.base.text import code
from onward.language import command_outcomes
from onward.model import Check, Outcome, Task, new_id
from onward.repo import file_kinds
from onward.store import command_signature
from onward.tasks.edit_task import changing
from onward.verify import checks, run_command
from onward.workspace.workspace import Workspace

MOST_SEALS = 200


def run_check(
    workspace: Workspace, task: Task, argv: Sequence[str], folder: str, *, quiet: bool
) -> Check:
    """Run the command in this folder of the project, and return the check, not yet recorded."""
    scrub, place = workspace.store.scrub, os.path.join(workspace.root, folder)
    start = workspace.tree(task)
    before, is_untouched = start.content_state(), start.changes_since(task.baseline) == {}
    result = run_command.run(argv, place, quiet=quiet)
    # What the run itself wrote does not outdate it; code that was edited while it ran does.
    tree = workspace.tree(task)
    edited = any(
        file_kinds.suffix(path) in file_kinds.CODE_SUFFIXES
        for path in tree.changes_since(before) or ()
    )
    # Redact each argument, since quoting may hide a secret, and then the line, for `--token X`.
    shown = scrub(shlex.join(map(scrub, argv)))
    has_secret = shown != shlex.join(argv)
    outcome = command_outcomes.read_outcome(result.output, result.exit_code, scrub)
    return Check(
        id=new_id(),
        command=shown,
        argv=(MASK,) if has_secret else tuple(argv),
        folder=folder,
        seal="" if has_secret else command_signature.seal(argv, os.path.realpath(place)),
        tests=outcome.passed is not None,
        date=dates.now(),
        seconds=round(result.seconds, 2),
        outcome=outcome,
        tree=before if edited else tree.content_state(),
        branch=scrub(start.branch),
        before=outcome if is_untouched else Outcome(),
    )


def record(workspace: Workspace, run: Check, *, accept: bool = False) -> tuple[Check, Task]:
    """Save a run in the present task, and return both as they were stored."""
    with changing(workspace, create=True) as task:
        run = checks.following(task.checks, run, accept=accept)
        task.checks = checks.with_run(task.checks, run)
        # Keep the proof that the user ran it here, even if a sync replaces the check.
        if run.seal and run.seal not in (seals := workspace.local.read("seals", "own")):
            latest = [*seals, run.seal][-MOST_SEALS:]
            workspace.local.write("seals", "own", dict.fromkeys(latest, 1))
        names = ", ".join(run.outcome.failing[:3])
        failing = f" First failures: {names}." if names else ""
        result = f"{command_outcomes.describe(run.outcome)} in {run.seconds:.1f} s"
        workspace.log(task, "check", f"{code(run.command)} gave {result}.{failing}", run.outcome)
    return run, task
