"""Every version of the notes in one folder: a copy of the latest, and the steps back from it.

A step holds only what changed, so the cost grows with the changes. It is written before the copy
is replaced and names the text that it applies to, so one left by a kill is simply passed over.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, pairwise
from typing import NamedTuple

from onward.base import fs
from onward.model import derived_id
from onward.repo.locate import NOTES_FOLDER

LONG_LINE = 400  # characters, above which a line is split into its members
FEW_SEARCHES = 8  # for pieces, after which an index of them all is the cheaper way

Delta = list[str | list[int]]  # single pieces, and [start, length] of runs in the newer version


class Version(NamedTuple):
    date: str
    why: str
    text: str  # empty where the file was deleted
    back: int = 0  # for an undo, how many versions back the one that it restored lies
    change: str = ""  # the same for all that one command did, and greater for each later one


class _Stored(NamedTuple):
    """A version, its text in pieces, and the line that leads to the version before it."""

    version: Version
    pieces: list[str]
    step: bytes = b""  # empty if there is no such line, or if it no longer fits


class Journal:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.copies = os.path.join(folder, NOTES_FOLDER)  # laid out as the notes themselves
        self._steps = os.path.join(folder, "history")

    def names(self) -> list[str]:
        """List the files that have a history, as paths under `.onward`."""
        return [name.removesuffix(".jsonl") for name in fs.files_under(self._steps)]

    def latest(self, name: str) -> str:
        return fs.read_bytes(os.path.join(self.copies, name)).decode("utf-8", "replace")

    def record(self, name: str, version: Version) -> None:
        """Make this version the latest, unless its text already is."""
        before, copy = self.latest(name), os.path.join(self.copies, name)
        if before == version.text:
            return
        os.makedirs(os.path.dirname(self._path(name)), mode=0o700, exist_ok=True)
        with open(self._path(name), "ab") as file:
            file.write(b"\n" + _step(version, _delta(_pieces(version.text), _pieces(before))))
        if version.text:
            fs.replace_file(copy, fs.encode(version.text), mode=0o600, flush=False)
        else:
            os.unlink(copy)

    def versions(self, name: str) -> Iterator[Version]:
        """Yield a file's versions, the newest first. Each is made only when it is asked for.

        Damage ends the history early; it never gives a wrong version.
        """
        return (stored.version for stored in self._walk(name))

    def _walk(self, name: str) -> Iterator[_Stored]:
        text, has_steps = self.latest(name), False
        pieces, text_id = _pieces(text), derived_id(text)
        for step in reversed(fs.read_bytes(self._path(name)).split(b"\n")):
            try:
                applies_to, date, why, back, delta, *rest = json.loads(step)
                if applies_to != text_id:
                    continue
                change = rest[-1] if rest else date  # the first steps that were stored have none
                version = Version(str(date), str(why), text, int(back), str(change))
                older = _apply(delta, pieces)
            except (ValueError, TypeError, IndexError):
                continue
            yield _Stored(version, pieces, step)
            pieces, text, has_steps = older, "".join(older), True
            text_id = derived_id(text)
        if has_steps and text:  # it was there before its first step
            yield _Stored(Version("", "Earlier", text), pieces)

    def rewrite(self, name: str, change: Callable[[str], str]) -> None:
        """Put the text and the reason of every version through `change`, two versions at a time.

        Steps that no version uses are dropped, since they may hold what is to be removed.
        """
        latest = change(self.latest(name))
        changed = map(_Rewriter(change).changed, self._walk(name))
        nothing = _Stored(Version("", "", ""), [], step=b"\n")
        steps = []
        for newer, older in pairwise(chain(changed, [nothing])):
            if newer.step and older.step:
                steps.append(newer.step)
            else:
                steps.append(_step(newer.version, _delta(newer.pieces, older.pieces)))
        fs.replace_file(self._path(name), b"\n".join(reversed(steps)), mode=0o600)
        if latest:
            fs.replace_file(os.path.join(self.copies, name), fs.encode(latest), mode=0o600)

    def delete(self, name: str) -> None:
        """Delete a file's copy and all its versions."""
        for path in (self._path(name), os.path.join(self.copies, name)):
            with suppress(FileNotFoundError):
                os.unlink(path)

    def delete_folder(self, folder: str) -> None:
        """Delete the copies and versions of all files under it, as far as that is allowed."""
        for top in (self._steps, self.copies):
            if os.path.isdir(path := os.path.join(top, folder)):
                import shutil

                shutil.rmtree(path, ignore_errors=True)

    def _path(self, name: str) -> str:
        return os.path.join(self._steps, f"{name}.jsonl")


