"""Cut a text, or a whole task, out of every file and version that Onward keeps."""

import mmap
import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from onward.base import fs
from onward.base.text import one_line
from onward.errors import OnwardError
from onward.experiments import ledger_file, run_state
from onward.forget.find_target import Target, details_of
from onward.model import SOURCES
from onward.notefiles import bullets, markdown, table_cells, task_file
from onward.store import forgotten_texts
from onward.store.local_state import Local
from onward.store.notes_folder import PROJECT, Store, notes_file
from onward.store.state_table import IN_PROJECT
from onward.vault.damage import TASK_FILES
from onward.vault.snapshots import Snapshots
from onward.vault.version_journal import Journal

SHORTEST_TEXT = 8  # bytes; a shorter one would also be cut out of other words
# The files could no longer be read without these.
OWN_WORDS = " ".join(
    [
        *task_file.HEADINGS.values(),
        *bullets.DETAILS,
        *SOURCES,
        *ledger_file.FIELDS,
        ledger_file.TITLE,
    ]
).casefold()
OWN_FILES = (*TASK_FILES, notes_file(PROJECT))


def every_wording(target: Target) -> tuple[list[str], list[str]]:
    """What to erase, the longest first, with what the entry said before it was edited; and the
    details, such as a reason, that other records have too, and that are theirs to keep."""
    versions = target.store.vault.versions(notes_file(target.owner))
    earlier = [markdown.texts_of(each.text, target.id) for each in versions if target.texts]
    texts = {*target.texts, *(text for wording in earlier for text in wording[:1])}
    details = {*target.details, *(text for wording in earlier for text in wording[1:])}
    details = set(filter(_is_erasable, details)) - texts
    others = "\n".join(_said_by_others(target)) if details else ""
    shared = {text for text in details if text in others and text not in "\n".join(target.texts)}
    forms = {
        form
        for text in filter(_is_erasable, texts | details - shared)
        for form in (text, one_line(text), table_cells.to_cell(text))
    }
    return sorted(forms, key=len, reverse=True), sorted(shared)


def _is_erasable(text: str) -> bool:
    return len(fs.encode(text)) >= SHORTEST_TEXT and text.casefold() not in OWN_WORDS


def _said_by_others(target: Target) -> Iterator[str]:
    store = target.store
    for task in filter(None, map(store.try_load, [*store.task_names(), PROJECT])):
        yield from (check.command for check in task.checks if check.id != target.id)
        for entry in task.entries:
            if entry.id != target.id:
                yield from (entry.text, *details_of(entry), *entry.match)
        for row in ledger_file.try_load(store, task.name).rows if task.name else ():
            if row.id != target.id:
                yield from (row.change, row.verdict)


def erase_in(store: Store, target: Target, texts: Sequence[str]) -> list[str]:
    """Returns the files of the user's own that could not be read. The caller holds the lock."""
    if not os.path.isdir(store.folder):
        return []

    def erase(text: str) -> str:
        text = markdown.without(text, target.id, texts, forgotten_texts.GONE)
        for field in filter(None, target.details):  # a whole line, even if short or shared
            text = re.sub(rf"(?m)^{re.escape(field)}$", forgotten_texts.GONE, text)
        return text

    local = Local(store)
    traces = {key: shape for text in texts for key, shape in forgotten_texts.trace(text).items()}
    local.write("forgotten", "texts", local.traces() | traces)
    _delete_caches(store)
    for log in run_state.logs(store):
        _overwrite(log, texts)
    if not store.is_removed:
        store.vault.catch_up()
    for folder in store.vault.readable():
        journal = Journal(folder)
        for name in journal.names():
            journal.rewrite(name, erase)
        _erase_files(journal.copies, erase, "")
    return _erase_files(store.folder, erase, notes_file(target.owner))


def _delete_caches(store: Store) -> None:
    for cache in (store.path("local", name) for name in IN_PROJECT if IN_PROJECT[name].is_cache):
        with suppress(FileNotFoundError):
            shutil.rmtree(cache) if os.path.isdir(cache) else os.unlink(cache)


def _overwrite(log: str, texts: Sequence[str]) -> None:
    """In place and at the same length, since a log may be huge, and its run still writing."""
    if not os.path.getsize(log):
        return
    with open(log, "r+b") as file, mmap.mmap(file.fileno(), 0) as content:
        for text in map(fs.encode, texts):
            mark, at = forgotten_texts.GONE.encode().ljust(len(text))[: len(text)], 0
            while (at := content.find(text, at)) >= 0:
                content[at : at + len(text)] = mark
                at += len(text)


def _erase_files(folder: str, erase: Callable[[str], str], last: str) -> list[str]:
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
        if name.endswith((".md", ".json", ".log", ".damaged")) and not name.startswith(
            ("profile.md", "local/vault/")
        ):
            yield name
        elif fs.is_draft(name):
            with suppress(FileNotFoundError):
                os.unlink(os.path.join(folder, name))


def delete_experiment(store: Store, task: str, id: str) -> None:
    """Its run, its log, and its code unless another row has the same. The caller holds the lock."""
    rows = ledger_file.load(store, task).rows
    own = {row.snapshot for row in rows if row.id == id}
    run_state.delete(store, id)
    if unused := own - {row.snapshot for row in rows if row.id != id} - {""}:
        Snapshots(store.vault).delete(unused)


def delete_task(store: Store, name: str, id: str) -> None:
    """Files of the user's own in its folder stay. The caller holds the lock."""
    for row in ledger_file.try_load(store, name).rows:
        run_state.delete(store, row.id)
    snapshots = Snapshots(store.vault)
    if own := {each.id for each in snapshots.newest_first() if each.task == id}:
        snapshots.delete(own)
    names = [f"tasks/{name}/{file}{end}" for file in TASK_FILES for end in ("", ".damaged")]
    names += [f"local/{kind}/{id}.json" for kind in ("said", "observed", "dropped", "takers")]
    for folder in store.vault.readable():  # first, or the vault would bring the task back
        for each in names:
            Journal(folder).delete(each)
    for each in names:
        with suppress(FileNotFoundError):
            os.unlink(store.path(*each.split("/")))
    with suppress(OSError):
        os.rmdir(store.path("tasks", name))
    _delete_caches(store)
