"""Close a task, and carry what it has learnt into the project's memory."""

from collections import Counter
from collections.abc import Sequence

from onward.actions._pass_on import pass_on
from onward.base import dates
from onward.base.text import code, count, inline, listing, plain
from onward.brief.budget import tally
from onward.errors import OnwardError
from onward.language import command_outcomes
from onward.model import FOLDER, OTHER, Entry, Task
from onward.tasks import lessons
from onward.tasks.edit_task import changing
from onward.tasks.save_checkpoint import save_checkpoint
from onward.vault.work_snapshots import describe_skipped
from onward.verify import checks
from onward.workspace import file_owners, task_choice, user_input
from onward.workspace.workspace import Reply, Workspace

MOST_NAMED = 20


def finish(workspace: Workspace, outcome: str = "", *, keep: Sequence[str] = ()) -> Reply:
    """Close the task. It is safe to run again: the memory is written first, and nothing twice."""
    outcome = user_input.clean(workspace, outcome, "--outcome")
    if keep:
        _, holders = lessons.find_entry(workspace, keep[0])
        holder = workspace.store.load(holders[0])
        if holder.header.finished:
            return _keep_afterwards(workspace, holder, keep)
    _refuse_if_unclear(workspace)
    with changing(workspace, is_closing=True) as task:
        kept = lessons.keep(workspace, task, keep)
        snapshot = save_checkpoint(workspace, task).snapshot
        carried = lessons.carry_to_project(workspace, task)
        task.header, task.outcome = task.header._replace(finished=dates.now()), outcome
        workspace.log(task, "finish", f"Finished. {outcome}".strip())
    _release_conversations(workspace, task)

    unmet, ending = _unmet_checks(workspace, task), _ending_entries(workspace, task)
    lines = [_headline(workspace, task)]
    if snapshot.skipped:
        lines.append(describe_skipped(snapshot.skipped))
    lines += _loose_ends(task)
    lines += [f"- Unmet check: {inline(check, 300)}" for check in unmet]
    if carried:
        kinds = Counter(entry.kind.replace("-", " ") for entry in carried)
        lines.append(f"Carried into project memory: {tally(kinds)}.")
    lines += map(_describe_kept, kept)
    lines += _offer_to_keep(task, ending)
    data = {
        "task": task.name,
        "open_steps": [step.text for step in task.open_entries("step")],
        "unmet_checks": unmet,
        "carried": [entry.id for entry in (*carried, *kept)],
        "ended": [{"id": entry.id, "kind": entry.kind, "text": entry.text} for entry in ending],
    }
    return Reply("\n".join(lines), data, warnings=pass_on(workspace, task))


def _keep_afterwards(workspace: Workspace, finished: Task, ids: Sequence[str]) -> Reply:
    """Keep entries of a finished task, without finishing the task that is open now."""
    with workspace.store.lock():
        kept = lessons.keep(workspace, finished, ids)
    data = {"task": finished.name, "carried": [entry.id for entry in kept]}
    return Reply("\n".join(map(_describe_kept, kept)), data)


def _refuse_if_unclear(workspace: Workspace) -> None:
    header = task_choice.choose_open(workspace)
    if header and (other := task_choice.passed_over(workspace, header)):
        names = f"you are on {other.name}, but the branch is {header.name}'s"
        raise OnwardError(f"{names}: say which to finish with --task NAME")


def _release_conversations(workspace: Workspace, task: Task) -> None:
    with workspace.store.lock():
        for conversation in workspace.takes.holders(task.header.id):
            workspace.takes.add(conversation, "")


def _headline(workspace: Workspace, task: Task) -> str:
    text, tree = f"Finished {task.name}.", task.checkpoint.tree
    if steps := task.open_entries("step"):
        text += f" {count(len(steps), 'step')} left open."
    owners = file_owners.saved_at_checkpoint(workspace, task)
    if tree.head != FOLDER and (left := [path for path in tree.dirty if owners.get(path) != OTHER]):
        text += f" Uncommitted: {listing(left, 5)}."
    return f"{text} `onward switch {task.name}` reopens it."


def _loose_ends(task: Task) -> list[str]:
    """Return lines on the open steps, and on the entries that no brief or guard will follow."""
    steps = task.open_entries("step")
    followed = [e for e in task.open_entries() if e.kind != "step" and _is_followed(e)]
    return [
        *(f"- Open step: {inline(step.text, 200)}" for step in steps[:MOST_NAMED]),
        *(f"- No longer followed ({e.kind}): {inline(e.text, 200)}" for e in followed[:MOST_NAMED]),
    ]


def _is_followed(entry: Entry) -> bool:
    is_guarding = entry.stop and not dates.has_passed(entry.until)
    return bool(entry.due) or entry.kind in ("blocker", "waiting") or is_guarding


def _describe_kept(entry: Entry) -> str:
    return f"Kept for every task: {inline(entry.text, 200)} ({entry.id})"


def _ending_entries(workspace: Workspace, task: Task) -> list[Entry]:
    """Return the rules and facts that still hold, and that the project's memory lacks."""
    shared = {plain(entry.text) for entry in workspace.shared_entries() if not entry.resolved}
    return [
        entry
        for entry in (*task.open_entries("rule"), *task.open_entries("fact"))
        if plain(entry.text) not in shared and not dates.has_passed(entry.until)
    ]


def _offer_to_keep(task: Task, ending: list[Entry]) -> list[str]:
    if not ending:
        return []
    lines = ["These end with the task. To keep one for the project: onward finish --keep ID"]
    lines += [f"- {e.kind}: {inline(e.text, 200)} ({e.id})" for e in ending[:MOST_NAMED]]
    if len(ending) > MOST_NAMED:
        lines.append(f"- and more: `onward show {task.name}`")
    return lines


def _unmet_checks(workspace: Workspace, task: Task) -> list[str]:
    """Describe the checks that failed, and the kept ones that have not run on these files."""
    recorded = checks.of_branch(task.checks, workspace.branch, task)
    tree, kept, unmet = workspace.tree(task), checks.kept(recorded), []
    for check in recorded:
        is_outdated = check in kept and not checks.standing(check, tree).current
        if not check.date:
            unmet.append(f"{code(check.command)} has not run for this task")
        elif checks.has_failed(check) or is_outdated:
            remark = ", and is outdated" if is_outdated else ""
            unmet.append(
                f"{code(check.command)} gave {command_outcomes.describe(check.outcome)}{remark}"
            )
    return unmet
