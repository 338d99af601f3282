"""The headers of finished tasks, kept in one file so that a thousand of them need no reading."""

import json
from contextlib import suppress
from typing import NamedTuple

from onward.base import fs
from onward.errors import OnwardError
from onward.model import Header

MANY = 30  # finished tasks; fewer are as quickly read


class StampedHeader(NamedTuple):
    stamp: str  # of the file that it was read from
    header: Header


def read(path: str) -> dict[str, StampedHeader]:
    """Return the headers by their tasks' names; none if the cache is missing or damaged."""
    headers = {}
    try:
        for row in json.loads(fs.read_bytes(path)):
            stamp, *fields = map(str, row)
            header = Header(*fields)
            headers[header.name] = StampedHeader(stamp, header)
    except (ValueError, TypeError, RecursionError):
        return {}
    return headers


def write(path: str, headers: dict[str, StampedHeader]) -> None:
    """Save those of finished tasks, if they are many and the folder can be written."""
    rows = [[stamp, *header] for stamp, header in headers.values() if header.finished]
    if len(rows) >= MANY:
        with suppress(OnwardError):
            fs.replace_file(path, json.dumps(rows).encode(), flush=False)
