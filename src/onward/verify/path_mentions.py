"""Find the files, and the lines of them, that a text speaks of."""

import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from onward.base import fs
from onward.repo import file_kinds, sparse, tree_state

MOST_MENTIONS = 12
MOST_LOOKUPS = 3
MAX_PATH = 300
MOST_NAMES = 16  # that are tried for one mention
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


def existing_file(root: str, folders: Sequence[str], name: str) -> str:
    """Return the path from the root of the first file of that name in `folders`, or ""."""
    for folder in folders:
        path = os.path.join(folder, name.replace("\\", "/"))
        if os.path.isfile(os.path.join(root, path)) and (real := fs.confined(root, path)):
            inside = fs.relative(real, root) or ""
            return "" if inside.startswith((".git/", ".onward/")) else inside
        inside = fs.relative(os.path.normpath(os.path.join(root, path)), root) or ""
        if inside and not inside.startswith(".onward/") and sparse.blob(root, inside):
            return inside
    return ""


def find(
    text: str,
    root: str,
    folders: Sequence[str],
    scope: str,
    look_up: Callable[[str], str] | None = None,
    missed: list[str] | None = None,
) -> list[Mention]:
    """Return the places in the project that the text names.

    `look_up` gives the path for a name that is no file now; by default the tree is searched.
    `missed` gets the words that might have named a file, and did not.
    """
    if not ("." in text[:-1] or "/" in text or "file" in text):
        return []  # which spares most notes the compiling of the pattern
    look_up = look_up or _search_by_name(root, scope)
    mentions: dict[tuple[str, int, int, str], Mention] = {}
    for ending in re.finditer(_ENDING, text):
        stop = ending.start("lines") if ending["lines"] else ending.end()
        names = _possible_names(text[max(stop - MAX_PATH, 0) : stop], stop - ending.start())
        if not names:
            continue
        for name in reversed(names):
            if path := existing_file(root, folders, name):
                break
        else:
            name, path = names[0], look_up(names[0])
        words, symbol = name + (ending["lines"] or ""), ending["symbol"] or ""
        if path:
            start, end = sorted((int(ending[2] or 0), int(ending[3] or ending[2] or 0)))
            mention = Mention(path, start, end, words, symbol)
            mentions.setdefault((path, start, end, symbol), mention)
        elif missed is not None:
            missed.append(words)
        if len(mentions) == MOST_MENTIONS:
            break
    return list(mentions.values())


def _search_by_name(root: str, scope: str) -> Callable[[str], str]:
    """Make a look-up that finds app/repos/invoices.py for `invoices.py`, a few times."""
    searches = 0

    def look_up(name: str) -> str:
        nonlocal searches
        if searches == MOST_LOOKUPS or file_kinds.suffix(name) not in file_kinds.CODE_SUFFIXES:
            return ""
        searches += 1
        matches = tree_state.files_named(root, scope, name)
        return existing_file(root, [""], matches[0]) if len(matches) == 1 else ""

    return look_up


def _possible_names(text: str, least: int) -> list[str]:
    """Return ever longer ends of the text: a path may hold spaces, and Chinese puts none around."""
    names = []
    for start in range(len(text) - least, -1, -1):
        before, first = text[start - 1] if start else " ", text[start]
        is_boundary = before in _OPENERS or (not before.isascii() and first not in "./")
        if is_boundary and first not in _OPENERS:
            names.append(text[start:])
        if len(names) == MOST_NAMES or before in '\n`"':
            break
    return names
