"""The records of a transcript's file: JSON lines, perhaps compressed, or one JSON document."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, cast

from onward.base import fs
from onward.errors import OnwardError
from onward.model import Json

MAX_LINE_BYTES = 12 * 2**20
MAX_DOCUMENT_BYTES = 64 * 2**20
LONG_LINE, HEAD = 1_000, 200  # bytes
ZSTD_MARK = b"\x28\xb5\x2f\xfd"
SQLITE_MARK = b"SQLite format 3\0"


def starts_with(path: str, mark: bytes) -> bool:
    return fs.read_bytes(path, len(mark)) == mark


@contextmanager
def opened(path: str) -> Iterator[IO[bytes]]:
    with open(path, "rb", buffering=2**16) as file:
        if not starts_with(path, ZSTD_MARK):
            yield file
            return
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        try:
            with zstd.open(file) as plain:
                yield cast(IO[bytes], plain)
        except (zstd.ZstdError, EOFError) as error:
            raise OnwardError(f"skipped {path}: its compression is damaged") from error


def records(
    file: IO[bytes], is_idle: Callable[[bytes], bool] | None = None
) -> Iterator[tuple[Json | None, int]]:
    """Each line's record, if it is one, and its length. A torn last line is left for later.

    A long line is not even parsed if `is_idle` says so of its start.
    """
    decode = json.JSONDecoder().raw_decode
    is_first = file.tell() == 0
    while line := file.readline(MAX_LINE_BYTES + 1):
        if is_first and line[:100].decode("utf-8-sig", "replace").strip() == "{":
            line += file.read(MAX_DOCUMENT_BYTES)
        elif (length := len(line)) > MAX_LINE_BYTES:
            while line and not line.endswith(b"\n"):
                length += len(line := file.readline(2**20))
            yield None, length
            continue
        elif is_idle and length > LONG_LINE and line[-1:] == b"\n" and is_idle(line[:HEAD]):
            yield None, length
            continue
        text, is_first = line.decode("utf-8-sig" if is_first else "utf-8", "replace"), False
        try:
            record = decode(text.lstrip())[0]
        except (ValueError, RecursionError):
            if not line.endswith(b"\n"):
                return
            record = None
        yield record if isinstance(record, dict) else None, len(line)
