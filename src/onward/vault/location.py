"""Which vault is a work tree's, also after `git init`, a rename or `git worktree move`.

With git, the vault is named in the work tree's own git folder, and so moves and goes with it.
Without, it is found by the project's path or, once that has changed, by a token in its notes.
The path alone proves nothing, since another project may have taken it.
"""

import os
from contextlib import suppress
from functools import cached_property

from onward.base import folder_birth, fs
from onward.model import derived_id, new_id
from onward.repo import locate

ID_FILE = "onward-id"
TOKEN = os.path.join(locate.NOTES_FOLDER, "local", "token")


class VaultLocation:
    def __init__(self, root: str, fixed: str = "") -> None:
        self._root, self._fixed = root, fixed

    @cached_property
    def _git_folders(self) -> tuple[str, str] | None:
        return locate.git_folders(self._root)

    def folder(self) -> str:
        """Empty if there is no vault yet."""
        return self._fixed or (self._place() if self._is_in_place() else self._earlier())

    def claim(self) -> str:
        """Make the vault, or move it to where it now belongs."""
        if self._fixed:
            return self._fixed
        if self._git_folders and not self._place():
            self._give_name(self._git_folders[0])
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
        if not self._git_folders and _line(path, "birth") != (birth := folder_birth.of(self._root)):
            _write(path, "birth", birth)
        has_notes = os.path.exists(os.path.join(self._root, locate.NOTES_FOLDER, ".gitignore"))
        token = os.path.join(self._root, TOKEN)
        if has_notes and not self._git_folders and fs.is_direct(token):
            if not _line(path, "token"):
                _write(path, "token", new_id() + new_id())
            if _line(self._root, TOKEN) != _line(path, "token"):
                _write(self._root, TOKEN, _line(path, "token"))
        return path

    def origin(self) -> str:
        """What tells this clone from others: a hash of the place where it began."""
        folder, machine = self.folder(), os.uname().nodename if hasattr(os, "uname") else ""
        began = (folder and tree_of(folder)) or self._root
        return (folder and _line(folder, "origin")) or derived_id(machine, began)

    def former_roots(self) -> list[str]:
        """Where it lay before. If a folder is still there, this is a copy of that project."""
        if not (folder := self.folder()):
            return []
        earlier = fs.read_bytes(os.path.join(folder, "former")).decode("utf-8", "replace")
        every = dict.fromkeys([*earlier.split("\n"), tree_of(folder)])
        return [root for root in every if os.path.isabs(root) and not os.path.exists(root)]

    def other_names(self) -> list[str]:
        """Its former places, and its path with composed accents, as hosts record it on a Mac."""
        if self._root.isascii():
            return self.former_roots()
        from unicodedata import normalize

        return [*self.former_roots(), *{normalize("NFC", self._root)} - {self._root}]

    def forget(self) -> None:
        if self._git_folders:
            with suppress(OSError):
                os.unlink(os.path.join(self._git_folders[0], ID_FILE))
                os.rmdir(os.path.join(self._git_folders[1], "onward"))

    def of_removed_trees(self, *, surely: bool = False) -> list[str]:
        """Their vaults. A tree that git still lists may only have been moved, or be unmounted."""
        if not self._git_folders:
            return []
        common, own = self._git_folders[1], self.folder()
        home, linked = os.path.join(common, "onward"), os.path.join(common, "worktrees")
        vaults = sorted({os.path.join(home, name) for name in fs.names_in(home)} - {own})
        folders = [os.path.join(linked, name) for name in fs.names_in(linked)] if vaults else []
        listed = (
            f for f in folders if surely or os.path.exists(os.path.join(f, _line(f, "gitdir")))
        )
        live = {_line(folder, ID_FILE) for folder in (common, *listed)}
        return [vault for vault in vaults if os.path.basename(vault) not in live]

    def _give_name(self, git_folder: str) -> None:
        with fs.lock(git_folder, os.path.join(git_folder, f"{ID_FILE}.lock")):
            if not self._place():  # another hook may have been faster
                fs.replace_file(os.path.join(git_folder, ID_FILE), new_id().encode())

    def _is_in_place(self) -> bool:
        path = self._place()
        return os.path.isdir(path) and (bool(self._git_folders) or self._is_own(path))

    def _is_own(self, vault: str) -> bool:
        """Of the vault that a project without git has left under this path."""
        token, kept_token = _line(self._root, TOKEN), _line(vault, "token")
        has_notes = os.path.isdir(os.path.join(self._root, locate.NOTES_FOLDER))
        if token == kept_token and (token or has_notes):
            return True
        if self._git_folders and b"[remote " in fs.read_bytes(f"{self._git_folders[1]}/config"):
            return False  # a clone, perhaps into the emptied folder
        if birth := _line(vault, "birth"):
            return birth == folder_birth.of(self._root)
        # Release 0.2 recorded none. A folder that is younger than the vault is not its project.
        return not token and folder_birth.time_of(self._root) <= os.path.getmtime(vault)

    def _place(self) -> str:
        if not self._git_folders:
            return _by_path(self._root)
        own, common = self._git_folders
        name = _line(own, ID_FILE)
        return os.path.join(common, "onward", name) if name.isalnum() else ""

    def _earlier(self) -> str:
        """The vault that it had before `git init`, or under another name."""
        if os.path.isdir(own := _by_path(self._root)) and self._is_own(own):
            return own
        if not (token := _line(self._root, TOKEN)):
            return ""
        vaults = (
            os.path.join(os.path.dirname(own), id) for id in fs.names_in(os.path.dirname(own))
        )
        # While the old place has the token too, this is a copy of that project.
        fitting = (v for v in vaults if _line(v, "token") == token != _line(tree_of(v), TOKEN))
        return next(fitting, "")


def tree_of(vault: str) -> str:
    """Where the work tree of a vault is, or was."""
    return _line(vault, "root")


def _by_path(root: str) -> str:
    return os.path.join(fs.user_folder("data"), "vaults", derived_id(root))


def _move(vault: str, path: str) -> None:
    """It may cross disks, so it has its new name only once it is whole."""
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
    raw = fs.read_bytes(os.path.join(folder, name), 5000)
    return raw.decode("utf-8", "replace").partition("\n")[0]


def _write(folder: str, name: str, line: str) -> None:
    fs.replace_file(os.path.join(folder, name), fs.encode(line), mode=0o600, flush=False)
