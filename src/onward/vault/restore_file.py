"""Write a snapshot's copy of a file into a work tree, for no more eyes than it had."""

import os
import stat
from collections.abc import Mapping
from contextlib import suppress

from onward.base import fs
from onward.repo.tree import Tree
from onward.vault import file_copies
from onward.vault.file_copies import CELLS, FILE, LINK, PROGRAM


def may_write(root: str, path: str) -> bool:
    """A snapshot may have come with a stranger's notes."""
    folder = fs.confined(root, os.path.dirname(path))
    inside = fs.relative(os.path.join(folder, os.path.basename(path)), root) if folder else None
    return inside == path and {".git", ".onward", ".."}.isdisjoint(path.lower().split("/"))


def is_in_place(tree: Tree, path: str, copy: str, content: bytes, mode: int | None) -> bool:
    """A notebook is, if it has the cells that were kept: its outputs can only add to them."""
    full, id = os.path.join(tree.root, path), tree.fingerprint(path)
    if not (id and copy):
        return id == copy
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
    """`is_public` is for a file whose mode was not recorded: it comes from a commit."""
    full = os.path.join(root, path)
    with fs.writing(full):
        for name in filter(fs.is_draft, fs.names_in(folder := os.path.dirname(full))):
            os.unlink(os.path.join(folder, name))  # of a restore that was killed
        if not copy:  # the work was a deletion
            os.unlink(full)
            return
        allowed = _make_folders(root, os.path.dirname(path), modes)
        if os.path.isdir(full) and not os.path.islink(full):
            os.rmdir(full)  # refused unless it is empty
        if copy.startswith(LINK):
            os.symlink(os.fsdecode(content), draft := fs.draft_beside(full))
            os.replace(draft, full)
            return
        now = _mode_of(full)
        if now is None and path not in modes:
            now = 0o666 & ~_umask() if is_public else 0o600
        fs.replace_file(full, content, exact_mode=_mode_for(copy, modes.get(path), now) & allowed)


def _mode_for(copy: str, recorded: int | None, now: int | None) -> int:
    """A file that has been made private since stays so."""
    if recorded is not None:
        return recorded & (0o700 if now is not None and file_copies.is_private(now) else 0o777)
    plain = (now or 0o600) & 0o666
    return plain | (plain & 0o444) >> 2 if copy.startswith(PROGRAM) else plain


def _mode_of(path: str) -> int | None:
    with suppress(OSError):
        if stat.S_ISREG((info := os.lstat(path)).st_mode):
            return info.st_mode & 0o777
    return None


def _make_folders(root: str, folder: str, modes: Mapping[str, int]) -> int:
    """Returns the most that a file in it may allow: less, if a folder is more open than it was."""
    allowed = _make_folders(root, os.path.dirname(folder), modes) if folder else 0o777
    full, recorded = os.path.join(root, folder), modes.get(f"{folder}/", 0o777) | 0o700
    if not os.path.isdir(full):
        os.makedirs(full, recorded)
    return allowed & recorded if os.stat(full).st_mode & ~recorded & 0o011 else allowed


def _umask() -> int:
    mask = os.umask(0o077)
    os.umask(mask)
    return mask
