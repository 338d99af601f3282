"""Find the latest conversations of a work tree, with their paths as seen from its root."""

import math
import os
from collections.abc import Callable, Collection
from functools import cache, cached_property

from onward.base import fs
from onward.conversations import forks, transcript_list
from onward.conversations.load_turns import LAST, MOST_PROMPTS
from onward.conversations.project import Project
from onward.conversations.transcript_list import Listed
from onward.conversations.turn_types import EDIT, EDIT_ELSEWHERE, READ, Conversation, Part, ToolCall
from onward.errors import OnwardError
from onward.hosts import read_jsonl
from onward.hosts.readers.transcript_format import Source
from onward.repo import locate


class Transcripts:
    """`find` gives only the conversations whose key and first folder pass `may_read`."""

    def __init__(
        self, project: Project, may_read: Callable[[str, str], bool] | None = None
    ) -> None:
        self._project, self._may_read = project, may_read
        self.problems = project.problems
        self._keys_read: dict[str, None] = {}

    @cached_property
    def roots(self) -> list[str]:
        """Return where this work tree is, and where it was before a rename."""
        return [self._project.root, *self._project.store.vault.identity.other_names()]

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

        They began in this work tree or are `named`, and were written to after `since` or are `old`.
        `only` restricts them to one host.
        """
        found = self._latest(since, named, old, most, only, every_prompt)
        keys = {conversation.key for conversation in found}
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
        return forks.without_bystanders(forks.joined(found, parents))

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
            self.roots,
            names,
            is_wanted=lambda listed: listed.modified >= since or listed.key in old,
            only=only,
        ):
            if self._may_read and not self._may_read(listed.key, listed.cwd):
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

    def read(self, listed: Listed, last: int = LAST) -> Conversation:
        """Return one conversation of the record, as it stood when turn `last` ended."""
        return self._load(listed.key, last)

    def read_file(self, path: str, host: str) -> Conversation:
        """Return the conversation in a file that the user named, and store nothing of it."""
        listed = next(transcript_list.measured(host, [Source(path, "")]), None)
        if not listed:
            raise OnwardError(f"{path} is empty")
        record = self._project.record_in_memory()
        record.refresh(listed)
        return self._localised(record.conversation(listed.key))

    def all_read(self) -> list[Conversation]:
        """Return what `find` has come across, subagents too, without the turns."""
        return [self._project.record.about(key) for key in self._keys_read]

    def _load(self, key: str, last: int = LAST, *, every_prompt: bool = False) -> Conversation:
        record = self._project.record
        return self._localised(record.conversation(key, last, every_prompt=every_prompt))

    def _localised(self, conversation: Conversation) -> Conversation:
        if conversation.oversized:
            limit, count = read_jsonl.MAX_LINE_BYTES >> 20, conversation.oversized
            self._project.report(
                f"Skipped {count} record(s) over {limit} MB in {conversation.path}"
            )
        return localised(conversation, self.roots)


def localised(conversation: Conversation, roots: list[str]) -> Conversation:
    """Make paths relative to the root, set apart the edits outside it, and drop such checks.

    For a conversation that was held elsewhere, the folder where it began stands for the root.
    """
    cwd = conversation.cwd or _common_folder(conversation)
    start = cwd.replace("\\", "/").rstrip("/")
    root, *former_roots = roots
    is_here = not start or locate.belongs_to(start, root)
    for former in former_roots:
        if not is_here and fs.relative(start, former) is not None:
            start, cwd = former, root + start[len(former) :]
            break

    @cache
    def shorten(path: str) -> str | None:
        path = path.replace("\\", "/")
        if is_here:
            return fs.relative(os.path.realpath(os.path.join(root, path)), root)
        if not path.startswith("/") and path[1:2] != ":":
            return path
        return path[len(start) + 1 :] if fs.within(path, start) else None

    def localised_part(part: Part) -> Part | None:
        if part.kind == EDIT:
            path = shorten(part.text)
            if not path:
                return part._replace(kind=EDIT_ELSEWHERE)
            return None if path.startswith(".onward/") else part._replace(text=path)
        if part.kind == READ:
            return part._replace(text=shorten(part.text) or part.text)
        if isinstance(part, ToolCall) and part.run:
            folder = shorten(part.run.folder)
            return part._replace(run=None if folder is None else part.run._replace(folder=folder))
        return part

    turns = (
        turn._replace(parts=tuple(filter(None, map(localised_part, turn.parts))))
        for turn in conversation.turns
    )
    return conversation._replace(cwd=cwd, turns=tuple(turns))


def _common_folder(conversation: Conversation) -> str:
    folders = [os.path.dirname(e.path) for e in conversation.edits if os.path.isabs(e.path)]
    return os.path.commonpath(folders) if folders else ""
