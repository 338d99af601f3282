"""Create a task, with whatever the conversation has done towards it."""

import os

from onward.base import dates, fs
from onward.base.text import clip
from onward.conversations import open_requests, presence, requests, task_activity, work_in_hand
from onward.conversations.turn_types import Conversation
from onward.errors import OnwardError, UsageError
from onward.hosts import table
from onward.language import meaning
from onward.model import (
    MAX_NAME,
    Check,
    Checkpoint,
    Header,
    Outcome,
    TreeState,
    hyphenated,
    is_task_name,
    new_id,
    suggest_name,
)
from onward.repo import locate
from onward.repo.tree_state import Tree, open_tree
from onward.verify import checks
from onward.workspace import user_input
from onward.workspace.workspace import Workspace

LAST_TASKS = 3


def start_from_conversation(workspace: Workspace, goal: str) -> Header | None:
    """Start a task for `goal`, or else for the work in hand. The caller holds the lock."""
    adopted = adoptable(workspace)
    if not goal:
        found = requests.grouped(task_activity.merged(adopted).turns)
        named = work_in_hand.goal(found).text
        if named and not meaning.is_nudge(named):
            goal = user_input.clean(workspace, named, "the goal")
    if not goal:
        return None
    return create(workspace, {"goal": goal}, None, scope_of(workspace, None), adopted)


def adoptable(workspace: Workspace) -> list[Conversation]:
    """Return what this conversation, and those that it has recovered, did outside any task."""
    me = workspace.conversation
    recovered, shown = workspace.local.recovered(me)
    if me == table.TERMINAL and not recovered:
        return []
    keys = [*recovered, me]
    found = workspace.transcripts.with_keys(keys)
    # One that has gone on since it was shown, or still runs, is another agent's own work.
    found = [one for one in found if one.key == me or _has_stopped(one, shown)]
    parts = [task_activity.adoptable(one, workspace.transcripts.takes_of(one.key)) for one in found]
    return [part for part in parts if part.prompts or part.edits]


def _has_stopped(conversation: Conversation, since: str) -> bool:
    now = presence.of(conversation)
    return conversation.ended <= since and not now.is_surely_working


def create(
    workspace: Workspace,
    fields: dict[str, str],
    name: str | None,
    scope: str,
    adopted: list[Conversation],
) -> Header:
    """Write a new task, which adopts those conversations' work. The caller holds the lock."""
    store, local = workspace.store, workspace.local
    name = _free_name(workspace, fields["goal"], name, scope)
    tree = open_tree(workspace.root, scope)
    baseline, edited = tree.baseline(), {edit.path for part in adopted for edit in part.edits}
    # What the adopted conversations edited is the task's own work, and so no part of its baseline.
    baseline = baseline._replace(
        dirty={path: id for path, id in baseline.dirty.items() if path not in edited},
        base={path: id for path, id in baseline.base.items() if path not in edited},
    )
    inherited = _inherited_checks(workspace, tree)
    with store.edit(name, create=True) as task:
        task.header = Header(new_id(), name, scope, tree.branch, started=dates.now())
        for field, text in fields.items():
            setattr(task, field, text)
        task.baseline, task.checks = baseline, inherited
        state = tree.state() if tree.head else TreeState(baseline.head)
        task.checkpoint = Checkpoint(tree=state, origin=local.origin())
        workspace.log(task, "start", f"Started: {task.goal}")
    for key in dict.fromkeys([*(part.key for part in adopted), workspace.conversation]):
        workspace.takes.add(key, task.header.id, adopted=True)
    local.set_recovered(workspace.conversation, [])
    said = task_activity.of_conversation(task_activity.merged(adopted)).said
    workspace.keep_said(task, open_requests.worth_keeping(said))
    workspace.snapshots.take(tree, task.header.id, "start")
    return task.header


def _inherited_checks(workspace: Workspace, tree: Tree) -> list[Check]:
    """Return the commands that the last task here kept, without their results."""
    scope, branch = tree.scope, tree.branch
    headers = [
        header
        for header in workspace.store.headers()
        if header.dir == scope and (header.finished or header.branch == branch)
    ]
    for header in sorted(headers, key=lambda header: header.updated, reverse=True)[:LAST_TASKS]:
        task = workspace.store.try_load(header.name)
        if task and (
            kept := checks.marked_or_broadest(checks.of_branch(task.checks, branch, task))
        ):
            return [_as_not_run(check, tree) for check in kept]
    return []


def _as_not_run(check: Check, tree: Tree) -> Check:
    """A result on these very files still tells which failures are not the new task's doing."""
    holds = check.date and checks.standing(check, tree).current
    return Check(
        new_id(),
        check.command,
        check.argv,
        check.folder,
        check.seal,
        keep=check.keep,
        tests=check.tests,
        breadth=check.breadth,
        before=check.outcome if holds else Outcome(),
        is_inherited=True,
    )


def scope_of(workspace: Workspace, dir: str | None) -> str:
    """Return the folder that a new task is limited to, from the root; empty for all of it."""
    if dir is None:
        # Without git there are no branches, so folders are what tells tasks apart.
        return "" if locate.has_git(workspace.root) else workspace.here
    for base in (workspace.folder, workspace.root):
        path = os.path.realpath(os.path.join(base, dir))
        if os.path.isdir(path) and (scope := fs.relative(path, workspace.root)) is not None:
            return scope
    raise OnwardError(
        f"--dir {dir} is not a folder in {workspace.root}: create it, or name another"
    )


def _free_name(workspace: Workspace, goal: str, name: str | None, scope: str) -> str:
    """Check the name that was given, or else make one from the folder or the goal."""
    taken = {other.casefold(): other for other in workspace.store.task_names()}
    if name is not None:
        name = hyphenated(name)
        if not is_task_name(name) or workspace.store.scrub(name) != name:
            raise UsageError(
                f"{clip(workspace.store.scrub(name), 80)!r} cannot name a task: "
                f"use up to {MAX_NAME} letters, digits, '-', '_' and '.'"
            )
        if name.casefold() in taken:
            raise _exists(taken[name.casefold()])
        return name
    stem = name = suggest_name(os.path.basename(scope) or goal)
    number = 1
    while name.casefold() in taken:
        twin = workspace.store.try_load(taken[name.casefold()])
        if twin and not twin.header.finished and (twin.goal, twin.header.dir) == (goal, scope):
            raise _exists(twin.name)
        number += 1
        name = f"{stem}-{number}"
    return name


def _exists(name: str) -> OnwardError:
    return OnwardError(
        f"the task {name} exists already and was left as it is: continue it with "
        f"`onward resume {name}` (`onward switch {name}` if it is finished), or give another --name"
    )
