"""Read a transcript from where the last reading stopped."""

import json
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from onward.base import dates
from onward.base.redact import Scrub
from onward.conversations import turn_builder
from onward.conversations.turn_builder import Progress
from onward.conversations.turns import Conversation
from onward.hosts import events, reading, table
from onward.hosts.events import Event
from onward.hosts.messages import ODD_RECORD, malformed
from onward.hosts.spec import Source, TranscriptFormat
from onward.model import Json, from_json, to_json

RECORDS_TO_RECOGNISE = 200
MOST_BASES = 50


class Reading(NamedTuple):
    """A transcript up to `offset`."""

    progress: Progress
    offset: int
    checksum: int  # of the first and last bytes read, to notice a file that was rewritten
    memo: Json  # the attributes of the host's reader


def to_cache(read: Reading) -> Json:
    return read._asdict() | {"progress": to_json(read.progress)}


def from_cache(data: Json) -> Reading | None:
    with suppress(*ODD_RECORD):
        progress = from_json(Progress, data["progress"])
        return Reading(progress, max(int(data["offset"]), 0), data["checksum"], dict(data["memo"]))
    return None


def identify(path: str) -> str | None:
    """The host that wrote this file, going by its content."""
    if reading.starts_with(path, reading.SQLITE_MARK):
        return next((host for host, form in table.readers() if form.owns and form.owns(path)), None)
    for record in _first_records(path):
        for host, reader in table.readers():
            if reader.recognises(record):
                return host
    return None


def starting_folder(path: str) -> str:
    """Where the conversation began, from as little of the file as will tell."""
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


def read(
    source: Source,
    host: str,
    form: TranscriptFormat,
    scrub: Scrub,
    earlier: Reading | None = None,
    builder: Callable[[Progress], turn_builder.Builder] = turn_builder.Builder,
) -> Reading:
    """Read what was added since `earlier`, which is returned itself if nothing was."""
    path, info = source.path, os.stat(source.path)
    if earlier and (form.assemble or _checksum(path, earlier.offset) != earlier.checksum):
        earlier = None
    if earlier and earlier.offset == info.st_size:
        return earlier
    is_compressed = reading.starts_with(path, reading.ZSTD_MARK)
    if not earlier or is_compressed:
        key = f"{host}:{os.path.basename(path).partition('.')[0]}"
        earlier = Reading(Progress(Conversation(key, path, source.cwd), cwd=source.cwd), 0, 0, {})
    stream = _Stream(form, earlier, dates.stamp(info.st_mtime))
    if form.export and reading.starts_with(path, reading.SQLITE_MARK):
        happened = stream.of_records([(form.export(path, source.id), 0)])
    elif form.assemble:
        happened = stream.of_records((record, 0) for record in form.assemble(path))
    else:
        happened = stream.of_file(path)
    # Where a conversation began comes first. Its plan belongs to the turn that it has reached.
    beside = list(form.beside(path)) if form.beside else []
    places = [event for event in beside if isinstance(event, events.Place)]
    happened = chain(places, happened, (event for event in beside if event not in places))
    (building := builder(earlier.progress)).take(happened)
    progress = building.result(scrub, form.is_dated)
    conversation = progress.conversation
    conversation = conversation._replace(oversized=conversation.oversized + stream.oversized)
    offset = info.st_size if is_compressed else stream.offset
    memo = _scrubbed(vars(stream.reader), scrub)
    return Reading(
        progress._replace(conversation=conversation), offset, _checksum(path, offset), memo
    )


class _Stream:
    """A transcript's events, each with its time."""

    def __init__(self, form: TranscriptFormat, earlier: Reading, now: str) -> None:
        self._form, self._now = form, now  # for records that carry no time
        self.reader, self.offset, self.oversized = form.reader(), earlier.offset, 0
        fresh = vars(self.reader)
        fresh.update({k: v for k, v in earlier.memo.items() if type(v) is type(fresh.get(k))})

    def of_file(self, path: str) -> Iterator[Event]:
        if not self.offset:
            yield from self._history(path, MOST_BASES)
        with reading.opened(path) as file:
            file.seek(self.offset)
            yield from self.of_records(reading.records(file, self.reader.is_idle))

    def _history(self, path: str, depth: int) -> Iterator[Event]:
        """What came before the file's own first record, where that lies in another file."""
        base = None
        for first in islice(_first_records(path), 1) if self._form.base and depth else ():
            with suppress(*ODD_RECORD):
                base = self._form.base and self._form.base(path, first)
        if not base:
            return
        earlier, end, is_undo = base
        yield from self._history(earlier, depth - 1)
        with reading.opened(earlier) as file:
            records = reading.records(file)
            yield from self.of_records(_until(records, end))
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


def _until(
    records: Iterator[tuple[Json | None, int]], end: int
) -> Iterator[tuple[Json | None, int]]:
    while end > 0 and (record := next(records, None)):
        end -= record[1]
        yield record


def _scrubbed(value: Any, scrub: Scrub) -> Any:
    if isinstance(value, dict):
        return {key: _scrubbed(each, scrub) for key, each in value.items()}
    if isinstance(value, list):
        return [_scrubbed(each, scrub) for each in value]
    return scrub(value) if isinstance(value, str) else value


def _first_records(path: str) -> Iterator[Json]:
    with reading.opened(path) as file:
        found = islice(reading.records(file), RECORDS_TO_RECOGNISE)
        yield from (record for record, _ in found if record is not None)


def _checksum(path: str, offset: int) -> int:
    with open(path, "rb") as file:
        start = file.read(min(offset, 512))
        file.seek(max(offset - 512, 0))
        return zlib.crc32(start + file.read(min(offset, 512)))
