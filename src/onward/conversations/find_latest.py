"""Find the latest conversations of a work tree, with their paths as seen from its root."""

import math
import os
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from itertools import islice

from onward.base import dates
from onward.conversations import forks, from_above, transcript_list
from onward.conversations.inherited_takes import with_inherited
from onward.conversations.load_turns import LAST, MOST_PROMPTS
from onward.conversations.localise import localised
from onward.conversations.project import Project
from onward.conversations.transcript_list import Listed
from onward.conversations.turn_types import Conversation, ToolCall
from onward.errors import OnwardError
from onward.hosts import read_jsonl
from onward.hosts.readers.transcript_format import Source
from onward.repo import locate
from onward.store.project_data import is_forgotten
from onward.store.takes import Take, Takes

MOVED_HERE_SECONDS = 14 * dates.DAY  # for as long, one that came from another work tree is found
MOST_READ_FOR_JOBS, UNREAD_JOBS_SECONDS = 10, 7 * dates.DAY


class Transcripts:
    """`find` gives only the conversations whose key and first folder pass `may_read`."""

    def __init__(
        self, project: Project, takes: Takes, may_read: Callable[[str, str], bool] | None = None
    ) -> None:
        self._project, self._takes, self._may_read = project, takes, may_read
        self.problems = project.problems
        self._keys_read: dict[str, None] = {}

    @cached_property
    def roots(self) -> list[str]:
        """Return where this work tree is, and where it was before a rename."""
        return [self._project.root, *self._project.store.vault.identity.other_names()]

    @cached_property
    def _other_trees(self) -> list[str]:
        return [root for root in self._project.roots if root not in self.roots]

    def find(
        self,
        *,
        since: float = 0,
        named: Collection[str] = (),
        old: Collection[str] = (),
        most: int,
        only: str = "",
        every_prompt: bool = False,
    ) -> list[Conversation]:
        """Return the latest conversations, the oldest first, with their subagents' work folded in.

        They began or worked in this work tree or are `named`, and were written to after `since` or
        are `old`. `only` restricts them to one host.
        """
        found = self._latest(since, named, old, most, only, every_prompt)
        keys = {conversation.key for conversation in found}
        # A hook's opening looks there by itself, and no other hook has the time.
        if since < math.inf and not only and self._project.deadline == math.inf:
            found += self._from_above(since, keys, every_prompt)
        missing = {conversation.fork_of for conversation in found} - keys - {""}
        parents = []
        if missing:
            parents = self._latest(math.inf, (), missing, len(missing), only, every_prompt)
        has_fork = any(conversation.fork_of for conversation in found)
        is_cut_down = any(one.turns_begun > MOST_PROMPTS for one in (*found, *parents))
        if has_fork and is_cut_down and not every_prompt:  # where they part takes every prompt
            return self.find(
                since=since, named=named, old=old, most=most, only=only, every_prompt=True
            )
        joined = forks.without_bystanders(forks.joined(found, parents))
        return sorted(joined, key=lambda conversation: conversation.ended)

    def with_keys(self, keys: Collection[str]) -> list[Conversation]:
        """Return just these conversations, however old they are and wherever they began."""
        return self.find(since=math.inf, old=keys, most=len(keys)) if keys else []

    def _from_above(
        self, since: float, known: Collection[str], every_prompt: bool
    ) -> list[Conversation]:
        found = (
            self._localised(above.record.conversation(listed.key, every_prompt=every_prompt))
            for above, listed in from_above.worked_here(self._project, since)
            if listed.key not in known and self._is_allowed(listed)
        )
        return [conversation._replace(cwd=self.roots[0]) for conversation in found]

    def _is_allowed(self, listed: Listed) -> bool:
        return not self._may_read or self._may_read(listed.key, listed.cwd)

    def _latest(
        self,
        since: float,
        named: Collection[str],
        old: Collection[str],
        most: int,
        only: str,
        every_prompt: bool,
    ) -> list[Conversation]:
        found: dict[str, Conversation] = {}
        unrecognised: list[str] = []
        names = {*named, *old}
        for listed in self._project.transcripts(
            [*self.roots, *self._other_trees] if since < math.inf else self.roots,
            names,
            is_wanted=lambda listed: listed.modified >= since or listed.key in old,
            only=only,
        ):
            if not self._is_allowed(listed) or (listed.key not in names and self._is_far(listed)):
                continue
            conversation = Conversation()
            if listed.cwd or listed.key in names:
                before = self._project.record.get(listed.key)
                if not (recorded := self._project.refresh(listed)):
                    continue
                self._keys_read[listed.key] = None
                if recorded.parent in found and recorded != before:  # loaded without what is new
                    found[recorded.parent] = self._load(recorded.parent, every_prompt=every_prompt)
                if recorded.parent:
                    continue
                conversation = self._load(listed.key, every_prompt=every_prompt)
            if conversation.has_content:
                found[listed.key] = conversation
            elif not found and listed.key not in names:
                unrecognised.append(listed.source.path)
            real = sum(not forks.may_be_bystander(one) for one in found.values())
            if real == most or len(found) > 5 * most:
                break
        if unrecognised:
            self._project.report(
                f"Transcript unrecognised or empty, so not used: {unrecognised[0]}"
            )
        return sorted(found.values(), key=lambda conversation: conversation.ended)

    def _is_far(self, listed: Listed) -> bool:
        """Return whether it began in another work tree, and has not worked in this one of late."""
        project = self._project
        if not self._other_trees or project.tree_holding(listed.cwd) not in self._other_trees:
            return False
        since = max(locate.made_at(project.root), time.time() - MOVED_HERE_SECONDS)
        if listed.modified < since - 1 or not project.refresh(listed):  # a file's time is coarse
            return True
        return not self._has_worked_here(project, listed.key)

    def _has_worked_here(self, owner: Project, key: str) -> bool:
        folders = {os.path.dirname(edit.text) for edit in owner.record.edits(key)}
        folders.add(owner.record.about(key).last_cwd)
        return any(self._project.tree_holding(folder) in self.roots for folder in folders)

    def read(self, owner: Project, listed: Listed, last: int = LAST) -> Conversation:
        """Return a conversation of that project's record, as it stood when turn `last` ended.

        One that has never worked here is seen from its own work tree.
        """
        conversation = owner.record.conversation(listed.key, last)
        conversation = conversation._replace(place=self._project.place_of(listed.key))
        if not self._has_worked_here(owner, listed.key):
            return in_own_tree(owner, listed.key, conversation)
        conversation = self._localised(conversation)
        began_here = locate.belongs_to(conversation.cwd, self.roots[0])
        return conversation if began_here else conversation._replace(cwd=self.roots[0])

    def read_file(self, path: str, host: str) -> Conversation:
        """Return the conversation in a file that the user named, and store nothing of it."""
        listed = next(transcript_list.measured(host, [Source(path, "")]), None)
        if not listed:
            raise OnwardError(f"{path} is empty")
        record = self._project.record_in_memory()
        record.refresh(listed)
        return self._localised(record.conversation(listed.key))

    def job_commands(self, since: float) -> list[tuple[str, ToolCall]]:
        """Return the commands that tell of jobs in any work tree, each with its conversation.

        Only the latest transcripts are read for this. Of others, the record has what it has.
        """
        project, recent = self._project, time.time() - UNREAD_JOBS_SECONDS
        latest = project.transcripts(project.roots, is_wanted=lambda one: one.modified >= recent)
        for listed in islice(latest, MOST_READ_FOR_JOBS):
            if listed.cwd and listed.key not in self._keys_read and self._is_allowed(listed):
                with suppress(OSError, OnwardError):  # a brief that needs it says so
                    project.read(listed)
        known = project.record.transcripts()
        return [
            (key, call)
            for key, call in project.record.job_commands(dates.stamp(since))
            if key in known and not is_forgotten(key)
            if not self._may_read or self._may_read(key, known[key].cwd)
        ]

    def takes_of(self, key: str) -> list[Take]:
        """Return the takes of a conversation that was found, with those that it has inherited."""
        return with_inherited(self._project, self._takes, key)

    def all_read(self) -> list[Conversation]:
        """Return what `find` has come across, subagents too, without the turns."""
        return [self._project.record.about(key) for key in self._keys_read]

    def _load(self, key: str, *, every_prompt: bool = False) -> Conversation:
        record = self._project.record
        conversation = record.conversation(key, every_prompt=every_prompt)
        return self._localised(conversation._replace(place=self._project.place_of(key)))

    def _localised(self, conversation: Conversation) -> Conversation:
        if conversation.oversized:
            limit, count = read_jsonl.MAX_LINE_BYTES >> 20, conversation.oversized
            self._project.report(
                f"Skipped {count} record(s) over {limit} MB in {conversation.path}"
            )
        return localised(conversation, self.roots, self._other_trees)


def in_own_tree(project: Project, key: str, conversation: Conversation) -> Conversation:
    """Return one of the project's conversations as seen from the tree where it last worked."""
    place = project.place_of(key) or conversation.cwd
    others = [root for root in project.roots if root != place]
    seen = localised(conversation, [place or project.root], others)
    return seen._replace(place=place, cwd=seen.cwd if locate.belongs_to(seen.cwd, place) else place)
