"""Find this work tree's conversations, and read only what is new in each."""

import math
import os
import time
import zlib
from bisect import bisect_right
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache, cached_property, partial

from onward import __version__
from onward.base import dates, fs
from onward.base.redact import Scrub, printable
from onward.conversations import forks, transcript_list, transcript_reader, turn_builder
from onward.conversations.turns import MESSAGE, Conversation, Edit, Turn
from onward.errors import OnwardError
from onward.hosts import reading, table
from onward.hosts.spec import Source
from onward.hosts.spec import TranscriptFormat as Form
from onward.model import derived_id
from onward.repo import locate
from onward.store import forgotten_texts
from onward.store.local_state import Local
from onward.store.notes_folder import Store

CACHE_FORM = 3
CACHE_DAYS = 30
FEW, MOST_ELSEWHERE = 20, 10_000  # transcripts of other projects


class Transcripts:
    """`find` gives only the conversations that the caller `may_read`."""

    def __init__(
        self, store: Store, local: Local, may_read: Callable[[Conversation], bool] | None = None
    ) -> None:
        self._store, self._local, self._may_read = store, local, may_read
        self._read: dict[str, transcript_reader.Reading] = {}
        self._unsaved: set[str] = set()
        self._newly_elsewhere: list[str] = []
        self.problems: list[str] = []

    @cached_property
    def roots(self) -> list[str]:
        """Where this work tree is, and where it was before a rename."""
        return [self._store.root, *self._store.vault.identity.other_names()]

    @cached_property
    def _elsewhere(self) -> set[str]:
        """The transcripts that had to be opened to learn that they are of other projects."""
        saved = self._local.read("transcripts", "elsewhere")
        return set(str(saved.get("paths")).split("\n") if saved.get("roots") == self.roots else ())

    def find(
        self,
        *,
        since: float = 0,
        named: Collection[str] = (),
        old: Collection[str] = (),
        most: int,
        only: str = "",
    ) -> list[Conversation]:
        """The latest conversations, the oldest first, with their subagents' work folded in.

        They began in this work tree or are `named`, and were written to after `since` or are `old`.
        `only` restricts them to one host.
        """
        found = self._latest(since, named, old, most, only)
        keys = {conversation.key for conversation in found}
        missing = {conversation.fork_of for conversation in found} - keys - {""}
        parents = self._latest(math.inf, (), missing, len(missing), only) if missing else []
        return forks.without_bystanders(forks.joined(found, parents))

    def _latest(
        self, since: float, named: Collection[str], old: Collection[str], most: int, only: str
    ) -> list[Conversation]:
        found: list[Conversation] = []
        helpers: list[Conversation] = []
        unrecognised: list[str] = []
        is_here = cache(lambda folder: any(locate.belongs_to(folder, r) for r in self.roots))
        for each in transcript_list.listed(
            self.roots, [*named, *old], self._report, only, self._elsewhere
        ):
            if each.modified < since and each.key not in old:
                continue
            host, source, is_named = each.host, each.source, each.key in (*named, *old)
            try:
                folder = printable(source.cwd or transcript_reader.starting_folder(source.path))
                if folder and not is_named and not is_here(folder):
                    self._newly_elsewhere += [] if source.cwd else [source.path]
                    continue
                conversation = self.read(source, host) if folder or is_named else Conversation()
            except (OSError, OnwardError) as error:
                self._report(f"Skipped a transcript: {error}")
                continue
            if self._may_read and not self._may_read(conversation):
                continue
            if conversation.parent:
                helpers.append(conversation)
            elif conversation.has_content:
                found.append(conversation)
            elif not found and not is_named:
                unrecognised.append(source.path)
            if (
                sum(not forks.may_be_bystander(each) for each in found) == most
                or len(found) > 5 * most
            ):
                break
        if unrecognised:
            self._report(f"Transcript unrecognised or empty, so not used: {unrecognised[0]}")
        return sorted((_with_helpers(c, helpers) for c in found), key=lambda c: c.ended)

    def read(self, source: Source, host: str, *, cached: bool = True) -> Conversation:
        """With paths as seen from the root of the project."""
        if host not in table.with_transcripts():
            return Conversation()
        reader = table.transcript_format(host)
        paths = reader.helpers(source.path) if reader.helpers else []
        sources = [source, *(Source(path, "") for path in paths)]
        # A database changes in place, so what was read of it cannot be built on.
        cached = cached and not source.modified
        main, *helpers = (self._read_one(each, host, reader, cached) for each in sources)
        if main.oversized:
            limit = reading.MAX_LINE_BYTES >> 20
            self._report(f"Skipped {main.oversized} record(s) over {limit} MB in {source.path}")
        helpers = [helper._replace(parent=main.key) for helper in helpers]
        return _localised(_with_helpers(main, helpers), self.roots)

    def read_until(self, source: Source, host: str, events: int) -> Conversation:
        """As it stood after that many events."""
        form = table.transcript_format(host)
        builder = partial(turn_builder.Until, events)
        progress = transcript_reader.read(source, host, form, self._scrub, None, builder).progress
        return _localised(turn_builder.as_it_stands(progress), self.roots)

    def all_read(self) -> list[Conversation]:
        """Those of subagents too, and those in which nothing was recognised."""
        return [each.progress.conversation for each in self._read.values()]

    def save(self) -> None:
        """Remember how far each was read. Reading must work without this, so it cannot fail."""
        with suppress(OnwardError, OSError):
            for path in self._unsaved:
                saved = transcript_reader.to_cache(self._read[path]) | {
                    "version": self._version(path)
                }
                self._local.write("transcripts", derived_id(path), saved)
            if len(self._newly_elsewhere) > FEW:
                paths = "\n".join([*self._elsewhere, *self._newly_elsewhere][-MOST_ELSEWHERE:])
                self._local.write("transcripts", "elsewhere", {"roots": self.roots, "paths": paths})
            if self._unsaved:
                self._unsaved.clear()
                self._local.prune("transcripts", time.time() - CACHE_DAYS * dates.DAY)

    def _read_one(self, source: Source, host: str, reader: Form, cached: bool) -> Conversation:
        path = source.path
        earlier = self._read.get(path) if cached else None
        if cached and not earlier:
            saved = self._local.read("transcripts", derived_id(path))
            if saved.get("version") == self._version(path):
                earlier = transcript_reader.from_cache(saved)
        self._read[path] = now = transcript_reader.read(source, host, reader, self._scrub, earlier)
        if cached and now is not earlier:
            self._unsaved.add(path)
        return turn_builder.as_it_stands(now.progress)

    @cached_property
    def _scrub(self) -> Scrub:
        return forgotten_texts.sieve(self._store.config.redact, self._local.traces())

    def _version(self, path: str) -> int:
        """A cache is good for one file, one release, and one set of private strings."""
        return zlib.crc32(
            fs.encode(repr((__version__, CACHE_FORM, path, self._store.config.redact)))
        )

    def _report(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)


