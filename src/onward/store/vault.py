"""The vault: what survives `git clean -fdx`, `reset --hard` and `worktree remove`.

It is never required. Where it cannot be written, as in a sandbox, a spare in `.onward/local`
stands in, until a command or hook outside the sandbox catches up. The caller holds the lock.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from onward.base import dates, fs
from onward.errors import OnwardError
from onward.model import derived_id, new_id
from onward.repo import locate
from onward.store.journal import Journal, Version
from onward.store.state import IN_PROJECT

ID_FILE = "onward-id"  # in the work tree's own git folder, so that it goes when the tree does
VERSIONED = ("task.md", "memory.md", "experiments.md", "profile.md", "config.toml")


class Vault:
    def __init__(self, root: str, fixed: str = "") -> None:
        self.root, self._fixed = root, fixed  # `fixed` is its folder, if its work tree has gone
        self.notes = os.path.join(root, locate.NOTES_FOLDER)
        self.spare = os.path.join(self.notes, "local", "vault")

    @cached_property
    def _git_folders(self) -> tuple[str, str] | None:
        return locate.git_folders(self.root)

    def folder(self, *, create: bool = False) -> str:
        """Empty if it has not been made yet."""
        if self._fixed:
            return self._fixed
        if not self._git_folders:
            path = os.path.join(fs.user_folder("data"), "vaults", derived_id(self.root))
        else:
            own, common = self._git_folders
            id = _first_line(os.path.join(own, ID_FILE))
            if not id.isalnum() and create:
                fs.replace_file(os.path.join(own, ID_FILE), (id := new_id()).encode())
            path = os.path.join(common, "onward", id) if id.isalnum() else ""
        if create and _first_line(os.path.join(path, "root")) != self.root:
            os.makedirs(path, mode=0o700, exist_ok=True)
            fs.replace_file(os.path.join(path, "root"), fs.encode(self.root), flush=False)
        return path if os.path.isdir(path) else ""

    @cached_property
    def writable(self) -> str:
        """The vault if it can be written, else the spare."""
        with suppress(OSError, OnwardError):
            if os.access(path := self.folder(create=True), os.W_OK):
                return path
        return self.spare if os.path.realpath(self.spare) == self.spare else ""

    def readable(self) -> list[str]:
        """The spare, whose content is the newer, and then the vault."""
        is_plain = os.path.isdir(self.spare) and not fs.has_links(self.spare, self.root)
        return [*([self.spare] if is_plain else []), *filter(None, [self.folder()])]

    def versions(self, name: str) -> Iterator[Version]:
        """The newest first."""
        text = None
        for folder in self.readable():
            for at, version in enumerate(Journal(folder).versions(name)):
                if at or version.text != text:  # the spare begins where the vault ends
                    yield version
                text = version.text

    def keep(self, name: str, why: str, back: int = 0) -> None:
        """Bring the copy of one file under `.onward` up to date."""
        path = os.path.join(self.notes, name)
        with suppress(OSError, OnwardError):
            if not self.writable or os.path.realpath(path) != path:
                return
            self._absorb_spare()
            journal = Journal(self.writable)
            copy = os.path.join(journal.copies, name)
            if os.path.basename(name) in VERSIONED:
                text = fs.read_text(path) if os.path.exists(path) else ""
                journal.record(name, Version(dates.now(), why if text else "Deleted", text, back))
            elif os.path.isfile(path) and self.writable != self.spare:
                _mirror(path, copy, grows=name.endswith("timeline.md"))
            else:
                os.unlink(copy)

    def catch_up(self) -> None:
        """Keep whatever was edited by hand, written in a sandbox or deleted since the last time."""
        if not os.path.isdir(self.notes) or not self.writable:
            return
        copies = Journal(self.writable).copies
        local = (f"local/{kind}" for kind, state in IN_PROJECT.items() if state.is_in_vault)
        tops = [
            f"{top}/{name}"
            for top in ("tasks", *local)
            for name in fs.files_under(os.path.join(self.notes, top))
        ]
        for name in sorted({*tops, *VERSIONED, *fs.files_under(copies)}):
            if _stamp(os.path.join(self.notes, name)) != _stamp(copy := os.path.join(copies, name)):
                self.keep(name, "Changed outside Onward")
                with suppress(OSError):  # so that the next look needs no reading
                    info = os.stat(os.path.join(self.notes, name))
                    os.utime(copy, ns=(info.st_atime_ns, info.st_mtime_ns))

    def is_wiped(self) -> bool:
        """Only if all of `.onward` has gone: one missing task is a deletion."""
        if os.path.lexists(self.notes) or not (folder := self.folder()):
            return False
        return any(
            name.endswith(("task.md", "memory.md"))
            for name in fs.files_under(Journal(folder).copies)
        )

    def bring_back(self) -> None:
        import shutil

        # Whole or not at all, since half of it would pass for deletions.
        draft = f"{self.notes}.{new_id()}.tmp"
        with fs.writing(self.notes):
            try:
                fs.replace_file(os.path.join(draft, ".gitignore"), b"*\n")
                shutil.copytree(Journal(self.folder()).copies, draft, dirs_exist_ok=True)
                os.rename(draft, self.notes)
            finally:
                shutil.rmtree(draft, ignore_errors=True)

    def forget_id(self) -> None:
        if self._git_folders:
            with suppress(OSError):
                os.unlink(os.path.join(self._git_folders[0], ID_FILE))
                os.rmdir(os.path.join(self._git_folders[1], "onward"))

    def of_removed_trees(self) -> list[str]:
        """Each holds a `.onward` of its own."""
        if not self._git_folders:
            return []
        common, own = self._git_folders[1], self.folder()
        home, linked = os.path.join(common, "onward"), os.path.join(common, "worktrees")
        vaults = [path for id in fs.names_in(home) if (path := os.path.join(home, id)) != own]
        folders = [common, *(os.path.join(linked, name) for name in fs.names_in(linked))]
        live = {_first_line(os.path.join(folder, ID_FILE)) for folder in folders} if vaults else ()
        return [
            v
            for v in sorted(vaults)
            if os.path.basename(v) not in live or not os.path.isdir(tree_of(v))
        ]

    def _absorb_spare(self) -> None:
        if self.writable == self.spare or self.spare not in self.readable():
            return
        import shutil

        spare, journal = Journal(self.spare), Journal(self.writable)
        for name in spare.names():
            for version in reversed(list(spare.versions(name))):
                journal.record(name, version)
        for kind in ("objects", "snapshots"):
            if os.path.isdir(source := os.path.join(self.spare, kind)):
                shutil.copytree(source, os.path.join(self.writable, kind), dirs_exist_ok=True)
        shutil.rmtree(self.spare)


def tree_of(vault: str) -> str:
    """Where the work tree of a vault is, or was."""
    return _first_line(os.path.join(vault, "root"))


def _first_line(path: str) -> str:
    return fs.read_bytes(path, 5000).decode("utf-8", "replace").partition("\n")[0]


def _stamp(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        info = os.stat(path)
        return info.st_size, info.st_mtime_ns
    return None


def _mirror(path: str, copy: str, *, grows: bool) -> None:
    """A file that only grows is copied from where the copy ends, if the two still agree there."""
    with open(path, "rb") as source:
        if grows and os.path.exists(copy):
            with open(copy, "r+b") as target:
                source.seek(target.seek(max(os.path.getsize(copy) - 200, 0)))
                if source.read(200) == target.read():
                    target.write(source.read())
                    return
        source.seek(0)
        fs.replace_file(copy, source.read(), mode=0o600, flush=False)
