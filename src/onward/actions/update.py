"""Renew what is installed, after an upgrade."""

from onward.hosts import table
from onward.install import host_setup, renew
from onward.install.config_entries import Hook
from onward.install.confirm import carry_out, with_steps
from onward.install.plan import InstallPlan
from onward.workspace.workspace import Ask, Reply, Workspace


def update(
    workspace: Workspace, *, dry_run: bool = False, yes: bool = True, ask: Ask = None
) -> Reply:
    """Mend all that Onward has installed, here and for the user. What they have edited stays."""
    plan, in_use, to_trust = InstallPlan(), host_setup.in_use(workspace.root), []
    for scope in host_setup.both_scopes(workspace.root):
        for name in table.HOSTS:
            renew.renew(plan, name, scope)
            if name in in_use:
                renew.uncover_rules(plan, name, scope)
            hooks = table.load(name).hooks
            changed = (p.path for c in plan.changes for p in c.pieces if isinstance(p, Hook))
            if hooks and hooks.needs_trust and scope.path(hooks.file) in changed:
                to_trust.append(name)
    reply = carry_out(workspace.root, plan, "Updating.", yes, dry_run, ask)
    return with_steps(reply, dict.fromkeys(to_trust))
