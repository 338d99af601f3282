"""Take Onward out of the agent hosts."""

from typing import Any

from onward.hosts import table
from onward.install import hosts
from onward.install.confirm import carry_out
from onward.install.hosts import Scope
from onward.install.plan import InstallPlan
from onward.workspace.workspace import Ask, Reply, Workspace


def uninstall(
    workspace: Workspace,
    *,
    only: str = "",
    yes: bool = False,
    dry_run: bool = False,
    ask: Ask = None,
) -> Reply:
    """From the project and for the user, or `only` for "project" or "user". The notes stay."""
    plan = InstallPlan()
    for scope in (Scope(workspace.root), Scope(workspace.root, user=True)):
        for name in table.HOSTS if only in ("", "user" if scope.user else "project") else ():
            pieces = [*hosts.pieces(name, scope), *hosts.instructions(name, scope, every=True)]
            paths = {piece.path for piece in plan.present(pieces, scope)}
            plan.edit([p for p in reversed(pieces) if p.path in paths], scope, remove=True)
    plan.restore_originals()
    return carry_out(
        workspace, plan, "Uninstalling; your notes stay.", yes, dry_run, ask, removing=True
    )


def run(workspace: Workspace, user: bool = False, project: bool = False, **consent: Any) -> Reply:
    only = "" if user == project else "user" if user else "project"
    return uninstall(workspace, only=only, **consent)
