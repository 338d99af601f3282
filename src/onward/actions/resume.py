"""Brief the next agent: from a task, from transcripts alone, or from a given file."""

from contextlib import suppress

from onward import dates, fs
from onward.actions import reviewing
from onward.actions.sources import from_path, in_place, other_notes, read_notes
from onward.actions.workspace import Reply, Workspace
from onward.brief import compose, report
from onward.brief.choose import Choice, choose
from onward.brief.wording import inline
from onward.config import MIN_BUDGET
from onward.conversations import activity, words
from onward.errors import OnwardError, UsageError
from onward.model import IMPORTED, Event, Header, Json, new_id
from onward.repo import git
from onward.verify.review import Gathered, Review, judge

LOCK_SECONDS = 2  # a brief is worth more than its line on the timeline
STALE_NOTES = 14 * dates.DAY  # before the last conversation, which then says more than they do


def resume(
    workspace: Workspace,
    *,
    short: bool = False,
    budget: int | None = None,
    source: str | None = None,
    take_up: bool = True,
    reader: str | None = None,
) -> Reply:
    """With `source`, that transcript, notes file or folder is read instead.

    With it, or without `take_up`, nothing is written. `reader` is the conversation that the brief
    is for, if it is not this one.
    """
    if budget is not None and budget < MIN_BUDGET:
        raise UsageError(
            f"--budget must be {MIN_BUDGET} bytes or more; --short gives the five lines"
        )
    is_workstream = workspace.task_name is not None and not workspace.store.task_names()
    tasks = (
        []
        if source is not None or (is_workstream and other_notes(workspace))
        else workspace.candidates()
    )
    if len(tasks) > 1:
        return choice(workspace, tasks)
    take_up = take_up and not (tasks and tasks[0].finished)
    if source is not None:
        given = from_path(workspace, source)
    else:
        given = (
            _saved(workspace, tasks[0], take_up, reader)
            if tasks
            else _recover(workspace, take_up, reader)
        )
    review = judge(given)
    if tasks and take_up:
        _remember(workspace, review)
    chosen = choose(review)
    if not given.task.name and not given.activity.whole.has_content:
        return _nothing(workspace, chosen, short)
    text = (
        compose.short(chosen)
        if short
        else compose.brief(chosen, budget or workspace.store.config.budget)
    )
    return Reply(text, report.as_json(chosen, text, as_task=source is not None))


def show(workspace: Workspace) -> Reply:
    task = workspace.store.load(workspace.choose_to_read().name)
    chosen = choose(judge(reviewing.of_task(workspace, task)))
    text = compose.whole(chosen, [e for e in workspace.store.events(task) if e.kind == IMPORTED])
    resolved = [report.entry_json(e, chosen.review) for e in task.entries if e.resolved]
    return Reply(text, report.as_json(chosen, text) | {"resolved": resolved, "prose": task.prose})


def _saved(workspace: Workspace, header: Header, take_up: bool, reader: str | None) -> Gathered:
    """Reading works without write access, so none of the bookkeeping may fail it."""
    task = workspace.store.load(header.name)
    if take_up and workspace.local.current_task(workspace.conversation) != header.id:
        with suppress(OnwardError), workspace.store.lock(LOCK_SECONDS):
            workspace.local.take_up(workspace.conversation, header.id)
    return reviewing.of_task(workspace, task, reader=reader)


def _remember(workspace: Workspace, review: Review) -> None:
    store, seen = workspace.store, review.given.activity
    drift = "; ".join(each.detail.rstrip(".") for each in review.drift[:10]) or "none"
    text = store.scrub(f"Resumed. Drift: {drift}.")
    with suppress(OnwardError), store.lock(LOCK_SECONDS):
        event = Event(new_id(), dates.now(), "resume", text, workspace.conversation)
        store.log_unless_repeated(review.task.name, event)
        if seen.recent.turns or seen.whole.taken_back:
            workspace.local.set_said(review.task.header.id, words.worth_keeping(seen.said))
        store.vault.catch_up()
    workspace.transcripts.save()


def _recover(workspace: Workspace, take_up: bool, reader: str | None) -> Gathered:
    me = workspace.conversation
    parts = activity.without_task(me, workspace.local, workspace.transcripts)
    thread = activity.latest_thread(parts, workspace.local)
    if thread and take_up:
        with suppress(OnwardError):
            workspace.local.set_recovered(me, [part.key for part in thread])
        workspace.transcripts.save()
    others, notes, problems = other_notes(workspace), None, []
    for each in others:
        try:
            read = read_notes(workspace, each)
        except OnwardError as error:
            if workspace.task_name is not None:
                raise
            problems.append(str(error))
            continue
        ended = dates.seconds(thread[-1].ended) if thread and not workspace.task_name else 0
        if ended < dates.seconds(read.streams[0].task.header.updated) + STALE_NOTES:
            notes, others = read, [other for other in others if other is not each]
        break
    paths = [fs.relative(each.files[0], workspace.root) or each.path for each in others]
    around: Json = {
        "earlier": [part for part in parts if part not in thread],
        "other_trees": open_elsewhere(workspace) if thread else [],
        "other_notes": [] if problems else paths,
        "problems": problems,
    }
    if notes:
        return in_place(workspace, notes, thread, **around)
    return reviewing.of_conversation(
        workspace, activity.merged(thread, me), reader=reader, **around
    )


def choice(workspace: Workspace, headers: list[Header]) -> Reply:
    tasks = [task for header in headers if (task := workspace.store.try_load(header.name))]
    problems = list(workspace.store.problems.values())
    lines = ["# Several tasks are open · choose one with `onward resume TASK`"]
    lines += [f"- {compose.task_summary(task)}" for task in tasks]
    lines += [f"- Could not be read: {inline(problem)}" for problem in problems]
    text = "\n".join(lines) + "\n"
    rows = [{"name": task.name, "goal": task.goal, "open": True} for task in tasks]
    return Reply(text, report.empty(text) | {"tasks": rows, "problems": problems})


def open_elsewhere(workspace: Workspace) -> list[tuple[str, str]]:
    found = ((store, task) for store in workspace.other_stores for task in store.headers())
    return [(task.name, store.place()) for store, task in found if not task.finished][:10]


def in_other_trees(workspace: Workspace) -> list[str]:
    return [f"- {compose.in_other_tree(*each)}" for each in open_elsewhere(workspace)]


def _nothing(workspace: Workspace, found: Choice, short: bool) -> Reply:
    lines = ["No open task here, and no conversation to recover. Begin with `onward start GOAL`."]
    lines += in_other_trees(workspace)
    if not workspace.store.task_names() and git.run(workspace.root, "remote"):
        lines.append("If notes were synced from another clone, `onward sync` fetches them.")
    text = "\n".join(lines) + "\n"
    if not short:
        text += compose.without_task(found, workspace.store.config.budget - len(fs.encode(text)))
    return Reply(text, report.as_json(found, text))
