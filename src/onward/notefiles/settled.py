"""Long stretches of bullets that were parsed before, so that a large file costs what has changed.

Each is looked for in the text by its checksum, so the Markdown stays the truth. One that is found
is folded into a single bullet for the parser, and unfolded when the file is written.
"""

import os
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from itertools import repeat
from typing import Any, NamedTuple

from onward import __version__
from onward.base import fs
from onward.errors import OnwardError
from onward.model import Anchor, Entry, Json

LENGTH = 50  # bullets
MARK = "stretch"  # the key in a folded bullet's data
_FOLDED = rf'- … <!-- \{{"{MARK}":(\d+)\}} -->\n'
# A fence or a comment that was opened by hand may have taken in the bullets after it.
_OPENS_VERBATIM = r"(?m)^\s*(?:```|~~~|<!--(?!.*-->))"


class Stretch(NamedTuple):
    text: str  # whole lines
    entries: Sequence[Entry]


class Cache:
    """Of one file. It is good for one release, one set of private strings and this very folder."""

    def __init__(self, path: str, private: Sequence[str]) -> None:
        self._path, self._private = path, private
        self._stored = 0

    def fold(self, text: str) -> tuple[str, list[Stretch]]:
        saved = fs.read_json(self._path)
        parts, found, done = [], list[Stretch](), 0
        with suppress(OSError, LookupError, TypeError, ValueError):
            known = saved["stretches"] if saved["version"] == self._version() else []
            self._stored = len(known)
            for head, size, checksum, columns in known:
                start = text.find(f"\n{head}\n", max(done - 1, 0)) + 1
                lines = text[start : start + size]
                if start and text.startswith("- ", start + size) and _sum(lines) == checksum:
                    parts += [text[done:start], f'- … <!-- {{"{MARK}":{len(found)}}} -->\n']
                    found.append(Stretch(lines, _entries(columns)))
                    done = start + size
            folded = "".join([*parts, text[done:]])
            if not re.search(_OPENS_VERBATIM, folded) and folded.count(f'"{MARK}"') == len(found):
                return folded, found
        return text, []

    def save(self, stretches: Sequence[Stretch], reused: int) -> None:
        """Reading must work without it, so this cannot fail."""
        if not len(stretches) == reused == self._stored:
            rows = [
                [text.partition("\n")[0], len(text), _sum(text), _columns(entries)]
                for text, entries in stretches
            ]
            with suppress(OnwardError, OSError):
                fs.write_json(self._path, {"version": self._version(), "stretches": rows})

    def _version(self) -> int:
        local = os.path.dirname(os.path.dirname(self._path))
        about = (__version__, Entry._fields, self._private, local, os.stat(local).st_ino)
        return _sum(repr(about))


def unfold(text: str, stretches: Sequence[Stretch]) -> str:
    return re.sub(_FOLDED, lambda found: stretches[int(found[1])].text, text) if stretches else text


def _sum(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "replace"))


def _columns(entries: Sequence[Entry]) -> Json:
    """Each field that is used, with its values: one, if they are all the same."""
    columns = zip(Entry._field_defaults.items(), zip(*entries, strict=True), strict=True)
    return {
        name: values[:1] if len(set(values)) == 1 else values
        for (name, default), values in columns
        if set(values) != {default}
    }


def _entries(columns: dict[str, Any]) -> list[Entry]:
    if "match" in columns:
        columns["match"] = list(map(tuple, columns["match"]))
    if "anchors" in columns:
        columns["anchors"] = [tuple(map(Anchor._make, each)) for each in columns["anchors"]]
    given = (columns.get(name, [default]) for name, default in Entry._field_defaults.items())
    rows = zip(*(each if len(each) > 1 else repeat(each[0], LENGTH) for each in given), strict=True)
    return list(map(tuple.__new__, repeat(Entry), rows))
