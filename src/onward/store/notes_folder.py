"""The `.onward` folder of one work tree."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from onward import config
from onward.base import dates, fs, redact
from onward.errors import OnwardError
from onward.model import Header, Task, TimelineEvent
from onward.notefiles import timeline
from onward.notefiles.task_file import NotesFile, read_header, read_state
from onward.repo.locate import NOTES_FOLDER, other_work_trees
from onward.store import finished_cache, guard_digest, known_places
from onward.store.committed_notes import Committed
from onward.vault.detect_damage import MEMORY_FILE, TASK_FILES
from onward.vault.location import tree_of
from onward.vault.notes_backup import Vault

PROJECT = ""  # the name under which project memory is read and edited
HEADERS = ("local", "headers.json")
PROFILE = """\
# Profile

<!-- This file is yours: Onward reads it into every brief and never rewrites it.
Say what any agent should know about you and this project, for example:

- Stack: Python, uv, pytest, Postgres
- I work alone, and read every diff before it is merged
-->
"""


def notes_file(name: str) -> str:
    """Return the path under `.onward` of this task's file, or of the project's memory."""
    return f"tasks/{name}/task.md" if name else MEMORY_FILE


class Store:
    """Reads and changes the tasks, the memory and the profile, and keeps the vault in step."""

    def __init__(self, root: str, *, is_removed: bool = False) -> None:
        self.root, self.vault = root, Vault(root, fixed=root if is_removed else "")
        self.is_removed = is_removed  # then `root` is the vault that its work tree left
        self.folder = os.path.join(root, NOTES_FOLDER)
        self.problems: dict[str, str] = {}  # by name, the tasks that could not be read
        self._seen_finished: dict[str, Header] = {}  # since the last lock or write

    def path(self, *parts: str) -> str:
        """Return a path under `.onward`. Refuse links, since notes may come from a stranger."""
        path = self.root
        for part in (NOTES_FOLDER, *parts):
            path = os.path.join(path, part)
            if os.path.islink(path):
                raise OnwardError(f"{path} is a symbolic link: replace it with what it points to")
        return path

    @cached_property
    def config(self) -> config.Config:
        return config.load(self.path("config.toml"))

    @cached_property
    def other_roots(self) -> list[str]:
        """Return the repository's other work trees. Listing them runs git."""
        return other_work_trees(self.root)

    @cached_property
    def committed(self) -> Committed:
        return Committed(self.vault, self.scrub)

    def load_to_show(self, name: str) -> Task | None:
        """Load a task, with the entries that came with the repository labelled as such."""
        if task := self.try_load(name):
            task.entries = self.committed.labelled(notes_file(name), task.entries)
        return task

    def scrub(self, text: str) -> str:
        return redact.scrub(text, self.config.redact)

    @contextmanager
    def lock(self, timeout: float = fs.LOCK_SECONDS) -> Iterator[None]:
        with fs.lock(self.root, self.path("local", "lock"), timeout):
            self._seen_finished.clear()
            self.vault.begin_change()
            yield

    def repair(self) -> None:
        """Put back from the vault what an accident has taken from the open tasks and the memory."""
        try:
            names = self._in_use()
        except OnwardError:  # a link, which whatever reads the notes will report
            return
        try:
            if self.vault.needs_repair(names):
                with self.lock():
                    self.vault.repair(names)
                self.problems.clear()
        except (OnwardError, OSError) as error:
            self.vault.notices.append(f".onward is damaged, and could not be repaired: {error}")

    def _in_use(self) -> list[str]:
        """List the files of the project's memory and of the open tasks."""
        folders = sorted(set(fs.names_in(self.path("tasks"))) - self._finished_names())
        return [MEMORY_FILE, *(f"tasks/{name}/{file}" for name in folders for file in TASK_FILES)]

    def review(self, file: str) -> None:
        """Keep all edits by hand before this file is changed, so that `undo` has them in order."""
        self.vault.review_changed(name for name in self._in_use() if name != file)
        self.vault.review(file)

    def place(self) -> str:
        """Name the work tree, for people."""
        return f"{tree_of(self.root)} (removed)" if self.is_removed else self.root

    def prepare(self) -> None:
        """Write `.gitignore`. Call it first, so that no note ever shows in `git status`."""
        if not os.path.exists(ignore := self.path(".gitignore")):
            self.vault.repair(())  # or what has gone with it would now pass for deleted
            fs.replace_file(ignore, b"*\n")

    def task_names(self) -> list[str]:
        folder = self.path("tasks")
        names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
        return [name for name in names if os.path.lexists(os.path.join(folder, name, "task.md"))]

    def header(self, name: str) -> Header:
        """Read a task's header. An unreadable task counts as open, so that no other is chosen."""
        try:
            path = self._notes_path(name)
            return read_header(self.read(path), name, path)
        except OnwardError as error:
            self.problems[name] = str(error)
            return Header(name=name)

    def saved_at(self, name: str) -> float:
        return os.lstat(os.path.join(self.folder, notes_file(name))).st_mtime

    def headers(self) -> list[Header]:
        """Return every task's header, in order of name. Only files that have changed are read.

        A command asks many times, so a finished task is looked at again only after a lock or write.
        """
        folder, cached = self.path("tasks"), self._cached_headers
        headers, has_newly_finished = {}, False
        for name in sorted(fs.names_in(folder)):
            if name in self._seen_finished:
                headers[name] = self._seen_finished[name]
            elif stamp := fs.stamp(f"{folder}/{name}/task.md"):
                cached_stamp, header = cached.get(name) or ("", Header())
                if cached_stamp != stamp:
                    header = self.header(name)
                    cached[name] = stamp, header
                    if header.finished:
                        has_newly_finished = True
                headers[name] = header
        self._seen_finished = {name: header for name, header in headers.items() if header.finished}
        if has_newly_finished:
            finished_cache.write(self.path(*HEADERS), {name: cached[name] for name in headers})
        return list(headers.values())

    @cached_property
    def _cached_headers(self) -> finished_cache.Stamped:
        return finished_cache.read(self.path(*HEADERS))

    def _finished_names(self) -> set[str]:
        return {header.name for header in self.headers() if header.finished}

    def catch_up_lightly(self) -> None:
        """Bring the vault up to date. Of many finished tasks, look only at each one's task.md."""
        finished = self._finished_names()
        self.vault.clear_drafts(finished)
        self.vault.catch_up(finished if len(finished) >= finished_cache.MANY else ())

    def load(self, name: str) -> Task:
        return self._open(name).task

    def load_state(self, name: str) -> Task:
        """Load only the header, the baseline and the checkpoint, which is cheap."""
        path = self._notes_path(name)
        return read_state(self.read(path), name, path)

    def try_load(self, name: str) -> Task | None:
        """Load a task, or note in `problems` why that failed."""
        try:
            return self.load(name)
        except OnwardError as error:
            self.problems[name] = str(error)
            return None

    @contextmanager
    def edit(self, name: str, *, create: bool = False, why: str = "Changed") -> Iterator[Task]:
        """Change a task, all or nothing. The caller holds the lock."""
        file = notes_file(name)
        self.vault.repair([file])
        notes = self._open(name, create=create)
        task = notes.task
        if task.unlogged:  # an earlier writer was killed, before or after appending them
            logged = {event.id for event in timeline.read(self._timeline_path(name))}
            task.unlogged = [event for event in task.unlogged if event.id not in logged]
        updated = task.header.updated
        yield task
        # Not the event's own words, which `forget` could no longer find once they were cut short.
        why = task.unlogged[-1].kind.capitalize() if task.unlogged else why
        if name == PROJECT:
            task.unlogged = []
        elif task.header.updated in (updated, ""):  # an import brings its own date
            task.header = task.header._replace(updated=dates.now())
        self.prepare()
        known_places.add_project(self.root)
        is_first_task = create and not os.path.exists(self.path("tasks"))
        if is_first_task and not os.path.exists(profile := self.path("profile.md")):
            fs.replace_file(profile, PROFILE.encode())
        self._save(notes, why)

    def _save(self, notes: NotesFile, why: str) -> None:
        """Write the notes, then their events, then the vault's copies and the guard's digest."""
        task, name = notes.task, notes.task.name
        file, path = notes_file(name), self._notes_path(name)
        if name == PROJECT and not fs.read_bytes(path, 1):
            self.replace(path, self._open(name).render())  # a version to undo the first entry to
            self.vault.keep(file, why)
        self.review(file)
        self.replace(path, notes.render())
        if task.unlogged:
            with suppress(OnwardError):  # the change is saved, and still carries its events
                self._append(name, task.unlogged)
                task.unlogged = []
                self.replace(path, notes.render())
        self.vault.keep(file, why)
        guard_digest.update(self.root, path, None if task.header.finished else task.entries)
        self.vault.review("profile.md")
        self.vault.review("config.toml")
        if name != PROJECT:
            self.vault.review(f"tasks/{name}/timeline.md")

    def events(self, task: Task) -> list[TimelineEvent]:
        """Return the timeline, redacted again: it may be hand-edited or older than the config."""
        events = timeline.read(self._timeline_path(task.name))
        logged = {event.id for event in events}
        events += [event for event in task.unlogged if event.id not in logged]
        return [event._replace(text=self.scrub(event.text)) for event in events]

    def log_unless_repeated(self, name: str, event: TimelineEvent) -> None:
        """Log an event that leaves the task itself as it is. The caller holds the lock."""
        path = self._timeline_path(name)
        last = timeline.last(path)
        if not last or (last.kind, last.text) != (event.kind, event.text):
            self._append(name, [event])

    def _append(self, name: str, events: list[TimelineEvent]) -> None:
        self.vault.repair([f"tasks/{name}/timeline.md"])
        timeline.append(self._timeline_path(name), events)

    def profile(self) -> list[str]:
        """Return the lines of the user's profile, marked if the file came with the repository."""
        try:
            path = self.path("profile.md")
            text = self.read(path) if os.path.exists(path) else ""
        except OnwardError as error:
            self.problems["profile.md"] = str(error)
            return []
        lines = self.profile_lines(text)
        if lines and self.committed.path_of("profile.md"):
            return [f"{line} (came with the repository)" for line in lines]
        return lines

    def profile_lines(self, text: str) -> list[str]:
        """Return the lines of a profile, without headings, comments and bullets' markers."""
        first, *commented = text.split("<!--")
        text = self.scrub(first + "".join(part.partition("-->")[2] for part in commented))
        lines = (line.strip().removeprefix("- ").removeprefix("* ") for line in text.split("\n"))
        return [line for line in lines if line and not line.startswith("#")]

    def _notes_path(self, name: str) -> str:
        return self.path(MEMORY_FILE) if name == PROJECT else self.path("tasks", name, "task.md")

    def _timeline_path(self, name: str) -> str:
        return self.path("tasks", name, "timeline.md")

    def _open(self, name: str, *, create: bool = False) -> NotesFile:
        path = self._notes_path(name)
        if (create or name == PROJECT) and not os.path.exists(path):
            return NotesFile(f"# {name or 'Project memory'}\n", name, path, self.scrub)
        return NotesFile(self.read(path), name, path, self.scrub)

    def read(self, path: str) -> str:
        try:
            return fs.read_text(path)
        except OSError as error:
            raise OnwardError(f"cannot read {path} ({error.strerror}): restore access") from error
        except OnwardError as error:
            raise OnwardError(f"{error}, or run `onward undo`") from None

    def replace(self, path: str, text: str) -> None:
        """Write a file atomically, unless it would be too large to read again."""
        content = fs.encode(text)
        if len(content) > fs.MAX_NOTES_BYTES:
            limit = fs.MAX_NOTES_BYTES >> 20
            raise OnwardError(f"{path} would pass the limit of {limit} MB: start a new task")
        self._seen_finished.clear()
        fs.replace_file(path, content)
