"""Find an anchor again: on other lines, or in another file."""

import os
import re
import zlib
from functools import cached_property
from itertools import chain, islice

from onward.base import fs
from onward.model import Anchor, TreeState
from onward.repo import file_kinds, history
from onward.repo.tree import Changes, Tree
from onward.verify.anchors import Sighting, around, defined, digest, lines_of, occurrences

MOST_NEW_FILES = 300  # searched for lines that have moved to another file
EMPTY_FILE = "e69de29bb2d1d643"


class Finder:
    def __init__(self, tree: Tree, baseline: TreeState) -> None:
        self._tree, self._baseline = tree, baseline
        self._seen: dict[Anchor, Sighting] = {}
        self._inside: dict[str, bool] = {}

    def locate(self, anchor: Anchor) -> Sighting:
        if anchor not in self._seen:
            self._seen[anchor] = self._locate(anchor)
        return self._seen[anchor]

    def fingerprint(self, path: str) -> str:
        if path not in self._inside:
            self._inside[path] = bool(fs.confined(self._tree.root, path))
        return self._tree.fingerprint(path) if self._inside[path] else ""

    def _locate(self, anchor: Anchor) -> Sighting:
        here = Sighting(anchor, "same", anchor.path, anchor.start, anchor.end)
        content = self.fingerprint(anchor.path)
        if content == anchor.file:
            return here
        if anchor.symbol:
            return self._by_name(anchor) or here._replace(state="missing")
        if content:
            start, _ = self._search(anchor, anchor.path)
            if not start:
                return self._in_other_file(anchor) or here._replace(state="changed")
            return here if start == anchor.start else _moved(anchor, anchor.path, start)
        namesakes = self._namesakes(anchor)
        for path in (*namesakes, *self._new_files):
            if self._new_files[path] == anchor.file and (
                anchor.file != EMPTY_FILE or path in namesakes
            ):
                return _moved(anchor, path, anchor.start)
        if found := self._in_other_file(anchor):
            return found
        if path := self._renamed_and_edited(anchor):
            return here._replace(state="changed", path=path)
        return here._replace(state="missing")

    def _by_name(self, anchor: Anchor) -> Sighting | None:
        others = (path for path in self._changed_files(anchor) if self._is_new_in(path, anchor))
        if self._changes is None:  # so any file may have it, and only its very lines can tell
            alike = (
                p
                for p in self._tree.contents
                if file_kinds.suffix(p) == file_kinds.suffix(anchor.path)
            )
            others = (
                path for path in islice(alike, MOST_NEW_FILES) if self._search(anchor, path)[0]
            )
        for path in chain([anchor.path], others):
            if self.fingerprint(path) and (at := defined(self._tree.root, path, anchor.symbol)):
                is_same = digest(self._lines(path)[at[0] - 1 : at[1]]) == anchor.block
                state = (
                    "changed" if not is_same else "same" if (path, at[0]) == anchor[:2] else "moved"
                )
                return Sighting(anchor, state, path, *at)
        return None

    def _changed_files(self, anchor: Anchor) -> list[str]:
        """Of its kind, the new ones first."""
        kind, changes = file_kinds.suffix(anchor.path), self._changes or {}
        alike = [
            p
            for p in changes
            if file_kinds.suffix(p) == kind and p != anchor.path and changes[p][1]
        ]
        return sorted(alike, key=lambda path: bool(changes[path][0]))[:MOST_NEW_FILES]

    def _is_new_in(self, path: str, anchor: Anchor) -> bool:
        """A twin that was always there is not where it has gone."""
        then = (self._changes or {})[path][0]
        if not then or (anchor.symbol and not defined(self._tree.root, path, anchor.symbol)):
            return True
        old = history.content(self._tree.root, then) or b""
        if anchor.symbol:
            from onward.verify import symbols

            return not symbols.find(path, old, anchor.symbol)
        return not occurrences(anchor, old.splitlines())

    def _in_other_file(self, anchor: Anchor) -> Sighting | None:
        # While the file is there, a line or two turn up anywhere, and a backup has them all.
        still_there = bool(self.fingerprint(anchor.path))
        if still_there and anchor.end - anchor.start < 2:
            return None
        for path in self._changed_files(anchor) if anchor.start else ():
            start, neighbours = self._search(anchor, path)
            has_neighbours = neighbours == 2 and (anchor.above or anchor.below)  # 0: an empty line
            is_backup = still_there and (has_neighbours or self.fingerprint(path) == anchor.file)
            is_slight = anchor.end - anchor.start < 2 and path not in self._new_files
            if start and not (is_backup or is_slight) and self._is_new_in(path, anchor):
                return _moved(anchor, path, start)
        return None

    def _renamed_and_edited(self, anchor: Anchor) -> str:
        namesakes, is_common = (
            self._namesakes(anchor),
            re.search(r"(?:^|/)(?:__|index\.)[^/]*$", anchor.path),
        )
        if len(namesakes) == 1 and self._history_known and not is_common:
            return namesakes[0]
        cues = {anchor.above, anchor.first, anchor.below} - {0}  # 0 is an empty line
        for path in self._possible_homes(anchor):
            if len(cues.intersection(map(zlib.crc32, self._lines(path)))) >= 2:
                return path
        return ""

    def _namesakes(self, anchor: Anchor) -> list[str]:
        return [p for p in self._new_files if os.path.basename(p) == os.path.basename(anchor.path)]

    def _possible_homes(self, anchor: Anchor) -> list[str]:
        kind = file_kinds.suffix(anchor.path)
        alike = [path for path in self._new_files if file_kinds.suffix(path) == kind]
        return alike[:MOST_NEW_FILES] if anchor.start and self._history_known else []

    def _lines(self, path: str) -> list[bytes]:
        return lines_of(self._tree.root, path) if self.fingerprint(path) else []

    def _search(self, anchor: Anchor, path: str) -> tuple[int, int]:
        """The line on which the block starts in that file, or 0; and its unchanged neighbours."""
        lines = self._lines(path) if anchor.start else []

        def kept(start: int) -> int:
            above, below = around(lines, start, start + anchor.end - anchor.start)
            return (above == anchor.above) + (below == anchor.below)

        starts = occurrences(anchor, lines)
        best = max(starts, key=lambda start: (kept(start), -abs(start - anchor.start)), default=0)
        # With one copy fewer than before, the best match may be a twin of the lines that changed.
        is_twin = len(starts) < anchor.copies and kept(best) < 2
        return (0, 0) if is_twin or not best else (best, kept(best))

    @cached_property
    def _history_known(self) -> bool:
        return self._tree.head_changes(self._baseline.head) is not None

    @cached_property
    def _new_files(self) -> dict[str, str]:
        """Where a file may have gone. A twin that was always there is not its new name."""
        if self._changes is None:
            return self._tree.contents
        return {path: now for path, (then, now) in self._changes.items() if not then}

    @cached_property
    def _changes(self) -> Changes | None:
        return self._tree.changes_since(self._baseline)


def _moved(anchor: Anchor, path: str, start: int) -> Sighting:
    return Sighting(anchor, "moved", path, start, start + anchor.end - anchor.start)
