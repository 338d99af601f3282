"""Bring up to date whatever an earlier release has installed."""

from onward.install import host_setup
from onward.install.config_entries import Instruction, Piece
from onward.install.host_setup import Scope
from onward.install.plan import InstallPlan


def renew(plan: InstallPlan, name: str, scope: Scope) -> None:
    """Plan to mend and complete what a host has. It gets no kind of piece that it lacks."""
    pieces = list(host_setup.pieces(name, scope))
    installed = set(map(_kind, plan.present(pieces, scope)))
    plan.edit([piece for piece in pieces if _kind(piece) in installed], scope)


def _kind(piece: Piece) -> tuple[str, str]:
    return piece.what, piece.folder or piece.path


def uncover_rules(plan: InstallPlan, name: str, scope: Scope) -> None:
    """Plan to move Onward's line out of a file that holds nothing else, and hides the user's."""
    files = host_setup.instruction_files(name, scope)
    for line in plan.present(host_setup.instructions(name, scope), scope):
        rules = next(filter(host_setup.has_users_rules, files), line.path)
        if rules != line.path:
            plan.edit([line], scope, remove=True)
            plan.edit([Instruction(rules)], scope)
