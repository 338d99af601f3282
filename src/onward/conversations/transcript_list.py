"""List the transcripts that may be a project's, in every place where a host keeps them."""

import os
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from onward.base.redact import printable
from onward.conversations import transcript_reader
from onward.errors import OnwardError
from onward.hosts import table
from onward.hosts.spec import Source
from onward.repo import locate
from onward.store import transcript_folders

EVERYWHERE = ""  # as a root


class Listed(NamedTuple):
    host: str
    source: Source
    modified: float
    size: int  # 0 in a database

    @property
    def key(self) -> str:
        return f"{self.host}:{self.source.id}"

    def folder(self) -> str:
        """Where it began; empty if that cannot be read."""
        with suppress(OSError, OnwardError):
            return printable(self.source.cwd or transcript_reader.starting_folder(self.source.path))
        return ""


def listed(
    roots: Sequence[str],
    keys: Collection[str],
    report: Callable[[str], object],
    only: str = "",
    but: Container[str] = (),
) -> list[Listed]:
    """The latest first, `but` for some paths. Those with these keys are there in any case."""
    found: list[Listed] = []
    for host in table.with_transcripts():
        ids = {key.partition(":")[2] for key in keys if key.startswith(f"{host}:")}
        ids = {id for id in ids if os.path.basename(id) == id}
        places = (
            (*table.transcript_places(host), *transcript_folders.places(host))
            if only in ("", host)
            else ()
        )
        for place in dict.fromkeys(map(os.path.realpath, filter(os.path.exists, places))):
            form = table.transcript_format(host)
            try:
                found += _measured(
                    host,
                    [s for s in form.find(place, roots, ids) if s.path not in but or s.id in ids],
                )
            except OSError as error:
                report(f"Skipped the transcripts of {table.title(host)}: {error}")
    return sorted(found, key=lambda each: each.modified, reverse=True)


def _measured(host: str, sources: list[Source]) -> Iterator[Listed]:
    for source in sources:
        with suppress(OSError):
            if source.modified:
                yield Listed(host, source, source.modified, 0)
            elif (info := os.stat(source.path)).st_size:
                yield Listed(host, source, info.st_mtime, info.st_size)


def remember(host: str, path: str) -> None:
    """From a hook, which has the host's variables and may have the path of a transcript."""
    if host in table.with_transcripts():
        places = table.transcript_places(host)
        names = set(map(os.path.basename, places))
        above = (each for each in locate.upwards(path) if os.path.basename(each) in names)
        transcript_folders.remember(host, [*places, *filter(os.path.isabs, [next(above, "")])])
