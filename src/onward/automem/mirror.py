"""Make what an AutoMem server has of each lesson agree with what should stand.

The server ignores a client's id, so a tag with the entry's id shows which memory is the lesson's.
"""

import os
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

from onward.base import dates
from onward.base.text import plain
from onward.model import FORGOTTEN, Entry, Json, derived_id
from onward.repo import locate
from onward.store.notes_folder import PROJECT
from onward.workspace.workspace import Workspace

if TYPE_CHECKING:
    from onward.automem.client import AutoMem

MAX_CONTENT = 2_000
STANDS, ENDED = "stands", "ended"  # or FORGOTTEN
ENDED_TAG = "onward-ended"  # an ended memory cannot be revived, so the lesson then gets a new one
FAR_AHEAD = "2999-01-01T00:00:00Z"  # an update cannot remove an expiry


class Lesson(NamedTuple):
    entry: Entry  # only its id, if it is no longer in the notes
    state: str
    tags: tuple[str, ...] = ()
    text_tag: str = ""  # by which Onward 0.1 knew it

    def fingerprint(self) -> str:
        entry = self.entry
        expiry = f"expires {entry.until}" if entry.until else ""
        words = (entry.text, entry.why, expiry) if self.state == STANDS else ()
        return f"{self.state}:{derived_id(entry.superseded_by, *words)}"


def lessons(workspace: Workspace, ids: Collection[str]) -> Iterator[Lesson]:
    """Yield these lessons as they stand now, in any task or in the project's memory."""
    if not ids:
        return
    store, project = workspace.store, _project_name(workspace)
    tasks = [store.try_load(name) for name in (*store.task_names(), PROJECT)]
    copies = [(entry, task.name) for task in tasks if task for entry in task.entries]
    copies += [(entry, entry.origin) for entry in workspace.project_entries()]
    copies = [(entry, name) for entry, name in copies if entry.kind == "lesson"]
    copies.sort(key=lambda copy: copy[0].date)
    oldest = {plain(entry.text): entry.id for entry, _ in reversed(copies)}
    copies.sort(key=lambda copy: copy[0].resolved)  # resolved in one copy is resolved in all
    by_id = {entry.id: (entry, name) for entry, name in copies}
    marks = {id: mark for task in tasks if task for id, mark in task.marks.items()}
    for id in ids:
        if id in by_id:
            entry, name = by_id[id]
            tags = ["onward", f"project:{project}"]
            if name:
                tags.append(f"task:{name}")
            text_tag = ""
            if oldest[plain(entry.text)] == id:
                text_tag = f"onward-lesson:{derived_id(project, plain(entry.text))}"
            yield Lesson(entry, ENDED if entry.resolved else STANDS, tuple(tags), text_tag)
        elif marks.get(id) == FORGOTTEN or id in workspace.local.read("outbox", "forgotten"):
            yield Lesson(Entry(id), FORGOTTEN)
        elif all(tasks):  # or else it may be in a file that cannot be read just now
            yield Lesson(Entry(id), ENDED)


def mirror(client: "AutoMem", lesson: Lesson, sent: str) -> None:
    """Store, revise, end or delete the lesson's memory. Safe to repeat after any failure.

    `sent` is the lesson's fingerprint when this clone last did so.
    """
    entry = lesson.entry
    memories = client.find(*filter(None, (_tag(entry.id), lesson.text_tag)))
    live = [memory for memory in memories if ENDED_TAG not in _tags(memory)]
    if lesson.state == FORGOTTEN:
        for memory in memories:
            client.delete(memory)
    elif lesson.state == ENDED:
        _end(client, live, entry.superseded_by)
    elif sent and live:
        _revise(client, lesson, live)
    # What another clone sent may be newer than the notes here, so it is left as it is.
    elif (sent or not memories) and not dates.has_passed(entry.until):
        _store(client, lesson)


def has_ended(memory: Json) -> bool:
    """Tell whether a memory was ended or has expired, which the server's vector store ignores."""
    moments = (memory.get("t_invalid"), _metadata_of(memory).get("expires"))
    expiries = filter(None, (dates.seconds(str(moment)) for moment in moments))
    now = dates.seconds(dates.now())
    return ENDED_TAG in _tags(memory) or any(expiry <= now for expiry in expiries)


def current_words(memory: Json) -> tuple[str, str]:
    """Return a memory's text and reason, or its content alone if that has changed on the server.

    Somebody may have corrected it there, or the server put a summary in its place.
    """
    text, why = _sent_words(memory)
    content = str(memory.get("content") or "")
    return (text, why) if content.strip() == _content(text, why).strip() else (content, "")


def _store(client: "AutoMem", lesson: Lesson) -> None:
    entry = lesson.entry
    moments = {"timestamp": dates.normalised(entry.date), "t_invalid": dates.end_of(entry.until)}
    memory = {
        "content": _content(entry.text, entry.why),
        "metadata": _metadata(entry),
        "type": "Insight",
        "importance": 0.8,
        "tags": [*lesson.tags, _tag(entry.id)],
    }
    client.store(memory | {key: moment for key, moment in moments.items() if moment})


def _revise(client: "AutoMem", lesson: Lesson, live: list[Json]) -> None:
    """Leave one memory. New words get a new one, since no update reaches the server's summary."""
    entry = lesson.entry
    content = _content(entry.text, entry.why)
    kept = next((memory for memory in live if _sent_content(memory) == content), None)
    if not kept:
        _store(client, lesson)
    elif entry.until or "t_invalid" in kept:
        expiry = dates.end_of(entry.until) or FAR_AHEAD
        metadata = _metadata_of(kept) | _metadata(entry)
        client.update(kept, {"t_invalid": expiry, "metadata": metadata})
    for memory in live:
        if memory != kept:
            client.delete(memory)


def _end(client: "AutoMem", memories: list[Json], successor: str) -> None:
    successors = client.find(_tag(successor)) if memories and successor else []
    for memory in memories:
        for new in successors:
            if ENDED_TAG not in _tags(new) and new.get("id") != memory.get("id"):
                client.invalidate(memory, new)
        client.update(memory, {"t_invalid": dates.now(), "tags": [*_tags(memory), ENDED_TAG]})


def _content(text: str, why: str) -> str:
    return (f"{text} Why: {why}" if why else text)[:MAX_CONTENT]


def _sent_words(memory: Json) -> tuple[str, str]:
    metadata = _metadata_of(memory)
    return str(metadata.get("text") or ""), str(metadata.get("why") or "")


def _sent_content(memory: Json) -> str:
    text, why = _sent_words(memory)
    return _content(text, why) if text else str(memory.get("content"))


def _metadata(entry: Entry) -> Json:
    expires = dates.end_of(entry.until)
    return {"text": entry.text, "why": entry.why, "source": entry.source, "expires": expires}


def _metadata_of(memory: Json) -> Json:
    metadata = memory.get("metadata")
    return metadata if isinstance(metadata, dict) else {}


def _tag(id: str) -> str:
    return f"onward-entry:{id}"


def _tags(memory: Json) -> list[str]:
    tags = memory.get("tags")
    return list(map(str, tags)) if isinstance(tags, list) else []


def _project_name(workspace: Workspace) -> str:
    """Return the name of the project's folder, which is the same from every work tree."""
    root = workspace.root
    if folders := locate.git_folders(root):
        main_tree, git_folder = os.path.split(folders[1])
        if git_folder == ".git":
            root = main_tree
    return workspace.store.scrub("-".join(os.path.basename(root).lower().split()))
