"""What each host's reader provides, and the way of finding transcripts that several share."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from onward.base import fs, places
from onward.hosts.events import Event
from onward.model import Json

SLUG_LENGTH = 150  # Claude Code cuts long slugs and adds a hash


class Source(NamedTuple):
    """A transcript that may be one of this project's."""

    path: str
    id: str
    cwd: str = ""  # if it is known without reading the transcript
    modified: float = 0  # given only for a conversation in a database, or in many files


class Reader:
    """Turns the records of one transcript into events, in their order.

    Its attributes are stored between readings, so they are small, plain JSON, and hold no secret
    that redaction would not find.
    """

    def events(self, record: Json) -> Iterable[Event]:
        raise NotImplementedError

    def is_idle(self, start: bytes) -> bool:
        """Tell whether a line with this start can say nothing new, and so need not be parsed."""
        return False


class TranscriptFormat(NamedTuple):
    """How one host's transcripts are found and read."""

    usual_places: Sequence[str]  # for the manual
    # Lists the transcripts in one place that may lie under these roots, or that have these ids.
    find: Callable[[str, Sequence[str], Collection[str]], Iterable[Source]]
    recognises: Callable[[Json], bool]  # whether only this host writes such a record
    reader: type[Reader] = Reader  # for a file that grows, of which only the new lines are read
    # All that has happened in any other transcript: a database, a document, or many files.
    read_whole: Callable[[Source], Iterable[Event] | None] | None = None
    helpers: Callable[[str], list[str]] | None = None  # the files of a conversation's subagents
    beside: Callable[[str], Iterable[Event]] | None = None  # what the files beside a transcript say
    # From a path and its first record to the file that holds the history before it, how many of
    # that file's bytes count, and whether the rest was taken back.
    base: Callable[[str, Json], tuple[str, int, bool] | None] | None = None
    owns: Callable[[str], bool] | None = None  # whether a database is this host's
    is_dated: bool = True  # whether all its transcripts tell the time of a prompt


def find_by_slug(
    projects: str, roots: Sequence[str], ids: Collection[str], below: str = ""
) -> Iterator[Source]:
    """Find the files `<slug>/<below>/<id>.jsonl`, where a slug is the name of a working folder."""
    may_be_ours = may_lie_under(roots)
    missing, elsewhere = set(ids), []
    for slug in fs.names_in(projects):
        folder = os.path.join(projects, slug, below)
        if not may_be_ours(slug):
            elsewhere.append(folder)
            continue
        for name in fs.names_in(folder):
            if name.endswith(".jsonl"):
                id = name.removesuffix(".jsonl")
                missing.discard(id)
                yield Source(os.path.join(folder, name), id)
    for id in missing:
        paths = (os.path.join(folder, f"{id}.jsonl") for folder in elsewhere)
        yield from (Source(path, id) for path in paths if os.path.isfile(path))


def may_lie_under(roots: Sequence[str]) -> Callable[[str], bool]:
    """Return a quick test of a folder or its slug, which passes any spelling of one under a root.

    It passes some others too. `fs.relative` decides later.
    """
    wanted = tuple(_letters(root)[:SLUG_LENGTH] for root in roots)

    @cache
    def may_be_ours(folder: str) -> bool:
        spellings = [path := places.from_host(folder)]
        # An editor names a folder by the link through which it was opened. A server may be slow.
        if os.path.isabs(path) and not path.startswith(("//", "\\\\")) and os.path.exists(path):
            spellings.append(os.path.realpath(path))
        return any(_letters(spelling).startswith(wanted) for spelling in spellings)

    return may_be_ours


def _letters(path: str) -> str:
    """Return what a path shares with its slug, whichever signs became dashes."""
    return "".join(filter(str.isalnum, path.encode("ascii", "ignore").decode())).lower()
