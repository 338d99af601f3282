"""Remove a conversation, or a text in any of them, from the record and the words that were kept."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from onward.base import fs
from onward.conversations.database import DAMAGED, transaction
from onward.conversations.project import Project
from onward.conversations.record import Record, drop_search_index
from onward.errors import OnwardError
from onward.store import forgotten_texts
from onward.store.notes_folder import Store
from onward.store.project_data import RECORD, ProjectData


def forget_conversation(project: Project, key: str) -> None:
    """Delete it with its subagents, and see that it is never read again."""
    project.forgotten.add(key)
    _delete(project.record, [key])
    # Another project has a copy if the conversation went on to work on a task there.
    for root in ProjectData.roots():
        data = ProjectData(root)
        record = Record(data.path(RECORD), str, "", project.report)
        if key in record.transcripts():
            _delete(record, [key])
        for task in data.tasks_with_words():
            data.set_said(task, [said for said in data.said(task) if said.conversation != key])


def forget_work_tree(project: Project) -> None:
    """Delete what is not of the project's other work trees."""
    others = project.stores[1:]
    roots, tasks = {s.root for s in others}, {h.id for s in others for h in s.headers()}
    for task in set(project.data.tasks_with_words()) - tasks:
        os.unlink(project.data.said_path(task))
    recorded = project.record.transcripts().values()
    _delete(project.record, [one.key for one in recorded if one.root not in roots])
    drop_index(project)


def cut_texts(store: Store, texts: Sequence[str]) -> None:
    """Cut these texts out of the project's conversations, now and whenever they are read again."""
    traces = forgotten_texts.traces_of(texts)
    before = Project(store)
    made_before = before.made_with
    before.data.add_traces(traces)
    project = Project(store)
    cut = partial(forgotten_texts.without, traces=traces)
    for task in project.data.tasks_with_words():
        kept = project.data.said(task)
        project.data.set_said(
            task, [s._replace(text=cut(s.text), asked=cut(s.asked)) for s in kept]
        )
    if not project.record.database.is_unmade:
        project.record.cut_out(cut, made_before)
        _confirm(project.record)


def drop_index(project: Project) -> None:
    """Drop the search index and its vectors, which hold the words of the notes too."""

    def work(db: sqlite3.Connection) -> None:
        with transaction(db):
            drop_search_index(db)

    if not project.record.database.is_unmade:
        project.record.database.use(work)
        _confirm(project.record)


def _delete(record: Record, keys: Sequence[str]) -> None:
    if not record.database.is_unmade:
        record.delete(keys)
        _confirm(record)


def _confirm(record: Record) -> None:
    """Fail if the change reached only a copy in memory; delete a damaged copy, which has it too."""
    path = record.database.path
    if path and not record.database.is_on_disk:
        raise OnwardError(f"{path} is busy or read-only: run this again, outside any sandbox")
    with fs.writing(path), suppress(FileNotFoundError):
        os.unlink(path + DAMAGED)
