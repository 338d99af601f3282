"""Find the live job that a new run would only repeat."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress

from onward.base import fs, job_states
from onward.base.redact import names_secret
from onward.experiments import add_row, ledger_file, run_state, seeds, sweeps
from onward.jobs import job_list
from onward.language import shell
from onward.model import Experiment, Job, derived_id
from onward.workspace.workspace import Workspace

SCRIPT_BYTES = 100_000
OF_THE_SHELL = r"\w*(?:PATH|PWD|HOME)$|SHELL|TERM|TMP|LANG|LC_|SHLVL|CONDA|VIRTUAL_ENV"


def find(workspace: Workspace, argv: Sequence[str], params: Mapping[str, str]) -> Job | None:
    """Return a live job with this command. A run must also share its folder, settings and code."""
    command = shlex.join(argv)
    for job in reversed(job_list.gather(workspace)):
        if job.state not in job_states.LIVE or job.root != workspace.root:
            continue
        if job.row and job.command == command and _is_same_run(workspace, job, job.row, params):
            return job
        if not job.row and _is_seen_command(job.command, argv):
            return job
    return None


def _is_seen_command(seen: str, argv: Sequence[str]) -> bool:
    if re.search(r"\bcd ", seen):  # the same words may then name another script
        return False
    parts = (re.sub(r" \d?>.*", "", part) for part in shell.split(seen))
    with suppress(ValueError):
        return list(argv) in map(shlex.split, parts)
    return False


def variables_read(folder: str, argv: Sequence[str]) -> str:
    """Return a hash of the variables that the command's scripts name, as in `LR=0.1 onward …`."""
    paths = (os.path.join(folder, word) for word in argv)
    scripts = (fs.read_bytes(path, SCRIPT_BYTES) for path in paths if os.path.isfile(path))
    names = set(re.findall(r"\b[A-Z][A-Z0-9_]*\b", b"\n".join(scripts).decode(errors="replace")))
    own = [name for name in sorted(names & os.environ.keys()) if not re.match(OF_THE_SHELL, name)]
    return derived_id(*(f"{name}={os.environ[name]}" for name in own if not names_secret(name)))


def _is_same_run(
    workspace: Workspace, job: Job, row: Experiment, params: Mapping[str, str]
) -> bool:
    run = run_state.load(workspace.store, sweeps.run_id(row))
    variables = variables_read(workspace.folder, shlex.split(job.command))
    if not run or (run.folder, run.variables or variables) != (workspace.here, variables):
        return False
    # Its script may have logged further settings since it began.
    theirs = seeds.settings(row, with_seed=True)
    if not seeds.settings(Experiment(params=params), with_seed=True).items() <= theirs.items():
        return False
    tree = workspace.tree(workspace.store.load(job.task))
    rows = ledger_file.load(workspace.store, job.task).rows
    return row.source in ("", add_row.source_of(tree, rows))
