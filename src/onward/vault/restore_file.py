"""Write a snapshot's copy of a file into a work tree, for no more eyes than it had."""

import os
import stat
from collections.abc import Mapping
from contextlib import suppress

from onward.base import fs
from onward.repo.tree_state import Tree
from onward.vault import file_copies
from onward.vault.file_copies import CELLS, FILE, LINK, PROGRAM


def may_write(root: str, path: str) -> bool:
    """Tell whether a path is among the project's own files. A snapshot may be a stranger's."""
    folder = fs.confined(root, os.path.dirname(path))
    if not folder or fs.relative(os.path.join(folder, os.path.basename(path)), root) != path:
        return False
    return {".git", ".onward", ".."}.isdisjoint(path.lower().split("/"))


def is_in_place(tree: Tree, path: str, copy: str, content: bytes, mode: int | None) -> bool:
    """Tell whether the file already is as in this copy. A notebook may have outputs besides."""
    full, id = os.path.join(tree.root, path), tree.fingerprint(path)
    if not (id and copy):
        return id == copy
    if not os.path.lexists(full):  # it is outside a sparse checkout
        return tree.has(path, copy.partition(":")[2])
    if os.path.islink(full):
        return copy == f"{LINK}:{id}"
    if copy.startswith(CELLS):
        return (
            os.path.getsize(full) <= file_copies.MAX_NOTEBOOK_BYTES
            and file_copies.cells_of(full) == content
        )
    now = _mode_of(full)
    return copy in (f"{FILE}:{id}", f"{PROGRAM}:{id}") and now == _mode_for(copy, mode, now)


def put_back(
    root: str, path: str, copy: str, content: bytes, modes: Mapping[str, int], *, is_public: bool
) -> None:
    """Write a copy to its path, or delete the file if `copy` is empty.

    `is_public` is for a file that comes from a commit, and so has no recorded mode.
    """
    full = os.path.join(root, path)
    folder = os.path.dirname(full)
    with fs.writing(full):
        for name in filter(fs.is_draft, fs.names_in(folder)):
            os.unlink(os.path.join(folder, name))  # of a restore that was killed
        if not copy:  # the work was a deletion
            os.unlink(full)
            return
        allowed = _make_folders(root, os.path.dirname(path), modes)
        if os.path.isdir(full) and not os.path.islink(full):
            os.rmdir(full)  # refused unless it is empty
        if copy.startswith(LINK):
            draft = fs.draft_beside(full)
            os.symlink(os.fsdecode(content), draft)
            os.replace(draft, full)
            return
        now = _mode_of(full)
        if now is None and path not in modes:
            now = 0o666 & ~_umask() if is_public else 0o600
        fs.replace_file(full, content, exact_mode=_mode_for(copy, modes.get(path), now) & allowed)


def _mode_for(copy: str, recorded: int | None, now: int | None) -> int:
    """Choose the mode of a restored file. One that has been made private since stays so."""
    if recorded is not None:
        is_private_now = now is not None and not now & 0o077
        return recorded & (0o700 if is_private_now else 0o777)
    mode = (now or 0o600) & 0o666
    if copy.startswith(PROGRAM):
        mode |= (mode & 0o444) >> 2  # whoever may read it may run it
    return mode


def _mode_of(path: str) -> int | None:
    with suppress(OSError):
        if stat.S_ISREG((info := os.lstat(path)).st_mode):
            return info.st_mode & 0o777
    return None


def _make_folders(root: str, folder: str, modes: Mapping[str, int]) -> int:
    """Make a folder and those above it, and return the most that a file in it may allow.

    That is less if one of them is more open than it was.
    """
    allowed = _make_folders(root, os.path.dirname(folder), modes) if folder else 0o777
    full, recorded = os.path.join(root, folder), modes.get(f"{folder}/", 0o777) | 0o700
    if not os.path.isdir(full):
        os.makedirs(full, recorded)
    is_more_open = os.stat(full).st_mode & ~recorded & 0o011
    return allowed & recorded if is_more_open else allowed


def _umask() -> int:
    mask = os.umask(0o077)
    os.umask(mask)
    return mask
