"""Copy one file into the vault, where it is named by its content."""

import json
import os
import stat
from collections.abc import Mapping
from contextlib import suppress
from functools import cache

from onward.base import fs
from onward.errors import OnwardError
from onward.repo import file_kinds, fingerprints, locate, sparse
from onward.repo.tree_state import Tree

MAX_FILE_BYTES = 25 * 2**20
MAX_DATA_BYTES = 2 * 2**20  # of what a run makes anew each time, and of what is kept for good
MAX_NOTEBOOK_BYTES = 64 * 2**20  # to take the cells from; that needs thrice as much memory
MAX_SNAPSHOT_BYTES = 100 * 2**20
SECRET_NAMES = (
    ".env", "id_rsa", "id_ecdsa", "id_ed25519", ".netrc", ".npmrc", ".pypirc", ".pgpass",
    "kaggle.json", "credentials", "secrets.",
)  # fmt: skip
SECRET_SUFFIXES = ("env", "pem", "key", "p12", "pfx", "jks", "keystore", "tfvars")
PROGRAMS = file_kinds.CODE_SUFFIXES - {"yaml", "yml", "toml", "cfg", "ini"}
# A copy is written "KIND:ID". CELLS is a notebook without its outputs.
LINK, PROGRAM, FILE, CELLS = "l", "x", "f", "c"
ONLY_CELLS = "too large with its outputs, so only its cells are kept"


def is_secret_file(path: str) -> bool:
    name, kind = os.path.basename(path).lower(), file_kinds.suffix(path)
    if kind in ("example", "sample", "template"):
        return False
    return kind in SECRET_SUFFIXES or (name.startswith(SECRET_NAMES) and kind not in PROGRAMS)


def cause(error: OnwardError) -> str:
    """Return what the system said, without Onward's advice."""
    return str(getattr(error.__cause__, "strerror", error))


class Copier:
    """Makes the copies of one snapshot. `cells` has earlier ones of notebooks, by fingerprint."""

    def __init__(self, tree: Tree, objects: str, cells: Mapping[str, str], *, flush: bool) -> None:
        self._tree, self._objects, self._cells, self._flush = tree, objects, cells, flush
        self._room = MAX_SNAPSHOT_BYTES
        self._is_direct = cache(fs.is_direct)
        self.files: dict[str, str] = {}
        self.modes: dict[str, int] = {}
        self.skipped: dict[str, str] = {}

    def copy(self, path: str, limit: int, *, or_cells: bool) -> None:
        """Add a file to `files`, or to `skipped`. `or_cells` lets a large notebook lose outputs."""
        try:
            self._copy(path, limit, or_cells)
        except (FileNotFoundError, NotADirectoryError):
            self.files[path] = ""
        except OSError:
            self.skipped[path] = "it cannot be read"
        except OnwardError as error:
            self.skipped[path] = cause(error)

    def _copy(self, path: str, limit: int, or_cells: bool) -> None:
        full = os.path.join(self._tree.root, path)
        if is_secret_file(path):
            raise OnwardError("it may hold secrets")
        if sparse.blob(self._tree.root, path) and path in self._tree.dirty:
            raise OnwardError("it is only staged, outside the sparse checkout")
        info = os.lstat(full)
        is_folder = stat.S_ISDIR(info.st_mode) and not locate.has_git(full)
        if is_folder or not self._is_direct(os.path.dirname(full)):
            raise FileNotFoundError  # a folder or a link has taken the file's place
        if stat.S_ISLNK(info.st_mode):
            self.files[path] = f"{LINK}:{self._store(os.fsencode(os.readlink(full)))}"
            return
        if not stat.S_ISREG(info.st_mode):
            raise OnwardError("it is not a file")
        if info.st_size <= min(limit, self._room):
            self._room -= info.st_size
            kind = PROGRAM if info.st_mode & stat.S_IXUSR else FILE
            if not _is_sound(self._objects, id := self._tree.fingerprint(path)):
                with open(full, "rb") as file:
                    id = self._store(file.read())
            self.files[path] = f"{kind}:{id}"
        elif or_cells and (id := self._only_cells(path, info.st_size)):
            self.files[path], self.skipped[path] = f"{CELLS}:{id}", ONLY_CELLS
        elif info.st_size > limit:
            raise OnwardError(f"over the limit of {limit >> 20} MB")
        else:
            raise OnwardError(f"over the limit of {MAX_SNAPSHOT_BYTES >> 20} MB in a snapshot")
        self.modes[path] = info.st_mode & 0o777
        self._note_private_folders(path)

    def _only_cells(self, path: str, size: int) -> str:
        """Store a notebook without its outputs, and return its id; empty if that cannot be done."""
        if not path.endswith(".ipynb") or size > MAX_NOTEBOOK_BYTES:
            return ""
        earlier = self._cells.get(self._tree.fingerprint(path), "")
        if earlier and _is_sound(self._objects, earlier):
            return earlier
        cells = cells_of(os.path.join(self._tree.root, path))
        if not cells or len(cells) > min(MAX_FILE_BYTES, self._room):
            return ""
        self._room -= len(cells)
        return self._store(cells)

    def _note_private_folders(self, path: str) -> None:
        """Record the modes of the folders above that others may not open: they keep it private."""
        while path := os.path.dirname(path):
            mode = os.stat(os.path.join(self._tree.root, path)).st_mode & 0o777
            if not mode & 0o001:
                self.modes[f"{path}/"] = mode

    def _store(self, content: bytes) -> str:
        return store(content, self._objects, flush=self._flush)


def store(content: bytes, objects: str, *, flush: bool = False) -> str:
    """Put content into the folder of objects, and return its id."""
    id = file_kinds.content_id(content)
    if not _is_sound(objects, id):
        fs.replace_file(os.path.join(objects, id), content, mode=0o600, flush=flush)
    return id


def cells_of(notebook: str) -> bytes:
    """Return the notebook without its outputs; empty if the file is no notebook."""
    broken = (ValueError, KeyError, TypeError, AttributeError, RecursionError)
    with suppress(*broken), open(notebook, "rb") as file:
        data = json.load(file)
        data.get("metadata", {}).pop("widgets", None)
        for cell in data["cells"]:
            if "outputs" in cell:
                cell.update(outputs=[], execution_count=None)
        return fs.encode(json.dumps(data, indent=1, ensure_ascii=False) + "\n")
    return b""


def _is_sound(objects: str, id: str) -> bool:
    """Check a stored copy against its id, since a power cut may have left it empty."""
    try:
        return fingerprints.read_id(os.path.join(objects, id)) == id
    except OSError:
        return False
