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
from onward.conversations import record_schema
from onward.conversations.record_schema import TurnRows
from onward.conversations.turn_builder import BuilderState, TurnBuilder
from onward.conversations.turn_types import Conversation
from onward.hosts import events, read_jsonl, read_sqlite, table
from onward.hosts.events import Event
from onward.hosts.message_text import ODD_RECORD, malformed
from onward.hosts.readers.transcript_format import Source, TranscriptFormat
from onward.model import Json

SLICE_BYTES = 8 * 2**20  # read under one lock and saved at once; a kill loses no more
RECORDS_TO_RECOGNISE = 200
MOST_BASES = 50


class Passage(NamedTuple):
    """A stretch of a file. Codex keeps the history of a fork or an undo in the earlier file."""

    path: str = ""
    start: int = 0
    end: int = 2**62
    is_taken_back: bool = False  # it is read all the same, so that later turns keep their numbers


class Bookmark(NamedTuple):
    """How far a transcript has been read, and what it takes to go on from there."""

    history: tuple[Passage, ...] = ()  # what comes before the transcript's own first record
    passages_read: int = 0
    offset: int = 0  # in the next of those, or else in the transcript
    checksum: int = 0  # of the transcript's first and last bytes read
    builder: BuilderState = BuilderState()
    reader: Json = {}  # noqa: RUF012  # the attributes of the host's reader
    follows_lost_file: bool = False  # the first turns were in a file that has gone

    def fits(self, path: str) -> bool:
        """Return whether reading can go on from here, which it cannot in a rewritten file."""
        if unread := self.history[self.passages_read :]:
            return all(os.path.exists(passage.path) for passage in unread)
        has_begun = self.offset > 0 or self.passages_read > 0
        return has_begun and _checksum(path, self.offset) == self.checksum


def read_slice(
    source: Source, rows: TurnRows, about: Conversation, bookmark: Bookmark, scrub: Scrub
) -> tuple[Conversation, Bookmark, bool]:
    """Add the next slice to `rows`. Return where things stand, and whether more is to be read."""
    path, info = source.path, os.stat(source.path)
    form = table.transcript_format(about.key.partition(":")[0])
    stream = _EventStream(form, bookmark, dates.stamp(info.st_mtime))
    whole = form.read_whole(source) if form.read_whole else None
    written = dates.stamp(source.modified or info.st_mtime)
    happened = stream.of_file(path) if whole is None else _all_dated(whole, written)

    # Where a conversation began comes first. Its plan belongs to the turn that it has reached.
    beside = list(form.beside(path)) if form.beside else []
    builder = TurnBuilder(rows, about, bookmark.builder, scrub, form.is_dated)
    builder.take(event for event in beside if isinstance(event, events.Place))
    builder.take(happened)
    if not stream.has_more:
        builder.take(event for event in beside if not isinstance(event, events.Place))
    about, state = builder.finish()
    bookmark = bookmark._replace(
        history=stream.history,
        passages_read=stream.passages_read,
        offset=stream.offset,
        checksum=_checksum(path, stream.offset),
        builder=state,
        reader=record_schema.scrubbed(vars(stream.reader), scrub),
    )
    return about._replace(oversized=about.oversized + stream.oversized), bookmark, stream.has_more


def _all_dated(happened: Iterable[Event], written: str) -> Iterator[Event]:
    """Give the transcript's own time to the events that have none, and end at an unknown shape."""
    try:
        yield from events.at(written, happened)
    except ODD_RECORD:
        yield malformed(None)


def unread(host: str, source: Source) -> Conversation:
    """Return what is known of a conversation before its first record is read."""
    key = f"{host}:{os.path.basename(source.path).partition('.')[0]}"
    return Conversation(key, source.path, source.cwd)


def identify(path: str) -> str | None:
    """Return the host that wrote this file, going by its content."""
    if read_sqlite.is_database(path):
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
    """The events of one slice of a transcript, each with its time."""

    def __init__(self, form: TranscriptFormat, bookmark: Bookmark, now: str) -> None:
        self._form, self._now = form, now  # for records that carry no time
        self.history, self.passages_read = bookmark.history, bookmark.passages_read
        self.reader, self.offset = form.reader(), bookmark.offset
        fresh = vars(self.reader)  # a later release's reader may have other attributes
        fresh.update({k: v for k, v in bookmark.reader.items() if type(v) is type(fresh.get(k))})
        self.oversized, self.has_more = 0, False

    def of_file(self, path: str) -> Iterator[Event]:
        if not (self.offset or self.history):
            self.history = _history(self._form, path, MOST_BASES)
        passage, *later = *self.history[self.passages_read :], Passage(path)
        mark = f"before {os.path.basename(passage.path)}"
        if passage.is_taken_back and self.offset == passage.start:
            yield events.Mark(mark)
        stop = min(self.offset + SLICE_BYTES, passage.end)
        with read_jsonl.opened(passage.path) as file:
            file.seek(self.offset)
            records = read_jsonl.records(file, self.reader.is_idle)
            yield from self._of_records(_up_to(records, stop - self.offset))
        is_at_end = not stop <= self.offset < passage.end
        self.has_more = bool(later) or not is_at_end
        if later and is_at_end:
            if passage.is_taken_back:
                yield events.Rollback(mark)
            if later[0].path != passage.path:
                self.reader = self._form.reader()
            self.passages_read, self.offset = self.passages_read + 1, later[0].start

    def _of_records(self, records: Iterable[tuple[Json | None, int]]) -> Iterator[Event]:
        read, now = self.reader.events, self._now
        for record, length in records:
            self.offset += length
            if record is None:
                self.oversized += length > read_jsonl.MAX_LINE_BYTES
                continue
            if isinstance(moment := record.get("timestamp"), str):
                now = moment
            try:
                for event in read(record):
                    event.date = event.date or now
                    yield event
            except ODD_RECORD:
                yield malformed(record)


def _history(form: TranscriptFormat, path: str, depth: int) -> tuple[Passage, ...]:
    """Return the passages of other files that come before this file's first record."""
    base = None
    if form.base and depth and (first := next(_first_records(path), None)):
        with suppress(*ODD_RECORD):
            base = form.base(path, first)
    if not base:
        return ()
    earlier, end, is_undo = base
    passages = (*_history(form, earlier, depth - 1), Passage(earlier, 0, end))
    return (*passages, Passage(earlier, end, is_taken_back=True)) if is_undo else passages


def _up_to(
    records: Iterator[tuple[Json | None, int]], end: int
) -> Iterator[tuple[Json | None, int]]:
    """Yield records until they add up to `end` bytes."""
    while end > 0 and (record := next(records, None)):
        end -= record[1]
        yield record


def _first_records(path: str) -> Iterator[Json]:
    with read_jsonl.opened(path) as file:
        found = islice(read_jsonl.records(file), RECORDS_TO_RECOGNISE)
        yield from (record for record, _ in found if record is not None)


def _checksum(path: str, offset: int) -> int:
    with open(path, "rb") as file:
        start = file.read(min(offset, 512))
        file.seek(max(offset - 512, 0))
        return zlib.crc32(start + file.read(min(offset, 512)))
