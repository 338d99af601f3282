"""Read the records of a transcript's file: JSON lines, perhaps compressed, or one document."""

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
LONG_LINE_BYTES = 1_000  # from which it pays to ask whether a line need be parsed
LINE_START_BYTES = 200
ZSTD_MARK = b"\x28\xb5\x2f\xfd"


@contextmanager
def opened(path: str) -> Iterator[IO[bytes]]:
    """Open a transcript, and decompress it if it is compressed."""
    with open(path, "rb", buffering=2**16) as file:
        if fs.read_bytes(path, len(ZSTD_MARK)) != ZSTD_MARK:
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


def whole_file(path: str) -> Iterator[Json]:
    """Yield every record of a file, in which one may hold a whole conversation."""
    with opened(path) as file:
        for record, length in records(file, longest=MAX_DOCUMENT_BYTES):
            if length > MAX_DOCUMENT_BYTES:
                raise OnwardError(f"{path} has a record over {MAX_DOCUMENT_BYTES >> 20} MB")
            if record is not None:
                yield record


def records(
    file: IO[bytes], is_idle: Callable[[bytes], bool] | None = None, longest: int = MAX_LINE_BYTES
) -> Iterator[tuple[Json | None, int]]:
    """Yield each line's record, or None, with its length. A torn last line is left for later.

    A long line is not even parsed if `is_idle` says so of its start.
    """
    decode = json.JSONDecoder().raw_decode
    is_first = file.tell() == 0
    while line := file.readline(longest + 1):
        length, is_whole = len(line), line.endswith(b"\n")
        if is_first and _opens_document(line):
            line += file.read(MAX_DOCUMENT_BYTES)
        elif length > longest:
            if not is_whole:
                length += _skip_rest_of_line(file)
            yield None, length
            continue
        elif is_idle and length > LONG_LINE_BYTES and is_whole and is_idle(line[:LINE_START_BYTES]):
            yield None, length
            continue
        text = line.decode("utf-8-sig" if is_first else "utf-8", "replace")
        is_first = False
        try:
            record = decode(text.lstrip())[0]
        except (ValueError, RecursionError):
            if not line.endswith(b"\n") and len(line) <= MAX_DOCUMENT_BYTES:
                return
            record = None
        yield (record if isinstance(record, dict) else None), len(line)


def _opens_document(line: bytes) -> bool:
    return line[:100].decode("utf-8-sig", "replace").strip() == "{"


def _skip_rest_of_line(file: IO[bytes]) -> int:
    """Read to the end of the line, a piece at a time, and return how many bytes that was."""
    skipped = 0
    while piece := file.readline(2**20):
        skipped += len(piece)
        if piece.endswith(b"\n"):
            break
    return skipped
