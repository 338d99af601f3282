"""Close a task, and carry what it has learnt into the project's memory."""

from collections import Counter

from onward.actions.checkpoint import pass_on
from onward.base import dates
from onward.base.text import code, count, listing
from onward.brief.budget import tally
from onward.brief.wording import inline
from onward.language import outcomes
from onward.model import FOLDER, Task
from onward.tasks import lessons
from onward.tasks.changing import changing
from onward.tasks.observing import describe_skipped
from onward.tasks.settling import settle
from onward.tasks.workspace import Reply, Workspace
from onward.verify import checks


def finish(workspace: Workspace, outcome: str = "") -> Reply:
    """Safe to run again: the memory is written first, and takes nothing twice."""
    outcome = workspace.clean(outcome, "--outcome")
    with changing(workspace) as task:
        snapshot = settle(workspace, task).snapshot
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
    lines += [describe_skipped(snapshot)] if snapshot.skipped else []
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
