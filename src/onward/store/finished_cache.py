"""The headers of finished tasks, kept in one file so that a thousand of them need no reading."""

import json
from contextlib import suppress

from onward.base import fs
from onward.errors import OnwardError
from onward.model import Header

MANY = 30  # finished tasks; fewer are as quickly read


Stamped = dict[str, tuple[str, Header]]  # by name, with the stamp of the file that it was read from


def read(path: str) -> Stamped:
    """Return the saved headers; none if the cache is missing or damaged."""
    headers = {}
    try:
        for row in json.loads(fs.read_bytes(path)):
            stamp, *fields = map(str, row)
            header = Header(*fields)
            headers[header.name] = stamp, header
    except (ValueError, TypeError, RecursionError):
        return {}
    return headers


def write(path: str, headers: Stamped) -> None:
    """Save those of finished tasks, if they are many and the folder can be written."""
    rows = [[stamp, *header] for stamp, header in headers.values() if header.finished]
    if len(rows) >= MANY:
        with suppress(OnwardError):
            fs.replace_file(path, json.dumps(rows).encode(), flush=False)
