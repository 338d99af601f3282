"""Remove a conversation, or a text in any of them, from the record and the words that were kept."""

import os
from collections.abc import Sequence
from contextlib import suppress

from onward.base import fs
from onward.conversations.project import Project
from onward.conversations.record_store import Record
from onward.conversations.sqlite_file import DAMAGED
from onward.errors import OnwardError
from onward.store import forgotten_texts
from onward.store.notes_folder import Store
from onward.store.project_data import RECORD, ProjectData, mark_forgotten


def forget_conversation(project: Project, key: str) -> None:
    """Delete it with its subagents, and see that it is never read again."""
    recorded = project.record.transcripts().values()
    family = [key, *(one.key for one in recorded if one.parent == key)]
    # Once it is marked, its id finds nothing. So whatever can fail is tried before, and done again
    # after, since another process may have read it in between.
    _delete_everywhere(key)
    for member in family:
        mark_forgotten(member)
    _delete_everywhere(key)


def _delete_everywhere(key: str) -> None:
    """Delete it in every project, since one in which it took up a task has a copy."""
    for data in map(ProjectData, ProjectData.roots()):
        record = Record(data.path(RECORD), str, "", str)
        if key in record.transcripts():
            _delete(record, [key])
        data.delete_pages()
        for task in data.tasks_with_words():
            data.set_said(task, [said for said in data.said(task) if said.conversation != key])


def forget_work_tree(project: Project) -> None:
    """Delete the conversations that began in this work tree, and the words kept for its tasks."""
    store = project.store
    for header in store.headers():
        project.data.set_said(header.id, [])
    project.data.delete_pages()
    roots = [store.root, *store.vault.identity.other_names()]
    recorded = project.record.transcripts().values()
    _delete(project.record, [one.key for one in recorded if one.root in roots])


def forget_task(project: Project, task: str) -> None:
    """Delete the words kept for a task, and the pages and the index, which have its notes."""
    project.data.set_said(task, [])
    project.data.delete_pages()
    _delete(project.record, [])


def cut_texts(store: Store, texts: Sequence[str]) -> None:
    """Cut these texts out of the project's conversations, now and whenever they are read again."""
    ProjectData(store.root).add_traces(forgotten_texts.traces_of(texts))
    project = Project(store)  # which now knows of them
    data, scrub = project.data, project.scrub
    for task in data.tasks_with_words():
        data.set_said(task, [said.scrubbed(scrub) for said in data.said(task)])
    data.delete_pages()
    # Settings may have stopped the recording, and left talk that has no other copy.
    record = Record(data.path(RECORD), scrub, project.made_with, project.report)
    for key in record.transcripts():
        record.scrub_again(key)
    _delete(record, [])


def _delete(record: Record, keys: list[str]) -> None:
    """Delete these conversations and the search index, or fail. A damaged copy goes as well."""
    path = record.database.path
    if not record.database.is_unmade:
        record.delete(keys)
    if path and not record.database.is_on_disk:
        raise OnwardError(f"{path} is busy or read-only: run this again, outside any sandbox")
    with fs.writing(path), suppress(FileNotFoundError):
        os.unlink(path + DAMAGED)
