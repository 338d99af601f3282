"""Copies of uncommitted work, as plain files in the vault. They never leave the machine."""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple

from onward.base import dates, fs
from onward.base.text import listing
from onward.errors import OnwardError
from onward.model import FOLDER, TreeState, from_json, new_id, to_json
from onward.repo import branch_state, file_kinds, many_untracked
from onward.repo.tree_state import Tree
from onward.vault import file_copies
from onward.vault.file_copies import CELLS, FILE, Copier
from onward.vault.notes_backup import Vault

MOST_SNAPSHOTS = 200
MAX_TOTAL_BYTES = 500 * 2**20
LOCK_SECONDS = 5.0
# Reasons for a snapshot that have rules of their own.
PINNED = "experiment"  # no cap counts or drops it, for as long as a ledger names it
BEFORE_RESTORE = "before restore"  # it holds only what was about to be overwritten
BEFORE_GIT = "before a git command"
NOT_CODE = "it is not code"  # why a folder's data is not kept with an experiment


class Snapshot(NamedTuple):
    id: str = ""
    date: str = ""
    why: str = ""
    task: str = ""
    dirty: Mapping[str, str] = {}  # the tree's fingerprints, by which lost work is looked up
    files: Mapping[str, str] = {}  # the copy of each; empty for a deletion
    skipped: Mapping[str, str] = {}  # and why
    modes: Mapping[str, int] = {}  # of the files, and of private folders, which end in a slash
    head: str = ""
    branch: str = ""
    base: Mapping[str, str] = {}
    reflog: int = 0  # its length then
    in_conflict: bool = False

    @property
    def state(self) -> TreeState:
        return TreeState(self.head, self.branch, self.dirty, self.base)

    def is_partial(self, path: str) -> bool:
        return self.files.get(path, "").startswith(CELLS)

    def exact(self) -> list[str]:
        """List the paths that it can bring back as they were."""
        return [path for path in self.files if not self.is_partial(path)]


