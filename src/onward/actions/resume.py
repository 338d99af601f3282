"""Brief the next agent: from a task, from transcripts alone, or from a given file."""

from contextlib import suppress

from onward.base import dates, fs
from onward.base.text import capitalised, sentence
from onward.brief import compose, gather, json_form
from onward.brief.choose import Choice, choose
from onward.brief.other_work import choice, in_other_trees, newer_notes, open_elsewhere
from onward.config import MIN_BUDGET
from onward.conversations import task_activity, user_words
from onward.errors import OnwardError, UsageError
from onward.model import Header, Json
from onward.repo import git
from onward.verify.review import Gathered, Review, judge
from onward.workspace import task_choice
from onward.workspace.workspace import LIMITED, Reply, Workspace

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
    """Return the brief of a task, of the latest conversation, or of `source`.

    `source` is a cite, a transcript, a notes file or a folder. With it, or without `take_up`, the
    notes are not changed. `reader` is the conversation that the brief is for, if not this one.
    """
    if budget is not None and budget < MIN_BUDGET:
        raise UsageError(
            f"--budget must be {MIN_BUDGET} bytes or more; --short gives the five lines"
        )
    is_workstream = workspace.task_name is not None and not workspace.store.task_names()
    tasks = (
        []
        if source is not None or (is_workstream and newer_notes(workspace))
        else task_choice.candidates(workspace)
    )
    if len(tasks) > 1:
        return choice(workspace, tasks)
    take_up = take_up and not (tasks and tasks[0].finished)
    if source is not None:
        from onward.brief import from_source  # with the index of conversations

        given = from_source.gather_source(workspace, source, reader)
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
    return Reply(text, json_form.as_json(chosen, text, as_task=source is not None))


def _saved(workspace: Workspace, header: Header, take_up: bool, reader: str | None) -> Gathered:
    """Reading works without write access, so none of the bookkeeping may fail it."""
    task = workspace.store.load(header.name)
    if take_up and workspace.local.current_task(workspace.conversation) != header.id:
        with suppress(OnwardError), workspace.store.lock(fs.BRIEFLY):
            workspace.local.take_up(workspace.conversation, header.id)
    return gather.of_task(workspace, task, reader=reader)


def _remember(workspace: Workspace, review: Review) -> None:
    store, seen = workspace.store, review.given.activity
    drift = "; ".join(change.detail.rstrip(".") for change in review.drift[:10]) or "none"
    text = store.scrub(f"Resumed. Drift: {drift}.")
    with suppress(OnwardError), store.lock(fs.BRIEFLY):
        event = workspace.event("resume", text)
        store.log_unless_repeated(review.task.name, event)
        if seen.recent.turns or seen.whole.taken_back:
            workspace.keep_said(review.task, user_words.worth_keeping(seen.said))
        store.catch_up_lightly()


def _recover(workspace: Workspace, take_up: bool, reader: str | None) -> Gathered:
    me = workspace.conversation
    parts = task_activity.without_task(me, workspace.local, workspace.transcripts)
    thread = task_activity.latest_thread(parts, workspace.local)
    if thread and take_up:
        with suppress(OnwardError):
            workspace.local.set_recovered(me, [part.key for part in thread])
    others, notes, problems = newer_notes(workspace), None, []
    for note_set in others:
        from onward.brief import other_notes  # with a Markdown parser

        try:
            read = other_notes.recognised(workspace, note_set)
        except OnwardError as error:
            if workspace.task_name is not None:
                raise
            problems.append(str(error))
            continue
        ended = dates.seconds(thread[-1].ended) if thread and not workspace.task_name else 0
        if ended < dates.seconds(read.streams[0].task.header.updated) + STALE_NOTES:
            notes, others = read, [other for other in others if other is not note_set]
        break
    paths = [fs.relative(note_set.files[0], workspace.root) or note_set.path for note_set in others]
    around: Json = {
        "earlier": [part for part in parts if part not in thread],
        "other_trees": open_elsewhere(workspace) if thread else [],
        "other_notes": [] if problems else paths,
        "problems": problems,
    }
    if notes:
        return other_notes.gather(workspace, notes, thread, **around)
    return gather.of_conversation(
        workspace, task_activity.merged(thread, me), reader=reader, **around
    )


def _nothing(workspace: Workspace, found: Choice, short: bool) -> Reply:
    lines = ["No open task here, and no conversation to recover. Begin with `onward start GOAL`."]
    lines += [sentence(capitalised(LIMITED))] if workspace.is_foreign else []
    lines += in_other_trees(workspace)
    if not workspace.store.task_names() and git.run(workspace.root, "remote"):
        lines.append("If notes were synced from another clone, `onward sync` fetches them.")
    text = "\n".join(lines) + "\n"
    if not short:
        text += compose.without_task(found, workspace.store.config.budget - len(fs.encode(text)))
    return Reply(text, json_form.as_json(found, text))
