"""Exact copies of uncommitted work, as plain files in the vault. They never leave the machine."""

import json
import os
import stat
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from onward.base import dates, fs
from onward.base.text import count
from onward.errors import OnwardError
from onward.model import FOLDER, from_json, new_id, to_json
from onward.repo import files
from onward.repo.tree import Tree
from onward.store.vault import Vault

MAX_FILE_BYTES = 2 * 2**20
MAX_SNAPSHOT_BYTES = 100 * 2**20
MOST_SNAPSHOTS = 200
MAX_TOTAL_BYTES = 500 * 2**20
SECRET_NAMES = (
    ".env", "id_rsa", "id_ecdsa", "id_ed25519", ".netrc", ".npmrc", ".pypirc", ".pgpass",
    "kaggle.json", "credentials", "secrets.",
)  # fmt: skip
SECRET_SUFFIXES = ("env", "pem", "key", "p12", "pfx", "jks", "keystore", "tfvars")
PROGRAMS = files.CODE_SUFFIXES - {"yaml", "yml", "toml", "cfg", "ini"}
PINNED = "experiment"  # the reason of a snapshot that no cap counts or drops
LINK, PROGRAM, FILE = "l", "x", "f"


class Snapshot(NamedTuple):
    id: str = ""
    date: str = ""
    why: str = ""
    task: str = ""
    dirty: Mapping[str, str] = {}  # the tree's fingerprints, by which lost work is looked up
    files: Mapping[str, str] = {}  # "f:id", "x:id" or "l:id" of a copy; empty for a deletion
    skipped: Mapping[str, str] = {}  # and why


def is_secret_file(path: str) -> bool:
    name, kind = os.path.basename(path).lower(), files.suffix(path)
    return kind in SECRET_SUFFIXES or (name.startswith(SECRET_NAMES) and kind not in PROGRAMS)


class Snapshots:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def newest_first(self) -> Iterator[Snapshot]:
        for _, path in self._listing:
            with suppress(OSError, ValueError), open(path, "rb") as file:
                yield from_json(Snapshot, json.load(file))

    @cached_property
    def _listing(self) -> list[tuple[str, str]]:
        folders = (os.path.join(folder, "snapshots") for folder in self._vault.readable())
        found = ((name, os.path.join(f, name)) for f in folders for name in fs.names_in(f))
        return sorted((pair for pair in found if pair[0].endswith(".json")), reverse=True)

    def holding(self, work: Mapping[str, str]) -> dict[str, Snapshot]:
        """For each path, the newest snapshot that has it with this fingerprint."""
        found: dict[str, Snapshot] = {}
        for snapshot in self.newest_first() if work else ():
            for path in work.keys() - found.keys():
                if snapshot.dirty.get(path) == work[path] and path in snapshot.files:
                    found[path] = snapshot
            if len(found) == len(work):
                break
        return found

    def restorable(self, work: Mapping[str, str]) -> set[str]:
        """The paths of which a sound copy is kept."""
        found = set()
        for path, snapshot in self.holding(work).items():
            with suppress(OnwardError):
                if snapshot.files[path]:
                    self.content(snapshot.files[path])
                found.add(path)
        return found

    def content(self, copy: str) -> bytes:
        id = copy.partition(":")[2]
        for folder in self._vault.readable() if id.isalnum() else ():
            if files.content_id(content := fs.read_bytes(f"{folder}/objects/{id}")) == id:
                return content
        raise OnwardError("the vault's copy is missing or damaged: try an earlier snapshot")

    def take(self, tree: Tree, task: str, why: str, also: Iterable[str] = ()) -> Snapshot:
        """One with the same content as the task's last is not taken again. Raises if it cannot."""
        folder = self._vault.writable
        paths = {*_work(tree), *also}
        copies, skipped, room = {}, {}, MAX_SNAPSHOT_BYTES
        with fs.writing(folder):
            for path in sorted(paths, key=lambda path: (files.is_data(path), path)):
                try:
                    copies[path], used = _copy(tree, path, os.path.join(folder, "objects"), room)
                    room -= used
                except _NotCopiedError as reason:
                    skipped[path] = str(reason)
        for top, number in Counter(path.partition("/")[0] for path in tree.passed_over).most_common(
            5
        ):
            skipped[top] = f"{count(number, 'file')} beyond the limit on their number"
        snapshot = Snapshot(new_id(), dates.now(), why, task, tree.dirty, copies, skipped)
        last = next((each for each in self.newest_first() if each.task == task), Snapshot())
        is_same = (last.files, last.skipped) == (copies, skipped) and (
            why != PINNED or last.why == PINNED
        )
        if is_same or not paths:
            return last if paths else Snapshot()
        self.add(snapshot)
        return snapshot

    def try_take(self, tree: Tree, task: str, why: str) -> Snapshot:
        """The vault is never required, so a failure is only told."""
        try:
            if self._vault.writable:
                return self.take(tree, task, why)
            reason = "the vault cannot be written"
        except OnwardError as error:
            reason = f"no snapshot could be written: {_cause(error)}"
        return Snapshot(skipped=dict.fromkeys(_work(tree), reason))

    def add(self, snapshot: Snapshot, contents: Iterable[bytes] = ()) -> None:
        folder = self._vault.writable
        for content in contents:
            _store(content, os.path.join(folder, "objects"))
        # Names give the order, which must hold even if the clock has been set back.
        newest = "".join(name[:24] for name, _ in self._listing[:1])
        last = newest.replace("_", ":", 2).replace("_", ".")
        parts = (dates.after(last), *[PINNED] * (snapshot.why == PINNED), snapshot.id)
        name = "-".join(map(fs.safe_name, parts)) + ".json"
        fs.write_json(os.path.join(folder, "snapshots", name), to_json(snapshot))
        self.__dict__.pop("_listing", None)

    def is_over_cap(self) -> bool:
        number = sum(PINNED not in name for name, _ in self._listing)
        return number > MOST_SNAPSHOTS or sum(self._sizes().values()) > MAX_TOTAL_BYTES

    def prune(self, protected: Collection[str]) -> None:
        """Drop the oldest until a tenth of each cap is free, except those with these ids."""
        sizes, needed, total, kept = self._sizes(), set[str](), 0, 0
        paths = {
            name.removesuffix(".json").rpartition("-")[2]: path for name, path in self._listing
        }
        for snapshot in sorted(
            self.newest_first(), key=lambda each: (each.why != PINNED, each.id not in protected)
        ):
            ids = {copy.partition(":")[2] for copy in snapshot.files.values()} - needed
            if snapshot.why != PINNED:
                total, kept = total + sum(sizes.get(id, 0) for id in ids), kept + 1
            if (
                snapshot.why == PINNED
                or snapshot.id in protected
                or (total < 0.9 * MAX_TOTAL_BYTES and kept <= 0.9 * MOST_SNAPSHOTS)
            ):
                needed |= ids
            elif snapshot.id in paths:
                os.unlink(paths[snapshot.id])
        for id in sizes.keys() - needed:
            os.unlink(os.path.join(self._vault.writable, "objects", id))
        self.__dict__.pop("_listing", None)

    def _sizes(self) -> dict[str, int]:
        folder = os.path.join(self._vault.writable, "objects")
        return {id: os.path.getsize(os.path.join(folder, id)) for id in fs.names_in(folder)}


