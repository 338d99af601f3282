"""What to do about more untracked files than can be looked at one by one."""

import os
from collections import Counter
from collections.abc import Iterable

from onward.base import fs
from onward.repo import file_kinds

MOST_UNTRACKED = 1_000
FEW = 10  # files of a kind, which a person may have made


def choose(paths: list[str]) -> tuple[list[str], list[str]]:
    """Split the paths into those to look at and those to pass over.

    Tools write hundreds of files and people few, so the least crowded come first.
    """
    if len(paths) <= MOST_UNTRACKED:
        return paths, []
    in_group = Counter(map(group, paths))
    in_folder = Counter(map(os.path.dirname, paths))
    batches: dict[tuple[str, str], list[str]] = {}  # the files of one folder with one suffix
    for path in paths:
        batches.setdefault((os.path.dirname(path), file_kinds.suffix(path)), []).append(path)

    def crowding(batch: list[str]) -> tuple[bool, int, int, int]:
        path = batch[0]
        neighbours = in_folder[os.path.dirname(path)]
        return file_kinds.is_data(path), in_group[group(path)], neighbours, len(batch)

    chosen: list[str] = []
    passed_over: list[str] = []
    for batch in sorted(batches.values(), key=crowding):
        room = MOST_UNTRACKED - len(chosen)
        if file_kinds.is_data(batch[0]) and in_group[group(batch[0])] > room and len(batch) > FEW:
            room = 0  # a part of a data set is of no use
        chosen += batch[:room]
        passed_over += batch[room:]
    return chosen, passed_over


def group(path: str) -> str:
    """Return the name for this file and its like: its top folder, or else `*.suffix`."""
    top, slash, _ = path.partition("/")
    return top + slash if slash else f"*{os.path.splitext(path)[1]}"


def is_group(name: str) -> bool:
    return name.endswith("/") or name.startswith("*")


def digests(root: str, paths: Iterable[str]) -> dict[str, str]:
    """Return a digest for each group, which changes whenever one of its files does."""
    stamps: dict[str, list[str]] = {}
    for path in sorted(paths):
        stamps.setdefault(group(path), []).append(f"{path} {fs.stamp(os.path.join(root, path))}")
    return {
        name: file_kinds.content_id(fs.encode("\0".join(lines))) for name, lines in stamps.items()
    }
