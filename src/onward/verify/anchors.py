"""Fingerprint the places that an entry speaks of, and find them again."""

import os
import re
import zlib
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from onward.base import fs
from onward.errors import OnwardError
from onward.model import Anchor, Entry, Json, TreeState
from onward.repo import files
from onward.repo.tree import Tree
from onward.verify import mentions

MOST_NEW_FILES = 300  # searched for lines that have moved to another file
EMPTY_FILE = "e69de29bb2d1d643"


class Sighting(NamedTuple):
    """Where an anchor is now."""

    anchor: Anchor
    state: str  # same, moved, changed or missing
    path: str
    start: int
    end: int


def place(at: Anchor | Sighting) -> str:
    return f"{at.path}:{line_range(at)}" if at.start else at.path


def as_json(seen: Sighting) -> Json:
    lines = [seen.start, seen.end] if seen.start else None
    return {"path": seen.path, "lines": lines, "state": seen.state}


def line_range(at: Anchor | Sighting) -> str:
    return f"{at.start}-{at.end}" if at.end > at.start else str(at.start)


def in_text(text: str, root: str, folders: Sequence[str], scope: str) -> list[Anchor]:
    found = mentions.find(text, root, folders, scope)
    return [capture(root, m.path, m.start, m.end)._replace(mention=m.words) for m in found]


def given(spec: str, root: str, folders: Sequence[str]) -> Anchor:
    """The anchor for `PATH[:A-B]`."""
    lines = re.search(r":(\d{1,9})(?:-(\d{1,9}))?$", spec)
    name = spec[: lines.start()] if lines else spec
    path = mentions.existing_file(root, folders, name)
    if not path:
        raise OnwardError(
            f"--at {spec}: there is no such file in {root}; give one, as PATH or PATH:A-B"
        )
    start, end = (int(lines[1]), int(lines[2] or lines[1])) if lines else (0, 0)
    anchor = capture(root, path, start, end)
    if lines and (not anchor.start or end < start):
        raise OnwardError(f"--at {spec}: the file has no such lines; give the first, then the last")
    return anchor


def capture(root: str, path: str, start: int, end: int) -> Anchor:
    """Lines that the file does not have are left out."""
    anchor = Anchor(path, file=files.fingerprint(root, path))
    return of_lines(anchor, _lines(root, path), start, end) if start else anchor


def of_lines(anchor: Anchor, lines: list[bytes], start: int, end: int) -> Anchor:
    end = min(end, len(lines))
    if not 0 < start <= end:
        return anchor
    above, below = _neighbours(lines, start, end)
    block = _digest(lines[start - 1 : end])
    anchor = anchor._replace(start=start, end=end, block=block, above=above, below=below)
    anchor = anchor._replace(first=zlib.crc32(lines[start - 1]))
    return anchor._replace(copies=len(_occurrences(anchor, lines)))


def live(entry: Entry) -> list[Anchor]:
    """Without those whose mention a person has since edited out of the text."""
    if entry.stamp == entry.text_stamp():
        return list(entry.anchors)
    return [
        anchor
        for anchor in entry.anchors
        if not anchor.mention or re.search(rf"{re.escape(anchor.mention)}(?![:-]?\d)", entry.text)
    ]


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
        if content:
            start, _ = self._search(anchor, anchor.path)
            if not start:
                return self._in_new_file(anchor) or here._replace(state="changed")
            return here if start == anchor.start else _moved(anchor, anchor.path, start)
        name = os.path.basename(anchor.path)
        namesakes = [path for path in self._new_files if os.path.basename(path) == name]
        for path in (*namesakes, *self._new_files):
            if self._new_files[path] == anchor.file and (
                anchor.file != EMPTY_FILE or path in namesakes
            ):
                return _moved(anchor, path, anchor.start)
        if found := self._in_new_file(anchor):
            return found
        if path := self._renamed_and_edited(anchor):
            return here._replace(state="changed", path=path)
        return here._replace(state="missing")

    def _in_new_file(self, anchor: Anchor) -> Sighting | None:
        # While the file is there, a line or two turn up anywhere, and a backup has them all.
        still_there = bool(self.fingerprint(anchor.path))
        if still_there and anchor.end - anchor.start < 2:
            return None
        for path in self._possible_homes(anchor):
            start, neighbours = self._search(anchor, path)
            if start and not (still_there and neighbours == 2):
                return _moved(anchor, path, start)
        return None

    def _renamed_and_edited(self, anchor: Anchor) -> str:
        name = os.path.basename(anchor.path)
        namesakes = [path for path in self._new_files if os.path.basename(path) == name]
        if len(namesakes) == 1 and self._history_known and not name.startswith(("__", "index.")):
            return namesakes[0]
        cues = {anchor.above, anchor.first, anchor.below} - {0}  # 0 is an empty line
        for path in self._possible_homes(anchor):
            if len(cues.intersection(map(zlib.crc32, self._lines(path)))) >= 2:
                return path
        return ""

    def _possible_homes(self, anchor: Anchor) -> list[str]:
        kind = files.suffix(anchor.path)
        alike = [path for path in self._new_files if files.suffix(path) == kind]
        return alike[:MOST_NEW_FILES] if anchor.start and self._history_known else []

    def _lines(self, path: str) -> list[bytes]:
        return _lines(self._tree.root, path) if self.fingerprint(path) else []

    def _search(self, anchor: Anchor, path: str) -> tuple[int, int]:
        """The line on which the block starts in that file, or 0; and its unchanged neighbours."""
        lines = self._lines(path) if anchor.start else []

        def kept(start: int) -> int:
            above, below = _neighbours(lines, start, start + anchor.end - anchor.start)
            return (above == anchor.above) + (below == anchor.below)

        starts = _occurrences(anchor, lines)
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
        changes = self._tree.changes_since(self._baseline)
        if changes is None:
            return self._tree.contents
        return {path: now for path, (then, now) in changes.items() if not then}


def _moved(anchor: Anchor, path: str, start: int) -> Sighting:
    return Sighting(anchor, "moved", path, start, start + anchor.end - anchor.start)


def _lines(root: str, path: str) -> list[bytes]:
    content = fs.read_bytes(os.path.join(root, path), files.READ_WHOLE_BYTES + 1)
    return content.splitlines() if len(content) <= files.READ_WHOLE_BYTES else []


def _digest(lines: list[bytes]) -> str:
    return files.content_id(b"\n".join(lines))


def _neighbours(lines: list[bytes], start: int, end: int) -> tuple[int, int]:
    above = lines[start - 2] if start > 1 else b""
    return zlib.crc32(above), zlib.crc32(b"".join(lines[end : end + 1]))


def _occurrences(anchor: Anchor, lines: list[bytes]) -> list[int]:
    length = anchor.end - anchor.start + 1
    starts = [n for n, line in enumerate(lines, 1) if zlib.crc32(line) == anchor.first]
    # In a file of like lines every line is a candidate, so the work is capped, nearest first.
    starts.sort(key=lambda start: abs(start - anchor.start))
    nearest = starts[: max(500_000 // max(length, 1), 50)]
    return [n for n in nearest if _digest(lines[n - 1 : n - 1 + length]) == anchor.block]
