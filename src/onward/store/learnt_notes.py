"""What was learnt in a project, and how far the user's words have been reviewed.

Both lie in the user's data folder: they hold in every work tree, and nothing sends them.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

from onward.base import dates, fs
from onward.errors import OnwardError
from onward.model import Entry, Json, Task
from onward.notefiles.task_file import NotesFile
from onward.store import guard_digest
from onward.store.notes_folder import PROJECT, Store
from onward.store.project_data import ProjectData

NOTES, REVIEW = "learnt.md", "review.json"
TITLE = "# Learnt in this project\n"
USER_WORDS, HOST_MEMORY = "the user's words", "Claude Code's memory"
MOST_REVIEWERS = 10  # conversations, of which it is kept what they were shown


class Learnt:
    def __init__(self, store: Store) -> None:
        self._store, self._data = store, ProjectData(store.root)

    @cached_property
    def path(self) -> str:
        return self._data.path(NOTES)

    def entries(self) -> list[Entry]:
        """Return them all, retired ones too. If the file is damaged, the store's problems tell."""
        try:
            return list(map(_labelled, self._open().task.entries)) if self.exists() else []
        except (OnwardError, OSError) as error:
            self._store.problems[NOTES] = str(error).removesuffix(", or run `onward undo`")
            return []

    @property
    def problem(self) -> str:
        """Return why the entries could not be read, if they could not."""
        return self._store.problems.get(NOTES, "")

    def exists(self) -> bool:
        return os.path.exists(self.path)

    def _open(self) -> NotesFile:
        text = fs.read_text(self.path) if self.exists() else TITLE
        return NotesFile(text, PROJECT, self.path, self._store.scrub)

    @contextmanager
    def _lock(self) -> Iterator[None]:
        self._data.create()
        with fs.lock(self._data.folder, self._data.path("lock")):
            yield

    @contextmanager
    def edit(self) -> Iterator[Task]:
        """Change the entries, all or nothing."""
        with self._lock():
            notes = self._open()
            yield notes.task
            fs.replace_file(self.path, fs.encode(notes.render()), mode=0o600)
            self.renew_guards()

    def rewrite(self, erase: Callable[[str], str]) -> None:
        """Pass the file's text through `erase`."""
        if self.exists():
            with self._lock():
                fs.replace_file(self.path, fs.encode(erase(fs.read_text(self.path))))
                self.renew_guards()

    def renew_guards(self) -> Json:
        """Write and return what a tool hook looks for."""
        since = fs.stamp(self.path)
        digest = guard_digest.part(self.path, self.entries(), since)
        guard_digest.write_learnt(self._store.root, digest)
        return digest

    def reviewed(self) -> set[str]:
        """Return the ids of the prompts and memories that have been reviewed."""
        return _ids(self._review().get("reviewed"))

    def shown_to(self, caller: str) -> set[str] | None:
        """Return those printed for that conversation since it last filed. None if not known."""
        shown = _shown(self._review())
        return _ids(shown[caller]) if caller in shown else None

    def set_shown(self, caller: str, ids: Iterable[str]) -> None:
        with self._changing_review() as review:
            review["shown"] = _with_shown(review, caller, ids)

    def mark_reviewed(self, caller: str, ids: Iterable[str]) -> None:
        with self._changing_review() as review:
            review["reviewed"] = sorted(_ids(review.get("reviewed")).union(ids))
            review["shown"] = _with_shown(review, caller, ())
            review["asked"] = dates.now()

    def was_asked_today(self) -> bool:
        """Return whether an agent was asked to learn, or has done so, within a day."""
        asked = dates.seconds(str(self._review().get("asked")))
        return abs(dates.seconds(dates.now()) - asked) < dates.DAY

    def claim_asking(self) -> bool:
        """Note that an agent is asked now. Return False if another start was quicker."""
        with self._changing_review() as review:
            is_due = not self.was_asked_today()
            if is_due:
                review["asked"] = dates.now()
        return is_due

    def _review(self) -> Json:
        return fs.read_json(self._data.path(REVIEW))

    @contextmanager
    def _changing_review(self) -> Iterator[Json]:
        with self._lock():
            review = self._review()
            yield review
            fs.write_json(self._data.path(REVIEW), review, flush=True)


def _labelled(entry: Entry) -> Entry:
    is_from_host = entry.evidence.startswith(HOST_MEMORY)
    return entry._replace(learnt_from=HOST_MEMORY if is_from_host else USER_WORDS)


def _shown(review: Json) -> Json:
    shown = review.get("shown")
    return shown if isinstance(shown, dict) else {}


def _with_shown(review: Json, caller: str, ids: Iterable[str]) -> Json:
    others = [pair for pair in _shown(review).items() if pair[0] != caller]
    return dict([*others[-MOST_REVIEWERS:], (caller, sorted(ids))])


def _ids(data: object) -> set[str]:
    return set(map(str, data)) if isinstance(data, list) else set()
