"""Lessons to and from an AutoMem server. With none named, nothing here does or loads anything."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING

from onward.automem.mirror import ENDED, STANDS, Lesson, about, content, has_ended, mirror
from onward.base import dates, fs
from onward.base.text import clip, count, plain
from onward.errors import OnwardError
from onward.model import FORGOTTEN, Entry, Json, Task, derived_id
from onward.repo import locate
from onward.store.notes_folder import PROJECT
from onward.workspace.workspace import Workspace

if TYPE_CHECKING:
    from onward.automem.client import AutoMem

LABEL = "AutoMem"
MOST_REFUSALS = 3  # of one lesson by a server that works otherwise


def enqueue(workspace: Workspace, task: Task, *entries: Entry) -> None:
    """Mark lessons as ones that the server is to know of. The caller holds the lock."""
    lessons = {entry.id: task.name for entry in entries if entry.kind == "lesson"}
    if lessons and workspace.store.config.automem_url:
        workspace.local.write(
            "outbox", "waiting", workspace.local.read("outbox", "waiting") | lessons
        )


def forget_lessons(workspace: Workspace, ids: Collection[str]) -> list[str]:
    """Have the server delete them now, whichever clone sent them. Returns what failed."""
    if not (ids and workspace.store.config.automem_url):
        return []
    with workspace.store.lock():
        for key in ("waiting", "forgotten"):
            known = workspace.local.read("outbox", key)
            workspace.local.write("outbox", key, known | dict.fromkeys(ids, ""))
    return send(workspace, only=ids)


def forget_memory(workspace: Workspace, id: str, confirm: Callable[[str], None]) -> bool:
    """One that `recall` has shown under the server's own id. False if it has none such."""
    if not (workspace.store.config.automem_url and re.fullmatch(r"[0-9a-f-]{36}", id)):
        return False
    if not (memory := _client(workspace).get(id)):
        return False
    confirm(f"{id}: {clip(workspace.sift(str(memory.get('content'))), 100)}")
    _client(workspace).delete(memory)  # anew, since the user's answer took time
    return True


def send(workspace: Workspace, task: Task | None = None, only: Collection[str] = ()) -> list[str]:
    """What has changed, of this task's lessons and those marked earlier. Returns what failed."""
    url, local = workspace.store.config.automem_url, workspace.local
    if not url:
        return []
    problems: list[str] = []
    due: dict[str, Lesson] = {}
    try:
        # Not the project's lock, which no note should wait on for a slow server.
        with fs.lock(path := workspace.store.path("local", "outbox.lock"), path, timeout=0):
            # By a lesson's id: its fingerprint when last `sent`, and the `tries` that failed since.
            saved = local.read("outbox", server := derived_id(url))
            own = task.open_entries("lesson") if task else []
            ids = [*local.read("outbox", "waiting"), *(entry.id for entry in own)]
            states: Json = {id: {} for id in (*ids, *saved)}
            states |= {id: state for id, state in saved.items() if isinstance(state, dict)}
            for lesson in _lessons(workspace, only or states):
                if lesson.fingerprint() not in states[lesson.entry.id].values():
                    due[lesson.entry.id] = lesson
            client = _client(workspace) if due else None
            # A correction goes before what it ends, and what has failed goes last.
            order = sorted(
                due, key=lambda id: (str(states[id].get("tries", 0)), due[id].state != STANDS)
            )
            try:
                for id in order:
                    problems += _try(client, due[id], states[id]) if client else []
                    del due[id]
            finally:
                local.write("outbox", server, states)
    except OnwardError as error:
        problems.append(
            f"{error}; {count(len(due), 'lesson') if due else 'lessons'} will be sent later"
        )
    return problems


def _try(client: "AutoMem", lesson: Lesson, state: Json) -> list[str]:
    """A refusal of this one lesson is returned. Any other failure is raised."""
    from onward.automem.client import RefusalError

    state["tries"] = tries = 1 + (earlier if isinstance(earlier := state.get("tries"), int) else 0)
    try:
        mirror(client, lesson, str(state.get("sent", "")))
    except RefusalError as error:
        if error.status == 500 and tries < MOST_REFUSALS:
            return [f"{error} for the lesson {lesson.entry.id}, which waits"]
        state.update(refused=lesson.fingerprint(), tries=0)
        return [f"{error} for the lesson {lesson.entry.id}, which stays here only"]
    state.clear()
    state["sent"] = lesson.fingerprint()
    return []


def _lessons(workspace: Workspace, ids: Collection[str]) -> Iterator[Lesson]:
    """As they stand now, in any task or in the project's memory."""
    store, project = workspace.store, _project(workspace)
    tasks = [store.try_load(name) for name in (*store.task_names(), PROJECT)] if ids else []
    held = [(e, task.name) for task in tasks if task for e in task.entries]
    held += [(entry, entry.origin) for entry in workspace.project_entries()]
    held = sorted(
        (each for each in held if each[0].kind == "lesson"), key=lambda each: each[0].date
    )
    # Resolved in one copy is resolved in all.
    entries = {
        entry.id: (entry, name) for entry, name in sorted(held, key=lambda each: each[0].resolved)
    }
    oldest = {plain(entry.text): entry.id for entry, _ in reversed(held)}
    marks = {id: mark for task in tasks if task for id, mark in task.marks.items()}
    for id in ids:
        if id in entries:
            entry, name = entries[id]
            tags = ("onward", f"project:{project}", *[f"task:{name}"] * bool(name))
            text_tag = f"onward-lesson:{derived_id(project, plain(entry.text))}"
            is_first = oldest[plain(entry.text)] == id
            yield Lesson(entry, ENDED if entry.resolved else STANDS, tags, text_tag * is_first)
        elif marks.get(id) == FORGOTTEN or id in workspace.local.read("outbox", "forgotten"):
            yield Lesson(Entry(id), FORGOTTEN)
        elif all(tasks):  # it may be in a file that cannot be read just now
            yield Lesson(Entry(id), ENDED)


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
    ours += workspace.project_entries()
    retired = {e.text for e in ours if e.resolved} - {e.text for e in ours if not e.resolved}
    for memory in memories:
        text, why = (str(about(memory).get(key) or "") for key in ("text", "why"))
        # Somebody may have corrected it there, or the server put a summary in its place.
        if str(memory.get("content") or "").strip() != content(text, why).strip():
            text, why = str(memory.get("content") or ""), ""
        text, why = (workspace.sift(each[:20_000]) for each in (text, why))
        if text and text not in retired and not has_ended(memory):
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
    from onward.automem.client import AutoMem

    config = workspace.store.config
    return AutoMem(config.automem_url, config.automem_token)


def _project(workspace: Workspace) -> str:
    """The same name from every work tree."""
    folders = locate.git_folders(workspace.root)
    is_linked = folders and os.path.basename(folders[1]) == ".git"
    root = os.path.dirname(folders[1]) if folders and is_linked else workspace.root
    return workspace.store.scrub("-".join(os.path.basename(root).lower().split()))
