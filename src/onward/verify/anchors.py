"""Fingerprint the places that an entry speaks of. `finder.py` finds them again."""

import os
import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from onward.base import fs
from onward.errors import OnwardError
from onward.model import Anchor, Entry, Json
from onward.repo import file_kinds, fingerprints
from onward.verify import mentions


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


def name(anchor: Anchor) -> str:
    return f"{anchor.path}::{anchor.symbol}" if anchor.symbol else place(anchor)


def in_text(text: str, root: str, folders: Sequence[str], scope: str) -> list[Anchor]:
    return [_of_mention(root, each) for each in mentions.find(text, root, folders, scope)]


def _of_mention(root: str, found: mentions.Mention) -> Anchor:
    lines = defined(root, found.path, found.symbol) if found.symbol else None
    anchor = capture(root, found.path, *lines or (found.start, found.end))
    return anchor._replace(mention=found.words, symbol=found.symbol * bool(lines))


def absent(text: str, root: str, folders: Sequence[str], scope: str) -> list[str]:
    """The files, lines and functions that it names and that are not there."""
    missed: list[str] = []
    found = mentions.find(text, root, folders, scope, missed=missed)
    # "Node.js" and "and/or" are no files.
    code = (w for w in missed if file_kinds.suffix(w.partition(":")[0]) in file_kinds.CODE_SUFFIXES)
    paths = [
        w
        for w in code
        if not w.startswith(("/", "~", "*", ".")) and (w[0].islower() or "/" in w or ":" in w)
    ]
    for each in found:
        anchor = _of_mention(root, each) if each.start or each.symbol else None
        is_lacking = each.symbol and anchor and not anchor.symbol and _has_grammar(each.path)
        if is_lacking or (anchor and anchor.end < each.end):
            paths.append(each.words)
    return paths


def _has_grammar(path: str) -> bool:
    from onward.verify import symbols  # with tree-sitter

    return file_kinds.suffix(path) in symbols.SUFFIXES


def defined(root: str, path: str, symbol: str) -> tuple[int, int] | None:
    from onward.verify import symbols  # with tree-sitter

    return symbols.find(path, b"\n".join(lines_of(root, path)), symbol)


def given(spec: str, root: str, folders: Sequence[str]) -> Anchor:
    """The anchor for `PATH[:A-B]` or `PATH::NAME`."""
    if "::" in spec:
        file, _, symbol = spec.partition("::")
        path = given(file, root, folders).path
        if not (found := defined(root, path, symbol)):
            cause = (
                "it has no such function or class"
                if _has_grammar(path)
                else "no names are known in such a file"
            )
            raise OnwardError(f"--at {spec}: {cause}; give lines, as PATH:A-B")
        return capture(root, path, *found)._replace(symbol=symbol)
    lines = re.search(r":(\d{1,9})(?:-(\d{1,9}))?$", spec)
    if not (
        path := mentions.existing_file(root, folders, spec[: lines.start()] if lines else spec)
        or ""
    ):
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
    anchor = Anchor(path, file=fingerprints.of_file(root, path))
    return of_lines(anchor, lines_of(root, path), start, end) if start else anchor


def of_lines(anchor: Anchor, lines: list[bytes], start: int, end: int) -> Anchor:
    end = min(end, len(lines))
    if not 0 < start <= end:
        return anchor
    above, below = around(lines, start, end)
    block = digest(lines[start - 1 : end])
    anchor = anchor._replace(start=start, end=end, block=block, above=above, below=below)
    anchor = anchor._replace(first=zlib.crc32(lines[start - 1]))
    return anchor._replace(copies=len(occurrences(anchor, lines)))


def live(entry: Entry) -> list[Anchor]:
    """Without those whose mention a person has since edited out of the text.

    What a job writes is meant to change, so of its files only code counts.
    """
    if entry.kind == "waiting":
        code = (
            each
            for each in entry.anchors
            if file_kinds.suffix(each.path) in file_kinds.CODE_SUFFIXES
        )
        entry = entry._replace(anchors=tuple(code))
    if entry.stamp == entry.text_stamp():
        return list(entry.anchors)
    return [
        anchor
        for anchor in entry.anchors
        if not anchor.mention or re.search(rf"{re.escape(anchor.mention)}(?![:-]?\d)", entry.text)
    ]


def lines_of(root: str, path: str) -> list[bytes]:
    content = fs.read_bytes(os.path.join(root, path), file_kinds.READ_WHOLE_BYTES + 1)
    return content.splitlines() if len(content) <= file_kinds.READ_WHOLE_BYTES else []


def digest(lines: list[bytes]) -> str:
    return file_kinds.content_id(b"\n".join(lines))


def around(lines: list[bytes], start: int, end: int) -> tuple[int, int]:
    above = lines[start - 2] if start > 1 else b""
    return zlib.crc32(above), zlib.crc32(b"".join(lines[end : end + 1]))


def occurrences(anchor: Anchor, lines: list[bytes]) -> list[int]:
    length = anchor.end - anchor.start + 1
    starts = [n for n, line in enumerate(lines, 1) if zlib.crc32(line) == anchor.first]
    # In a file of like lines every line is a candidate, so the work is capped, nearest first.
    starts.sort(key=lambda start: abs(start - anchor.start))
    nearest = starts[: max(500_000 // max(length, 1), 50)]
    return [n for n in nearest if digest(lines[n - 1 : n - 1 + length]) == anchor.block]
