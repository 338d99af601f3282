"""The vault: what survives `git clean -fdx`, `reset --hard` and `worktree remove`.

It is never required. Where it cannot be written, as in a sandbox, a spare in `.onward/local`
stands in, until a command or hook outside the sandbox catches up. The caller holds the lock.
"""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from onward.base import dates, fs
from onward.errors import OnwardError
from onward.repo import locate
from onward.vault import detect_damage
from onward.vault.location import VaultLocation
from onward.vault.version_journal import Journal, Version

VERSIONED = ("task.md", "memory.md", "experiments.md", "profile.md", "config.toml")
OUTSIDE = "Changed outside Onward"
COMMITS = "commits"  # the folder of `kept_commits`
# The folders under `.onward/local` that come back after `git clean`.
KEPT_LOCAL = "observed dropped conversations takers files forgotten synced seals".split()


class Vault:
    """The copies and versions of one work tree's notes. Files are named by paths in `.onward`."""

    def __init__(self, root: str, fixed: str = "") -> None:
        """Open the vault of this work tree, or the one at `fixed` if its work tree has gone."""
        self.root, self.identity = root, VaultLocation(root, fixed)
        self.notes = os.path.join(root, locate.NOTES_FOLDER)
        self.spare = os.path.join(self.notes, "local", "vault")
        self.notices: list[str] = []  # of what it has repaired, or could not keep
        self._changes: dict[bool, str] = {}  # the ids in use, by whether the change is from outside

    @cached_property
    def writable(self) -> str:
        """Return the vault's folder if it can be written, else the spare's, else nothing."""
        with suppress(OSError, OnwardError):
            if os.access(path := self.identity.claim(), os.W_OK):
                return path
        return self.spare if fs.is_direct(self.spare) else ""

    def readable(self) -> list[str]:
        """List the folders that exist: the spare, whose content is the newer, then the vault."""
        folders = []
        if os.path.isdir(self.spare) and not fs.has_links(self.spare, self.root):
            folders.append(self.spare)
        if vault := self.identity.folder():
            folders.append(vault)
        return folders

    def names(self) -> set[str]:
        """Return the files that have versions."""
        return {name for folder in self.readable() for name in Journal(folder).names()}

    def versions(self, name: str) -> Iterator[Version]:
        """Yield a file's versions, the newest first."""
        previous_text = None
        for folder in self.readable():
            for index, version in enumerate(Journal(folder).versions(name)):
                if index > 0 or version.text != previous_text:  # the spare begins where this ends
                    yield version
                previous_text = version.text

    def begin_change(self) -> None:
        """Count all that is kept from now on as one change, which `undo` takes back whole."""
        self._changes = {}

    def keep(self, name: str, why: str, back: int = 0) -> None:
        """Bring the copy of one file under `.onward` up to date, as Onward itself has left it."""
        path = os.path.join(self.notes, name)
        try:
            if not self.writable or not fs.is_direct(path):
                return
            self._absorb_spare()
            journal, is_there = Journal(self.writable), os.path.isfile(path)
            copy, base = os.path.join(journal.copies, name), os.path.basename(name)
            # A timeline only grows, so it has no versions, except to come back with its task.
            if base in VERSIONED or (base == "timeline.md" and (back or not is_there)):
                raw = fs.read_bytes(path, fs.MAX_NOTES_BYTES)
                self.record(name, raw.decode(fs.encoding(raw), "replace"), why, back)
            elif is_there and self.writable != self.spare:
                _mirror(path, copy, grows=base == "timeline.md")
            elif os.path.exists(copy):
                os.unlink(copy)
            if is_there and os.path.exists(copy):  # so that the next look needs no reading
                info = os.stat(path)
                os.utime(copy, ns=(info.st_atime_ns, info.st_mtime_ns))
        except (OSError, OnwardError) as error:
            if why != OUTSIDE and self.writable != self.spare:
                self.notices.append(f"the vault has no copy of this change to {name}: {error}")

    def record(self, name: str, text: str, why: str, back: int = 0) -> None:
        """Add a version with this text, unless it is the latest. An empty text is a deletion."""
        journal = Journal(self.writable)
        if journal.latest(name) != text:
            change = self._change_id(is_outside=why == OUTSIDE)
            reason = why if text else "Deleted"
            journal.record(name, Version(dates.now(), reason, text, back, change))

    def review(self, name: str) -> None:
        """Keep what someone else has made of a file, or else repair it."""
        if how := self._damage(name):
            path, aside = os.path.join(self.notes, name), ""
            left = fs.read_bytes(path).rstrip(detect_damage.FILLING)
            if not fs.read_bytes(self._copy(name)).startswith(left):
                fs.replace_file(f"{path}.damaged", left)
                aside = f". What was left of it is in {os.path.basename(name)}.damaged"
            self._put_back(name)
            self.notices.append(f".onward/{name} {how}, and is back from the vault{aside}")
        else:
            self.keep(name, OUTSIDE)

    def review_changed(self, names: Iterable[str]) -> None:
        for name in names:
            if not fs.is_alike(os.path.join(self.notes, name), self._copy(name)):
                self.review(name)

    def catch_up(self, finished: Collection[str] = ()) -> None:
        """Review whatever was edited by hand, written in a sandbox or deleted since last time.

        The folder of a task in `finished` is passed over if the vault has its task.md.
        """
        self.repair(())
        if not os.path.isdir(self.notes) or not self.writable:
            return
        copies = Journal(self.writable).copies
        unchanged = {
            task
            for task in finished
            if fs.is_alike(f"{self.notes}/tasks/{task}/task.md", f"{copies}/tasks/{task}/task.md")
        }
        names = {*VERSIONED, *fs.files_under(copies, {f"tasks/{task}" for task in unchanged})}
        names.update(f"tasks/{file}" for file in fs.files_under(f"{self.notes}/tasks", unchanged))
        for folder in (f"local/{kind}" for kind in KEPT_LOCAL):
            names.update(f"{folder}/{file}" for file in fs.files_under(f"{self.notes}/{folder}"))
        self.review_changed(sorted(name for name in names if not fs.is_draft(name)))

    def clear_drafts(self, finished: Iterable[str]) -> None:
        """Delete what killed writers left in the notes and the vault, except in these tasks."""
        tops = ("tasks", ".onward/tasks", "history/tasks")
        passed_over = {f"{top}/{task}" for task in finished for top in tops}
        for folder in filter(fs.is_direct, (self.notes, self.identity.folder())):
            fs.clear_drafts(folder, fs.files_under(folder, passed_over))

    def take_out(self, folder: str) -> dict[str, str]:
        """Delete the copies and versions of all files under a folder, such as "local/said".

        Return the latest text of each, by its path under `.onward`. A vault that cannot be
        written, as in a sandbox, keeps its copies.
        """
        texts: dict[str, str] = {}
        for journal in map(Journal, self.readable()):
            for file in fs.files_under(os.path.join(journal.copies, folder)):
                if not fs.is_draft(name := f"{folder}/{file}"):
                    texts.setdefault(name, journal.latest(name))
            journal.delete_folder(folder)
        return texts

    def is_wiped(self) -> bool:
        """Tell whether all of `.onward` has gone, or a part that nobody would remove on purpose."""
        folder = self.identity.folder()
        if not folder or not fs.is_direct(self.notes):
            return False
        return detect_damage.is_half_removed(self.notes, Journal(folder).copies)

    def needs_repair(self, names: Iterable[str]) -> bool:
        return self.is_wiped() or any(map(self._damage, names))

    def repair(self, names: Iterable[str]) -> None:
        """Put back the folder if it was wiped, and any of these files that is damaged."""
        if self.is_wiped():
            self._put_back_folder()
        for name in filter(self._damage, names):
            self.review(name)

    def _put_back_folder(self) -> None:
        how = "partly deleted" if os.path.exists(self.notes) else "deleted"
        kept = fs.files_under(Journal(self.identity.folder()).copies)
        missing = [name for name in kept if not os.path.lexists(f"{self.notes}/{name}")]
        ignore = os.path.join(self.notes, ".gitignore")
        with suppress(FileNotFoundError):
            os.unlink(ignore)  # until it is back, a kill still leaves the folder half removed
        for name in missing:
            self._put_back(name)
        fs.replace_file(ignore, b"*\n")
        if missing:
            self.notices.append(
                f".onward was {how}, and is back from the vault. `onward purge` removes it for good"
            )

    def _copy(self, name: str) -> str:
        """Return the path of the file's newest copy; empty if it has none."""
        copies = (os.path.join(Journal(folder).copies, name) for folder in self.readable())
        return next(filter(os.path.isfile, copies), "")

    def _damage(self, name: str) -> str:
        path = os.path.join(self.notes, name)
        how = detect_damage.of_file(path, self._copy(name))
        return how if how and fs.is_direct(path) else ""

    def _put_back(self, name: str) -> None:
        if fs.is_direct(path := os.path.join(self.notes, name)):
            mode = 0o600 if name.startswith("local/") else 0o666
            fs.replace_file(path, fs.read_bytes(self._copy(name)), mode=mode)

    def _change_id(self, *, is_outside: bool) -> str:
        """Return the id of the current change: a moment after the last, whatever the clock says."""
        if is_outside not in self._changes:
            paths = (os.path.join(folder, "last-change") for folder in self.readable())
            earlier = [fs.read_bytes(path, 30).decode("ascii", "ignore") for path in paths]
            change = dates.after(max(earlier, default=""))
            self._changes[is_outside] = change
            fs.replace_file(f"{self.writable}/last-change", change.encode(), flush=False)
        return self._changes[is_outside]

    def _absorb_spare(self) -> None:
        """Move what was kept in a sandbox into the vault, if that can be written now."""
        if self.writable == self.spare or self.spare not in self.readable():
            return
        import shutil

        spare, journal = Journal(self.spare), Journal(self.writable)
        for name in spare.names():
            for version in reversed(list(spare.versions(name))):
                journal.record(name, version)
        for kind in ("objects", "snapshots", COMMITS):
            if os.path.isdir(source := os.path.join(self.spare, kind)):
                shutil.copytree(source, os.path.join(self.writable, kind), dirs_exist_ok=True)
        shutil.rmtree(self.spare)


def _mirror(path: str, copy: str, *, grows: bool) -> None:
    """Copy a file. Of one that only grows, append the rest if the copy's end still agrees."""
    with open(path, "rb") as source:
        if grows and os.path.exists(copy):
            with open(copy, "r+b") as target:
                source.seek(target.seek(max(os.path.getsize(copy) - 200, 0)))
                if source.read(200) == target.read():
                    target.write(source.read())
                    return
        source.seek(0)
        fs.replace_file(copy, source.read(), mode=0o600, flush=False)
