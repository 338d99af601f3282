"""Where an action runs, for whom, and on which task."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from onward.base import dates, fs
from onward.base.redact import printable
from onward.base.text import clip, listing
from onward.errors import OnwardError, UsageError
from onward.hosts import table
from onward.model import Entry, Event, Header, Json, Outcome, Said, Task, hyphenated, new_id
from onward.repo import locate, underway
from onward.repo.tree import Tree, open_tree
from onward.store import forgotten, sessions
from onward.store.local import Local, Take
from onward.store.notes import PROJECT, Store, notes_file
from onward.store.snapshots import Snapshots
from onward.store.vault import Vault

if TYPE_CHECKING:  # reading conversations is a third of all there is to load, and `note` needs none
    from onward.conversations.activity import Activity
    from onward.conversations.finding import Transcripts
    from onward.conversations.records import Conversation

MAX_TEXT = 20_000


# Shows a text and asks a yes-or-no question. None where there is nobody to ask.
Ask = Callable[[str, str], bool] | None


class Reply(NamedTuple):
    """What an action has to say, to a person and to a program."""

    text: str
    data: Json
    status: int = 0  # the exit status; negative for death by that signal
    warnings: Sequence[str] = ()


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
        self.folder = os.path.realpath(folder)
        self.root = _root_of(self.folder)
        self.here = fs.relative(self.folder, self.root) or ""
        self.task_name = task
        self.caller = conversation or table.current_conversation()  # its id may be hidden
        self.served_from = served_from
        self.store = Store(self.root)
        self.local = Local(self.store)
        self._memory: tuple[list[str], list[Entry]] = [], []  # with the stamps of its files
        self.notices = self.store.vault.notices  # for the user, whatever the action comes to
        self.tell: Callable[[str], object] = self.notices.append  # a door may say it at once
        self._as_found = as_found
        if not as_found:
            self.store.repair()

    @cached_property
    def conversation(self) -> str:
        """A host that hides its id has just written the call to its transcript, so that tells.

        The transcript may lag, and then a prompt that a hook has seen since tells instead.
        """
        host, colon, id = self.caller.partition(":")
        if id or not colon:
            return self.caller
        latest = self.transcripts.find(only=host, most=1)
        written = dates.seconds(latest[0].ended) if latest else 0
        if id := sessions.last_prompted(host, self.root, since=written):
            return f"{host}:{id}"
        return latest[0].key if latest else f"{host}:unknown"

    @cached_property
    def transcripts(self) -> "Transcripts":
        from onward.conversations.finding import Transcripts

        return Transcripts(self.store, self.local, self._may_read if self.is_foreign else None)

    @cached_property
    def is_free(self) -> bool:
        """Whether the caller may read the conversations of every project."""
        is_person = not self.served_from and self.caller == table.TERMINAL
        return is_person or self.store.config.all_conversations

    @cached_property
    def started_in(self) -> str:
        """An agent's shell may have moved since, but its transcript says where it began."""
        from onward.conversations import catalog

        if self.served_from:
            return self.served_from
        key, here = self.caller, locate.find_root(os.path.realpath("."))
        found = catalog.listed([here], [key], str, only=key.partition(":")[0])
        return next(
            (folder for each in found if each.key == key and (folder := each.folder())), here
        )

    @cached_property
    def is_foreign(self) -> bool:
        """Whether an agent that was started in another project has come here."""
        if self.is_free or locate.belongs_to(self.started_in, self.root):
            return False
        from onward.conversations.project import Project

        return not Project(self.store).holds(self.started_in)

    def _may_read(self, conversation: "Conversation") -> bool:
        own_root = locate.find_root(os.path.realpath(self.started_in))
        return conversation.key == self.caller or locate.belongs_to(conversation.cwd, own_root)

    def said(self, task: Task) -> list[Said]:
        """The user's words that were kept from the task's transcripts."""
        kept = self.local.said(task.header.id)
        return [said for said in kept if said.conversation == self.caller or not self.is_foreign]

    def keep_said(self, task: Task, said: Iterable[Said]) -> None:
        """The caller holds the lock."""
        if not self.is_foreign:  # or the words that it may not see would be dropped
            self.local.set_said(task.header.id, said)

    @cached_property
    def branch(self) -> str:
        return locate.current_branch(self.root) if locate.has_git(self.root) else ""

    @cached_property
    def author(self) -> str:
        return self.store.scrub(underway.user_name(self.root)) if locate.has_git(self.root) else ""

    @cached_property
    def snapshots(self) -> Snapshots:
        return Snapshots(self.store.vault)

    def bring_back(self) -> list[str]:
        """Repair the notes, and return what there is to say of that."""
        self.store.repair()
        return list(self.notices)

    def catch_up(self) -> None:
        """Have the vault keep what was edited by hand or in a sandbox, if it can right now."""
        with suppress(OnwardError), self.store.lock(fs.BRIEFLY):
            self.store.vault.catch_up()

    def clean(self, text: str, what: str) -> str:
        """A user's text as it is stored."""
        if len(text) > MAX_TEXT:
            raise OnwardError(
                f"{what} has {len(text):,} characters, over the limit of {MAX_TEXT:,}: "
                "put the detail in a file and name that"
            )
        if (kept := self.store.scrub(text)) != printable(text):
            cause = "looks like a secret or is marked private, and was dropped"
            self.notices.append(f"part of {what} {cause}. Kept: {clip(kept, 200)}")
        return "\n".join(line.rstrip() for line in kept.strip().split("\n"))

    def sift(self, text: str) -> str:
        """A text from elsewhere, without secrets and without what was forgotten here."""
        return forgotten.sieve(self.store.config.redact, self.local.traces())(text)

    def required(self, text: str, what: str) -> str:
        if cleaned := self.clean(text, what):
            return cleaned
        del self.notices[len(self.notices) - bool(text.strip()) :]  # the error says it
        raise UsageError(
            f"{what} is empty" + (" once its private part is dropped" if text.strip() else "")
        )

    def real_path(self, path: str) -> str:
        """Of a path as the user typed it here."""
        return os.path.realpath(os.path.join(self.folder, os.path.expanduser(path)))

    def existing(self, path: str) -> str:
        """The real path of a file or folder that the user named."""
        real = self.real_path(path)
        if not (os.path.isfile(real) or os.path.isdir(real)):
            raise OnwardError(f"{path} is not a file or folder: give one that exists")
        return real

    def destination(self, path: str) -> str:
        """The real path of a file that the user wants written."""
        real = self.real_path(path)
        if os.path.exists(real) and not os.path.isfile(real):
            raise OnwardError(f"{path} is not a regular file: name a file to write")
        return real

    def read(self, source: str, limit: int, refusal: type[OnwardError]) -> tuple[str, str]:
        """The text of a file that the user named, or of stdin for "-"; and what to call it."""
        if source == "-":
            source, raw = "standard input", sys.stdin.buffer.read(limit + 1)
        else:
            with open(os.path.join(self.folder, source), "rb") as file:
                raw = file.read(limit + 1)
        if len(raw) > limit:
            raise refusal(f"{source} is over the limit of {limit >> 20} MB: send less")
        return fs.decode(raw, source), source

    def event(self, kind: str, text: str) -> Event:
        return Event(new_id(), dates.now(), kind, text, self.conversation)

    def log(self, task: Task, kind: str, text: str, outcome: Outcome | None = None) -> Event:
        counts: Json = {"passed": outcome.passed, "failed": outcome.failed} if outcome else {}
        task.unlogged.append(event := self.event(kind, text)._replace(**counts))
        return event

    def open_tasks(self) -> list[Header]:
        return [header for header in self.store.headers() if not header.finished]

    def find(self, name: str, store: Store | None = None) -> Header | None:
        """By name, in any letter case, or by the start of its id."""
        store = store or self.store
        wanted = hyphenated(name).casefold()
        names = store.task_names()
        matches = [each for each in names if each == name] or [
            n for n in names if n.casefold() == wanted
        ]
        found = list(map(store.header, matches))
        if not found and len(wanted) >= 4:
            found = [header for header in store.headers() if header.id.startswith(wanted)]
        return found[0] if len(found) == 1 else None

    def named(self, name: str) -> Header:
        if header := self.find(name):
            return header
        names = [header.name for header in self.open_tasks()]
        choice = (
            f"the open ones are {listing(names, 8)}" if names else "`onward tasks --all` lists them"
        )
        raise OnwardError(f"there is no task named {name!r} here: {choice}")

    def candidates(self) -> list[Header]:
        """The tasks that a command may mean. Being the newest is never a reason."""
        if self.task_name is not None:
            return [self.named(self.task_name)]
        every = self.store.headers()
        tasks = [task for task in every if not task.finished]
        homes = [task for task in every if task.dir and fs.within(self.here, task.dir)]
        if holding := [task for task in homes if not task.finished]:
            deepest = max(len(task.dir) for task in holding)
            tasks = [task for task in holding if len(task.dir) == deepest]
        elif homes:  # the folder of a finished competition is not the next one's
            tasks = [task for task in tasks if not task.dir]
        if len(tasks) <= 1:
            return tasks
        take = [Take(), *self.local.takes(self.conversation)][-1]
        mine = [task for task in tasks if take.task and task.id == take.task]
        on_branch = [task for task in tasks if self.branch and task.branch == self.branch]
        if mine and (not on_branch or mine[0] in on_branch or take.branch == self.branch):
            return mine
        is_clear = len(on_branch) == 1 and all(task.id for task in tasks)
        return on_branch if is_clear else [*mine, *on_branch] if mine else tasks

    def passed_over(self, chosen: Header) -> Header | None:
        """The task that this conversation had taken up, if the branch has chosen another."""
        taken = self.local.current_task(self.conversation)
        if self.task_name is not None or taken in ("", chosen.id) or chosen.dir:
            return None
        return next((task for task in self.open_tasks() if task.id == taken), None)

    def choose(self) -> Header | None:
        """The one task meant, or None if there is no open task."""
        tasks = self.candidates()
        if len(tasks) > 1:
            names = listing([task.name for task in tasks], 8)
            problems = "".join(f"; {problem}" for problem in self.store.problems.values())
            raise OnwardError(
                f"several tasks are open ({names}): add --task NAME, "
                f"or run `onward switch NAME`{problems}"
            )
        return tasks[0] if tasks else None

    def choose_open(self) -> Header | None:
        header = self.choose()
        if header and header.finished:
            raise OnwardError(
                f"{header.name} is finished: `onward switch {header.name}` reopens it"
            )
        return header

    def choose_to_read(self) -> Header:
        """With no open task, the one that this conversation last worked on."""
        if header := self.choose():
            return header
        taken = [take.task for take in self.local.takes(self.conversation) if take.task]
        return self.named(taken[-1]) if taken and self.find(taken[-1]) else no_task()

    def tree(self, task: Task) -> Tree:
        scope = task.header.dir
        if scope and not fs.confined(self.root, scope):
            raise OnwardError(
                f"the folder of {task.name} ({scope}) lies outside the project: edit its task.md"
            )
        return open_tree(self.root, scope, task.baseline)

    def activity(self, task: Task) -> "Activity":
        from onward.conversations.activity import of_task

        others = [header for header in self.open_tasks() if header.name != task.name]
        me, kept = self.conversation, self.said(task)
        return of_task(task, others, me, self.root, self.local, self.transcripts, kept)

    @cached_property
    def other_stores(self) -> list[Store]:
        """Of the repository's other work trees, removed ones too."""
        removed = [
            Store(path, is_removed=True) for path in self.store.vault.identity.of_removed_trees()
        ]
        others = list(map(Store, locate.other_work_trees(self.root)))
        for store in () if self._as_found else others:
            store.repair()
            self.notices += [f"in {store.root}, {notice}" for notice in store.vault.notices]
        return [*others, *removed]

    def shared_entries(self) -> list[Entry]:
        """Those that were saved for every task."""
        return [entry for entry in self.project_entries() if not entry.origin]

    def project_entries(self) -> list[Entry]:
        """The project's memory, from every work tree. Resolved in one is resolved in all."""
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


def no_task() -> NoReturn:
    raise OnwardError("there is no open task here: begin one with `onward start GOAL`")
