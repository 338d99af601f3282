"""Say what is set up, what has been seen to work, and how to fix the difference."""

import os
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from onward.base import dates
from onward.base.text import count, listing
from onward.errors import OnwardError
from onward.hosts import table
from onward.install import hosts
from onward.install.confirm import NOT_ON_PATH
from onward.install.hosts import Scope
from onward.install.pieces import Hook
from onward.install.plan import InstallPlan
from onward.repo import git, locate
from onward.store import hook_state
from onward.workspace.workspace import Reply, Workspace

RECENT_DAYS = 7
MOST_ERRORS = 5
MOST_CONVERSATIONS = 10


class HostStatus(NamedTuple):
    name: str
    configured: list[str]  # skill, hooks, MCP and so on
    hook_files: list[str]
    seen: str  # when its hooks last ran here


def doctor(workspace: Workspace) -> Reply:
    """Findings do not make it fail: `data["findings"]` is empty when all is well."""
    root, plan = workspace.root, InstallPlan()
    ran = [session for session in hook_state.every() if session.root == root]
    in_use = hosts.in_use(root)
    every = [_standing(name, root, plan, ran) for name in table.HOSTS]
    # Ten hosts share one skill folder, so that alone does not show that a host is used.
    standings = [s for s in every if s.name in in_use or s.seen or set(s.configured) - {"skill"}]
    errors = _recent_errors(workspace)
    findings = [*_machine(workspace), *_work_trees(workspace, every)]
    findings += [
        f"{table.title(s.name)}: {finding}"
        for s in standings
        if (s.seen or set(s.configured) - {"skill"}) and (finding := _host(s, root))
    ]
    if errors:
        findings.append(
            f"Hooks have failed {count(len(errors), 'time')} this week: see the lines below"
        )
    if not any(s.configured or s.seen for s in standings):
        findings.append("No agent is set up: run `onward init`")
    lines = ["## Hosts", *map(_line, standings)] if standings else []
    lines += (
        ["## To fix", *(f"- {finding}" for finding in findings)] if findings else ["All is well."]
    )
    lines += (
        ["## Recent hook errors", *(f"- {line}" for line in errors[-MOST_ERRORS:])]
        if errors
        else []
    )
    unknown = _unknown_records(workspace)
    if unknown:
        lines.append("## Records of transcripts that Onward does not know, and passes over")
    lines += [
        f"- {table.title(host)}: "
        + listing([f"{kind} ({number:,})" for kind, number in kinds.most_common()], 8)
        for host, kinds in unknown.items()
    ]
    rows = [{"name": s.name, "configured": s.configured, "seen": s.seen or None} for s in standings]
    data = {"hosts": rows, "findings": findings, "errors": errors[-MOST_ERRORS:]}
    return Reply("\n".join(lines), data | {"unknown_records": unknown})


def _unknown_records(workspace: Workspace) -> dict[str, Counter[str]]:
    """Count the records that were passed over, by host and kind. Many mean a changed format."""
    unknown: dict[str, Counter[str]] = {}
    with suppress(OnwardError):  # which is a finding already
        workspace.transcripts.find(most=MOST_CONVERSATIONS)
        for conversation in workspace.transcripts.all_read():
            if conversation.unknown:
                unknown.setdefault(conversation.key.partition(":")[0], Counter()).update(
                    conversation.unknown
                )
    return unknown


def _standing(
    name: str, root: str, plan: InstallPlan, ran: list[hook_state.HookState]
) -> HostStatus:
    scopes = (Scope(root), Scope(root, user=True))
    found = [piece for scope in scopes for piece in plan.present(hosts.pieces(name, scope), scope)]
    hook_files = list(dict.fromkeys(piece.path for piece in found if piece.what == "hooks"))
    seen = max((session.seen for session in ran if session.host == name), default=0)
    configured = list(dict.fromkeys(piece.what for piece in found))
    return HostStatus(name, configured, hook_files, dates.stamp(seen) if seen else "")


