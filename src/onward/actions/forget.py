"""Remove an entry's text from every file and version."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress

from onward.base import fs
from onward.base.text import clip, listing, one_line
from onward.conversations import index
from onward.conversations.project import Project
from onward.errors import OnwardError
from onward.experiments import ledgers
from onward.model import FORGOTTEN, SOURCES, Check, Entry, Header, Said, Task
from onward.store import bullets, cells, forgotten, markdown, notesfile
from onward.store.damage import TASK_FILES
from onward.store.journal import Journal
from onward.store.local import Local
from onward.store.notes import PROJECT, Store, notes_file
from onward.store.state import IN_PROJECT
from onward.tasks.resolving import find_record
from onward.tasks.versions import FORGET
from onward.tasks.workspace import Ask, Reply, Workspace

SHORTEST_TEXT = 8  # bytes; a shorter one would also be cut out of other words
# The files could no longer be read without these.
OWN_WORDS = " ".join(
    [*notesfile.HEADINGS.values(), *bullets.DETAILS, *SOURCES, *ledgers.FIELDS, ledgers.TITLE]
).casefold()
OWN_FILES = (*TASK_FILES, notes_file(PROJECT))
OUT_OF_REACH = (
    "the agents' own transcripts, your files, exports and snapshots, and, if it was sent, "
    "AutoMem (until the next checkpoint), the remote's history and other clones' vaults"
)


def forget(workspace: Workspace, id: str, *, yes: bool = False, ask: Ask = None) -> Reply:
    """Safe to run again: the entry itself, by which the rest is found, goes last."""
    owner, record = _locate(workspace, id.strip().lower())
    what = f"{record.id}: {clip(_texts(record)[0], 100)}"
    if not yes and not (ask and ask(what, "Remove this from every file and version, for good?")):
        raise OnwardError(f"nothing was removed: add --yes to forget {what}")
    texts, shared = _every_wording(workspace, owner, record)

    def erase(text: str) -> str:
        return markdown.without(text, record.id, texts, forgotten.GONE)

    traces = {k: v for text in texts for k, v in forgotten.trace(text).items()}
    unread = []
    for store in (*workspace.other_stores, workspace.store):
        with store.lock():
            unread += _erase_in(store, erase, traces, last=owner)
    index.forget(Project(workspace.store))
    with workspace.store.lock(), workspace.store.edit(owner, why=FORGET) as task:
        task.marks[record.id] = FORGOTTEN
    if isinstance(record, Entry) and record.origin in workspace.store.task_names():
        with workspace.store.lock(), workspace.store.edit(record.origin, why=FORGET) as task:
            task.marks[record.id] = FORGOTTEN
    text = f"Forgot {record.id} in {owner or 'project memory'}. Onward cannot reach {OUT_OF_REACH}."
    if shared:
        text += (
            f" Other entries also say {listing([repr(clip(s, 40)) for s in shared], 3)}, and stay."
        )
    data = {"id": record.id, "task": owner or None, "out_of_reach": OUT_OF_REACH, "unread": unread}
    warnings = [f"{path} could not be read, so look for the text there by hand" for path in unread]
    return Reply(text, data, warnings=warnings)


def _locate(workspace: Workspace, prefix: str) -> tuple[str, Entry | Check | Said]:
    """In any task here, finished or not, or in the project's memory."""
    store = workspace.store
    names = (
        [workspace.named(workspace.task_name).name] if workspace.task_name else store.task_names()
    )
    found: dict[str, tuple[str, Entry | Check | Said]] = {}
    for task in filter(None, map(store.try_load, names)):
        with suppress(OnwardError):
            record = find_record(workspace, task, [], prefix)
            found[record.id] = task.name, record
        for event in store.events(task) if len(prefix) >= 4 else ():
            if event.kind == "event" and event.id.startswith(prefix):
                found[event.id] = task.name, Entry(event.id, "event", event.text)
    with suppress(OnwardError):
        record = find_record(workspace, Task(Header()), workspace.project_entries(), prefix)
        found[record.id] = PROJECT, record
    if len(found) != 1:
        raise OnwardError(
            f"{clip(prefix, 40)!r} is not the start of exactly one id: `onward show` lists them"
        )
    return found.popitem()[1]


def _texts(record: Entry | Check | Said) -> list[str]:
    if isinstance(record, Entry):
        return [record.text, record.why, record.quote, record.evidence, record.resolution]
    return [record.command if isinstance(record, Check) else record.text]


def _every_wording(
    workspace: Workspace, owner: str, record: Entry | Check | Said
) -> tuple[list[str], list[str]]:
    """What to erase, the longest first, with what the entry said before it was edited; and the
    details, such as a reason, that other entries have too, and that are theirs to keep."""
    versions = workspace.store.vault.versions(notes_file(owner))
    wordings = [_texts(record), *(markdown.texts_of(each.text, record.id) for each in versions)]
    texts = {text for wording in wordings for text in wording[:1]}
    details = {text for wording in wordings for text in wording[1:] if _is_erasable(text)} - texts
    others = "\n".join(_said_by_others(workspace, record.id)) if details else ""
    shared = {text for text in details if text in others and text not in _texts(record)[0]}
    forms = {
        form
        for text in filter(_is_erasable, texts | details - shared)
        for form in (text, one_line(text), cells.to_cell(text))
    }
    return sorted(forms, key=len, reverse=True), sorted(shared)


def _is_erasable(text: str) -> bool:
    return len(fs.encode(text)) >= SHORTEST_TEXT and text.casefold() not in OWN_WORDS


def _said_by_others(workspace: Workspace, id: str) -> Iterator[str]:
    store = workspace.store
    for task in filter(None, map(store.try_load, [*store.task_names(), PROJECT])):
        yield from (check.command for check in task.checks if check.id != id)
        for entry in task.entries:
            yield from (*_texts(entry), *entry.match) if entry.id != id else ()


def _erase_in(
    store: Store, erase: Callable[[str], str], traces: dict[str, str], last: str
) -> list[str]:
    if not os.path.isdir(store.folder):
        return []
    local = Local(store)
    local.write("forgotten", "texts", local.traces() | traces)
    for cache in (store.path("local", name) for name in IN_PROJECT if IN_PROJECT[name].is_cache):
        with suppress(FileNotFoundError):
            shutil.rmtree(cache) if os.path.isdir(cache) else os.unlink(cache)
    if not store.is_removed:
        store.vault.catch_up()
    for folder in store.vault.readable():
        journal = Journal(folder)
        for name in journal.names():
            journal.rewrite(name, erase)
        _erase_files(journal.copies, erase, "")
    return _erase_files(store.folder, erase, notes_file(last))


def _erase_files(folder: str, erase: Callable[[str], str], last: str) -> list[str]:
    """Returns the files of the user's own that could not be read."""
    unread = []
    for name in sorted(_text_files(folder), key=lambda name: name == last):
        path = os.path.join(folder, name)
        try:
            text = fs.read_text(path)
        except OnwardError:
            if os.path.basename(name) in OWN_FILES or not name.endswith(".md"):
                raise  # it may still hold the text
            unread.append(path)
            continue
        if (erased := erase(text)) != text:
            fs.replace_file(path, fs.encode(erased))
    return unread


def _text_files(folder: str) -> Iterator[str]:
    """Not the profile, which is the user's, nor the spare vault, which has been seen to."""
    for name in fs.files_under(folder):
        if name.endswith((".md", ".json", ".log", ".tmp", ".damaged")) and not name.startswith(
            ("profile.md", "local/vault/")
        ):
            yield name
