"""Brief the next agent: from a task, from transcripts alone, or from a given file."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from onward import dates, fs
from onward.actions.reviewing import review_conversation, review_task
from onward.actions.workspace import Reply, Workspace
from onward.brief import compose, report
from onward.brief.wording import inline
from onward.config import MIN_BUDGET
from onward.errors import OnwardError, UsageError
from onward.hosts import transcript
from onward.hosts.conversation import Conversation
from onward.hosts.spec import Source
from onward.model import IMPORTED, Event, Header, new_id
from onward.repo import locate
from onward.store.markdown import FILE_DATA
from onward.store.notesfile import NotesFile
from onward.text import listing
from onward.verify import activity, words
from onward.verify.activity import Activity
from onward.verify.review import Review, review
from onward.verify.transcripts import has_content

if TYPE_CHECKING:
    from onward.layouts.find import NoteSet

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
        found = _from_path(workspace, source)._replace(borrowed=True)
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
            read = _in_place(workspace, notes, thread)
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


def other_notes(workspace: Workspace) -> list["NoteSet"]:
    """Another tool's, unless a task here has been saved since."""
    from onward.layouts import find

    found = find.in_project(workspace.root)
    saved = (
        [workspace.store.saved_at(name) for name in workspace.store.task_names()] if found else []
    )
    return [notes for notes in found if notes.modified() > max(saved, default=0)]


def _in_place(
    workspace: Workspace, notes: "NoteSet", thread: Sequence[Conversation] = ()
) -> Review:
    from onward.actions import foreign

    read = foreign.read(workspace, notes)
    if not any(each.is_recognised for each in read.streams):
        raise OnwardError(
            f"{read.place} is unrecognised: it holds no message of a known host's transcript, "
            "and no goal, next action or experiment"
        )
    return foreign.review_notes(workspace, read, thread)


def _from_path(workspace: Workspace, source: str) -> Review:
    path = workspace.existing(source)
    if os.path.isdir(path):
        path = _task_in(path) or path
    if os.path.isfile(path) and (host := transcript.identify(path)):
        conversation = workspace.transcripts.read(Source(path, ""), host, cached=False)
        if not has_content(conversation):
            raise OnwardError(f"{source} is unrecognised: it holds no message of a transcript")
        here = not conversation.cwd or locate.belongs_to(conversation.cwd, workspace.root)
        return review_conversation(workspace, conversation, here=here)
    is_task = os.path.basename(path) == "task.md"
    if os.path.isfile(path) and (text := _text_of(path)) and (is_task or FILE_DATA in text):
        name = os.path.basename(os.path.dirname(path) if is_task else path)
        task = NotesFile(text, name, path, workspace.store.scrub).task
        if task.goal or task.entries:
            nothing = Activity(Conversation(), Conversation(), [])
            return review(task, [], nothing, workspace.tree(task))
    from onward.layouts import find

    return _in_place(workspace, find.at(path))


def _text_of(path: str) -> str:
    """Empty for a file that is too large, or not text."""
    with suppress(OnwardError):
        return fs.read_text(path)
    return ""


def _task_in(folder: str) -> str:
    if os.path.exists(notes := os.path.join(folder, "task.md")):
        return notes
    for inner in ("tasks", os.path.join(locate.NOTES_FOLDER, "tasks"), ""):
        base = os.path.join(folder, inner)
        names = sorted(os.listdir(base)) if os.path.isdir(base) else []
        found = [
            path for name in names if os.path.isfile(path := os.path.join(base, name, "task.md"))
        ]
        if len(found) == 1:
            return found[0]
        if found:
            raise OnwardError(f"{folder} holds several tasks: give one of {listing(found, 3)}")
    return ""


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
    text = "\n".join(lines) + "\n"
    if not short:
        text += compose.without_task(found, workspace.store.config.budget - len(fs.encode(text)))
    return Reply(text, report.as_json(found, text))
