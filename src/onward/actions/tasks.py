"""List tasks, move between them, close them and read their timelines."""

import os
import shutil
from collections import Counter
from contextlib import suppress

from onward import dates, fs
from onward.actions import lessons
from onward.actions.settle import settle
from onward.actions.workspace import Reply, Workspace
from onward.actions.writing import changing, pass_on
from onward.brief.budget import tally
from onward.brief.compose import task_summary
from onward.brief.wording import inline
from onward.errors import OnwardError
from onward.hosts import table
from onward.language import outcomes
from onward.model import FOLDER, Header, Task
from onward.repo.tree import open_tree
from onward.store.local import Local
from onward.store.notes import Store
from onward.store.snapshots import PINNED, Snapshots
from onward.text import code, count, listing, one_line
from onward.verify import checks


def tasks(workspace: Workspace, *, all: bool = False) -> Reply:
    store = workspace.store
    headers = store.headers() if all else workspace.open_tasks()
    found = [task for header in headers if (task := store.try_load(header.name))]
    meant = [header.name for header in workspace.candidates()]
    rows, lines = [], []
    for task in found:
        header, current = task.header, meant == [task.name]
        remarks = {
            "current": current,
            f"in {header.dir}/": header.dir,
            f"on {header.branch}": header.branch,
            f"{'finished' if header.finished else 'saved'} {dates.ago(header.updated)}": True,
        }
        lines.append(f"- {task_summary(task)} ({inline(', '.join(filter(remarks.get, remarks)))})")
        rows.append(
            {
                "name": task.name, "goal": task.goal, "open": not header.finished, "id": header.id,
                "current": current, "now": task.now, "dir": header.dir or None,
                "branch": header.branch or None, "updated": header.updated or None,
            }
        )  # fmt: skip
    problems = list(store.problems.values())
    text = (
        "\n".join(lines)
        or f"No {'' if all else 'open '}task here. Begin one with `onward start GOAL`."
    )
    return Reply(text, {"tasks": rows, "problems": problems}, warnings=problems)


def switch(workspace: Workspace, name: str) -> Reply:
    """Take up a task. Reopens a finished one, and moves one here from another work tree."""
    with workspace.store.lock():
        header, remark = workspace.find(name), ""
        for other in () if header else workspace.other_stores:
            if theirs := workspace.find(name, other):
                header, remark = (
                    _move_here(workspace, other, theirs),
                    f", moved here from {other.place()}",
                )
                break
        header = header or workspace.named(name)
        workspace.store.load(header.name)  # a damaged task is refused, not taken up
        if header.finished:
            with workspace.store.edit(header.name) as task:
                task.header, task.outcome = task.header._replace(finished=""), ""
                workspace.log(task, "reopen", "Reopened.")
            remark += ", which is open again"
        workspace.local.take_up(workspace.conversation, header.id)
    text = f"Switched to {header.name}{remark}. `onward resume` gives its brief."
    return Reply(text, {"task": header.name, "id": header.id})


def _move_here(workspace: Workspace, other: Store, header: Header) -> Header:
    store = workspace.store
    source, target = other.path("tasks", header.name), store.path("tasks", header.name)
    with other.lock(), fs.writing(source):
        other.load(header.name)
        if os.path.lexists(target):
            raise OnwardError(f"{target} is in the way of the task from {other.root}: rename it")
        workspace.local.set_said(header.id, Local(other).said(header.id))
        store.prepare()
        os.makedirs(os.path.dirname(target), exist_ok=True)
        theirs = Snapshots(other.vault)
        own = (each for each in theirs.newest_first() if each.task == header.id)
        for at, snapshot in enumerate(own):
            if not at or snapshot.why == PINNED:  # its uncommitted work, and its experiments' code
                with suppress(OnwardError):
                    contents = map(theirs.content, filter(None, snapshot.files.values()))
                    workspace.snapshots.add(snapshot, contents)
        shutil.move(source, target)
        if not other.is_removed:
            other.vault.catch_up()
    with store.edit(header.name) as task:
        task.baseline = open_tree(workspace.root, header.dir).baseline()
        task.checkpoint = task.checkpoint._replace(origin=workspace.local.origin())
        workspace.log(
            task, "move", f"Moved here from the work tree {os.path.basename(other.place())}."
        )
    return task.header


def finish(workspace: Workspace, outcome: str = "") -> Reply:
    """Safe to run again: the memory is written first, and takes nothing twice."""
    outcome = workspace.clean(outcome, "--outcome")
    with changing(workspace) as task:
        settle(workspace, task)
        carried = lessons.crystallize(workspace, task)
        task.header, task.outcome = task.header._replace(finished=dates.now()), outcome
        workspace.log(task, "finish", f"Finished. {outcome}".strip())
    with workspace.store.lock():
        for conversation in workspace.local.conversations(task.header.id):
            if workspace.local.current_task(conversation) == task.header.id:
                workspace.local.take_up(conversation, "")
    steps, unmet = task.open_entries("step"), _unmet_checks(workspace, task)
    text = f"Finished {task.name}." + (f" {count(len(steps), 'step')} left open." if steps else "")
    if dirty := task.checkpoint.tree.head != FOLDER and list(task.checkpoint.tree.dirty):
        text += f" Uncommitted: {listing(dirty, 5)}."
    lines = [f"{text} `onward switch {task.name}` reopens it."]
    lines += [f"- Open step: {inline(step.text, 200)}" for step in steps[:20]]
    live = (
        e
        for e in task.open_entries()
        if e.due or e.kind in ("blocker", "waiting") or (e.stop and not dates.has_passed(e.until))
    )
    lines += [
        f"- No longer followed ({e.kind}): {inline(e.text, 200)}" for e in live if e not in steps
    ][:20]
    lines += [f"- Unmet check: {inline(check, 300)}" for check in unmet]
    if carried:
        kinds = Counter(entry.kind.replace("-", " ") for entry in carried)
        lines.append(f"Carried into project memory: {tally(kinds)}.")
    data = {
        "task": task.name,
        "open_steps": [step.text for step in steps],
        "unmet_checks": unmet,
        "carried": [entry.id for entry in carried],
    }
    return Reply("\n".join(lines), data, warnings=pass_on(workspace, task))


def _unmet_checks(workspace: Workspace, task: Task) -> list[str]:
    """Those that failed, and the kept ones that have not run on the files as they are."""
    tree, kept, unmet = workspace.tree(task), checks.kept(task.checks), []
    for check in task.checks:
        is_outdated = check in kept and not checks.standing(check, tree).current
        if checks.has_failed(check) or is_outdated:
            remark = ", and is outdated" if is_outdated else ""
            unmet.append(f"{code(check.command)} gave {outcomes.describe(check.outcome)}{remark}")
    return unmet


def log(workspace: Workspace, limit: int | None = None) -> Reply:
    """The timeline, the oldest first; with `limit`, only that many of the latest events."""
    task = workspace.store.load(workspace.choose_to_read().name)
    events = workspace.store.events(task)[-(limit or 0) :]
    lines = [f"# {inline(task.name)} · timeline"]
    for event in events:
        origin = (dates.local(event.date, dates.MINUTE), table.title(event.conversation))
        lines.append(f"- {', '.join(filter(None, origin))}: {one_line(event.text)}")
    return Reply(
        "\n".join(lines), {"task": task.name, "events": [event._asdict() for event in events]}
    )