class Snapshots:
    """The snapshots of one vault and its spare."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def newest_first(self) -> Iterator[Snapshot]:
        for _, path in self._listing():
            with suppress(OSError, ValueError), open(path, "rb") as file:
                yield _with_cells_marked(from_json(Snapshot, json.load(file)))

    def _listing(self) -> list[tuple[str, str]]:
        """List the name and the path of each snapshot's file, the newest first."""
        files = []
        for vault in self._vault.readable():
            folder = os.path.join(vault, "snapshots")
            names = (name for name in fs.names_in(folder) if name.endswith(".json"))
            files += [(name, os.path.join(folder, name)) for name in names]
        return sorted(files, reverse=True)

    def holding(self, work: Mapping[str, str]) -> dict[str, Snapshot]:
        """Find, for each path, the newest snapshot that has it with this fingerprint.

        One that has only a notebook's cells counts where none has the whole file.
        """
        if not work:
            return {}
        whole: dict[str, Snapshot] = {}
        partial: dict[str, Snapshot] = {}
        for snapshot in self.newest_first():
            for path in work.keys() - whole.keys():
                if snapshot.dirty.get(path) == work[path] and path in snapshot.files:
                    holders = partial if snapshot.is_partial(path) else whole
                    holders.setdefault(path, snapshot)
            if len(whole) == len(work):
                break
        return partial | whole

    def sound_copies(self, work: Mapping[str, str]) -> dict[str, str]:
        """Return the copy of each path that has one which can still be read."""
        copies = {}
        for path, snapshot in self.holding(work).items():
            with suppress(OnwardError):
                if copy := snapshot.files[path]:
                    self.content(copy)
                copies[path] = copy
        return copies

    def content(self, copy: str) -> bytes:
        id = _content_id(copy)
        for place in self.places(id):
            if file_kinds.content_id(content := fs.read_bytes(place)) == id:
                return content
        raise OnwardError("the vault's copy is missing or damaged: try an earlier snapshot")

    def places(self, id: str) -> list[str]:
        """List the files in the vault that should have the content with this id."""
        paths = (os.path.join(folder, "objects", id) for folder in self._vault.readable())
        return list(filter(os.path.isfile, paths)) if id.isalnum() else []

    def take(self, tree: Tree, task: str, why: str) -> Snapshot:
        """Take a snapshot, or return the task's last one if that has the same content.

        The vault is never required, so a failure is only told, in `skipped`.
        """
        paths, left_out = list(tree.dirty), tree.left_out()
        lacks_git = tree.head in ("", FOLDER)
        if lacks_git:  # nothing is committed, so every source file counts
            paths += tree.contents
        if why == PINNED and lacks_git:
            left_out |= dict.fromkeys(map(many_untracked.group, tree.unlisted), NOT_CODE)
        else:
            paths += tree.unlisted
        if not paths:
            return Snapshot(skipped=left_out)
        try:
            with self._lock():
                return self._take(tree, Snapshot(why=why, task=task, skipped=left_out), paths)
        except OnwardError as error:
            reason = f"no snapshot could be written: {file_copies.cause(error)}"
            return Snapshot(skipped=dict.fromkeys(paths, reason))

    def take_before_restore(self, tree: Tree, task: str, paths: Iterable[str]) -> Snapshot:
        """Copy each file whole and flush it, or list it as `skipped`. Raise if none can be."""
        with self._lock():
            copier = Copier(tree, self._objects, {}, flush=True)
            for path in paths:
                copier.copy(path, file_copies.MAX_SNAPSHOT_BYTES, or_cells=False)
            snapshot = _filled(Snapshot(why=BEFORE_RESTORE, task=task), tree, copier)
            self._write(snapshot)
        return snapshot

    def _take(self, tree: Tree, draft: Snapshot, paths: list[str]) -> Snapshot:
        of_task = (snapshot for snapshot in self.newest_first() if snapshot.task == draft.task)
        last = next(of_task, Snapshot())
        cells = {
            last.dirty.get(path, ""): _content_id(copy)
            for path, copy in last.files.items()
            if last.is_partial(path)
        }
        copier = Copier(tree, self._objects, cells, flush=False)
        for path in sorted({*paths}, key=lambda path: _copying_order(tree.root, path)):
            is_new_data = file_kinds.is_data(path) and not tree.base.get(path)
            is_frugal = is_new_data or draft.why == PINNED
            limit = file_copies.MAX_DATA_BYTES if is_frugal else file_copies.MAX_FILE_BYTES
            copier.copy(path, limit, or_cells=True)
        fs.clear_drafts(self._objects, fs.names_in(self._objects))
        snapshot = _filled(draft, tree, copier)
        if _can_stand_for(last, snapshot):
            return last
        self._write(snapshot)
        return snapshot

    def add(self, snapshot: Snapshot, contents: Iterable[bytes]) -> None:
        """Add a snapshot from another vault, with the contents of its files."""
        with self._lock():
            for content in contents:
                file_copies.store(content, self._objects)
            self._write(snapshot)

    def _write(self, snapshot: Snapshot) -> None:
        # Names give the order, which must hold even if the clock has been set back.
        last_date = ""
        if files := self._listing():
            newest_name = files[0][0]
            last_date = newest_name[:24].replace("_", ":", 2).replace("_", ".")
        parts = [dates.after(last_date), snapshot.id]
        if snapshot.why == PINNED:
            parts.insert(1, PINNED)
        name = "-".join(map(fs.safe_name, parts)) + ".json"
        path = os.path.join(self._vault.writable, "snapshots", name)
        fs.write_json(path, to_json(snapshot), flush=snapshot.why == BEFORE_RESTORE)

    def is_over_cap(self) -> bool:
        files = self._listing()
        if sum(PINNED not in name for name, _ in files) > MOST_SNAPSHOTS:
            return True
        return bool(files) and sum(self._sizes().values()) > MAX_TOTAL_BYTES

    def prune(self, pinned: Collection[str], protected: Collection[str]) -> None:
        """Drop the oldest until a tenth of each cap is free. Those with these ids stay, and the
        pinned ones do not count."""
        with self._lock():
            sizes = self._sizes()
            needed: set[str] = set()  # the ids of contents
            dropped: set[str] = set()  # the ids of snapshots
            total_bytes = counted = 0
            for snapshot in sorted(
                self.newest_first(),
                key=lambda snapshot: (snapshot.id not in pinned, snapshot.id not in protected),
            ):
                ids = set(map(_content_id, snapshot.files.values())) - needed
                if snapshot.id in pinned:
                    needed |= ids
                    continue
                total_bytes += sum(sizes.get(id, 0) for id in ids)
                counted += 1
                has_room = total_bytes < 0.9 * MAX_TOTAL_BYTES and counted <= 0.9 * MOST_SNAPSHOTS
                if snapshot.id in protected or (has_room and snapshot.why != PINNED):
                    needed |= ids
                else:
                    dropped.add(snapshot.id)
            self._remove(dropped, sizes.keys() - needed)

    def delete(self, ids: Collection[str]) -> None:
        """Delete these snapshots, with the copies that no other has."""
        with self._lock():
            needed: set[str] = set()
            for snapshot in self.newest_first():
                if snapshot.id not in ids:
                    needed.update(map(_content_id, snapshot.files.values()))
            self._remove(ids, self._sizes().keys() - needed)

    def _remove(self, snapshots: Collection[str], objects: Iterable[str]) -> None:
        for name, path in self._listing():
            if name.removesuffix(".json").rpartition("-")[2] in snapshots:
                os.unlink(path)
        for id in objects:
            os.unlink(os.path.join(self._objects, id))

    def _lock(self) -> AbstractContextManager[None]:
        """Lock the snapshots alone: a snapshot must never have to wait for the project's lock."""
        vault = self._vault
        has_notes = os.path.exists(os.path.join(vault.notes, ".gitignore"))
        if not vault.writable or (vault.writable == vault.spare and not has_notes):
            raise OnwardError("the vault cannot be written")
        with fs.writing(self._objects):
            os.makedirs(self._objects, exist_ok=True)
        return fs.lock(self._objects, f"{self._objects}.lock", LOCK_SECONDS)

    @property
    def _objects(self) -> str:
        return os.path.join(self._vault.writable, "objects")

    def _sizes(self) -> dict[str, int]:
        names = filter(str.isalnum, fs.names_in(self._objects))
        return {id: os.path.getsize(os.path.join(self._objects, id)) for id in names}


