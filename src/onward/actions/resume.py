"""Brief the next agent: from a task, from transcripts alone, or from a given file."""

from contextlib import suppress

from onward import dates, fs
from onward.actions.reviewing import review_conversation, review_task
from onward.actions.sources import from_path, in_place, other_notes
from onward.actions.workspace import Reply, Workspace
from onward.brief import compose, report
from onward.brief.wording import inline
from onward.config import MIN_BUDGET
from onward.errors import OnwardError, UsageError
from onward.model import IMPORTED, Event, Header, new_id
from onward.repo import git
from onward.verify import activity, words
from onward.verify.review import Review
from onward.verify.transcripts import has_content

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
    if source is not None:
        found = from_path(workspace, source)._replace(borrowed=True)
    elif (
        workspace.task_name is not None
        and not workspace.store.task_names()
        and other_notes(workspace)
    ):
        found = _recover(workspace, take_up)  # it may name a workstream of those
    elif len(tasks := workspace.candidates()) > 1:
        return choice(workspace, tasks)
    else:
        found = _saved(workspace, tasks[0], take_up) if tasks else _recover(workspace, take_up)
        if not found.task.name and not has_content(found.recent):
            return _nothing(workspace, found, short)
    found = found if reader is None else found._replace(reader=reader)
    text = (
        compose.short(found)
        if short
        else compose.brief(found, budget or workspace.store.config.budget)
    )
    return Reply(text, report.as_json(found, text, as_task=source is not None))


def show(workspace: Workspace) -> Reply:
    task = workspace.store.load(workspace.choose_to_read().name)
    imported = [event for event in workspace.store.events(task) if event.kind == IMPORTED]
    found = review_task(workspace, task)._replace(imported=imported)
    text = compose.whole(found)
    resolved = [report.entry_json(entry, found) for entry in task.entries if entry.resolved]
    return Reply(text, report.as_json(found, text) | {"resolved": resolved, "prose": task.prose})


def _saved(workspace: Workspace, header: Header, take_up: bool) -> Review:
    """Reading works without write access, so none of the bookkeeping here may fail it."""
    store, local = workspace.store, workspace.local
    task = store.load(header.name)
    if header.finished or not take_up:
        return review_task(workspace, task)
    if local.current_task(workspace.conversation) != header.id:
        with suppress(OnwardError), store.lock(LOCK_SECONDS):
            local.take_up(workspace.conversation, header.id)
    seen = workspace.activity(task)
    found = review_task(workspace, task, seen)
    drift = "; ".join(each.detail.rstrip(".") for each in found.drift[:10]) or "none"
    event = Event(
        new_id(),
        dates.now(),
        "resume",
        store.scrub(f"Resumed. Drift: {drift}."),
        workspace.conversation,
    )
    with suppress(OnwardError), store.lock(LOCK_SECONDS):
        store.log_unless_repeated(task.name, event)
        if seen.recent.prompts:
            local.set_said(header.id, words.worth_keeping(seen.said))
        store.vault.catch_up()
    workspace.transcripts.save()
    return found


def _recover(workspace: Workspace, take_up: bool) -> Review:
    me = workspace.conversation
    parts = activity.without_task(me, workspace.local, workspace.transcripts)
    thread = activity.latest_thread(parts, workspace.local)
    if thread and take_up:
        with suppress(OnwardError):
            workspace.local.set_recovered(me, [part.key for part in thread])
        workspace.transcripts.save()
    notices = [line.removeprefix("- ") for line in in_other_trees(workspace)] if thread else []
    found, problems, others = None, [], other_notes(workspace)
    for notes in others:
        try:
            read = in_place(workspace, notes, thread)
        except OnwardError as error:
            if workspace.task_name is not None:
                raise
            problems.append(str(error))
            continue
        ended = dates.seconds(thread[-1].ended) if thread and not workspace.task_name else 0
        if ended < dates.seconds(read.task.header.updated) + STALE_NOTES:
            found, others = read, [each for each in others if each is not notes]
        break
    found = found or review_conversation(workspace, activity.merged(thread, me), here=True)
    for each in others if not problems else ():
        place = fs.relative(each.files[0], workspace.root) or each.path
        notices.append(f"Other notes: `onward resume --from '{place}'`")
    earlier = [part for part in parts if part not in thread]
    return found._replace(notices=notices, earlier=earlier, problems=[*found.problems, *problems])


def choice(workspace: Workspace, headers: list[Header]) -> Reply:
    tasks = [task for header in headers if (task := workspace.store.try_load(header.name))]
    problems = list(workspace.store.problems.values())
    lines = ["# Several tasks are open · choose one with `onward resume TASK`"]
    lines += [f"- {compose.task_summary(task)}" for task in tasks]
    lines += [f"- Could not be read: {inline(problem)}" for problem in problems]
    text = "\n".join(lines) + "\n"
    rows = [{"name": task.name, "goal": task.goal, "open": True} for task in tasks]
    return Reply(text, report.empty(text) | {"tasks": rows, "problems": problems})


def in_other_trees(workspace: Workspace) -> list[str]:
    found = ((store, task) for store in workspace.other_stores for task in store.headers())
    names = [(store.place(), inline(task.name)) for store, task in found if not task.finished]
    return [
        f"- {name} is open in {place}: `onward switch {name}` moves it here"
        for place, name in names[:10]
    ]


def _nothing(workspace: Workspace, found: Review, short: bool) -> Reply:
    lines = ["No open task here, and no conversation to recover. Begin with `onward start GOAL`."]
    lines += in_other_trees(workspace)
    if not workspace.store.task_names() and git.run(workspace.root, "remote"):
        lines.append("If notes were synced from another clone, `onward sync` fetches them.")
    text = "\n".join(lines) + "\n"
    if not short:
        text += compose.without_task(found, workspace.store.config.budget - len(fs.encode(text)))
    return Reply(text, report.as_json(found, text))
