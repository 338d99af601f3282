"""Lessons to and from an AutoMem server. With none named, nothing here does or loads anything."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from onward import dates, fs
from onward.actions.workspace import Workspace
from onward.errors import OnwardError
from onward.model import Entry, Json, Task, derived_id
from onward.repo import locate
from onward.text import count
from onward.turns import plain

if TYPE_CHECKING:
    from onward.remote.automem import AutoMem

LABEL = "AutoMem"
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
    sent = local.read("outbox", server := derived_id(url))
    waiting = local.read("outbox", "waiting") | {
        entry.id: task.name for entry in task.open_entries("lesson") if entry.id not in sent
    }
    if not waiting:
        return []
    done, problems = [], []
    try:
        # Not the project's lock, which no note should wait on for a slow server.
        with fs.lock(path := workspace.store.path("local", "outbox.lock"), path, timeout=0):
            client, sent = _client(workspace), local.read("outbox", server)
            try:
                for id, name in waiting.items():
                    problems += _send_one(workspace, client, sent, id, str(name))
                    done += [id] * (not isinstance(sent.get(id), int))
            finally:
                local.write("outbox", server, sent)
    except OnwardError as error:
        problems.append(f"{error}; {count(len(waiting) - len(done), 'lesson')} will be sent later")
    with suppress(OnwardError), workspace.store.lock():
        left = waiting | local.read("outbox", "waiting")
        local.write("outbox", "waiting", {id: name for id, name in left.items() if id not in done})
    return problems


def _send_one(workspace: Workspace, client: "AutoMem", sent: Json, id: str, name: str) -> list[str]:
    """`sent` has, by a lesson's id, the server's own id for it or else how often it was refused."""
    from onward.remote.automem import ServerError

    task = workspace.store.try_load(name) if name in ("", *workspace.store.task_names()) else None
    entry = next((e for e in (task.open_entries("lesson") if task else ()) if e.id == id), None)
    refusals = sent.pop(id, 0)
    if not entry or isinstance(refusals, str):
        sent |= {id: refusals} if entry else {}
        return []
    project = _project(workspace)
    tag = f"onward-lesson:{derived_id(project, plain(entry.text))}"
    sent[id] = refusals
    memory = client.find(tag)
    try:
        content = entry.text + (f" Why: {entry.why}" if entry.why else "")
        tags = ["onward", f"project:{project}", *[f"task:{name}"] * bool(name), tag]
        about = {"text": entry.text, "why": entry.why, "source": entry.source}
        memory = memory or client.store(content, tags, dates.normalised(entry.date), about)
    except ServerError as error:
        if error.status not in (400, 500):
            raise
        is_hopeless = (
            error.status == 400 or not isinstance(refusals, int) or refusals + 1 >= MOST_REFUSALS
        )
        sent[id] = "" if is_hopeless else refusals + 1
        return [
            f"{error} for the lesson {id}, which {'stays here only' if is_hopeless else 'waits'}"
        ]
    for old in (*(task.entries if task else ()), *workspace.project_entries()):
        if old.superseded_by == id and (
            theirs := client.find(f"onward-lesson:{derived_id(project, plain(old.text))}")
        ):
            client.invalidate(theirs, memory)
    sent[id] = memory
    return []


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
    retired = {entry.text for entry in workspace.project_entries() if entry.resolved}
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
