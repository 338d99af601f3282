"""Find an anchor again: on other lines, or in another file."""

import os
import zlib
from collections.abc import Iterator
from functools import cache, cached_property

from onward.base import fs
from onward.model import Anchor, TreeState
from onward.repo import file_kinds, history, sparse
from onward.repo.tree_state import Changes, Tree
from onward.verify import anchors
from onward.verify.anchors import Sighting

MOST_NEW_FILES = 300  # searched for lines that have moved to another file
FEW_LINES = 2  # so few turn up in any file
EMPTY_FILE = "e69de29bb2d1d643"


class Finder:
    """Locates anchors in one tree. Only what changed since `baseline` can be their new home."""

    def __init__(self, tree: Tree, baseline: TreeState) -> None:
        self._tree, self._baseline = tree, baseline
        self.locate = cache(self._locate)
        self._is_inside = cache(lambda path: fs.confined(tree.root, path))

    def fingerprint(self, path: str) -> str:
        """Return the file's fingerprint, or "" if it is missing or outside the project."""
        return self._tree.fingerprint(path) if self._is_inside(path) else ""

    def _locate(self, anchor: Anchor) -> Sighting:
        here = Sighting(anchor, "same", anchor.path, anchor.start, anchor.end)
        content = self.fingerprint(anchor.path)
        if content == anchor.file or (content and self._tree.has(anchor.path, anchor.file)):
            return here
        if anchor.symbol:
            return self._by_symbol(anchor) or here._replace(state="missing")
        if content:
            start, _ = self._search(anchor, anchor.path)
            if not start:
                return self._in_other_file(anchor) or here._replace(state="changed")
            return here if start == anchor.start else _moved(anchor, anchor.path, start)
        if path := self._renamed(anchor):
            return _moved(anchor, path, anchor.start)
        if sighting := self._in_other_file(anchor):
            return sighting
        if path := self._renamed_and_edited(anchor):
            return here._replace(state="changed", path=path)
        return here._replace(state="missing")

    def _by_symbol(self, anchor: Anchor) -> Sighting | None:
        """Find the anchor's function or class by its name."""
        for path in self._homes_of_symbol(anchor):
            span = self.fingerprint(path) and anchors.defined(self._tree.root, path, anchor.symbol)
            if not span:
                continue
            start, end = span
            if anchors.digest(self._lines(path)[start - 1 : end]) != anchor.block:
                state = "changed"
            elif (path, start) == (anchor.path, anchor.start):
                state = "same"
            else:
                state = "moved"
            return Sighting(anchor, state, path, start, end)
        return None

    def _homes_of_symbol(self, anchor: Anchor) -> Iterator[str]:
        yield anchor.path
        if self._changes is None:  # so any file may have it, and only its very lines can tell
            yield from (p for p in self._new_of_kind(anchor) if self._search(anchor, p)[0])
        else:
            yield from (p for p in self._changed_of_kind(anchor) if self._is_new_in(p, anchor))

    def _is_new_in(self, path: str, anchor: Anchor) -> bool:
        """Tell whether the file lacked the anchor's lines at the baseline. An old twin has not."""
        then, _ = (self._changes or {})[path]
        if not then:
            return True
        if not anchor.symbol:
            return not anchors.occurrences(anchor, self._blob(then).splitlines())
        from onward.verify import symbols  # with tree-sitter

        is_there_now = anchors.defined(self._tree.root, path, anchor.symbol)
        return bool(is_there_now) and not symbols.find(path, self._blob(then), anchor.symbol)

    def _in_other_file(self, anchor: Anchor) -> Sighting | None:
        """Find the anchor's very lines in another file that has changed."""
        is_still_there = bool(self.fingerprint(anchor.path))
        is_short = anchor.end - anchor.start + 1 <= FEW_LINES
        if not anchor.start or (is_still_there and is_short):
            return None
        for path in self._changed_of_kind(anchor):
            start, neighbours = self._search(anchor, path)
            if not start or (is_short and path not in self._new_files):
                continue
            # A backup has the lines around them too. The checksum of an empty line is 0.
            has_neighbours = neighbours == 2 and (anchor.above or anchor.below)
            is_backup = is_still_there and (has_neighbours or self.fingerprint(path) == anchor.file)
            if not is_backup and self._is_new_in(path, anchor):
                return _moved(anchor, path, start)
        return None

    def _renamed(self, anchor: Anchor) -> str:
        """Return a new file with the very content of the anchor's, best one of the same name."""
        paths = self._namesakes(anchor)
        if anchor.file != EMPTY_FILE:
            paths += self._new_files
        return next((path for path in paths if self._new_files[path] == anchor.file), "")

    def _renamed_and_edited(self, anchor: Anchor) -> str:
        """Return the only new file of that name, or one with two of the lines that were noted."""
        if self._changes is None:
            return ""
        namesakes = self._namesakes(anchor)
        is_common = os.path.basename(anchor.path).startswith(("__", "index."))
        if len(namesakes) == 1 and not is_common:
            return namesakes[0]
        if anchor.start:
            noted = {anchor.above, anchor.first, anchor.below} - {0}  # 0 is an empty line
            for path in self._new_of_kind(anchor):
                if len(noted.intersection(map(zlib.crc32, self._lines(path)))) >= 2:
                    return path
        return ""

    def _namesakes(self, anchor: Anchor) -> list[str]:
        name = os.path.basename(anchor.path)
        return [path for path in self._new_files if os.path.basename(path) == name]

    def _new_of_kind(self, anchor: Anchor) -> list[str]:
        kind = file_kinds.suffix(anchor.path)
        paths = [path for path in self._new_files if file_kinds.suffix(path) == kind]
        return sparse.worth_searching(self._tree.root, paths[:MOST_NEW_FILES])

    def _changed_of_kind(self, anchor: Anchor) -> list[str]:
        """Return the other changed files with the anchor's suffix, the new ones first."""
        kind = file_kinds.suffix(anchor.path)
        paths = [
            path
            for path, (_, now) in (self._changes or {}).items()
            if now and path != anchor.path and file_kinds.suffix(path) == kind
        ]
        paths.sort(key=lambda path: path not in self._new_files)
        return sparse.worth_searching(self._tree.root, paths[:MOST_NEW_FILES])

    def _lines(self, path: str) -> list[bytes]:
        return anchors.lines_of(self._tree.root, path) if self.fingerprint(path) else []

    def _blob(self, fingerprint: str) -> bytes:
        return history.content(self._tree.root, fingerprint) or b""

    def _search(self, anchor: Anchor, path: str) -> tuple[int, int]:
        """Return where the anchor's lines start in that file, or 0, and how many of the two lines
        around them are unchanged."""
        lines = self._lines(path) if anchor.start else []

        def neighbours(start: int) -> int:
            above, below = anchors.around(lines, start, start + anchor.end - anchor.start)
            return (above == anchor.above) + (below == anchor.below)

        starts = anchors.occurrences(anchor, lines)
        if not starts:
            return 0, 0
        best = max(starts, key=lambda start: (neighbours(start), -abs(start - anchor.start)))
        # With one copy fewer than before, the best match may be a twin of the lines that changed.
        if len(starts) < anchor.copies and neighbours(best) < 2:
            return 0, 0
        return best, neighbours(best)

    @cached_property
    def _new_files(self) -> dict[str, str]:
        """Return the files made since the baseline, or all files if that is not known."""
        if self._changes is None:
            return self._tree.contents
        return {path: now for path, (then, now) in self._changes.items() if not then}

    @cached_property
    def _changes(self) -> Changes | None:
        return self._tree.changes_since(self._baseline)


def _moved(anchor: Anchor, path: str, start: int) -> Sighting:
    return Sighting(anchor, "moved", path, start, start + anchor.end - anchor.start)
