"""Brief the next agent: from a task, from conversations alone, or from a given file."""

from contextlib import suppress

from onward.base import fs
from onward.base.text import inline
from onward.brief import compose, gather, json_form
from onward.brief.choose import choose
from onward.config import MIN_BUDGET
from onward.conversations import open_requests, task_activity
from onward.conversations.turn_types import Conversation
from onward.errors import OnwardError, UsageError
from onward.model import Header, Task
from onward.repo.landing import Landing
from onward.verify import landed
from onward.verify.review import Gathered, Review, judge
from onward.workspace import task_choice, task_work
from onward.workspace.workspace import Reply, Workspace


def resume(
    workspace: Workspace,
    *,
    short: bool = False,
    budget: int | None = None,
    source: str | None = None,
    take_up: bool = True,
    reader: str | None = None,
) -> Reply:
    """Return the brief of a task, of the latest conversation, or of `source`.

    `source` is a cite, a transcript, a notes file or a folder. With it, or without `take_up`, the
    notes are not changed. `reader` is the conversation that the brief is for, if not this one.
    """
    if budget is not None and budget < MIN_BUDGET:
        raise UsageError(
            f"--budget must be {MIN_BUDGET} bytes or more; --short gives the five lines"
        )
    tasks = _tasks_meant(workspace) if source is None else []
    if len(tasks) > 1:
        from onward.brief import list_open_work

        return list_open_work.choice(workspace, tasks)
    task = tasks[0] if tasks else None
    take_up = take_up and not (task and task.finished)
    gathered = _gather(workspace, task, source, take_up, reader)  # which refreshes the record
    review = judge(gathered)
    chosen = choose(review)
    if task and take_up and gathered.task.header.id == task.id:
        _log_and_keep_words(workspace, review)

    is_empty = not gathered.task.name and not gathered.activity.whole.has_content
    if is_empty:
        from onward.brief import without_task

        text = without_task.nothing_to_resume(workspace, chosen, short=short)
    elif short:
        text = compose.short(chosen)
    else:
        text = compose.brief(chosen, budget or workspace.store.config.budget or chosen.budget)
    return Reply(text, json_form.as_json(chosen, text, as_task=source is not None and not is_empty))


# Imports are most of a resume's time, so each unusual way imports its own modules.


def _tasks_meant(workspace: Workspace) -> list[Header]:
    """Return the tasks that may be meant. With none saved, a name may be in other notes."""
    if workspace.task_name is not None and not workspace.store.task_names():
        from onward.brief import list_open_work

        if list_open_work.newer_notes(workspace):
            return []
    return task_choice.candidates(workspace)


def _gather(
    workspace: Workspace, task: Header | None, source: str | None, take_up: bool, reader: str | None
) -> Gathered:
    if source is not None:
        from onward.brief import from_source

        return from_source.gather_source(workspace, source, reader)
    if not task:
        from onward.brief import without_task

        return without_task.recover(workspace, take_up, reader)
    saved = workspace.store.load(task.name)
    landing = landed.of(saved, workspace.root)
    if workspace.task_name is None and (work := _work_beside(workspace, saved, landing)):
        from onward.brief import task_lines, without_task

        line = f"The saved task is other work: `onward resume {inline(task.name)}`"
        line = task_lines.has_landed(saved, landing.into) if landing.into else line
        return without_task.recover(workspace, take_up, reader, without_task.Aside(work, line))
    take_up = take_up and not landing.into
    hint = _reason_to_only_look(workspace, saved) if take_up else ""
    if take_up and not hint and workspace.takes.current(workspace.conversation) != task.id:
        # Reading works without write access, so no bookkeeping may fail it.
        with suppress(OnwardError), workspace.store.lock(fs.BRIEFLY):
            workspace.takes.add(workspace.conversation, task.id)
    gathered = gather.of_task(workspace, saved, reader=reader, landing=landing)
    around = gathered.around._replace(other_work=[hint] if hint else [])
    return gathered._replace(around=around, is_background=bool(hint))


def _reason_to_only_look(workspace: Workspace, task: Task) -> str:
    """Return a notice if the caller has other work, and so takes nothing up by reading."""
    if workspace.task_name is None:
        is_other = bool(workspace.other_holders(task.header))
        is_other = is_other and task_work.is_on_other_work(workspace, task)
    else:
        is_other = task_choice.is_visit(workspace, task.header)
    advice = f"If the user wants you to work on it: `onward switch {inline(task.name)}`"
    return f"This conversation has not taken this task up. {advice}" if is_other else ""


def _work_beside(workspace: Workspace, task: Task, landing: Landing) -> list[Conversation]:
    """Return the work in hand if that is not the task: the caller's own, or any since it landed."""
    if not landing.into:
        return task_work.own_other_work(workspace, task)
    found = task_activity.without_task(workspace.conversation, workspace.transcripts)
    return [one for one in found if one.edits and one.ended > task.header.updated]


def _log_and_keep_words(workspace: Workspace, review: Review) -> None:
    store, activity = workspace.store, review.given.activity
    drift = "; ".join(change.detail.rstrip(".") for change in review.drift[:10]) or "none"
    text = store.scrub(f"Resumed. Drift: {drift}.")
    with suppress(OnwardError), store.lock(fs.BRIEFLY):
        store.log_unless_repeated(review.task.name, workspace.event("resume", text))
        if activity.recent.turns or activity.whole.taken_back:
            workspace.keep_said(review.task, open_requests.worth_keeping(activity.said))
        store.catch_up_lightly()
