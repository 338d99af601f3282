"""Lessons to and from an AutoMem server. With none named, nothing here does or loads anything."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from onward.base import dates, fs
from onward.base.text import count, plain
from onward.errors import OnwardError
from onward.model import Entry, Json, Task, derived_id
from onward.repo import locate
from onward.tasks.workspace import Workspace

if TYPE_CHECKING:
    from onward.remote.automem import AutoMem

LABEL = "AutoMem"
SETTLED = "settled"  # sent, or refused for good
MOST_REFUSALS = 3  # of one lesson by a server that works otherwise


def enqueue(workspace: Workspace, task: Task, *entries: Entry) -> None:
    """Only ids wait, so a lesson goes as it is by then, or not at all if it was forgotten.

    The caller holds the lock.
    """
    lessons = {entry.id: task.name for entry in entries if entry.kind == "lesson"}
    if lessons and workspace.store.config.automem_url:
        workspace.local.write(
            "outbox", "waiting", workspace.local.read("outbox", "waiting") | lessons
        )


def send(workspace: Workspace, task: Task) -> list[str]:
    """What is queued, and this task's other lessons. Returns what went wrong."""
    url, local = workspace.store.config.automem_url, workspace.local
    if not url:
        return []
    # By a lesson's id, how often this server has refused it; or SETTLED.
    tries = local.read("outbox", server := derived_id(url))
    waiting = local.read("outbox", "waiting") | {
        entry.id: task.name for entry in task.open_entries("lesson") if entry.id not in tries
    }
    if not waiting:
        return []
    problems, done = [], set()
    try:
        # Not the project's lock, which no note should wait on for a slow server.
        with fs.lock(path := workspace.store.path("local", "outbox.lock"), path, timeout=0):
            client, tries = _client(workspace), local.read("outbox", server)
            try:
                for id, name in waiting.items():
                    if tries.get(id) != SETTLED:
                        problems += _try(workspace, client, tries, id, str(name))
                    if not isinstance(tries.get(id), int):
                        done.add(id)
            finally:
                local.write("outbox", server, tries)
    except OnwardError as error:
        problems.append(f"{error}; {count(len(waiting) - len(done), 'lesson')} will be sent later")
    with suppress(OnwardError), workspace.store.lock():
        left = waiting | local.read("outbox", "waiting")
        local.write("outbox", "waiting", {id: name for id, name in left.items() if id not in done})
    return problems


def _try(workspace: Workspace, client: "AutoMem", tries: Json, id: str, name: str) -> list[str]:
    """A refusal of this one lesson is returned. Any other failure is raised."""
    from onward.remote.automem import RefusalError

    task = workspace.store.try_load(name) if name in ("", *workspace.store.task_names()) else None
    lessons = {entry.id: entry for entry in task.open_entries("lesson")} if task else {}
    if not task or id not in lessons:
        tries.pop(id, None)
        return []
    try:
        _store(workspace, client, task, lessons[id])
    except RefusalError as error:
        refusals = 1 + (earlier if isinstance(earlier := tries.get(id), int) else 0)
        waits = error.status == 500 and refusals < MOST_REFUSALS
        tries[id] = refusals if waits else SETTLED
        return [f"{error} for the lesson {id}, which {'waits' if waits else 'stays here only'}"]
    tries[id] = SETTLED
    return []


def _store(workspace: Workspace, client: "AutoMem", task: Task, lesson: Entry) -> None:
    """The server ignores a client's id, so a tag is what shows that it has a lesson already."""
    project = _project(workspace)

    def tag(entry: Entry) -> str:
        return f"onward-lesson:{derived_id(project, plain(entry.text))}"

    content = lesson.text + (f" Why: {lesson.why}" if lesson.why else "")
    tags = [
        "onward",
        f"project:{project}",
        *([f"task:{task.name}"] if task.name else []),
        tag(lesson),
    ]
    about = {"text": lesson.text, "why": lesson.why, "source": lesson.source}
    date = dates.normalised(lesson.date)
    memory = client.find(tag(lesson)) or client.store(content, tags, date, about)
    for old in (*task.entries, *workspace.project_entries()):
        if old.superseded_by == lesson.id and (theirs := client.find(tag(old))):
            client.invalidate(theirs, memory)


def recalled(workspace: Workspace, query: str, limit: int) -> tuple[list[Json], list[str]]:
    """As `recall` lists its results; and what went wrong."""
    if not workspace.store.config.automem_url:
        return [], []
    try:
        memories = _client(workspace).recall(query[:500], limit)
    except OnwardError as error:
        return [], [f"{error}, so its memories are left out"]
    rows: list[Json] = []
    # What was corrected or forgotten here does not come back from there.
    tags = str([memory.get("tags") for memory in memories]).lower()
    names = (name for name in workspace.store.task_names() if f"task:{name.lower()}" in tags)
    ours = [e for task in map(workspace.store.try_load, names) if task for e in task.entries]
    retired = {entry.text for entry in (*ours, *workspace.project_entries()) if entry.resolved}
    for memory in memories:
        about = memory["metadata"] if isinstance(memory.get("metadata"), dict) else {}
        # The server may have put a summary in the place of a long text.
        text = about.get("text") or about.get("original_content") or memory.get("content") or ""
        text, why = (workspace.sift(str(each)[:20_000]) for each in (text, about.get("why") or ""))
        if text and text not in retired:
            rows.append(
                {
                    "task": None, "kind": "lesson", "text": text, "why": why or None,
                    "id": str(memory["id"]), "source": "automem", "project": None, "score": None,
                    "date": dates.normalised(str(memory.get("timestamp"))) or None, "anchors": [],
                    "resolved": False, "resolution": None, "superseded_by": None,
                }
            )  # fmt: skip
    return rows, []


def _client(workspace: Workspace) -> "AutoMem":
    from onward.remote.automem import AutoMem

    config = workspace.store.config
    return AutoMem(config.automem_url, config.automem_token)


def _project(workspace: Workspace) -> str:
    """The same name from every work tree."""
    folders = locate.git_folders(workspace.root)
    is_linked = folders and os.path.basename(folders[1]) == ".git"
    root = os.path.dirname(folders[1]) if folders and is_linked else workspace.root
    return workspace.store.scrub("-".join(os.path.basename(root).lower().split()))
