"""Find the files, and the lines of them, that a text speaks of."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from onward.base import fs
from onward.repo import file_kinds, tree

MOST_MENTIONS = 12
MOST_LOOKUPS = 3
MAX_PATH = 300
_OPENERS = " \t\n`'\"([{<,;:=*，。：、（「"
SYMBOL = r"[A-Za-z_$][\w$]*+(?:(?:\.|::)[A-Za-z_$][\w$]*+)*+"
# The end of something that may be a path, and the lines that follow it.
_ENDING = (
    r"(?a)(?:\.[A-Za-z]\w{0,15}+|/[\w-]++|\b[A-Z][a-z]{1,12}file)(?![\w/-]|\.\w)"
    r"(?P<lines>`?(?::L?|#L|,? (?:at |on |\()?lines? )(\d{1,9})(?: ?(?:-|–|to) ?L?(\d{1,9}))?"
    rf"|::(?P<symbol>{SYMBOL}))?"
)


class Mention(NamedTuple):
    path: str  # from the root
    start: int
    end: int
    words: str
    symbol: str = ""


def existing_file(root: str, folders: Sequence[str], name: str) -> str | None:
    """The path from the root of the first file of that name in `folders`, within the project."""
    for folder in folders:
        path = os.path.join(folder, name.replace("\\", "/"))
        if os.path.isfile(os.path.join(root, path)) and (real := fs.confined(root, path)):
            found = fs.relative(real, root) or ""
            return None if found.startswith((".git/", ".onward/")) else found
    return None


def find(
    text: str,
    root: str,
    folders: Sequence[str],
    scope: str,
    look_up: Callable[[str], str | None] | None = None,
    missed: list[str] | None = None,
) -> list[Mention]:
    """`look_up` gives the path for a name that is no file now, in place of a search of the tree.

    `missed` gets the words that might have named a file, and did not.
    """
    mentions: dict[tuple[str, int, int, str], Mention] = {}
    lookups, may_be_path = 0, "." in text[:-1] or "/" in text or "file" in text
    for ending in re.finditer(_ENDING, text) if may_be_path else ():
        stop = ending.start("lines") if ending["lines"] else ending.end()
        names = list(_possible_names(text[max(stop - MAX_PATH, 0) : stop], stop - ending.start()))
        found = ((name, existing_file(root, folders, name)) for name in reversed(names))
        name, path = next(((name, path) for name, path in found if path), ("", None))
        if not path and names and look_up:
            name, path = names[0], look_up(names[0])
        elif (
            not path
            and names
            and lookups < MOST_LOOKUPS
            and file_kinds.suffix(names[0]) in file_kinds.CODE_SUFFIXES
        ):
            lookups += 1  # people write `invoices.py` for app/repos/invoices.py
            name, matches = names[0], tree.files_named(root, scope, names[0])
            path = existing_file(root, [""], matches[0]) if len(matches) == 1 else None
        if path:
            start, end = sorted((int(ending[2] or 0), int(ending[3] or ending[2] or 0)))
            words, symbol = name + (ending["lines"] or ""), ending["symbol"] or ""
            mentions.setdefault(
                (path, start, end, symbol), Mention(path, start, end, words, symbol)
            )
        elif names and missed is not None:
            missed.append(names[0] + (ending["lines"] or ""))
        if len(mentions) == MOST_MENTIONS:
            break
    return list(mentions.values())


def _possible_names(text: str, least: int) -> Iterator[str]:
    """Ever longer ends of the text: a path may hold spaces, and Chinese puts none around it."""
    tries = 0
    for start in range(len(text) - least, -1, -1):
        before = text[start - 1] if start else " "
        if text[start] not in _OPENERS and (
            before in _OPENERS or (not before.isascii() and text[start] not in "./")
        ):
            yield text[start:]
            tries += 1
        if tries == 16 or before in '\n`"':
            return