def _with_helpers(conversation: Conversation, helpers: list[Conversation]) -> Conversation:
    """A subagent's edits and commands are the conversation's; its prompts are not the user's."""
    team = [turn for each in helpers if each.parent == conversation.key for turn in each.turns]
    own = list(conversation.turns) or [Turn()] * bool(team)
    starts = [turn.said.date for turn in own] if team else []
    for turn in team:
        at = max(bisect_right(starts, turn.said.date or conversation.ended) - 1, 0)
        is_taken_back = at + 1 < len(own) and _began_after(turn, own[at], own[at + 1])
        if not is_taken_back:
            own[at] = own[at]._replace(
                edits=own[at].edits + turn.edits,
                commands=own[at].commands + turn.commands,
                runs=own[at].runs + turn.runs,
                worked=own[at].worked or turn.worked,
            )
    return conversation._replace(turns=tuple(own))


def _began_after(errand: Turn, turn: Turn, following: Turn) -> bool:
    """Whether it belongs to a turn between those two, which was taken back."""
    return following.number > turn.number + 1 and errand.said.date > turn.remark(MESSAGE).date > ""


def _localised(conversation: Conversation, roots: list[str]) -> Conversation:
    """For a conversation held elsewhere, the folder where it began stands for the root."""
    absolute = [os.path.dirname(e.path) for e in conversation.edits if os.path.isabs(e.path)]
    cwd = conversation.cwd or (os.path.commonpath(absolute) if absolute else "")
    start = cwd.replace("\\", "/").rstrip("/")
    root, *former = roots
    here = not start or locate.belongs_to(start, root)
    if not here and (
        was := next((each for each in former if fs.relative(start, each) is not None), "")
    ):
        start, cwd = was, root + start[len(was) :]

    @cache
    def shorten(path: str) -> str | None:
        path = path.replace("\\", "/")
        if here:
            return fs.relative(os.path.realpath(os.path.join(root, path)), root)
        if not path.startswith("/") and path[1:2] != ":":
            return path
        return path[len(start) + 1 :] if fs.within(path, start) else None

    def within(edits: tuple[Edit, ...]) -> tuple[Edit, ...]:
        found = (Edit(edit.date, shorten(edit.path) or "") for edit in edits)
        return tuple(edit for edit in found if edit.path and not edit.path.startswith(".onward/"))

    def localised(turn: Turn) -> Turn:
        runs = ((run, shorten(run.folder)) for run in turn.runs)
        return turn._replace(
            edits=within(turn.edits),
            begun=within(turn.begun),
            runs=tuple(run._replace(folder=folder) for run, folder in runs if folder is not None),
        )

    every = (localised(t) if t.edits or t.runs or t.begun else t for t in conversation.turns)
    return conversation._replace(cwd=cwd, turns=tuple(every))
