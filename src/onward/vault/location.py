"""Which vault is a work tree's, also after `git init`, a rename or `git worktree move`.

With git, the vault is named in the work tree's own git folder, and so moves and goes with it.
Without, it is found by the project's path or, once that has changed, by a token in its notes.
The path alone proves nothing, since another project may have taken it.
"""

import os
import sys
from contextlib import suppress
from functools import cached_property

from onward.base import fs, places
from onward.model import derived_id, new_id
from onward.repo import locate

ID_FILE = "onward-id"
TOKEN = os.path.join(locate.NOTES_FOLDER, "local", "token")
AT_FDCWD, STATX_BTIME = -100, 0x800
STATX_BYTES, BTIME_AT = 256, 80  # in the kernel's struct statx


class VaultLocation:
    """Finds, makes and moves a work tree's vault. `fixed` is its folder, if the tree has gone."""

    def __init__(self, root: str, fixed: str = "") -> None:
        self._root, self._fixed = root, fixed

    @cached_property
    def _git_folders(self) -> tuple[str, str] | None:
        return locate.git_folders(self._root)

    def folder(self) -> str:
        """Return the vault's folder; empty if there is none yet."""
        if self._fixed:
            return self._fixed
        return self._place() if self._is_in_place() else self._earlier()

    def claim(self) -> str:
        """Make the vault, or move it to where it now belongs, and return its folder."""
        if self._fixed:
            return self._fixed
        if self._git_folders and not self._place():
            git_folder = self._git_folders[0]
            with fs.lock(git_folder, os.path.join(git_folder, f"{ID_FILE}.lock")):
                if not self._place():  # another hook may have been faster
                    fs.replace_file(os.path.join(git_folder, ID_FILE), new_id().encode())
        path = self._place()
        if not self._is_in_place():
            if os.path.isdir(path):  # another project's, which finds it again by its token
                os.rename(path, os.path.join(os.path.dirname(path), new_id()))
            if earlier := self._earlier():
                _move(earlier, path)
        if tree_of(path) != self._root:
            os.makedirs(path, mode=0o700, exist_ok=True)
            _write(path, "origin", self.origin())
            _write(path, "former", "\n".join(self.former_roots()))
            _write(path, "root", self._root)
        if not self._git_folders:
            self._mark_without_git(path)
        return path

    def _mark_without_git(self, vault: str) -> None:
        """Record which folder the vault is of, and give the notes the token that leads to it."""
        birth = _birth(self._root)
        if _line(vault, "birth") != birth:
            _write(vault, "birth", birth)
        has_notes = os.path.exists(os.path.join(self._root, locate.NOTES_FOLDER, ".gitignore"))
        if has_notes and fs.is_direct(os.path.join(self._root, TOKEN)):
            if not _line(vault, "token"):
                _write(vault, "token", new_id() + new_id())
            if _line(self._root, TOKEN) != _line(vault, "token"):
                _write(self._root, TOKEN, _line(vault, "token"))

    def origin(self) -> str:
        """Return what tells this clone from others: a hash of the place where it began."""
        machine = os.uname().nodename if hasattr(os, "uname") else ""
        if not (folder := self.folder()):
            return derived_id(machine, self._root)
        return _line(folder, "origin") or derived_id(machine, tree_of(folder) or self._root)

    def former_roots(self) -> list[str]:
        """List where the work tree lay before, or how that was spelled."""
        if not (folder := self.folder()):
            return []
        earlier = fs.read_bytes(os.path.join(folder, "former")).decode("utf-8", "replace")
        roots = dict.fromkeys([*earlier.split("\n"), tree_of(folder)])
        return [root for root in roots if os.path.isabs(root) and self._has_left(root)]

    def _has_left(self, root: str) -> bool:
        """Tell whether it is a former root. Another folder that is still there was only copied."""
        return root != self._root and (places.is_same(root, self._root) or not os.path.exists(root))

    def other_names(self) -> list[str]:
        """List its former places and its path with composed accents, as hosts write it on a Mac."""
        names = self.former_roots()
        if not self._root.isascii():
            from unicodedata import normalize

            if (composed := normalize("NFC", self._root)) != self._root:
                names.append(composed)
        return names

    def forget(self) -> None:
        """Take the vault's name out of git's folder, once the vault has been deleted."""
        if self._git_folders:
            git_folder, common = self._git_folders
            with suppress(OSError):
                os.unlink(os.path.join(git_folder, ID_FILE))
                os.rmdir(os.path.join(common, "onward"))

    def of_removed_trees(self, *, surely: bool = False) -> list[str]:
        """List the vaults that removed work trees left.

        With `surely`, leave out a tree that git still lists: it may be only moved, or unmounted.
        """
        if not self._git_folders:
            return []
        common = self._git_folders[1]
        home, linked = os.path.join(common, "onward"), os.path.join(common, "worktrees")
        vaults = sorted({os.path.join(home, name) for name in fs.names_in(home)} - {self.folder()})
        in_use = {_line(common, ID_FILE)}
        for name in fs.names_in(linked):
            git_folder = os.path.join(linked, name)
            if surely or os.path.exists(os.path.join(git_folder, _line(git_folder, "gitdir"))):
                in_use.add(_line(git_folder, ID_FILE))
        return [vault for vault in vaults if os.path.basename(vault) not in in_use]

    def _is_in_place(self) -> bool:
        path = self._place()
        return os.path.isdir(path) and (bool(self._git_folders) or self._is_own(path))

    def _is_own(self, vault: str) -> bool:
        """Tell whether the vault that a project without git left under this path is this one's."""
        token, kept_token = _line(self._root, TOKEN), _line(vault, "token")
        has_notes = os.path.isdir(os.path.join(self._root, locate.NOTES_FOLDER))
        if token == kept_token and (token or has_notes):
            return True
        if self._git_folders and b"[remote " in fs.read_bytes(f"{self._git_folders[1]}/config"):
            return False  # a clone, perhaps into the emptied folder
        if birth := _line(vault, "birth"):
            return birth == _birth(self._root)
        # Release 0.2 recorded none. A folder that is younger than the vault is not its project.
        return not token and _time_of_birth(self._root) <= os.path.getmtime(vault)

    def _place(self) -> str:
        """Return where the vault belongs; empty if git's folder does not name one yet."""
        if not self._git_folders:
            return _by_path(self._root)
        git_folder, common = self._git_folders
        name = _line(git_folder, ID_FILE)
        return os.path.join(common, "onward", name) if name.isalnum() else ""

    def _earlier(self) -> str:
        """Find the vault that the project had before `git init`, or under another name."""
        by_path = _by_path(self._root)
        if os.path.isdir(by_path) and self._is_own(by_path):
            return by_path
        if not (token := _line(self._root, TOKEN)):
            return ""
        home = os.path.dirname(by_path)
        for vault in (os.path.join(home, name) for name in fs.names_in(home)):
            # While the old place has the token too, this is a copy of that project.
            if _line(vault, "token") == token and (
                self._has_left(tree_of(vault)) or _line(tree_of(vault), TOKEN) != token
            ):
                return vault
        return ""


