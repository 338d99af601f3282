"""Anchors: fingerprints of the places that an entry names. `anchor_finder.py` finds them again."""

import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from onward.errors import OnwardError
from onward.model import Anchor, Entry, Json
from onward.repo import file_kinds, fingerprints, sparse
from onward.verify import path_mentions

MOST_HASHED_LINES = 500_000  # in one search of a file


class Sighting(NamedTuple):
    """Where an anchor is now."""

    anchor: Anchor
    state: str  # same, moved, changed or missing
    path: str
    start: int
    end: int


def place(where: Anchor | Sighting) -> str:
    return f"{where.path}:{line_range(where)}" if where.start else where.path


def as_json(seen: Sighting) -> Json:
    lines = [seen.start, seen.end] if seen.start else None
    return {"path": seen.path, "lines": lines, "state": seen.state}


def line_range(where: Anchor | Sighting) -> str:
    return f"{where.start}-{where.end}" if where.end > where.start else str(where.start)


def name(anchor: Anchor) -> str:
    return f"{anchor.path}::{anchor.symbol}" if anchor.symbol else place(anchor)


def in_text(text: str, root: str, folders: Sequence[str], scope: str) -> list[Anchor]:
    """Return an anchor for each place that the text names."""
    return [
        _of_mention(root, mention) for mention in path_mentions.find(text, root, folders, scope)
    ]


def _of_mention(root: str, mention: path_mentions.Mention) -> Anchor:
    if mention.symbol and (span := defined(root, mention.path, mention.symbol)):
        anchor = capture(root, mention.path, *span)._replace(symbol=mention.symbol)
    else:
        anchor = capture(root, mention.path, mention.start, mention.end)
    return anchor._replace(mention=mention.words)


def absent(text: str, root: str, folders: Sequence[str], scope: str) -> list[str]:
    """Return the files, lines and functions that the text names and that are not there."""
    missed: list[str] = []
    mentioned = path_mentions.find(text, root, folders, scope, missed=missed)
    lacking = [words for words in missed if _names_code(words)]
    for mention in mentioned:
        if mention.symbol:
            if _has_grammar(mention.path) and not defined(root, mention.path, mention.symbol):
                lacking.append(mention.words)
        elif mention.start and _of_mention(root, mention).end < mention.end:
            lacking.append(mention.words)
    return lacking


def _names_code(words: str) -> bool:
    """Tell whether these words look like a source file of the project, as "Node.js" does not."""
    is_code = file_kinds.suffix(words.partition(":")[0]) in file_kinds.CODE_SUFFIXES
    is_path = words[0].islower() or "/" in words or ":" in words
    return is_code and is_path and not words.startswith(("/", "~", "*", "."))


def _has_grammar(path: str) -> bool:
    from onward.verify import symbols  # with tree-sitter

    return file_kinds.suffix(path) in symbols.SUFFIXES


def defined(root: str, path: str, symbol: str) -> tuple[int, int] | None:
    """Return the first and last line of that function or class in the file."""
    from onward.verify import symbols  # with tree-sitter

    return symbols.find(path, b"\n".join(lines_of(root, path)), symbol)


def given(spec: str, root: str, folders: Sequence[str]) -> Anchor:
    """Return the anchor for `PATH[:A-B]` or `PATH::NAME`. Raise if there is no such place."""
    if "::" in spec:
        file, _, symbol = spec.partition("::")
        path = given(file, root, folders).path
        if span := defined(root, path, symbol):
            return capture(root, path, *span)._replace(symbol=symbol)
        cause = "it has no such function or class"
        if not _has_grammar(path):
            cause = "no names are known in such a file"
        raise OnwardError(f"--at {spec}: {cause}; give lines, as PATH:A-B")
    lines = re.search(r":(\d{1,9})(?:-(\d{1,9}))?$", spec)
    path = path_mentions.existing_file(root, folders, spec[: lines.start()] if lines else spec)
    if not path:
        raise OnwardError(
            f"--at {spec}: there is no such file in {root}; give one, as PATH or PATH:A-B"
        )
    if not lines:
        return capture(root, path, 0, 0)
    anchor = capture(root, path, int(lines[1]), int(lines[2] or lines[1]))
    if not anchor.start:
        raise OnwardError(f"--at {spec}: the file has no such lines; give the first, then the last")
    return anchor


def capture(root: str, path: str, start: int, end: int) -> Anchor:
    """Fingerprint these lines of a file, as far as it has them. A `start` of 0 is all of it."""
    anchor = Anchor(path, file=fingerprints.of_file(root, path))
    return of_lines(anchor, lines_of(root, path), start, end) if start else anchor


def of_lines(anchor: Anchor, lines: list[bytes], start: int, end: int) -> Anchor:
    """Give a file's anchor the fingerprints of some of its lines."""
    end = min(end, len(lines))
    if not 0 < start <= end:
        return anchor
    above, below = around(lines, start, end)
    block = digest(lines[start - 1 : end])
    anchor = anchor._replace(start=start, end=end, block=block, above=above, below=below)
    anchor = anchor._replace(first=zlib.crc32(lines[start - 1]))
    return anchor._replace(copies=len(occurrences(anchor, lines)))


def live(entry: Entry) -> list[Anchor]:
    """Return the entry's anchors, but for those whose mention was edited out of its text."""
    kept = list(entry.anchors)
    if entry.kind == "waiting":  # what a job writes is meant to change, so only code counts
        kept = [a for a in kept if file_kinds.suffix(a.path) in file_kinds.CODE_SUFFIXES]
    if entry.stamp == entry.text_stamp():
        return kept
    return [
        anchor
        for anchor in kept
        if not anchor.mention or re.search(rf"{re.escape(anchor.mention)}(?![:-]?\d)", entry.text)
    ]


def lines_of(root: str, path: str) -> list[bytes]:
    """Return a file's lines, or none if it is too large."""
    content = sparse.read(root, path, file_kinds.READ_WHOLE_BYTES + 1)
    return content.splitlines() if len(content) <= file_kinds.READ_WHOLE_BYTES else []


def digest(lines: list[bytes]) -> str:
    return file_kinds.content_id(b"\n".join(lines))


def around(lines: list[bytes], start: int, end: int) -> tuple[int, int]:
    """Return the checksums of the line above these lines and of the line below."""
    above = lines[start - 2] if start > 1 else b""
    return zlib.crc32(above), zlib.crc32(b"".join(lines[end : end + 1]))


def occurrences(anchor: Anchor, lines: list[bytes]) -> list[int]:
    """Return each line on which the anchor's block starts, the nearest first."""
    length = anchor.end - anchor.start + 1
    starts = [n for n, line in enumerate(lines, 1) if zlib.crc32(line) == anchor.first]
    # In a file of like lines every line is a candidate, so the work is capped, nearest first.
    starts.sort(key=lambda start: abs(start - anchor.start))
    nearest = starts[: max(MOST_HASHED_LINES // max(length, 1), 50)]
    return [n for n in nearest if digest(lines[n - 1 : n - 1 + length]) == anchor.block]
