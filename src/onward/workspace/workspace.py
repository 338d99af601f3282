"""Where an action runs, for whom, and on which task."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from onward.base import dates, fs, places
from onward.errors import OnwardError
from onward.hosts import table
from onward.model import Entry, Header, Json, Outcome, Said, Task, TimelineEvent, new_id
from onward.repo import branch_state, locate
from onward.repo.tree_state import Tree, open_tree
from onward.store import forgotten_texts, hook_state
from onward.store.learnt_notes import Learnt
from onward.store.local_state import Local
from onward.store.notes_folder import PROJECT, Store, notes_file
from onward.store.project_data import parse_said
from onward.store.takes import Take, Takes
from onward.vault.notes_backup import Vault
from onward.vault.work_snapshots import Snapshots

if TYPE_CHECKING:  # reading conversations is a third of all there is to load, and `note` needs none
    from onward.conversations.find_latest import Transcripts
    from onward.conversations.project import Project

LIMITED = (
    "an agent reaches only the conversations of the project that it was started in, unless the "
    "user's own config says all_conversations = true"
)

# Shows a text and asks a yes-or-no question. None where there is nobody to ask.
Ask = Callable[[str, str], bool] | None


class Grid(NamedTuple):
    """A reply as a table, for a person at a terminal."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    below: str = ""


class Reply(NamedTuple):
    """What an action has to say, to a person and to a program."""

    text: str
    data: Json
    status: int = 0  # the exit status; negative for death by that signal
    warnings: Sequence[str] = ()
    table: Grid | None = None


