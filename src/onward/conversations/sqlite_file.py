"""An SQLite database that always answers: from its file if it can, and else from memory."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TypeVar

from onward.errors import OnwardError

WAIT_SECONDS, BRIEF_WAIT_SECONDS = 2, 0.5
DAMAGED = ".damaged"
_CANNOT_WRITE = ("SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR")
_IS_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
Value = TypeVar("Value")


class Unwritable(OnwardError):
    """The file is busy or read-only."""


class Database:
    """With an empty `path` it is in memory from the start. `report` hears of damage."""

    def __init__(
        self,
        path: str,
        prepare: Callable[[sqlite3.Connection], None],
        report: Callable[[str], object],
    ) -> None:
        self.path, self._prepare, self._report = path, prepare, report
        self.is_on_disk = bool(path)
        self.is_urgent = True  # false for work that can wait for a later hook
        self._connection: sqlite3.Connection | None = None

    @property
    def is_unmade(self) -> bool:
        """Return whether there is nothing in it to read, so that a reader need not create it."""
        return not self._connection and not os.path.exists(self.path)

    def use(self, work: Callable[[sqlite3.Connection], Value]) -> Value:
        """Run `work`, which must be safe to run twice, and must not call this again.

        Where the file cannot be written, as in a sandbox, this and all later work is done on a copy
        in memory. A damaged file is set aside, since it may hold the only copy of some talk.
        """
        try:
            return work(self._connect())
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            if not self.is_on_disk or not name.startswith(_CANNOT_WRITE + _IS_DAMAGED):
                raise OnwardError(f"the record of conversations failed ({error})") from error
        self.close()
        if name.startswith(_IS_DAMAGED):
            self._set_aside()
        elif self.is_urgent:
            self._copy_to_memory()
        else:
            raise Unwritable(f"{self.path} is busy or read-only")
        return self.use(work)

    def use_with(self, work: Callable[..., Value], *arguments: object) -> Value:
        """Do as `use`, and give `work` these arguments after the connection."""
        return self.use(lambda connection: work(connection, *arguments))

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _connect(self) -> sqlite3.Connection:
        if not self._connection:
            if self.is_on_disk and not os.path.exists(self.path):
                with suppress(OSError):  # which connecting then reports
                    os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
                    os.close(os.open(self.path, os.O_CREAT, 0o600))
            wait = WAIT_SECONDS if self.is_urgent else BRIEF_WAIT_SECONDS
            self._connection = _open(self.path if self.is_on_disk else ":memory:", wait)
            self._prepare(self._connection)
        return self._connection

    def _set_aside(self) -> None:
        try:
            os.replace(self.path, self.path + DAMAGED)
        except OSError:
            self.is_on_disk = False
        else:
            self._report(f"The record was damaged and is begun anew. See {self.path}{DAMAGED}")

    def _copy_to_memory(self) -> None:
        self.is_on_disk, copy = False, _open(":memory:")
        with suppress(sqlite3.Error), closing(_open(self.path, WAIT_SECONDS)) as file:
            # Without a lock of its own, a backup waits for ever for a writer.
            file.execute("begin")
            file.execute("select 1 from sqlite_master").fetchall()
            file.backup(copy)
            self._prepare(copy)
            self._connection = copy


def _open(place: str, wait: float = BRIEF_WAIT_SECONDS) -> sqlite3.Connection:
    connection = sqlite3.connect(place, timeout=wait, isolation_level=None)
    # What is deleted is also overwritten, so that nothing forgotten stays in a free page.
    connection.execute("pragma secure_delete = 1")
    return connection


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Take the write lock, and commit all or nothing."""
    connection.execute("begin immediate")
    with connection:
        yield
