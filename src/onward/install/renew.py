"""Bring up to date whatever an earlier release has installed."""

import os

from onward.install import host_setup
from onward.install.config_entries import Instruction, Piece
from onward.install.host_setup import Scope
from onward.install.plan import InstallPlan, is_as_written


def renew(plan: InstallPlan, name: str, scope: Scope) -> None:
    """Plan to mend and complete what a host has. It gets no kind of piece that it lacks."""
    pieces = list(host_setup.pieces(name, scope))
    installed = set(map(_kind, plan.present(pieces, scope)))
    pieces = [piece for piece in pieces if _kind(piece) in installed]
    # A permission that a changed file lacks may be one that the user has taken away.
    plan.edit([p for p in pieces if p.what != "permissions" or is_as_written(p.path)], scope)


def _kind(piece: Piece) -> tuple[str, str]:
    return piece.what, piece.folder or piece.path


def uncover_rules(plan: InstallPlan, name: str, scope: Scope) -> list[tuple[str, str]]:
    """Plan to move Onward's line out of a file that holds nothing else, and hides the user's.

    Return from where to where.
    """
    files, moves = host_setup.instruction_files(name, scope), []
    for line in plan.present(host_setup.instructions(name, scope), scope):
        rules = next(filter(host_setup.has_users_rules, files), line.path)
        if rules == line.path or os.path.islink(line.path):
            continue
        plan.edit([Instruction(rules)], scope)
        if not plan.refusals:  # or the line might be nowhere
            plan.edit([line], scope, remove=True)
            moves.append((line.path, rules))
    return moves