class Workspace:
    """`task` names the task to work on; `conversation` defaults to the one of this shell.

    Notes that an accident has damaged are repaired first, unless they are wanted `as_found`.
    `served_from` is the folder in which an MCP server was started, or a hook was called.
    """

    def __init__(
        self,
        folder: str = ".",
        task: str | None = None,
        conversation: str = "",
        *,
        as_found: bool = False,
        served_from: str = "",
    ) -> None:
        if not os.path.isdir(folder):
            raise OnwardError(f"{folder} is not a folder: give one that exists")
        self.folder = places.real(folder)
        self.root = _root_of(self.folder)
        self.here = fs.relative(self.folder, self.root) or ""
        self.task_name = task
        self.caller = conversation or table.current_conversation()  # its id may be hidden
        self.served_from = served_from
        self.is_redirected = False  # the caller is in another work tree than its task
        self.store = Store(self.root)
        self.local, self.takes = Local(self.store), Takes(self.store)
        self._memory: tuple[list[str], list[Entry]] = [], []  # with the stamps of its files
        self.notices = self.store.vault.notices  # for the user, whatever the action comes to
        self.tell: Callable[[str], object] = self.notices.append  # a door may say it at once
        self._as_found = as_found
        if not as_found:
            self.store.repair()

    @cached_property
    def conversation(self) -> str:
        """Return the caller's `host:id`.

        A host that hides its id has just written this call to its transcript, so the latest one
        tells. If a hook has seen a prompt since, the transcript lags, and the hook tells instead.
        """
        host, colon, id = self.caller.partition(":")
        if id or not colon:
            return self.caller
        latest = self.transcripts.find(only=host, most=1)
        written = dates.seconds(latest[0].ended) if latest else 0
        if id := hook_state.last_prompted(host, self.root, since=written):
            return f"{host}:{id}"
        return latest[0].key if latest else f"{host}:unknown"

    def own_takes(self) -> list[Take]:
        """Return the caller's takes. One that has none may be a fork or a copy of one that has."""
        takes = self.takes.of(self.conversation)
        return takes or self.inherited_takes

    def has_taken(self, task: Header) -> bool:
        """Return whether the caller has ever taken the task up."""
        return any(take.task == task.id for take in self.own_takes())

    def other_holders(self, task: Header) -> list[str]:
        """Return the other agents' conversations that are on the task, the latest last."""
        holders = self.takes.holders(task.id)
        return [key for key in holders if key not in (self.conversation, table.TERMINAL)]

    @cached_property
    def inherited_takes(self) -> list[Take]:
        roots = (self.root, *self.store.other_roots)
        if self.conversation == table.TERMINAL or not any(map(locate.has_tasks, roots)):
            return []
        self.transcripts.with_keys([self.conversation])
        return self.transcripts.takes_of(self.conversation)

    def in_tree(self, root: str) -> "Workspace":
        """Return the caller's workspace in another work tree. Typed paths keep their meaning."""
        other = Workspace(root, self.task_name, self.conversation, served_from=self.served_from)
        other.folder, other.tell, other.is_redirected = self.folder, self.tell, True
        if locate.main_tree(root) != locate.main_tree(self.root):  # a folder above
            other.here = fs.relative(self.folder, root) or ""
        elif os.path.isdir(os.path.join(root, self.here)):
            other.here = self.here
        self.notices += other.notices
        other.notices = other.store.vault.notices = self.notices
        return other

    @cached_property
    def project(self) -> "Project":
        from onward.conversations.project import Project

        return Project(self.store)

    @cached_property
    def learnt(self) -> Learnt:
        return Learnt(self.store)

    def close(self) -> None:
        if "project" in vars(self):
            self.project.close()

    @cached_property
    def transcripts(self) -> "Transcripts":
        from onward.conversations.find_latest import Transcripts

        return Transcripts(self.project, self.takes, self._may_read if self.is_foreign else None)

    @cached_property
    def is_free(self) -> bool:
        """Return whether the caller may read the conversations of every project."""
        is_person = not self.served_from and self.caller == table.TERMINAL
        return is_person or self.store.config.all_conversations

    @cached_property
    def started_in(self) -> str:
        """Return the folder where the caller began, which its shell may have left since."""
        from onward.conversations import transcript_list

        if self.served_from:
            return self.served_from
        key, here = self.caller, locate.find_root(".")
        found = transcript_list.listed([here], [key], str, only=key.partition(":")[0])
        folders = (listed.read_cwd() for listed in found if listed.key == key)
        return next(filter(None, folders), here)

    @cached_property
    def is_foreign(self) -> bool:
        """Return whether the caller is an agent that was started in another project."""
        if self.is_free or locate.belongs_to(self.started_in, self.root):
            return False
        return not self.project.holds(self.started_in)

    def _may_read(self, key: str, cwd: str) -> bool:
        own_root = locate.find_root(self.started_in)
        return key == self.caller or locate.belongs_to(cwd, own_root)

    def said(self, task: Task) -> list[Said]:
        """Return the user's words that were kept from the task's transcripts."""
        id, scrub = task.header.id, self.store.scrub
        # In a sandbox, those of an earlier release have not been moved yet.
        kept = self.project.data.said(id) or parse_said(self.local.read("said", id))
        if self.is_foreign:
            kept = [said for said in kept if said.conversation == self.caller]
        return [said.scrubbed(scrub) for said in kept]

    def keep_said(self, task: Task, said: Iterable[Said]) -> None:
        """Keep the user's words for a task. A sandbox leaves that to the hooks. Hold the lock."""
        # A foreign agent would drop the words that it may not see.
        if not self.is_foreign and self.project.is_recorded:
            with suppress(OnwardError):
                self.project.data.set_said(task.header.id, said)

    @cached_property
    def branch(self) -> str:
        return branch_state.current_branch(self.root) if locate.has_git(self.root) else ""

    @cached_property
    def author(self) -> str:
        return (
            self.store.scrub(branch_state.user_name(self.root)) if locate.has_git(self.root) else ""
        )

    @cached_property
    def snapshots(self) -> Snapshots:
        return Snapshots(self.store.vault)

    def catch_up(self) -> None:
        """Have the vault keep what was edited by hand or in a sandbox, if it can right now."""
        with suppress(OnwardError), self.store.lock(fs.BRIEFLY):
            self.store.vault.catch_up()

    def sift(self, text: str) -> str:
        """Take secrets, and what was forgotten here, out of a text from elsewhere."""
        return forgotten_texts.sieve(self.store.config.redact, self.local.traces())(text)

    def event(self, kind: str, text: str) -> TimelineEvent:
        return TimelineEvent(new_id(), dates.now(), kind, text, self.conversation)

    def log(
        self, task: Task, kind: str, text: str, outcome: Outcome | None = None
    ) -> TimelineEvent:
        counts: Json = {"passed": outcome.passed, "failed": outcome.failed} if outcome else {}
        task.unlogged.append(event := self.event(kind, text)._replace(**counts))
        return event

    def open_tasks(self) -> list[Header]:
        return [header for header in self.store.headers() if not header.finished]

    def tree(self, task: Task) -> Tree:
        scope = task.header.dir
        if scope and not fs.confined(self.root, scope):
            raise OnwardError(
                f"the folder of {task.name} ({scope}) lies outside the project: edit its task.md"
            )
        return open_tree(self.root, scope, task.baseline)

    @cached_property
    def other_stores(self) -> list[Store]:
        """Return the notes of the repository's other work trees, removed ones too."""
        removed = [
            Store(path, is_removed=True) for path in self.store.vault.identity.of_removed_trees()
        ]
        others = list(map(Store, self.store.other_roots))
        if not self._as_found:
            for store in others:
                store.repair()
                self.notices += [f"in {store.root}, {notice}" for notice in store.vault.notices]
        return [*others, *removed]

    def shared_entries(self) -> list[Entry]:
        """Return the entries that were saved for every task."""
        return [entry for entry in self.project_entries() if not entry.origin]

    def shared_and_learnt(self) -> list[Entry]:
        """Return those and what was learnt: for the user's own agents, and never to be sent."""
        return [*self.shared_entries(), *self.learnt.entries()]

    def project_and_learnt(self) -> list[Entry]:
        """Return the same, with what finished tasks have carried into the project's memory."""
        return [*self.project_entries(), *self.learnt.entries()]

    def project_entries(self) -> list[Entry]:
        """Return the project's memory, from every work tree. Resolved in one is resolved in all."""
        stores = (self.store, *self.other_stores)
        stamps = [fs.stamp(os.path.join(store.folder, notes_file(PROJECT))) for store in stores]
        if stamps != self._memory[0]:
            entries: dict[str, Entry] = {}
            marked: set[str] = set()
            for memory in filter(None, (store.load_to_show(PROJECT) for store in stores)):
                entries |= {e.id: e for e in memory.entries if e.resolved or e.id not in entries}
                marked.update(memory.marks)
            self._memory = stamps, [entry for entry in entries.values() if entry.id not in marked]
        return list(self._memory[1])


def _root_of(folder: str) -> str:
    root = locate.find_root(folder)
    if locate.has_git(root) or os.path.exists(os.path.join(root, locate.NOTES_FOLDER)):
        return root
    # Without git, wiped notes leave only their vault to show where the root was.
    return next((above for above in locate.upwards(folder) if Vault(above).is_wiped()), root)
