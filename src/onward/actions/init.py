"""Put Onward into agent hosts."""

import os
from collections.abc import Sequence

from onward.base import fs
from onward.errors import OnwardError, UsageError
from onward.hosts import table
from onward.install import host_setup, try_hooks
from onward.install.config_entries import INSTRUCTION, Piece
from onward.install.confirm import FROM_DESKTOP, carry_out, path_problem, shown, with_steps
from onward.install.host_setup import Scope
from onward.install.plan import InstallPlan
from onward.workspace.workspace import Ask, Reply, Workspace

OFFER = (
    "Next, open an agent in a project, and ask it to run `onward learn`. That saves the lasting "
    "wishes in what you have already typed, and `onward rules` shows them."
)


def init(
    workspace: Workspace,
    agents: Sequence[str] = (),
    *,
    user: bool = False,
    instructions: bool = False,
    yes: bool = False,
    dry_run: bool = False,
    ask: Ask = None,
) -> Reply:
    """Set up these agents, or those in use. `yes` is no consent to a line of instructions."""
    agents = [name for names in agents for name in names.split(",")]
    known = ", ".join(table.HOSTS)
    if unknown := [name for name in agents if name != "all" and name not in table.HOSTS]:
        raise UsageError(f"{unknown[0]!r} is not a host: give all, or one of {known}")
    names = list(table.HOSTS) if "all" in agents else agents or host_setup.in_use(workspace.root)
    if not names:
        raise OnwardError(f"found no agent in use: name one with --agent ({known})")
    plan, scope = InstallPlan(), Scope(workspace.root, user)
    lines, withheld = _lines(names, scope)
    is_undecided = not (instructions or yes or dry_run)
    if ask and is_undecided and len(plan.present(lines, scope)) < len(lines):
        files = ", ".join(dict.fromkeys(shown(piece.path, scope.root) for piece in lines))
        instructions = ask(INSTRUCTION, f"Add this line to {files}?")
    for name in names:
        plan.edit(list(host_setup.pieces(name, scope)), scope)
    plan.edit(lines if instructions else [], scope)
    title = f"Setting up {', '.join(map(table.title, names))}."
    reply = with_steps(
        carry_out(scope.root, plan, title, yes, dry_run, ask), names, is_for_user=user
    )
    if reply.data["applied"] and any(try_hooks.needs_a_terminal(n, scope.root) for n in names):
        reply = reply._replace(text=f"{reply.text}\n{FROM_DESKTOP}")
    if reply.data["applied"] and (kept := _what_is_kept(workspace)):
        reply = reply._replace(text=f"{reply.text}\n{kept}")
    if reply.data["applied"] and workspace.store.config.learn:
        reply = reply._replace(text=f"{reply.text}\n{OFFER}")
    missing = [problem] if (problem := path_problem(names)) else []
    warnings = [*reply.warnings, *missing, *(withheld if instructions else ())]
    return reply._replace(data=reply.data | {"agents": names}, warnings=warnings)


def _what_is_kept(workspace: Workspace) -> str:
    """Tell the user of the record, unless their own settings have already decided on it."""
    config = workspace.store.config
    if not config.index_conversations or config.keep_conversations is not None:
        return ""
    records = fs.from_home(os.path.join(fs.user_folder("data"), "records"))
    settings = fs.from_home(os.path.join(fs.user_folder("config"), "config.toml"))
    return (
        f"Onward keeps a redacted copy of your conversations in {records}, also after the agent "
        "has cleared its own away. `onward forget ID` removes one. To keep none longer than the "
        f"agent does, put `keep_conversations = false` in {settings}."
    )


def _lines(names: Sequence[str], scope: Scope) -> tuple[list[Piece], list[str]]:
    """Return the lines of instructions, and a warning for any that would hide the user's rules."""
    lines, withheld, readers = [], {}, [*names, *host_setup.in_use(scope.root)]
    for line in (line for name in names for line in host_setup.instructions(name, scope)):
        if hidden := host_setup.hidden_by(line.path, readers, scope):
            new, old = shown(line.path, scope.root), shown(hidden[1], scope.root)
            withheld[new] = (
                f"{new} was not created, because {table.title(hidden[0])} would stop reading "
                f"{old}. To share those rules, move them to {new} and run this again."
            )
        else:
            lines.append(line)
    return lines, list(withheld.values())
