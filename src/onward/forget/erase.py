"""Cut a text, or a whole task, out of every file and version that Onward keeps."""

import mmap
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from onward.base import fs
from onward.errors import OnwardError
from onward.experiments import ledger_file, run_state
from onward.forget import earlier_wordings
from onward.forget.find_target import Target
from onward.store import forgotten_texts, hook_log
from onward.store.local_state import Local
from onward.store.notes_folder import PROJECT, Store, notes_file
from onward.store.state_table import IN_PROJECT
from onward.vault.detect_damage import TASK_FILES
from onward.vault.version_journal import Journal
from onward.vault.work_snapshots import Snapshots

OWN_FILES = (*TASK_FILES, notes_file(PROJECT))


def erase_in(store: Store, target: Target, texts: Sequence[str]) -> list[str]:
    """Cut the texts out of a work tree's files and vault, under the caller's lock.

    Return the files of the user's own that could not be read.
    """
    if not os.path.isdir(store.folder):
        return []
    erase = earlier_wordings.eraser(target, texts)
    local = Local(store)
    local.write("forgotten", "texts", local.traces() | forgotten_texts.traces_of(texts))
    _delete_caches(store)
    hook_log.rewrite_log(store.root, erase)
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


def erase_in_run_logs(stores: Sequence[Store], texts: Sequence[str]) -> None:
    """Blank the texts in each log once, although the work trees share most logs."""
    for log in {log for store in stores for log in run_state.logs(store)}:
        _overwrite(log, texts)


def _overwrite(log: str, texts: Sequence[str]) -> None:
    """Blank the texts in place, since a log may be huge and its run may still be writing."""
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
    """Yield the files to erase in: not the user's profile, nor the spare vault, done already."""
    for name in fs.files_under(folder):
        if name.endswith((".md", ".json", ".log", ".damaged")) and not name.startswith(
            ("profile.md", "local/vault/")
        ):
            yield name
        elif fs.is_draft(name):
            with suppress(FileNotFoundError):
                os.unlink(os.path.join(folder, name))


def delete_experiment(store: Store, task: str, id: str) -> None:
    """Delete its run, its log, and its code unless another row has it too. Hold the lock."""
    rows = ledger_file.load(store, task).rows
    own = {row.snapshot for row in rows if row.id == id}
    run_state.delete(store, id)
    if unused := own - {row.snapshot for row in rows if row.id != id} - {""}:
        Snapshots(store.vault).delete(unused)


def delete_task(store: Store, name: str, id: str) -> None:
    """Delete a task's files and versions, but not the user's own files. Hold the lock."""
    for row in ledger_file.try_load(store, name).rows:
        run_state.delete(store, row.id)
    snapshots = Snapshots(store.vault)
    if own := {snapshot.id for snapshot in snapshots.newest_first() if snapshot.task == id}:
        snapshots.delete(own)
    names = [f"tasks/{name}/{file}{end}" for file in TASK_FILES for end in ("", ".damaged")]
    kinds = "said", "observed", "dropped", "takers", "files"
    names += [f"local/{kind}/{id}.json" for kind in kinds]
    for folder in store.vault.readable():  # first, or the vault would bring the task back
        for file in names:
            Journal(folder).delete(file)
    for file in names:
        with suppress(FileNotFoundError):
            os.unlink(store.path(*file.split("/")))
    with suppress(OSError):
        os.rmdir(store.path("tasks", name))
    _delete_caches(store)
