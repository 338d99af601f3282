"""Tell the notes that came with the repository from those that were written here.

Whoever can commit to a repository can write `Source: user` into its `.onward` folder.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from onward.base import fs
from onward.base.redact import Scrub
from onward.errors import OnwardError
from onward.model import REPOSITORY, Entry
from onward.notefiles import markdown
from onward.notefiles.task_file import NotesFile
from onward.repo import git, history, locate
from onward.vault.notes_backup import OUTSIDE, Vault

KNOWN = "committed-entries"  # a file in the vault, with an id on each line


class Committed:
    def __init__(self, vault: Vault, scrub: Scrub) -> None:
        self._vault, self._scrub = vault, scrub

    @cached_property
    def _tracked(self) -> set[str]:
        """Ask git for its files in `.onward`, in any case: a disk may take `.Onward` for that."""
        root = self._vault.root
        if not locate.has_git(root):
            return set()
        return set(git.fields(root, "ls-files", "-z", "--", f":(icase){locate.NOTES_FOLDER}") or ())

    def path_of(self, file: str) -> str:
        """Return git's name for this file under `.onward`; empty if git does not track it."""
        wanted = f"{locate.NOTES_FOLDER}/{file}".lower()
        return next((path for path in self._tracked if path.lower() == wanted), "")

    def labelled(self, file: str, entries: Iterable[Entry]) -> list[Entry]:
        """Give the source REPOSITORY to entries that git has or had, unless written here."""
        entries = list(entries)
        path = self.path_of(file) if entries else ""
        if path and (ids := self._in_git(file, path, entries)):
            self._known.update(ids)
            if folder := self._vault.identity.folder():
                with suppress(OnwardError):
                    fs.replace_file(f"{folder}/{KNOWN}", fs.encode("\n".join(sorted(self._known))))
        return [
            entry._replace(source=REPOSITORY, heard="") if entry.id in self._known else entry
            for entry in entries
        ]

    def _in_git(self, file: str, path: str, entries: list[Entry]) -> set[str]:
        """Return the ids of committed entries that are not yet known, nor were written here."""
        ids = {entry.id for entry in entries}
        with suppress(OnwardError, UnicodeDecodeError):  # if it cannot be read, all are doubted
            if content := history.content(self._vault.root, f":{path}"):
                committed = NotesFile(content.decode("utf-8-sig"), "", path, self._scrub).task
                ids &= {entry.id for entry in committed.entries}
        ids -= self._known
        return ids - self._written_here(file, [entry for entry in entries if entry.id in ids])

    @cached_property
    def _known(self) -> set[str]:
        """Read the ids seen in git before. The vault brings notes back that a checkout removed."""
        folder = self._vault.identity.folder()
        return set(fs.read_bytes(f"{folder}/{KNOWN}").decode().split() if folder else ())

    def _written_here(self, file: str, entries: list[Entry]) -> set[str]:
        """Return the ids of those whose words first appear in a version that a command made."""
        if not entries:
            return set()
        words = {entry.id: markdown.escape(entry.text) for entry in entries}
        first_seen: dict[str, str] = {}
        for version in self._vault.versions(file):
            for id, lines in words.items():
                if id in version.text and all(line in version.text for line in lines):
                    first_seen[id] = version.why
                elif id in first_seen and all(line in version.text for line in lines):
                    first_seen[id] = OUTSIDE  # it was typed without an id, and given one later
        return {id for id, why in first_seen.items() if why != OUTSIDE}
