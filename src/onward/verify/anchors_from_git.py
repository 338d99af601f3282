"""Anchors for notes that came without fingerprints, from what git had when they were written."""

import os
from collections.abc import Sequence
from functools import cached_property

from onward.base import fs
from onward.model import UNSEEN, Anchor
from onward.repo import file_kinds, history
from onward.repo.tree_state import GitTree, Tree
from onward.verify import anchors, path_mentions

SAME_SITTING = 86_400  # notes are committed a little after they are written


class AnchorsFromGit:
    """Makes anchors as they would have been at the time when some notes were written."""

    def __init__(self, tree: Tree, notes: Sequence[str], stated: float) -> None:
        """Date the files `notes`. `stated` is when they say that they were written, or 0."""
        self._tree = tree
        commit = _commit_of(tree, notes)
        self._are_committed = commit is not None
        saved = commit.time if commit else max(map(os.path.getmtime, notes))
        self.written = min(stated or saved, saved)
        if isinstance(tree, GitTree) and (not commit or commit.time > self.written + SAME_SITTING):
            commit = history.last_commit(tree.root, before=self.written) or commit
        self.commit = commit.id if commit else ""

    def anchors(self, text: str, folders: Sequence[str]) -> tuple[Anchor, ...]:
        mentioned = path_mentions.find(text, self._tree.root, folders, "", self._look_up)
        return tuple(self._anchor(mention)._replace(mention=mention.words) for mention in mentioned)

    def _anchor(self, mention: path_mentions.Mention) -> Anchor:
        root, path, start, end = self._tree.root, mention.path, mention.start, mention.end
        unseen = Anchor(path, start, end, UNSEEN)
        then, now = self._then.get(path, ""), self._tree.fingerprint(path)
        if not (then or now):
            return unseen
        # Uncommitted work that nobody has touched since is what the notes speak of.
        if not then or (now and then.startswith(now)) or self._is_untouched(path):
            anchor = anchors.capture(root, path, start, end)
            return unseen if start and not anchor.start else anchor
        anchor = Anchor(path, file=then[: file_kinds.FINGERPRINT_LENGTH])
        if not start:
            return anchor
        lines = (history.content(root, then) or b"").splitlines()
        return anchors.of_lines(anchor, lines, start, end)

    def _is_untouched(self, path: str) -> bool:
        if self._are_committed:  # then they may have come by a clone, which resets all times
            return False
        try:
            return os.path.getmtime(os.path.join(self._tree.root, path)) < self.written
        except OSError:
            return False

    def _look_up(self, name: str) -> str:
        """Return the path that a name stands for where no such file exists now, or ""."""
        path = os.path.normpath(name.replace("\\", "/")).replace(os.sep, "/")
        if os.path.isabs(path) or not fs.confined(self._tree.root, path) or "://" in name:
            return ""
        if path in self._then:
            return path
        namesakes = self._by_name.get(os.path.basename(path), ())
        if matches := [other for other in namesakes if other.endswith(f"/{path}")]:
            is_clear = len(matches) == 1 and fs.confined(self._tree.root, matches[0])
            return matches[0] if is_clear else ""
        is_source = "/" in path and file_kinds.suffix(path) in file_kinds.CODE_SUFFIXES
        return path if is_source and set(path).isdisjoint("*{}<>~$") else ""

    @cached_property
    def _then(self) -> dict[str, str]:
        """Return each file of the notes' commit, with git's id for it."""
        files = history.files_at(self._tree.root, self.commit)
        return {path: blob for path, (_, blob) in files.items()}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in self._then or self._tree.contents:
            paths.setdefault(os.path.basename(path), []).append(path)
        return paths


def _commit_of(tree: Tree, notes: Sequence[str]) -> history.Commit | None:
    """Return the commit that last changed these files, if it holds them as they are."""
    paths = [path for file in notes if (path := fs.relative(file, tree.root))]
    if not (paths and isinstance(tree, GitTree)):
        return None
    commit = history.last_commit(tree.root, paths)
    return commit if commit and history.are_committed(tree.root, paths) else None
