"""The headers of finished tasks, kept in one file so that a thousand of them need no reading."""

import json
from contextlib import suppress

from onward.base import fs
from onward.errors import OnwardError
from onward.model import Header

LEAST = 30  # finished tasks; fewer are as quickly read

Stamped = dict[str, tuple[str, Header]]  # by name, with the stamp of the file that it was read from


def read(path: str) -> Stamped:
    with suppress(OSError, ValueError, TypeError, RecursionError), open(path, "rb") as file:
        rows = [list(map(str, row)) for row in json.load(file)]
        return {header.name: (stamp, header) for stamp, *rest in rows for header in [Header(*rest)]}
    return {}


def write(path: str, headers: Stamped) -> None:
    rows = [[stamp, *header] for stamp, header in headers.values() if header.finished]
    if len(rows) >= LEAST:
        with suppress(OnwardError):
            fs.replace_file(path, json.dumps(rows).encode(), flush=False)