def _line(standing: HostStatus) -> str:
    text = (
        f"configured ({', '.join(standing.configured)})"
        if standing.configured
        else "not configured"
    )
    if standing.seen:
        text += f"; hooks seen running {dates.ago(standing.seen)}"
    elif standing.hook_files:
        text += "; hooks never seen running here"
    elif not set(standing.configured) - {"skill"}:
        text += f"; if you want it set up, run `onward init --agent {standing.name}`"
    return f"- {table.title(standing.name)}: {text}"


def _host(standing: HostStatus, root: str) -> str:
    host = table.load(standing.name)
    where = " --user" if host.hooks and not host.hooks.file.project else ""
    fix = f"run `onward init --agent {standing.name}{where}`"
    scopes, trial = (Scope(root), Scope(root, user=True)), InstallPlan()
    pieces = [(scope, list(hosts.pieces(standing.name, scope))) for scope in scopes]
    for scope, found in pieces:
        trial.edit(found, scope)
    if trial.refusals:
        return trial.refusals[0]
    if any("onward@onward" in (change.before or "") for change in trial.changes):
        return ""  # installed as a plugin
    if (host.hooks and not standing.hook_files) or (
        host.skills.project and not standing.configured
    ):
        return f"it is in use, but not set up here: {fix}"
    hooks = [[p for p in found if isinstance(p, Hook)] for _, found in pieces]
    if hooks[0] and all(
        len(trial.present(h, s)) < len(h) for h, s in zip(hooks, scopes, strict=True)
    ):
        return f"some of its hooks are missing: {fix}"
    obstacles = [host.obstacle(file) for file in standing.hook_files if host.obstacle]
    if obstacles and all(obstacles):
        return obstacles[0]
    if standing.hook_files and not standing.seen:
        step = host.afterwards or "start a new conversation in this folder"
        return f"its hooks have not run here yet: {step}, then run `onward doctor` again"
    return ""


def _machine(workspace: Workspace) -> Iterator[str]:
    if not shutil.which("onward"):
        yield NOT_ON_PATH
    elif not _login_shell_finds_onward():
        folder = os.path.dirname(shutil.which("onward") or "")
        yield f"A login shell (Codex's) cannot find `onward`: add {folder} to PATH in ~/.profile"
    if locate.has_git(workspace.root) and git.run(workspace.root, "rev-parse") is None:
        yield "git is missing or refuses this repository: see what `git status` says"
    if os.environ.get("ONWARD", "").lower() in hook_state.OFF:
        yield "Hooks are turned off by the variable ONWARD: unset it"
    try:
        if not workspace.store.config.hooks:
            yield "Hooks are turned off in config.toml: remove `enabled = false` under [hooks]"
        workspace.store.headers()
        yield from workspace.store.problems.values()
    except OnwardError as error:
        yield str(error)


def _login_shell_finds_onward() -> bool:
    shell = os.environ.get("SHELL", "")
    with suppress(OSError, subprocess.TimeoutExpired):
        if os.path.basename(shell) in ("bash", "zsh", "sh"):
            argv = [shell, "-lc", "command -v onward"]
            return not subprocess.run(
                argv, input=b"", capture_output=True, timeout=10, check=False
            ).returncode
    return True


def _work_trees(workspace: Workspace, here: list[HostStatus]) -> Iterator[str]:
    """Hook files that git does not track are missing from every new work tree."""
    trees = {workspace.root: {standing.name for standing in here if standing.hook_files}}
    for store in (store for store in workspace.other_stores if not store.is_removed):
        trees[store.root] = {
            n for n in table.HOSTS if _standing(n, store.root, InstallPlan(), []).hook_files
        }
    for root, names in trees.items():
        if missing := set().union(*trees.values()) - names:
            titles = ", ".join(sorted(map(table.title, missing)))
            fix = "run `onward init` there, or `onward init --user`"
            yield f"The work tree {root} has no hooks for {titles}: {fix}"


def _recent_errors(workspace: Workspace) -> list[str]:
    since = dates.stamp(dates.seconds(dates.now()) - RECENT_DAYS * dates.DAY)
    return [line for line in hook_state.logged_lines(workspace.root) if line >= since]