def _content_id(copy: str) -> str:
    return copy.partition(":")[2]


def _copying_order(root: str, path: str) -> tuple[bool, bool, str]:
    """Sort data and large files last, so that they are the ones left out if room runs out."""
    try:
        is_large = os.lstat(os.path.join(root, path)).st_size > file_copies.MAX_DATA_BYTES
    except OSError:
        is_large = False
    return is_large, file_kinds.is_data(path), path


def _filled(draft: Snapshot, tree: Tree, copier: Copier) -> Snapshot:
    return draft._replace(
        id=new_id(),
        date=dates.now(),
        dirty=tree.fingerprints([*copier.files, *copier.skipped]),
        files=copier.files,
        skipped={**copier.skipped, **draft.skipped},
        modes=copier.modes,
        head=tree.head,
        branch=tree.branch,
        base=tree.base,
        reflog=branch_state.reflog_length(tree.root),
        in_conflict=bool(tree.conflicts),
    )


def _can_stand_for(last: Snapshot, new: Snapshot) -> bool:
    if last.why == BEFORE_RESTORE or (new.why == PINNED) != (last.why == PINNED):
        return False
    partial = [path for path in new.files if new.is_partial(path)]
    return (
        (last.files, last.modes, last.skipped) == (new.files, new.modes, new.skipped)
        and (last.head, last.in_conflict) == (new.head, new.in_conflict)
        and all(last.dirty.get(path) == new.dirty[path] for path in partial)
    )


def _with_cells_marked(snapshot: Snapshot) -> Snapshot:
    """Mark the notebooks that lack their outputs, in a snapshot of release 0.2 or earlier."""
    if snapshot.modes:  # which those releases did not record
        return snapshot
    stripped = {
        path: CELLS + copy[1:]
        for path, copy in snapshot.files.items()
        if path.endswith(".ipynb")
        and copy.startswith(FILE)
        and snapshot.dirty.get(path, copy[2:]) != copy[2:]
    }
    return snapshot._replace(
        files={**snapshot.files, **stripped},
        skipped={**snapshot.skipped, **dict.fromkeys(stripped, file_copies.ONLY_CELLS)},
    )


def describe_skipped(skipped: Mapping[str, str]) -> str:
    return f"Not copied: {listing([f'{path} ({why})' for path, why in skipped.items()], 5)}."
