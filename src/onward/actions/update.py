"""Renew what is installed, after an upgrade."""

from itertools import product

from onward.hosts import table
from onward.install import host_setup, renew
from onward.install.confirm import carry_out, shown, with_steps
from onward.install.plan import InstallPlan
from onward.workspace.workspace import Ask, Reply, Workspace


def update(
    workspace: Workspace, *, dry_run: bool = False, yes: bool = True, ask: Ask = None
) -> Reply:
    """Mend all that Onward has installed, here and for the user."""
    root, plan, title = workspace.root, InstallPlan(), ["Updating."]
    in_use = host_setup.in_use(root)
    for scope, name in product(host_setup.both_scopes(root), table.HOSTS):
        renew.renew(plan, name, scope)
        moves = renew.uncover_rules(plan, name, scope) if name in in_use else []
        title += [
            f"{shown(old, root)} holds only Onward's line, and hides {shown(new, root)} from "
            f"{table.title(name)}. The line moves there; an agent that does not read that file "
            "loses it."
            for old, new in moves
        ]
    to_trust = [name for name in table.HOSTS if _needs_new_trust(name, plan, root)]
    return with_steps(carry_out(root, plan, "\n".join(title), yes, dry_run, ask), to_trust)


def _needs_new_trust(name: str, plan: InstallPlan, root: str) -> bool:
    hooks = table.load(name).hooks
    if not (hooks and hooks.needs_trust):
        return False
    changed = {piece.path for change in plan.changes for piece in change.pieces}
    return any(scope.path(hooks.file) in changed for scope in host_setup.both_scopes(root))
