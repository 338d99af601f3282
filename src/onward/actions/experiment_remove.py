"""Take an experiment out of the ledger."""

from onward.errors import OnwardError
from onward.experiments import edit_row, run_state, sweeps, wording
from onward.workspace.workspace import Reply, Workspace


def experiment_remove(workspace: Workspace, *, which: str) -> Reply:
    store = workspace.store
    with store.lock():
        header, ledger, row = edit_row.located(workspace, which)
        if run_state.is_running(store, sweeps.run_id(row)):
            raise OnwardError(f"experiment {row.n} is still running: stop it first")
        ledger.rows.remove(row)
        edit_row.save(workspace, header, ledger, f"Removed experiment {row.n}.")
    removed = wording.describe(row, 200)
    text = f"Removed from {header.name}: {removed}. `onward undo` brings it back."
    return Reply(text, {"task": header.name, "n": row.n, "id": row.id})
