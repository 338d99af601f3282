"""Every version of the notes in one folder: a copy of the latest, and the steps back from it.

A step holds only what changed, so the cost grows with the changes. It is written before the copy
is replaced and names the text that it applies to, so one left by a kill is simply passed over.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from onward.base import fs
from onward.model import derived_id
from onward.repo.locate import NOTES_FOLDER

Delta = list[str | list[int]]  # text, and [start, length] of pieces of the newer version


class Version(NamedTuple):
    date: str
    why: str
    text: str  # empty where the file was deleted
    back: int = 0  # for an undo, how many versions back the one that it restored lies
    change: str = ""  # the same for all that one command did, and greater for each later one


class Journal:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.copies = os.path.join(folder, NOTES_FOLDER)  # laid out as the notes themselves
        self._steps = os.path.join(folder, "history")

    def names(self) -> list[str]:
        """The files that have a history, as paths under `.onward`."""
        return [name.removesuffix(".jsonl") for name in fs.files_under(self._steps)]

    def latest(self, name: str) -> str:
        return fs.read_bytes(os.path.join(self.copies, name)).decode("utf-8", "replace")

    def record(self, name: str, version: Version) -> None:
        before, copy = self.latest(name), os.path.join(self.copies, name)
        if before == version.text:
            return
        os.makedirs(os.path.dirname(self._path(name)), mode=0o700, exist_ok=True)
        with open(self._path(name), "ab") as file:
            file.write(fs.encode(f"\n{_step(version, before)}"))
        if version.text:
            fs.replace_file(copy, fs.encode(version.text), mode=0o600, flush=False)
        else:
            os.unlink(copy)

    def versions(self, name: str) -> Iterator[Version]:
        """The newest first. Damage ends the history early; it never gives a wrong version."""
        text, has_steps = self.latest(name), False
        for line in reversed(fs.read_bytes(self._path(name)).split(b"\n")):
            with suppress(ValueError, TypeError, IndexError):
                id, date, why, back, delta, *change = json.loads(line)
                if id == derived_id(text):
                    version = Version(
                        str(date), str(why), text, int(back), str([date, *change][-1])
                    )
                    text, has_steps = _apply(delta, text), True
                    yield version
        if has_steps and text:  # it was there before its first step
            yield Version("", "Earlier", text)

    def rewrite(self, name: str, change: Callable[[str], str]) -> None:
        """Put every version through `change`, and its reason too."""
        lines, newer, head = [], None, change(self.latest(name))
        for version in (*self.versions(name), Version("", "", "")):
            text = change(version.text)
            if newer:
                lines.append(_step(newer._replace(why=change(newer.why)), text))
            newer = version._replace(text=text)
        fs.replace_file(self._path(name), fs.encode("\n".join(reversed(lines))), mode=0o600)
        if head:
            fs.replace_file(os.path.join(self.copies, name), fs.encode(head), mode=0o600)

    def delete(self, name: str) -> None:
        """Its copy and all its versions."""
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


def _step(version: Version, before: str) -> str:
    date, why, text, back, change = version
    return json.dumps(
        [derived_id(text), date, why, back, _delta(text, before), change], ensure_ascii=False
    )


def _pieces(text: str) -> list[str]:
    """Lines, and the members of the long lines of machine data."""
    lines = text.splitlines(keepends=True)
    pieces: list[str] = []
    done = 0
    for at in [at for at, line in enumerate(lines) if len(line) > 400]:
        pieces += lines[done:at] + _members(lines[at])
        done = at + 1
    return pieces + lines[done:]


def _members(line: str) -> list[str]:
    *members, last = line.split('",')
    return [*(f'{member}",' for member in members), last]


def _delta(newer: str, older: str) -> Delta:
    """How to make `older` from `newer`, in linear time."""
    if older.endswith("\n") and newer.startswith(older):  # as a ledger grows
        return [[0, len(_pieces(older))]]
    source = _pieces(newer)
    target, delta, at = _pieces(older), Delta(), 0
    places = dict(zip(reversed(source), range(len(source) - 1, -1, -1), strict=True))
    while at < len(target):
        if (start := places.get(target[at])) is None:
            delta.append(target[at])
            at += 1
            continue
        length = 1
        for stride in (256, 1):
            while (part := target[at + length : at + length + stride]) and (
                part == source[start + length : start + length + stride]
            ):
                length += len(part)
        delta.append([start, length])
        at += length
    return delta


def _apply(delta: Delta, newer: str) -> str:
    source = _pieces(newer)
    return "".join(op if isinstance(op, str) else "".join(source[op[0] : sum(op)]) for op in delta)
