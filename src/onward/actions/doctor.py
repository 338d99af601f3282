"""Say what is set up, what has been seen to work, and how to fix the difference."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from onward.base import dates
from onward.base.text import count, inline, listing
from onward.conversations import gaps
from onward.conversations.sqlite_file import DAMAGED
from onward.conversations.turn_types import Conversation
from onward.errors import OnwardError
from onward.hosts import table
from onward.install import host_setup, renew, try_hooks
from onward.install.config_entries import Hook
from onward.install.confirm import FROM_DESKTOP, path_problem, shown
from onward.install.host_setup import Scope
from onward.install.plan import InstallPlan
from onward.repo import git, locate
from onward.store import hook_log, hook_state
from onward.store.project_data import RECORD
from onward.workspace.workspace import Reply, Workspace

RECENT_DAYS = 7
MOST_ERRORS = 5
MOST_CONVERSATIONS = 10


class HostStatus(NamedTuple):
    name: str
    configured: list[str]  # skill, hooks, MCP and so on
    hook_files: list[str]
    seen: str  # when its hooks last ran here

    @property
    def is_set_up(self) -> bool:
        """Tell whether it has more than the skill, whose folder many hosts share."""
        return bool(self.seen or set(self.configured) - {"skill"})


def doctor(workspace: Workspace) -> Reply:
    """Report on the set-up. Findings are no failure: `data["findings"]` is empty if all is well."""
    root, in_use = workspace.root, host_setup.in_use(workspace.root)
    ran = [session for session in hook_state.every() if session.root == root]
    every = [_standing(name, root, ran) for name in table.HOSTS]
    standings = [standing for standing in every if standing.name in in_use or standing.is_set_up]
    week_ago = dates.stamp(time.time() - RECENT_DAYS * dates.DAY)
    errors = [line for line in hook_log.logged_lines(root) if line >= week_ago]
    findings = [*_machine(workspace, standings), *_work_trees(workspace, every)]
    for standing in standings:
        if standing.is_set_up and (finding := _host(standing, root)):
            findings.append(f"{table.title(standing.name)}: {finding}")
    if errors:
        times = count(len(errors), "time")
        findings.append(f"Hooks have failed {times} this week: see the lines below")
    if not any(standing.configured or standing.seen for standing in standings):
        findings.append("No agent is set up: run `onward init`")
    errors, read = errors[-MOST_ERRORS:], _recent_conversations(workspace)
    if latest_gap := next(filter(None, map(gaps.warning, read)), ""):
        findings.append(f"{latest_gap} A newer Onward may know them")
    unknown = _by_host((one.key, one.unknown) for one in read)
    tools = _by_host((one.key, one.unknown_tools) for one in read)
    lines = [
        *_section("Hosts", [_line(standing) for standing in standings]),
        *(_section("To fix", findings) or ["All is well."]),
        *_section("Recent hook errors", errors),
    ]
    for title, by_host in (("Records", unknown), ("Tools", tools)):
        lines += _section(f"{title} that Onward does not know", list(_counted(by_host)))
    if terminal_only := [s.name for s in standings if try_hooks.needs_a_terminal(s.name, root)]:
        titles = ", ".join(map(table.title, terminal_only))
        lines += _section("Good to know", [f"{titles}: {FROM_DESKTOP}"])
    rows = [{"name": s.name, "configured": s.configured, "seen": s.seen or None} for s in standings]
    data = {"hosts": rows, "findings": findings, "errors": errors}
    return Reply("\n".join(lines), data | {"unknown_records": unknown, "unknown_tools": tools})


def _section(title: str, items: list[str]) -> list[str]:
    return [f"## {title}", *(f"- {item}" for item in items)] if items else []


def _recent_conversations(workspace: Workspace) -> list[Conversation]:
    with suppress(OnwardError):  # which is a finding already
        workspace.transcripts.find(most=MOST_CONVERSATIONS)
        return workspace.transcripts.all_read()
    return []


def _by_host(counts: Iterable[tuple[str, Mapping[str, int]]]) -> dict[str, Counter[str]]:
    totals: dict[str, Counter[str]] = {}
    for conversation, by_name in counts:
        if by_name:
            totals.setdefault(conversation.partition(":")[0], Counter()).update(by_name)
    return totals


def _counted(by_host: Mapping[str, Counter[str]]) -> Iterator[str]:
    for host, counts in by_host.items():
        named = [f"{inline(name)} ({number:,})" for name, number in counts.most_common()]
        yield f"{table.title(host)}: {listing(named, 8)}"


def _standing(name: str, root: str, ran: Sequence[hook_state.HookState] = ()) -> HostStatus:
    plan, scopes = InstallPlan(), host_setup.both_scopes(root)
    found = [
        piece for scope in scopes for piece in plan.present(host_setup.pieces(name, scope), scope)
    ]
    hook_files = list(dict.fromkeys(piece.path for piece in found if piece.what == "hooks"))
    seen = max((session.seen for session in ran if session.host == name), default=0)
    configured = list(dict.fromkeys(piece.what for piece in found))
    return HostStatus(name, configured, hook_files, dates.stamp(seen) if seen else "")


def _line(standing: HostStatus) -> str:
    parts = ", ".join(standing.configured)
    text = f"configured ({parts})" if parts else "not configured"
    if standing.seen:
        text += f"; hooks seen running {dates.ago(standing.seen)}"
    elif standing.hook_files:
        text += "; hooks never seen running here"
    elif not standing.is_set_up:
        text += f"; if you want it set up, run `onward init --agent {standing.name}`"
    return f"{table.title(standing.name)}: {text}"


def _host(standing: HostStatus, root: str) -> str:
    """Say what is wrong with a host's set-up, if anything is."""
    host, trial = table.load(standing.name), InstallPlan()
    where = " --user" if host.hooks and not host.hooks.file.project else ""
    fix = f"run `onward init --agent {standing.name}{where}`"
    lacks_hooks = []  # for each scope
    for scope in host_setup.both_scopes(root):
        pieces = list(host_setup.pieces(standing.name, scope))
        trial.edit(pieces, scope)
        hooks = [piece for piece in pieces if isinstance(piece, Hook)]
        lacks_hooks.append(len(trial.present(hooks, scope)) < len(hooks))
    if trial.refusals:
        return trial.refusals[0]
    if any("onward@onward" in (change.before or "") for change in trial.changes):
        return ""  # installed as a plugin
    lacks_skill = host.skills.project and not standing.configured
    if lacks_skill or (host.hooks and not standing.hook_files):
        return f"it is in use, but not set up here: {fix}"
    if all(lacks_hooks):
        return "some of its hooks are missing: run `onward update`"
    if problem := _silent_hook(standing.name, root) or _outdated(standing.name, root):
        return problem
    obstacles = [host.obstacle(file) for file in standing.hook_files if host.obstacle]
    if obstacles and all(obstacles):
        return obstacles[0]
    changed = max(map(os.path.getmtime, standing.hook_files), default=0)
    if host.hooks and host.hooks.needs_trust and 0 < dates.seconds(standing.seen) < changed:
        return f"its hooks have not run here since they were changed: {host.afterwards}"
    if standing.hook_files and not standing.seen:
        step = host.afterwards or host.beyond_project or "start a new conversation in this folder"
        return f"its hooks have not run here yet: {step}, then run `onward doctor` again"
    return ""


