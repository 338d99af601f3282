"""Which task each conversation has taken up, and when, in any work tree of the project."""

import os
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from onward.base import dates, fs
from onward.errors import OnwardError
from onward.hosts.table import TERMINAL
from onward.model import list_from_json, to_json
from onward.repo import locate
from onward.store.local_state import Local, strings
from onward.store.notes_folder import Store
from onward.store.project_data import ProjectData

MOST = 500


class Take(NamedTuple):
    """A conversation took up a task; with no task, it put one down."""

    date: str = ""
    task: str = ""
    adopted: bool = False  # with everything that the conversation had done before
    branch: str = ""  # on which it was chosen by name, although that may be another task's
    is_inherited: bool = False  # from the original of a fork or a copy; never stored


class Takes:
    """A take is written in its work tree, which is all that a sandbox allows.

    Where there are several trees, the user's data folder gets a copy, which outlives the tree.
    All plain terminals are one conversation, and so theirs stay in each tree.
    """

    def __init__(self, store: Store) -> None:
        self._store, self._local = store, Local(store)

    def of(self, conversation: str) -> list[Take]:
        """Return its takes, the oldest first."""
        files = [self._local.read("conversations", conversation)]
        if conversation != TERMINAL:
            name = f"{fs.safe_name(conversation)}.json"
            paths = [os.path.join(folder, name) for folder, names in self._others if name in names]
            files += map(fs.read_json, [self._data.path("takes", name), *paths])
        every = (take for file in files for take in list_from_json(Take, file.get("takes")))
        return sorted(dict.fromkeys(every), key=lambda take: take.date)

    @cached_property
    def _data(self) -> ProjectData:
        return ProjectData(self._store.root)

    @cached_property
    def _others(self) -> list[tuple[str, set[str]]]:
        """Return the folder of takes of each other work tree, with the names of its files."""
        folders = []
        for root in self._store.other_roots:
            with suppress(OnwardError):  # a link, which a command in that tree reports
                folders.append(Store(root).path("local", "conversations"))
        return [(folder, set(fs.names_in(folder))) for folder in folders]

    def current(self, conversation: str) -> str:
        """Return the id of the task that it took up last, unless it has put that down."""
        takes = self.of(conversation)
        return takes[-1].task if takes else ""

    def add(self, conversation: str, task: str, *, adopted: bool = False, branch: str = "") -> None:
        """Note that a conversation works on a task from now on. The caller holds the lock."""
        takes = self.of(conversation)[-MOST:]
        last = takes[-1] if takes else Take()
        if last.task == task and not branch:
            return
        takes.append(Take(dates.after(last.date), task, adopted, branch))
        data = {"takes": list(map(to_json, takes))}
        self._local.write("conversations", conversation, data)
        if conversation != TERMINAL and locate.shared_folder(self._store.root):
            with suppress(OnwardError):  # in a sandbox
                self._data.create()
                fs.write_json(self._data.path("takes", f"{fs.safe_name(conversation)}.json"), data)
        if task:
            self.add_takers(task, [conversation])

    def takers(self, task: str) -> list[str]:
        """Return the conversations that have taken up a task of this tree, the latest last."""
        return strings(self._local.read("takers", task).get("conversations"))

    def holders(self, task: str) -> list[str]:
        """Return those of them that are still on it."""
        return [key for key in self.takers(task) if self.current(key) == task]

    def add_takers(self, task: str, conversations: list[str]) -> None:
        earlier = [key for key in self.takers(task) if key not in conversations]
        self._local.write("takers", task, {"conversations": [*earlier[-MOST:], *conversations]})
