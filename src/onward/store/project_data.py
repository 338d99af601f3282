"""A project's folder in the user's data folder, for all that holds prompts or a run's output."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from onward.base import fs
from onward.errors import OnwardError
from onward.model import Said, derived_id, list_from_json, to_json
from onward.repo import locate
from onward.vault.location import VaultLocation

RECORD = "record.sqlite"


class ProjectData:
    """All work trees of a repository share it."""

    def __init__(self, root: str) -> None:
        self._root = locate.main_tree(root)

    @cached_property
    def folder(self) -> str:
        """Return the folder, which follows the project through a rename."""
        own = os.path.join(_home(), derived_id(self._root))
        if os.path.isdir(own):
            return own
        for root in self._former_roots():
            if os.path.isdir(former := os.path.join(_home(), derived_id(root))):
                try:
                    os.rename(former, own)
                except OSError:  # in a sandbox
                    return former
                self._write_root(own)
                break
        return own

    def _former_roots(self) -> list[str]:
        return VaultLocation(self._root).former_roots()

    def path(self, *parts: str) -> str:
        return os.path.join(self.folder, *parts)

    @property
    def pages(self) -> str:
        """Return the folder in which `report` writes its pages."""
        return self.path("pages")

    def delete_pages(self) -> None:
        for name in fs.names_in(self.pages):
            with fs.writing(self.pages):
                os.unlink(os.path.join(self.pages, name))

    def create(self) -> None:
        """Make the folder if that is allowed. Its users do without it where it is not."""
        if not os.path.exists(self.path("root")):
            self._write_root(self.folder)

    def _write_root(self, folder: str) -> None:
        with suppress(OSError, OnwardError):
            os.makedirs(folder, mode=0o700, exist_ok=True)
            fs.replace_file(f"{folder}/root", os.fsencode(self._root), mode=0o600, flush=False)

    @staticmethod
    def roots() -> list[str]:
        """Return every project that has such a folder."""
        names = (fs.read_bytes(f"{_home()}/{name}/root") for name in fs.names_in(_home()))
        return [os.fsdecode(name) for name in names if name]

    def said(self, task: str) -> list[Said]:
        """Return the user's words that were kept for a task, in case their transcript goes."""
        return parse_said(fs.read_json(self._said_path(task)))

    def set_said(self, task: str, said: Iterable[Said]) -> None:
        records = list(map(to_json, said))
        path = self._said_path(task)
        if not records:
            if os.path.exists(path):
                with fs.writing(path):
                    os.unlink(path)
        elif records != fs.read_json(path).get("said"):
            self.create()
            fs.write_json(path, {"said": records}, flush=True)

    def tasks_with_words(self) -> list[str]:
        names = fs.names_in(self.path("said"))
        return [name.removesuffix(".json") for name in names if name.endswith(".json")]

    def _said_path(self, task: str) -> str:
        return self.path("said", f"{fs.safe_name(task)}.json")

    def traces(self) -> dict[str, str]:
        """Return the traces of forgotten texts, which here outlive the work tree of `forget`."""
        return fs.read_json(self.path("forgotten.json"))

    def add_traces(self, traces: Mapping[str, str]) -> None:
        self.create()
        fs.write_json(self.path("forgotten.json"), self.traces() | dict(traces), flush=True)

    def old_indexes(self) -> list[str]:
        """Return the folders in which release 0.2 kept its index of the conversations."""
        home = os.path.join(fs.user_folder("cache"), "conversations")
        if not (names := fs.names_in(home)):
            return []
        own = map(derived_id, [self._root, *self._former_roots()])
        return [os.path.join(home, name) for name in own if name in names]

    def delete_record(self) -> None:
        """Delete the database, with its journal and any damaged one that was set aside."""
        for name in fs.names_in(self.folder):
            if name.startswith(RECORD):
                with suppress(OSError):
                    os.unlink(self.path(name))
        for folder in self.old_indexes():
            import shutil

            shutil.rmtree(folder, ignore_errors=True)


def parse_said(data: Mapping[str, object]) -> list[Said]:
    """Return the words in a file of kept words; none if it is damaged."""
    return list_from_json(Said, data.get("said"))


def is_forgotten(conversation: str) -> bool:
    return os.path.exists(_forgotten_mark(conversation))


def mark_forgotten(conversation: str) -> None:
    """Keep every record from taking the conversation in again."""
    fs.replace_file(_forgotten_mark(conversation), b"", mode=0o600)


def _forgotten_mark(conversation: str) -> str:
    return os.path.join(fs.user_folder("data"), "forgotten", derived_id(conversation))


def _home() -> str:
    return os.path.join(fs.user_folder("data"), "records")
