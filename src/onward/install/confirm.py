"""Show the changes to a host's files, and make them once the user agrees."""

import os

from onward.base import fs
from onward.base.text import count
from onward.install.plan import InstallPlan
from onward.workspace.workspace import Ask, Reply, Workspace

NOT_ON_PATH = "`onward` is not on PATH, so no agent will find it: install it with pipx or uv tool"


def carry_out(
    workspace: Workspace,
    plan: InstallPlan,
    title: str,
    yes: bool,
    dry_run: bool,
    ask: Ask,
    *,
    removing: bool = False,
) -> Reply:
    changes, lines = plan.changes, [title]
    for change in changes:
        what = ", ".join(dict.fromkeys(piece.what for piece in change.pieces))
        lines.append(f"- {change.verb()} {shown(change.path, workspace.root)} ({what})")
        lines += [f"    {line}" for line in change.difference()] if dry_run else []
    lines += [
        f"- keep {shown(path, workspace.root)}, which you have edited" for path in sorted(plan.kept)
    ]
    problems, applied = plan.refusals, False
    if not changes or dry_run:
        lines.append("Nothing was changed." if changes else "Nothing to change.")
    elif yes or (ask and ask("\n".join(lines), f"Change {count(len(changes), 'file')}?")):
        plan.apply(removing=removing)
        lines, applied = [*(lines if yes else []), f"Changed {count(len(changes), 'file')}."], True
    elif ask:
        lines = ["Nothing was changed."]
    else:
        problems = [*problems, "nothing was changed: add --yes to make these changes"]
    rows = [{"path": change.path, "action": change.verb()} for change in changes]
    data = {"changes": rows, "applied": applied, "kept": sorted(plan.kept), "problems": problems}
    return Reply("\n".join(lines), data, int(bool(problems)), problems)


def shown(path: str, root: str) -> str:
    at_home = fs.relative(path, os.path.realpath(os.path.expanduser("~")))
    return fs.relative(path, root) or (f"~/{at_home}" if at_home else path)
