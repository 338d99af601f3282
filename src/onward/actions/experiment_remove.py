"""Take an experiment out of the ledger."""

from onward.base import processes
from onward.brief import experiments as wording
from onward.errors import OnwardError
from onward.store import runs
from onward.tasks import experimenting
from onward.tasks.workspace import Reply, Workspace


def run(workspace: Workspace, which: str) -> Reply:
    with workspace.store.lock():
        header, ledger, row = experimenting.located(workspace, which)
        if runs.state(workspace.store, runs.load(workspace.store, row.id)) == processes.RUNNING:
            raise OnwardError(f"experiment {row.n} is still running: stop it first")
        ledger.rows.remove(row)
        experimenting.save(workspace, header, ledger, f"Removed experiment {row.n}.")
    text = (
        f"Removed from {header.name}: {wording.describe(row, 200)}. `onward undo` brings it back."
    )
    return Reply(text, {"task": header.name, "n": row.n, "id": row.id})