def _silent_hook(name: str, root: str) -> str:
    """Try a host's hooks: the user's own as from a desktop icon, and a project's as from here."""
    own, from_desktop = Scope(root, user=True), not try_hooks.is_served_by_profile(name)
    if try_hooks.first_silent(try_hooks.commands(name, own), from_desktop=from_desktop):
        plan = InstallPlan()
        renew.renew(plan, name, own)
        fix = "run `onward update`"
        if not plan.changes:
            fix = f"take them out, and run `onward init --agent {name} --user`"
        return f"its hooks do nothing with the PATH of a desktop icon: {fix}"
    silent = try_hooks.first_silent(try_hooks.commands(name, Scope(root)), from_desktop=False)
    return f"its hook `{silent}` does not answer with this PATH" if silent else ""


def _outdated(name: str, root: str) -> str:
    plan = InstallPlan()
    for scope in host_setup.both_scopes(root):
        renew.renew(plan, name, scope)
        renew.uncover_rules(plan, name, scope)
    files = [shown(change.path, root) for change in plan.changes]
    return f"`onward update` would mend {listing(files, 2)}" if files else ""


def _machine(workspace: Workspace, standings: Sequence[HostStatus]) -> Iterator[str]:
    if problem := path_problem(standing.name for standing in standings):
        yield problem
    if too_old := git.too_old(workspace.root):
        yield too_old
    elif locate.has_git(workspace.root) and git.run(workspace.root, "rev-parse") is None:
        yield "git is missing or refuses this repository: see what `git status` says"
    if os.environ.get("ONWARD", "").lower() in hook_state.OFF:
        yield "Hooks are turned off by the variable ONWARD: unset it"
    if os.path.exists(damaged := workspace.project.data.path(RECORD + DAMAGED)):
        yield (
            "The record of conversations was damaged and begun anew. Talk that its host has "
            f"cleared away is only in {damaged}, which `forget` deletes: move it away to keep it"
        )
    try:
        if not workspace.store.config.hooks:
            yield "Hooks are turned off in config.toml: remove `enabled = false` under [hooks]"
        workspace.store.headers()
        yield from workspace.store.problems.values()
    except OnwardError as error:
        yield str(error)


def _work_trees(workspace: Workspace, here: list[HostStatus]) -> Iterator[str]:
    """Hook files that git does not track are missing from every new work tree."""
    trees = {workspace.root: {standing.name for standing in here if standing.hook_files}}
    for store in workspace.other_stores:
        if not store.is_removed:
            trees[store.root] = {n for n in table.HOSTS if _standing(n, store.root).hook_files}
    for root, names in trees.items():
        if missing := set().union(*trees.values()) - names:
            titles = ", ".join(sorted(map(table.title, missing)))
            fix = "run `onward init` there, or `onward init --user`"
            yield f"The work tree {root} has no hooks for {titles}: {fix}"
