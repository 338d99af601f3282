"""Read a transcript into the record, a slice at a time, from where the last reading stopped."""

import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from onward.base import dates
from onward.base.redact import Scrub
from onward.conversations import tables
from onward.conversations.tables import TurnRows
from onward.conversations.turn_builder import BuilderState, TurnBuilder
from onward.conversations.turns import Conversation
from onward.hosts import events, reading, table
from onward.hosts.events import Event
from onward.hosts.messages import ODD_RECORD, malformed
from onward.hosts.readers.transcript_format import Source, TranscriptFormat
from onward.model import Json

SLICE_BYTES = 8 * 2**20  # read under one lock and saved at once; a kill loses no more
RECORDS_TO_RECOGNISE = 200
MOST_BASES = 50
_ID_OR_NUMBER = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{0,9}"


class Bookmark(NamedTuple):
    """How far a transcript has been read, and what it takes to go on from there."""

    offset: int = 0
    checksum: int = 0  # of the first and last bytes read, to notice a file that was rewritten
    builder: BuilderState = BuilderState()
    reader: str = "{}"  # the attributes of the host's reader, as JSON


def read_slice(
    source: Source, rows: TurnRows, about: Conversation, bookmark: Bookmark, scrub: Scrub
) -> tuple[Conversation, Bookmark, bool]:
    """Add the next slice to `rows`. Return where things stand, and whether more is to be read.

    Only a plain file of lines is read in slices. Any other transcript is read whole each time.
    """
    path, info = source.path, os.stat(source.path)
    form = table.transcript_format(about.key.partition(":")[0])
    stream = _EventStream(form, bookmark, dates.stamp(info.st_mtime))
    if form.export and reading.starts_with(path, reading.SQLITE_MARK):
        happened = stream.of_records([(form.export(path, source.id), 0)])
    elif form.assemble:
        happened = stream.of_records((record, 0) for record in form.assemble(path))
    else:
        happened = stream.of_file(path)

    # Where a conversation began comes first. Its plan belongs to the turn that it has reached.
    beside = list(form.beside(path)) if form.beside else []
    builder = TurnBuilder(rows, about, bookmark.builder, scrub, form.is_dated)
    builder.take(event for event in beside if isinstance(event, events.Place))
    builder.take(happened)
    if not stream.has_more:
        builder.take(event for event in beside if not isinstance(event, events.Place))
    about, state = builder.finish()
    about = about._replace(oversized=about.oversized + stream.oversized)
    if not stream.offset or reading.starts_with(path, reading.ZSTD_MARK):
        return about, Bookmark(), False
    reader = _saved_reader(vars(stream.reader), scrub)
    bookmark = Bookmark(stream.offset, _checksum(path, stream.offset), state, reader)
    return about, bookmark, stream.has_more


def unread(host: str, source: Source) -> Conversation:
    """Return what is known of a conversation before its first record is read."""
    key = f"{host}:{os.path.basename(source.path).partition('.')[0]}"
    return Conversation(key, source.path, source.cwd)


def can_go_on(path: str, bookmark: Bookmark) -> bool:
    """Return whether the file still begins with what was read of it."""
    return bookmark.offset > 0 and _checksum(path, bookmark.offset) == bookmark.checksum


def _saved_reader(attributes: Json, scrub: Scrub) -> str:
    is_plain = re.compile(_ID_OR_NUMBER).fullmatch  # most of them are, and redaction is slow
    return json.dumps(tables.scrubbed(attributes, lambda t: t if is_plain(t) else scrub(t)))


def identify(path: str) -> str | None:
    """Return the host that wrote this file, going by its content."""
    if reading.starts_with(path, reading.SQLITE_MARK):
        return next((host for host, form in table.readers() if form.owns and form.owns(path)), None)
    for record in _first_records(path):
        for host, reader in table.readers():
            if reader.recognises(record):
                return host
    return None


def starting_folder(path: str) -> str:
    """Return where the conversation began, reading as little of the file as will tell."""
    with suppress(ValueError), open(path, "rb", buffering=0) as file:
        # Most transcripts are of other projects, so their first record is not even parsed.
        first = file.read(2000).partition(b"\n")[0]
        if b'"session' in first and (found := re.search(rb'"cwd": ?("(?:[^"\\]|\\.)+")', first)):
            return str(json.loads(found[1]))
    for record in _first_records(path):
        with suppress(*ODD_RECORD):
            about = record.get("payload") or record.get("data", {}).get("context") or record
            if cwd := about.get("cwd"):
                return str(cwd)
            if cwd := about["content"][0]["text"].partition("<cwd>")[2].partition("</cwd>")[0]:
                return str(cwd)
    return ""


class _EventStream:
    """A transcript's events, each with its time."""

    def __init__(self, form: TranscriptFormat, bookmark: Bookmark, now: str) -> None:
        self._form, self._now = form, now  # for records that carry no time
        self.reader, self.offset = form.reader(), bookmark.offset
        vars(self.reader).update(json.loads(bookmark.reader))
        self.oversized, self.has_more = 0, False

    def of_file(self, path: str) -> Iterator[Event]:
        if not self.offset:
            yield from self._history(path, MOST_BASES)
        with reading.opened(path) as file:
            file.seek(start := self.offset)
            records = reading.records(file, self.reader.is_idle)
            if reading.starts_with(path, reading.ZSTD_MARK):
                yield from self.of_records(records)
            else:
                yield from self.of_records(_up_to(records, SLICE_BYTES))
                self.has_more = self.offset - start >= SLICE_BYTES

    def _history(self, path: str, depth: int) -> Iterator[Event]:
        """Yield what came before the file's own first record, where that lies in another file."""
        base = None
        if self._form.base and depth and (first := next(_first_records(path), None)):
            with suppress(*ODD_RECORD):
                base = self._form.base(path, first)
        if not base:
            return
        earlier, end, is_undo = base
        yield from self._history(earlier, depth - 1)
        with reading.opened(earlier) as file:
            records = reading.records(file)
            yield from self.of_records(_up_to(records, end))
            if is_undo:  # read on, so that the turns that were taken back keep their numbers
                yield events.Mark(mark := f"before {os.path.basename(path)}")
                yield from self.of_records(records)
                yield events.Rollback(mark)
        self.reader, self.offset = self._form.reader(), 0

    def of_records(self, records: Iterable[tuple[Json | None, int]]) -> Iterator[Event]:
        read, now = self.reader.events, self._now
        for record, length in records:
            self.offset += length
            if record is None:
                self.oversized += length > reading.MAX_LINE_BYTES
                continue
            if isinstance(moment := record.get("timestamp"), str):
                now = moment
            try:
                for event in read(record):
                    event.date = event.date or now
                    yield event
            except ODD_RECORD:
                yield malformed(record)


def _up_to(
    records: Iterator[tuple[Json | None, int]], end: int
) -> Iterator[tuple[Json | None, int]]:
    """Yield records until they add up to `end` bytes."""
    while end > 0 and (record := next(records, None)):
        end -= record[1]
        yield record


def _first_records(path: str) -> Iterator[Json]:
    with reading.opened(path) as file:
        found = islice(reading.records(file), RECORDS_TO_RECOGNISE)
        yield from (record for record, _ in found if record is not None)


def _checksum(path: str, offset: int) -> int:
    with open(path, "rb") as file:
        start = file.read(min(offset, 512))
        file.seek(max(offset - 512, 0))
        return zlib.crc32(start + file.read(min(offset, 512)))
