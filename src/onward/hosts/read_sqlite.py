"""Read a host's SQLite database, which may be in use or left by a crash."""

from contextlib import closing
from typing import Any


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