def _work(tree: Tree) -> list[str]:
    """Without git nothing is committed, so every source file counts."""
    return [*tree.dirty, *(tree.contents if tree.head in ("", FOLDER) else ())]


def _cause(error: OnwardError) -> str:
    return str(getattr(error.__cause__, "strerror", error))


class _NotCopiedError(Exception):
    pass


def _copy(tree: Tree, path: str, objects: str, room: int) -> tuple[str, int]:
    full = os.path.join(tree.root, path)
    if is_secret_file(path):
        raise _NotCopiedError("it may hold secrets")
    try:
        info = os.lstat(full)
        if stat.S_ISLNK(info.st_mode):
            return f"{LINK}:{_store(os.fsencode(os.readlink(full)), objects)}", 0
        if not stat.S_ISREG(info.st_mode):
            raise _NotCopiedError("it is not a file")
        if (
            path.endswith(".ipynb")
            and info.st_size > MAX_FILE_BYTES
            and (cells := _code_cells(full))
        ):
            return f"{FILE}:{_store(cells, objects)}", len(cells)
        if info.st_size > min(MAX_FILE_BYTES, room):
            limit = MAX_FILE_BYTES if info.st_size > MAX_FILE_BYTES else MAX_SNAPSHOT_BYTES
            raise _NotCopiedError(f"over the limit of {limit >> 20} MB")
        with open(full, "rb") as file:
            id = _store(file.read(), objects)
    except (FileNotFoundError, NotADirectoryError):
        return "", 0
    except OSError:
        raise _NotCopiedError("it cannot be read") from None
    except OnwardError as error:
        raise _NotCopiedError(_cause(error)) from None
    return f"{PROGRAM if info.st_mode & stat.S_IXUSR else FILE}:{id}", info.st_size


def _code_cells(notebook: str) -> bytes:
    """The notebook without its outputs. Empty if it is none."""
    with suppress(ValueError, KeyError, TypeError, AttributeError), open(notebook, "rb") as file:
        data = json.load(file)
        data.get("metadata", {}).pop("widgets", None)
        for cell in data["cells"]:
            cell.update({"outputs": [], "execution_count": None} if "outputs" in cell else {})
        return fs.encode(json.dumps(data, indent=1, ensure_ascii=False) + "\n")
    return b""


def _store(content: bytes, objects: str) -> str:
    id = files.content_id(content)
    # A power cut may have left an earlier copy empty.
    if fs.read_bytes(path := os.path.join(objects, id)) != content or not os.path.exists(path):
        fs.replace_file(path, content, mode=0o600, flush=False)
    return id