def tree_of(vault: str) -> str:
    """Return where the work tree of a vault is, or was."""
    return _line(vault, "root")


def _by_path(root: str) -> str:
    return os.path.join(fs.user_folder("data"), "vaults", derived_id(root))


def _birth(folder: str) -> str:
    """Identify a folder by its inode, which file systems give out again, and when it was made."""
    return f"{os.stat(folder).st_ino} {_time_of_birth(folder)}"


def _time_of_birth(folder: str) -> float:
    """Return when the folder was made, or 0 where the file system does not tell."""
    if sys.platform != "linux":
        stat = os.stat(folder)
        return stat.st_ctime if sys.platform == "win32" else getattr(stat, "st_birthtime", 0.0)
    # By statx(2), since `os.stat` of Python 3.11 gives no time of birth on Linux.
    with suppress(ImportError, OSError, AttributeError):
        import ctypes
        import struct

        info = ctypes.create_string_buffer(STATX_BYTES)
        failed = ctypes.CDLL(None).statx(AT_FDCWD, os.fsencode(folder), 0, STATX_BTIME, info)
        if not failed and struct.unpack_from("I", info)[0] & STATX_BTIME:
            seconds, nanoseconds = struct.unpack_from("qI", info, BTIME_AT)
            return float(seconds + nanoseconds / 1e9)
    return 0.0


def _move(vault: str, path: str) -> None:
    """Move a vault, perhaps across disks. It gets its new name only once it is whole."""
    import shutil

    draft = os.path.join(os.path.dirname(os.path.dirname(path)), f"onward-{derived_id(vault)}.tmp")
    shutil.rmtree(draft, ignore_errors=True)  # of a move that was killed
    try:
        shutil.copytree(vault, draft)
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        os.rename(draft, path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    shutil.rmtree(vault)


def _line(folder: str, name: str) -> str:
    """Read the first line of a small file; empty if there is none."""
    raw = fs.read_bytes(os.path.join(folder, name), 5000)
    return raw.decode("utf-8", "replace").partition("\n")[0]


def _write(folder: str, name: str, line: str) -> None:
    fs.replace_file(os.path.join(folder, name), fs.encode(line), mode=0o600, flush=False)
