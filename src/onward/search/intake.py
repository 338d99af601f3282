"""Read transcripts and pack their talk for the index, on several cores if there is much of it."""

import json
import os
import re
import sys
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from onward.base import fs
from onward.base.redact import Scrub
from onward.conversations import talk, transcript_reader
from onward.conversations.talk import Exchange
from onward.conversations.transcript_list import Listed
from onward.errors import OnwardError
from onward.search import terms

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

MUCH = 8 * 2**20  # bytes of transcripts
MOST_WORKERS = 4
# A brief that was pasted or repeated: its title, its five lines and its sections.
_BRIEF = (
    r"(?m)^(?:# .*\n)?\W{0,6}Goal\W*:.*\n+\W{0,6}Now\W*:.*\n+\W{0,6}Next\W*:.*\n+"
    r"\W{0,6}Check\W*:.*\n+\W{0,6}Tree\W*:.*(?:\n+## .*(?:\n- .*)+)*"
)

Lines = list[tuple[str, str]]


class Job(NamedTuple):
    listed: Listed
    earlier: bytes  # the last reading, if any
    scrub: Scrub


class Packed(NamedTuple):
    date: str
    lines: bytes
    words: str


class Taken(NamedTuple):
    turns: dict[int, Packed]
    edits: list[tuple[int, str, str]]  # turn, path, date
    standing: list[int]
    kept: int
    parent: str
    reading: bytes


def taken(
    stale: Sequence[Listed], job: Callable[[Listed], Job]
) -> Iterator[tuple[Job, Taken | str]]:
    """Each with what was read, or why it could not be."""
    is_much = sum(each.size for each in stale) > MUCH
    listed: Iterable[Listed] = stale
    if is_much and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        # Without a thread of its own, which a fork would not survive.
        listed = track(
            stale, "Indexing conversations", auto_refresh=False, console=Console(stderr=True)
        )
    jobs = map(job, listed)
    can_fork = hasattr(os, "fork") and threading.active_count() == 1
    if is_much and can_fork and len(stale) > 1:
        with suppress(OSError):  # a sandbox may allow no more processes
            yield from _in_parallel(jobs)
    yield from ((each, _take(each)) for each in jobs)


def _in_parallel(jobs: Iterator[Job]) -> Iterator[tuple[Job, Taken | str]]:
    """Each worker has a pipe of its own, whose end shows its death. A pool's shared one does not.

    The job of a worker that dies is done here; so is what is left, if all have died.
    """
    from multiprocessing.connection import wait

    idle: list[Connection] = []
    busy: dict[Connection, Job] = {}
    try:
        for _ in range(min(os.cpu_count() or 1, MOST_WORKERS)):
            idle.append(_start_worker(idle))
        while True:
            while idle and (job := next(jobs, None)):
                busy[pipe := idle.pop()] = job
                with suppress(OSError):
                    pipe.send(job)
            if not busy:
                return
            ready = wait(busy)
            for pipe in [each for each in busy if each in ready]:
                job = busy.pop(pipe)
                try:
                    result = pipe.recv()
                    idle.append(pipe)
                except (EOFError, OSError):
                    result = _take(job)
                yield job, result
    finally:
        for pipe in (*idle, *busy):
            pipe.close()


def _start_worker(others: Sequence["Connection"]) -> "Connection":
    from multiprocessing import get_context

    context = get_context("fork")
    ours, theirs = context.Pipe()
    context.Process(target=_work, args=(theirs, [ours, *others]), daemon=True).start()
    theirs.close()
    return ours


def _work(pipe: "Connection", inherited: Sequence["Connection"]) -> None:
    """Until the pipe is closed. After any failure, the parent does the job and reports on it."""
    for each in inherited:
        each.close()
    with suppress(Exception, KeyboardInterrupt):
        while True:
            pipe.send(_take(pipe.recv()))


def _take(job: Job) -> Taken | str:
    # A database changes in place, so what was read of it cannot be built on.
    saved = job.earlier and job.listed.size and json.loads(zlib.decompress(job.earlier))
    try:
        read = talk.read(
            job.listed, job.scrub, transcript_reader.from_cache(saved) if saved else None
        )
    except (OSError, OnwardError) as error:
        return str(error)
    parent = read.reading.progress.conversation.parent
    return Taken(
        {each.number: packed(each) for each in read.exchanges if not parent},
        [(each.number, *edit) for each in read.exchanges for edit in each.edits.items()],
        sorted(read.standing),
        read.kept,
        parent,
        _compressed(transcript_reader.to_cache(read.reading)),
    )


def packed(exchange: Exchange) -> Packed:
    return Packed(exchange.date, _compressed(exchange.lines), words(exchange.lines))


def joined(start: Exchange, rest: Packed) -> Packed:
    new = [line for line in lines(rest.lines) if line not in start.lines[-4:]]
    return packed(start._replace(lines=[*start.lines, *new]))


def lines(raw: bytes) -> Lines:
    return [(who, text) for who, text in json.loads(zlib.decompress(raw))]


def words(said: Lines) -> str:
    return terms.indexed("\n".join(without_briefs(text) for _, text in said))


def without_briefs(text: str) -> str:
    return re.sub(_BRIEF, "", text) if "Tree" in text else text


def _compressed(data: object) -> bytes:
    return zlib.compress(fs.encode(json.dumps(data, ensure_ascii=False)), 1)
