"""Take Onward out of the agent hosts."""

from onward.hosts import table
from onward.install import host_setup
from onward.install.confirm import carry_out
from onward.install.host_setup import Scope
from onward.install.plan import InstallPlan
from onward.workspace.workspace import Ask, Reply, Workspace


def uninstall(
    workspace: Workspace,
    *,
    project: bool = False,
    user: bool = False,
    yes: bool = False,
    dry_run: bool = False,
    ask: Ask = None,
) -> Reply:
    """Remove the set-up of the project or of the user; given neither, both. The notes stay."""
    scopes = (
        host_setup.both_scopes(workspace.root) if project == user else [Scope(workspace.root, user)]
    )
    plan = InstallPlan()
    for scope in scopes:
        for name in table.HOSTS:
            pieces = [
                *host_setup.pieces(name, scope),
                *host_setup.instructions(name, scope, every=True),
            ]
            paths = {piece.path for piece in plan.present(pieces, scope)}
            installed = [piece for piece in reversed(pieces) if piece.path in paths]
            plan.edit(installed, scope, remove=True)
    plan.restore_originals()
    title = "Uninstalling; your notes stay."
    return carry_out(workspace.root, plan, title, yes, dry_run, ask, removing=True)
