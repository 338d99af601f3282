"""List the transcripts that may be a project's, in every place where a host keeps them."""

import os
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from onward.base.places import from_host
from onward.base.redact import printable
from onward.conversations import transcript_reader
from onward.errors import OnwardError
from onward.hosts import read_sqlite, table
from onward.hosts.readers.transcript_format import Source
from onward.repo import locate
from onward.store import known_places

EVERYWHERE = ""  # as a root


class Listed(NamedTuple):
    """A conversation's transcript, as it is now."""

    host: str
    source: Source
    modified: float
    size: int  # 0 in a database
    cwd: str = ""  # where it began, once that has been looked up
    root: str = ""  # the work tree that holds that folder, if it is of the project
    parent: str = ""  # the key of the conversation, if this is the file of one of its subagents
    is_gone: bool = False  # only the record has it

    @property
    def key(self) -> str:
        return printable(f"{self.host}:{self.source.id}")

    @property
    def stamp(self) -> str:
        return f"{self.size} {self.modified}"

    def read_cwd(self) -> str:
        """Return where it began, or nothing if that cannot be read."""
        with suppress(OSError, OnwardError):
            cwd = self.source.cwd or transcript_reader.starting_folder(self.source.path)
            return printable(from_host(cwd))
        return ""


def listed(
    roots: Sequence[str],
    keys: Collection[str],
    report: Callable[[str], object],
    only: str = "",
    but: Container[str] = (),
) -> list[Listed]:
    """Return the transcripts that may have begun under these roots, and those with these keys.

    The latest comes first. `only` names one host, and `but` holds paths that are passed over.
    """
    found: list[Listed] = []
    for host in table.with_transcripts():
        if only not in ("", host):
            continue
        ids = {key.partition(":")[2] for key in keys if key.startswith(f"{host}:")}
        ids = {id for id in ids if os.path.basename(id) == id}
        for place in places(host):
            try:
                sources = table.transcript_format(host).find(place, roots, ids)
                found += measured(host, [s for s in sources if s.path not in but or s.id in ids])
            except OSError as error:
                report(f"Skipped the transcripts of {table.title(host)}: {error}")
    # Cursor keeps a conversation twice, and its database tells more than its file.
    in_database = {one.key for one in found if not one.size}
    found = [one for one in found if not one.size or one.key not in in_database]
    return sorted(found, key=lambda transcript: transcript.modified, reverse=True)


def places(host: str) -> list[str]:
    """Return the folders and databases in which the host has transcripts here, in any account."""
    every = (*table.transcript_places(host), *known_places.transcript_places(host))
    return list(dict.fromkeys(map(os.path.realpath, filter(os.path.exists, every))))


def measured(host: str, sources: Iterable[Source]) -> Iterator[Listed]:
    """Yield those that exist and are not empty."""
    for source in (source._replace(cwd=from_host(source.cwd)) for source in sources):
        with suppress(OSError):
            if source.modified:
                yield Listed(host, source, source.modified, 0)
            elif (info := os.stat(source.path)).st_size:
                yield Listed(host, source, info.st_mtime, info.st_size)


def look_up(host: str, source: Source) -> Listed | None:
    """Return a transcript that was seen before, or None if it is no longer there."""
    sources: Iterable[Source] = [source]
    if read_sqlite.is_database(source.path):
        in_database = table.transcript_format(host).find(source.path, [], [source.id])
        sources = [found for found in in_database if found.id == source.id]
    return next(measured(host, sources), None)


def with_subagent_files(conversation: Listed) -> Iterator[Listed]:
    """Yield a conversation's transcript, and then the files that its subagents have beside it."""
    yield conversation
    helpers = table.transcript_format(conversation.host).helpers
    if conversation.is_gone or not helpers:
        return
    id = conversation.source.id
    sources = [Source(p, f"{id}/{os.path.basename(p)}") for p in helpers(conversation.source.path)]
    for file in measured(conversation.host, sources):
        yield file._replace(root=conversation.root, parent=conversation.key)


def remember(host: str, path: str) -> None:
    """Note where a host keeps transcripts. Only its hooks have its variables, and this path."""
    if host not in table.with_transcripts():
        return
    usual = table.transcript_places(host)
    names = set(map(os.path.basename, usual))
    above = [folder for folder in locate.upwards(path) if os.path.basename(folder) in names]
    known_places.add_transcript_places(host, [*usual, *filter(os.path.isabs, above[:1])])