class _Rewriter:
    """Changes one version after another. Most need the same edit as the one before them, and
    repeating it on their pieces is much cheaper than splitting the changed text again."""

    def __init__(self, change: Callable[[str], str]) -> None:
        self._change = change
        self._removed: list[str] = []
        self._inserted: list[str] = []

    def changed(self, stored: _Stored) -> _Stored:
        """Put a version through the change. It keeps its step only if nothing has changed."""
        why, text = self._change(stored.version.why), self._change(stored.version.text)
        if (why, text) == (stored.version.why, stored.version.text):
            return stored
        pieces = self._repeat_edit(stored.pieces)
        if "".join(pieces) != text:
            pieces = _pieces(text)
            self._remember_edit(stored.pieces, pieces)
        return _Stored(stored.version._replace(why=why, text=text), pieces)

    def _remember_edit(self, before: list[str], after: list[str]) -> None:
        """Remember only an edit of whole lines, since those split in the same way anywhere."""
        start = _shared_length(before, 0, after, 0)
        tail = _shared_length(before[start:][::-1], 0, after[start:][::-1], 0)
        end, new_end = len(before) - tail, len(after) - tail
        edges = ((before, start), (before, end), (after, new_end))
        if all(_starts_line(pieces, index) for pieces, index in edges):
            self._removed, self._inserted = before[start:end], after[start:new_end]

    def _repeat_edit(self, pieces: list[str]) -> list[str]:
        start = _first_place(pieces, self._removed[0]) if self._removed else None
        if start is None or not _starts_line(pieces, start):
            return pieces
        end = start + len(self._removed)
        if pieces[start:end] != self._removed:
            return pieces
        return pieces[:start] + self._inserted + pieces[end:]


def _starts_line(pieces: list[str], index: int) -> bool:
    return index == 0 or pieces[index - 1].endswith("\n")


def _step(version: Version, delta: Delta) -> bytes:
    date, why, text, back, change = version
    fields = [derived_id(text), date, why, back, delta, change]
    return fs.encode(json.dumps(fields, ensure_ascii=False))


def _pieces(text: str) -> list[str]:
    """Split a text into its lines, and the long lines of machine data into their members."""
    lines = text.splitlines(keepends=True)
    long_lines = [index for index, line in enumerate(lines) if len(line) > LONG_LINE]
    pieces: list[str] = []
    done = 0
    for index in long_lines:
        *members, last = lines[index].split('",')
        pieces += [*lines[done:index], *(f'{member}",' for member in members), last]
        done = index + 1
    return pieces + lines[done:]


def _delta(newer: list[str], older: list[str]) -> Delta:
    """Return how to make the older pieces from the newer ones, in linear time."""
    delta: Delta = []
    places: dict[str, int] = {}
    done = 0
    while done < len(older):
        piece = older[done]
        if len(delta) == FEW_SEARCHES:
            places = {newer[index]: index for index in reversed(range(len(newer)))}
        start = _first_place(newer, piece) if len(delta) < FEW_SEARCHES else places.get(piece)
        if start is None:
            delta.append(piece)
            done += 1
        else:
            length = _shared_length(older, done, newer, start)
            delta.append([start, length])
            done += length
    return delta


def _first_place(pieces: list[str], piece: str) -> int | None:
    try:
        return pieces.index(piece)
    except ValueError:
        return None


def _shared_length(one: list[str], start: int, other: list[str], other_start: int) -> int:
    """Count the equal pieces from these two places on, in long strides first."""
    length = 0
    for stride in (256, 16, 1):
        while True:
            part = one[start + length : start + length + stride]
            if not part or part != other[other_start + length : other_start + length + stride]:
                break
            length += len(part)
    return length


def _apply(delta: Delta, newer: list[str]) -> list[str]:
    """Return the pieces of the older version."""
    older: list[str] = []
    for part in delta:
        if isinstance(part, str):
            older.append(part)
        else:
            start, length = part
            older += newer[start : start + length]
    return older
