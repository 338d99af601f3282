"""Gather a brief where no task is open: from the latest conversation, or another tool's notes."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from onward.base import dates, fs
from onward.base.text import capitalised, sentence
from onward.brief import compose, gather, list_open_work
from onward.brief.choose import Choice
from onward.conversations import task_activity
from onward.conversations.turn_types import Conversation
from onward.errors import OnwardError
from onward.model import Json
from onward.repo import git
from onward.verify.review import Gathered
from onward.workspace.workspace import LIMITED, Workspace

STALE_NOTES = 14 * dates.DAY  # before the last conversation, which then says more than they do


class Aside(NamedTuple):
    """Work that a bare `resume` is about, although a task is open."""

    work: Sequence[Conversation]
    line: str  # on that task


def recover(
    workspace: Workspace, take_up: bool, reader: str | None, beside: Aside | None = None
) -> Gathered:
    """Gather the latest work. With `take_up`, note it, so that a later `start` can adopt it."""
    me = workspace.conversation
    parts = (
        beside.work
        if beside
        else task_activity.without_task(me, workspace.transcripts, _tasks_elsewhere(workspace))
    )
    thread = task_activity.latest_thread(parts, workspace.local)
    if thread and take_up:
        with suppress(OnwardError):
            workspace.local.set_recovered(me, [part.key for part in thread])

    note_sets, notes, problems = list_open_work.newer_notes(workspace), None, []
    for note_set in note_sets:
        from onward.brief import other_tools_notes  # with a Markdown parser

        try:
            read = other_tools_notes.recognised(workspace, note_set)
        except OnwardError as error:
            if workspace.task_name is not None:
                raise
            problems.append(str(error))
            continue
        ended = dates.seconds(thread[-1].ended) if thread and not workspace.task_name else 0
        if ended < dates.seconds(read.streams[0].task.header.updated) + STALE_NOTES:
            notes, note_sets = read, [other for other in note_sets if other is not note_set]
        break

    paths = [fs.relative(other.files[0], workspace.root) or other.path for other in note_sets]
    other_work = _other_work(workspace) if thread else []
    around: Json = {
        "earlier": [part for part in parts if part not in thread],
        "other_work": [beside.line, *other_work] if beside else other_work,
        "other_notes": [] if problems else paths,
        "problems": problems,
    }
    if notes:
        return other_tools_notes.gather(workspace, notes, thread, **around)
    whole = task_activity.merged(thread, me)
    return gather.of_conversation(workspace, whole, reader=reader, **around)


def _tasks_elsewhere(workspace: Workspace) -> set[str]:
    stores = (store for store in workspace.other_stores if not store.is_removed)
    return {task.id for store in stores for task in store.headers() if not task.finished}


def _other_work(workspace: Workspace) -> list[str]:
    return [*list_open_work.open_elsewhere(workspace), *list_open_work.open_above(workspace)]


def nothing_to_resume(workspace: Workspace, chosen: Choice, *, short: bool) -> str:
    """Say that there is nothing here, where there may be something, and the project's rules."""
    lines = ["No open task here, and no conversation to recover. Begin with `onward start GOAL`."]
    if workspace.is_foreign:
        lines.append(sentence(capitalised(LIMITED)))
    lines += [f"- {line}" for line in _other_work(workspace)]
    if not workspace.store.task_names() and git.run(workspace.root, "remote"):
        lines.append("If notes were synced from another clone, `onward sync` fetches them.")
    text = "\n".join(lines) + "\n"
    if short:
        return text
    limit = workspace.store.config.budget or chosen.budget
    return text + compose.without_task(chosen, limit - len(fs.encode(text)))
