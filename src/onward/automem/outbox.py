"""Lessons to and from an AutoMem server. With none named, nothing here does or loads anything."""

import re
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from onward.base import dates, fs
from onward.base.text import clip, count
from onward.errors import OnwardError
from onward.model import Entry, Json, Task, derived_id
from onward.workspace.workspace import Workspace

if TYPE_CHECKING:
    from onward.automem.client import AutoMem
    from onward.automem.mirror import Lesson

LABEL = "AutoMem"
MOST_REFUSALS = 3  # of one lesson by a server that works otherwise


def enqueue(workspace: Workspace, task: Task, lesson: Entry) -> None:
    """Mark a lesson as one that the server is to know of. The caller holds the lock."""
    if workspace.store.config.automem_url:
        waiting = workspace.local.read("outbox", "waiting")
        workspace.local.write("outbox", "waiting", waiting | {lesson.id: task.name})


def forget_lessons(workspace: Workspace, ids: Collection[str]) -> list[str]:
    """Have the server delete them now, whichever clone sent them. Return what failed."""
    if not (ids and workspace.store.config.automem_url):
        return []
    with workspace.store.lock():
        for key in ("waiting", "forgotten"):
            known = workspace.local.read("outbox", key)
            workspace.local.write("outbox", key, known | dict.fromkeys(ids, ""))
    return send(workspace, only=ids)


def forget_memory(workspace: Workspace, id: str, confirm: Callable[[str], None]) -> bool:
    """Delete a memory by the server's id, as `recall` shows it. Return if there was one."""
    if not (workspace.store.config.automem_url and re.fullmatch(r"[0-9a-f-]{36}", id)):
        return False
    if not (memory := _client(workspace).get(id)):
        return False
    confirm(f"{id}: {clip(workspace.sift(str(memory.get('content'))), 100)}")
    _client(workspace).delete(memory)  # anew, since the user's answer took time
    return True


def send(workspace: Workspace, task: Task | None = None, only: Collection[str] = ()) -> list[str]:
    """Send what has changed of this task's lessons and those marked earlier. Return what failed."""
    url, local = workspace.store.config.automem_url, workspace.local
    if not url:
        return []
    problems: list[str] = []
    due: list[Lesson] = []
    lock = workspace.store.path("local", "outbox.lock")
    try:
        # Not the project's lock, which no note should wait on for a slow server.
        with fs.lock(lock, lock, timeout=0):
            states = _states(workspace, task, local.read("outbox", derived_id(url)))
            due = _due(workspace, only or states, states)
            try:
                client = _client(workspace) if due else None
                while client and due:
                    problems += _try(client, due[0], states[due[0].entry.id])
                    del due[0]
            finally:
                local.write("outbox", derived_id(url), states)
    except OnwardError as error:
        unsent = count(len(due), "lesson") if due else "lessons"
        problems.append(f"{error}; {unsent} will be sent later")
    return problems


def _states(workspace: Workspace, task: Task | None, saved: Json) -> Json:
    """Return, by a lesson's id, its fingerprint when last `sent` and the `tries` failed since."""
    ids = list(workspace.local.read("outbox", "waiting"))
    if task:
        ids += [entry.id for entry in task.open_entries("lesson")]
    states: Json = {id: {} for id in (*ids, *saved)}
    return states | {id: state for id, state in saved.items() if isinstance(state, dict)}


def _due(workspace: Workspace, ids: Collection[str], states: Json) -> "list[Lesson]":
    """Return the lessons to send. A correction goes before what it ends, a failure last."""
    from onward.automem.mirror import STANDS, lessons

    def order(lesson: "Lesson") -> tuple[int, bool]:
        return _tries(states[lesson.entry.id]), lesson.state != STANDS

    changed = (
        lesson
        for lesson in lessons(workspace, ids)
        if lesson.fingerprint() not in states[lesson.entry.id].values()
    )
    return sorted(changed, key=order)


def _tries(state: Json) -> int:
    tries = state.get("tries")
    return tries if isinstance(tries, int) else 0


def _try(client: "AutoMem", lesson: "Lesson", state: Json) -> list[str]:
    """Send one lesson, and update its state. Return a refusal of it; raise any other failure."""
    from onward.automem.client import RefusalError
    from onward.automem.mirror import mirror

    state["tries"] = _tries(state) + 1
    try:
        mirror(client, lesson, str(state.get("sent", "")))
    except RefusalError as error:
        if error.status == 500 and state["tries"] < MOST_REFUSALS:
            return [f"{error} for the lesson {lesson.entry.id}, which waits"]
        state.update(refused=lesson.fingerprint(), tries=0)
        return [f"{error} for the lesson {lesson.entry.id}, which stays here only"]
    state.clear()
    state["sent"] = lesson.fingerprint()
    return []


def recalled(workspace: Workspace, query: str, limit: int) -> tuple[list[Json], list[str]]:
    """Return the server's memories as rows of `recall`, and what went wrong."""
    if not workspace.store.config.automem_url:
        return [], []
    from onward.automem.mirror import current_words, has_ended

    try:
        memories = _client(workspace).recall(query[:500], limit)
    except OnwardError as error:
        return [], [f"{error}, so its memories are left out"]
    retired = _retired_texts(workspace, memories)
    rows = []
    for memory in memories:
        text, why = (workspace.sift(words[:20_000]) for words in current_words(memory))
        if text and text not in retired and not has_ended(memory):
            rows.append(_row(memory, text, why))
    return rows, []


def _retired_texts(workspace: Workspace, memories: list[Json]) -> set[str]:
    """Return what was corrected or resolved here, which must not come back from the server."""
    tags = str([memory.get("tags") for memory in memories]).lower()
    names = (name for name in workspace.store.task_names() if f"task:{name.lower()}" in tags)
    entries = [e for task in map(workspace.store.try_load, names) if task for e in task.entries]
    entries += workspace.project_entries()
    return {e.text for e in entries if e.resolved} - {e.text for e in entries if not e.resolved}


def _row(memory: Json, text: str, why: str) -> Json:
    return {
        "task": None, "kind": "lesson", "text": text, "why": why or None,
        "id": str(memory["id"]), "source": "automem", "project": None, "score": None,
        "date": dates.normalised(str(memory.get("timestamp"))) or None, "anchors": [],
        "resolved": False, "resolution": None, "superseded_by": None,
    }  # fmt: skip


def _client(workspace: Workspace) -> "AutoMem":
    from onward.automem.client import AutoMem

    config = workspace.store.config
    return AutoMem(config.automem_url, config.automem_token)
