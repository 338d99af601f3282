"""Show the changes to a host's files, and make them once the user agrees."""

import os
import shutil
from collections.abc import Iterable

from onward.base import fs
from onward.base.text import count
from onward.hosts import table
from onward.install import program
from onward.install.plan import InstallPlan
from onward.workspace.workspace import Ask, Reply

NOT_ON_PATH = "`onward` is not on PATH, so no agent will find it: install it with pipx or uv tool"
FROM_DESKTOP = (
    "An agent that is started from a desktop icon may lack `onward` on its PATH, and then a "
    "project's hooks do nothing: `onward init --user` adds hooks that find it."
)


def carry_out(
    root: str,
    plan: InstallPlan,
    title: str,
    yes: bool,
    dry_run: bool,
    ask: Ask,
    *,
    removing: bool = False,
) -> Reply:
    """List the plan's changes, and make them if `yes` is given or the user agrees."""
    changes, problems, applied = plan.changes, plan.refusals, False
    lines = [title]
    for change in changes:
        what = ", ".join(dict.fromkeys(piece.what for piece in change.pieces))
        lines.append(f"- {change.verb()} {shown(change.path, root)} ({what})")
        if dry_run:
            lines += [f"    {line}" for line in change.difference()]
    lines += [f"- keep {shown(path, root)}, which you have edited" for path in sorted(plan.kept)]
    files = count(len(changes), "file")
    if not changes:
        lines.append("Nothing to change.")
    elif dry_run:
        lines.append("Nothing was changed.")
    elif yes:
        applied = True
    elif ask:
        applied = bool(ask("\n".join(lines), f"Change {files}?"))
        lines = [] if applied else ["Nothing was changed."]  # the question has shown the list
    else:
        problems.append("nothing was changed: add --yes to make these changes")
    if applied:
        plan.apply(removing=removing)
        lines.append(f"Changed {files}.")
    rows = [{"path": change.path, "action": change.verb()} for change in changes]
    data = {"changes": rows, "applied": applied, "kept": sorted(plan.kept), "problems": problems}
    return Reply("\n".join(lines), data, 1 if problems else 0, problems)


def with_steps(reply: Reply, names: Iterable[str], *, is_for_user: bool = False) -> Reply:
    """Add what the user must still do for these hosts, once the changes have been made."""
    steps = []
    for name in names:
        host = table.load(name)
        if step := host.afterwards or ("" if is_for_user else host.beyond_project):
            steps.append(f"{table.title(name)}: {step}.")
    if not (steps and reply.data["applied"]):
        return reply
    return reply._replace(text="\n- ".join([f"{reply.text}\nLeft to you:", *steps]))


def path_problem(names: Iterable[str]) -> str:
    """Say why the shells of these hosts would not find `onward`, or return nothing."""
    found = shutil.which("onward")
    if not found:
        return NOT_ON_PATH
    hooks = (table.load(name).hooks for name in names)
    if not (any(one and one.uses_login_shell for one in hooks) and program.login_shell()):
        return ""
    if program.is_found_by_login_shell(os.environ.get("PATH", "")):
        return ""
    folder = fs.from_home(os.path.dirname(found))
    return f"A login shell (Codex's) cannot find `onward`: add {folder} to PATH in ~/.profile"


def shown(path: str, root: str) -> str:
    """Shorten a path for display: from the project's root, or else from the home folder."""
    return fs.relative(path, root) or fs.from_home(path)
