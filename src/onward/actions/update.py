"""Renew what is installed, after an upgrade."""

from onward.hosts import table
from onward.install import host_setup
from onward.install.confirm import carry_out
from onward.install.plan import InstallPlan
from onward.workspace.workspace import Ask, Reply, Workspace


def update(
    workspace: Workspace, *, dry_run: bool = False, yes: bool = True, ask: Ask = None
) -> Reply:
    """Renew the files that are wholly Onward's, here and for the user. No config is touched."""
    plan = InstallPlan()
    for scope in host_setup.both_scopes(workspace.root):
        for name in table.HOSTS:
            files = [piece for piece in host_setup.pieces(name, scope) if piece.folder]
            installed = {piece.folder for piece in plan.present(files, scope)}
            plan.edit([piece for piece in files if piece.folder in installed], scope)
    return carry_out(workspace.root, plan, "Updating.", yes, dry_run, ask)
