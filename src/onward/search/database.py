"""A cache in SQLite that always answers: mended if it is damaged, in memory if it must be."""

import os
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TypeVar

from onward.errors import OnwardError

MEMORY = ":memory:"
NOT_DAMAGE = ("SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_FULL")
WAIT_SECONDS = 3

Value = TypeVar("Value")


def using(path: str, schema: str, work: Callable[[sqlite3.Connection], Value]) -> Value:
    def attempt(place: str, start: str = MEMORY) -> Value:
        with closing(sqlite3.connect(place, timeout=WAIT_SECONDS)) as database:
            if start != MEMORY:
                with closing(sqlite3.connect(start, timeout=WAIT_SECONDS)) as kept:
                    kept.executescript("begin; select 1 from sqlite_master")  # or it waits for ever
                    kept.backup(database)
            database.executescript(f"pragma trusted_schema = 0; pragma secure_delete = 1; {schema}")
            return work(database)

    for _ in range(2 * (path != MEMORY)):
        try:
            with suppress(OSError):
                os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
            return attempt(path)
        except (sqlite3.Error, ValueError, TypeError, zlib.error) as error:
            if getattr(error, "sqlite_errorname", "").startswith(NOT_DAMAGE):
                with suppress(sqlite3.Error, ValueError, TypeError, zlib.error):
                    return attempt(MEMORY, path)  # what a sandbox can read is still a head start
                break
            with suppress(OSError):
                os.unlink(path)
    try:
        return attempt(MEMORY)
    except sqlite3.Error as error:
        raise OnwardError(f"the search failed ({error}): Python's SQLite must have FTS5") from None
