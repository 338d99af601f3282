"""Anchors for notes that came without fingerprints, from what git had when they were written."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from onward.base import fs
from onward.model import UNSEEN, Anchor
from onward.repo import file_kinds, history
from onward.repo.tree import GitTree, Tree
from onward.verify import anchors, mentions

SAME_SITTING = 86_400  # notes are committed a little after they are written


class Hindsight:
    def __init__(self, tree: Tree, notes: Sequence[str], stated: float) -> None:
        """`notes` are the files; `stated` is when they say that they were written, or 0."""
        self._tree = tree
        paths = [path for file in notes if (path := fs.relative(file, tree.root))]
        is_git = isinstance(tree, GitTree)
        saved = history.last_commit(tree.root, paths) if is_git and paths else None
        if saved and not history.are_committed(tree.root, paths):
            saved = None
        on_disk = saved.time if saved else max(map(os.path.getmtime, notes))
        self.written = min(stated or on_disk, on_disk)
        if is_git and (not saved or saved.time > self.written + SAME_SITTING):
            saved, self._goes_by_times = (
                history.last_commit(tree.root, before=self.written) or saved,
                not saved,
            )
        else:
            self._goes_by_times = not saved
        self.commit = saved.id if saved else ""

    def anchors(self, text: str, folders: Sequence[str]) -> tuple[Anchor, ...]:
        found = mentions.find(text, self._tree.root, folders, "", self._look_up)
        return tuple(self._anchor(each)._replace(mention=each.words) for each in found)

    def _anchor(self, mention: mentions.Mention) -> Anchor:
        root, (path, start, end, *_) = self._tree.root, mention
        blob, now = self._then.get(path, ""), self._tree.fingerprint(path)
        if not (blob or now):
            return Anchor(path, start, end, UNSEEN)
        # Uncommitted work that nobody has touched since is what the notes speak of.
        if not blob or blob.startswith(now or "gone") or self._is_untouched(path):
            anchor = anchors.capture(root, path, start, end)
            return anchor if anchor.start or not start else Anchor(path, start, end, UNSEEN)
        anchor = Anchor(path, file=blob[: file_kinds.FINGERPRINT_LENGTH])
        return (
            anchors.of_lines(anchor, (history.content(root, blob) or b"").splitlines(), start, end)
            if start
            else anchor
        )

    def _is_untouched(self, path: str) -> bool:
        with suppress(OSError):
            return (
                self._goes_by_times
                and os.path.getmtime(os.path.join(self._tree.root, path)) < self.written
            )
        return False

    def _look_up(self, name: str) -> str | None:
        """A file that is not at that path now: one that was, the only one of that name, or none."""
        path = os.path.normpath(name.replace("\\", "/")).replace(os.sep, "/")
        if os.path.isabs(path) or not fs.confined(self._tree.root, path) or "://" in name:
            return None
        if path in self._then:
            return path
        matches = [
            each
            for each in self._by_name.get(os.path.basename(path), ())
            if each.endswith(f"/{path}")
        ]
        if len(matches) == 1 and fs.confined(self._tree.root, matches[0]):
            return matches[0]
        is_path = (
            "/" in path and file_kinds.suffix(path) in file_kinds.CODE_SUFFIXES and not matches
        )
        return path if is_path and not set(path) & set("*{}<>~$") else None

    @cached_property
    def _then(self) -> dict[str, str]:
        return {
            path: blob for path, (_, blob) in history.files_at(self._tree.root, self.commit).items()
        }

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._then or self._tree.contents:
            found.setdefault(os.path.basename(path), []).append(path)
        return found
