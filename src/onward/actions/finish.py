"""Close a task, and carry what it has learnt into the project's memory."""

from collections import Counter
from collections.abc import Sequence

from onward.actions.checkpoint import pass_on
from onward.base import dates
from onward.base.text import code, count, inline, listing, plain
from onward.brief.budget import tally
from onward.errors import OnwardError
from onward.language import outcomes
from onward.model import FOLDER, Entry, Task
from onward.tasks import lessons
from onward.tasks.edit_task import changing
from onward.tasks.save_checkpoint import settle
from onward.vault.snapshots import describe_skipped
from onward.verify import checks
from onward.workspace import task_choice, user_input
from onward.workspace.workspace import Reply, Workspace

MOST_NAMED = 20


def finish(workspace: Workspace, outcome: str = "", *, keep: Sequence[str] = ()) -> Reply:
    """Safe to run again: the memory is written first, and takes nothing twice."""
    outcome = user_input.clean(workspace, outcome, "--outcome")
    if keep and (finished := _finished_holder(workspace, keep)):
        with workspace.store.lock():
            kept = lessons.keep(workspace, finished, keep)
        ids = [entry.id for entry in kept]
        return Reply("\n".join(map(_kept, kept)), {"task": finished.name, "carried": ids})
    if (header := task_choice.choose_open(workspace)) and (
        other := task_choice.passed_over(workspace, header)
    ):
        names = f"you are on {other.name}, but the branch is {header.name}'s"
        raise OnwardError(f"{names}: say which to finish with --task NAME")
    with changing(workspace) as task:
        kept = lessons.keep(workspace, task, keep)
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
    lines += [describe_skipped(snapshot.skipped)] if snapshot.skipped else []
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
    lines += map(_kept, kept)
    shared = {plain(entry.text) for entry in workspace.shared_entries() if not entry.resolved}
    ending = [
        entry
        for entry in (*task.open_entries("rule"), *task.open_entries("fact"))
        if plain(entry.text) not in shared and not dates.has_passed(entry.until)
    ]
    if ending:
        lines.append(
            "These end with the task. To keep one for the project: onward finish --keep ID"
        )
        lines += [f"- {e.kind}: {inline(e.text, 200)} ({e.id})" for e in ending[:MOST_NAMED]]
        lines += [f"- and more: `onward show {task.name}`"] * (len(ending) > MOST_NAMED)
    data = {
        "task": task.name,
        "open_steps": [step.text for step in steps],
        "unmet_checks": unmet,
        "carried": [entry.id for entry in (*carried, *kept)],
        "ended": [{"id": entry.id, "kind": entry.kind, "text": entry.text} for entry in ending],
    }
    return Reply("\n".join(lines), data, warnings=pass_on(workspace, task))


def _finished_holder(workspace: Workspace, ids: Sequence[str]) -> Task | None:
    """For --keep after the event, which must not finish the task that is open now."""
    _, holders = lessons.find_entry(workspace, ids[0])
    task = workspace.store.load(holders[0])
    return task if task.header.finished else None


def _kept(entry: Entry) -> str:
    return f"Kept for every task: {inline(entry.text, 200)} ({entry.id})"


def _unmet_checks(workspace: Workspace, task: Task) -> list[str]:
    """Those that failed, and the kept ones that have not run on the files as they are."""
    own = checks.of_branch(task.checks, workspace.branch, task)
    tree, kept, unmet = workspace.tree(task), checks.kept(own), []
    for check in own:
        is_outdated = check in kept and not checks.standing(check, tree).current
        if checks.has_failed(check) or is_outdated:
            remark = ", and is outdated" if is_outdated else ""
            unmet.append(f"{code(check.command)} gave {outcomes.describe(check.outcome)}{remark}")
    return unmet
