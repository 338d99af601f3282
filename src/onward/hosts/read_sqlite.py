"""Read a host's SQLite database, which may be in use or left by a crash."""

import json
from contextlib import closing, suppress
from typing import Any

from onward.base import fs
from onward.model import Json

MARK = b"SQLite format 3\0"


def is_database(path: str) -> bool:
    return fs.read_bytes(path, len(MARK)) == MARK


def query(database: str, sql: str, *values: object) -> list[Any]:
    """Return the rows of a query, without writing to the database. Any failure is an OSError."""
    import sqlite3  # only here, since most of Copilot's conversations have no database

    name = database.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    try:
        with closing(sqlite3.connect(f"file:{name}?mode=ro", uri=True, timeout=2)) as connection:
            return connection.execute(sql, values).fetchall()
    except sqlite3.Error as error:
        raise OSError(f"{database}: {error}") from error


def tables(database: str) -> set[str]:
    return {name for (name,) in query(database, "SELECT name FROM sqlite_master")}


def parsed(value: Any) -> Json:
    """Return the JSON object in a column. A damaged one is empty, so that others are still read."""
    with suppress(ValueError, TypeError, RecursionError):
        value = json.loads(value)
    return value if isinstance(value, dict) else {}
