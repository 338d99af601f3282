"""Put a conversation's paths as they are seen from the root of one work tree."""

import os
import re
from collections.abc import Sequence
from functools import cache

from onward.base import fs
from onward.conversations.turn_types import (
    EDIT,
    EDIT_ELSEWHERE,
    READ,
    CheckRun,
    Conversation,
    Part,
    ToolCall,
)
from onward.repo import locate


def localised(
    conversation: Conversation, roots: Sequence[str], other_trees: Sequence[str] = ()
) -> Conversation:
    """Make paths relative to the root, set apart the edits outside it, and drop such checks.

    `roots` are the tree's present and former places. For a conversation that has nothing to do
    with the project, the folder where it began stands for the root.
    """
    root = roots[0]
    cwd = conversation.cwd or _common_folder(conversation)
    paths = _Paths(root, other_trees, stand_in=_stand_in(conversation, cwd, roots, other_trees))
    if paths.stand_in in roots:
        cwd = root + cwd[len(paths.stand_in) :]
    turns = (
        turn._replace(parts=tuple(filter(None, map(paths.localised, turn.parts))))
        for turn in conversation.turns
    )
    return conversation._replace(cwd=cwd, turns=tuple(turns))


def _stand_in(
    conversation: Conversation, cwd: str, roots: Sequence[str], other_trees: Sequence[str]
) -> str:
    """Return the folder that stands for the root, or nothing if the paths are true as they are."""
    start, (root, *former_roots) = cwd.replace("\\", "/").rstrip("/"), roots
    if not start or locate.tree_holding(start, [root, *other_trees]):
        return ""
    for former in former_roots:
        if fs.relative(start, former) is not None:
            return former
    is_above = bool(fs.relative(root, os.path.realpath(start)))
    has_edited_here = any(fs.relative(edit.path, root) for edit in conversation.edits)
    return "" if is_above or has_edited_here else start


def _common_folder(conversation: Conversation) -> str:
    folders = [os.path.dirname(e.path) for e in conversation.edits if os.path.isabs(e.path)]
    return os.path.commonpath(folders) if folders else ""


class _Paths:
    def __init__(self, root: str, other_trees: Sequence[str], stand_in: str) -> None:
        self.stand_in, self._root = stand_in, root
        self._trees = sorted([root, *other_trees], key=len, reverse=True)  # one may lie in another
        self._inside = [tree for tree in other_trees if fs.relative(tree, root)]
        self._shorten = cache(self._from_root)

    def localised(self, part: Part) -> Part | None:
        if part.kind == EDIT:
            path = self._shorten(part.text)
            if not path:
                return part._replace(kind=EDIT_ELSEWHERE)
            return None if path.startswith(".onward/") else part._replace(text=path)
        if part.kind == READ:
            return part._replace(text=self._shorten(part.text) or part.text)
        if isinstance(part, ToolCall) and part.run:
            folder = self._folder_of(part.run)
            return part._replace(run=None if folder is None else part.run._replace(folder=folder))
        return part

    def _from_root(self, path: str) -> str | None:
        path = path.replace("\\", "/")
        if not self.stand_in:
            real = os.path.realpath(os.path.join(self._root, path))
            is_in_other = any(fs.relative(real, tree) is not None for tree in self._inside)
            return None if is_in_other else fs.relative(real, self._root)
        if not path.startswith("/") and path[1:2] != ":":
            return path
        return path[len(self.stand_in) + 1 :] if fs.within(path, self.stand_in) else None

    def _tree_of(self, path: str) -> str:
        return next((tree for tree in self._trees if fs.relative(path, tree) is not None), "")

    def _folder_of(self, run: CheckRun) -> str | None:
        """Return where in this tree the check ran; None if it is, or may be, another tree's."""
        folder = self._shorten(run.folder)
        if len(self._trees) == 1 or self.stand_in:
            return folder
        if "$" in run.folder:
            return None
        # As in `make -C ../login test`. A program may well come from another tree's environment.
        words = re.split(r"[\s='\"]+", run.command)
        named = (os.path.join(run.folder, w) for w in words if "/" in w and "/bin/" not in w)
        tested = {self._tree_of(os.path.realpath(path)) for path in named}
        tested -= {"", self._tree_of(os.path.realpath(run.folder))}
        if not tested:
            return folder
        return "" if tested == {self._root} else None
