"""What to do about more untracked files than can be looked at one by one."""

import os
from collections import Counter
from collections.abc import Iterable

from onward.base import fs
from onward.repo import file_kinds

MOST_UNTRACKED = 1_000
FEW = 10  # files of a kind, which a person may have made


def choose(paths: list[str]) -> tuple[list[str], list[str]]:
    """Those to look at, and those to pass over. Tools write hundreds of files, people few."""
    if len(paths) <= MOST_UNTRACKED:
        return paths, []
    kinds: dict[tuple[str, str], list[str]] = {}  # the files of one folder with one suffix
    for path in paths:
        kinds.setdefault((path.rpartition("/")[0], file_kinds.suffix(path)), []).append(path)
    in_group, in_folder = Counter[str](), Counter[str]()
    for (folder, _), alike in kinds.items():
        in_group[group(alike[0])] += len(alike)
        in_folder[folder] += len(alike)

    def crowding(alike: list[str]) -> tuple[bool, int, int, int]:
        folder = alike[0].rpartition("/")[0]
        return (
            file_kinds.is_data(alike[0]),
            in_group[group(alike[0])],
            in_folder[folder],
            len(alike),
        )

    chosen: list[str] = []
    passed_over: list[str] = []
    for alike in sorted(kinds.values(), key=crowding):
        room = MOST_UNTRACKED - len(chosen)
        if file_kinds.is_data(alike[0]) and in_group[group(alike[0])] > room and len(alike) > FEW:
            room = 0  # a part of a data set is of no use
        chosen += alike[:room]
        passed_over += alike[room:]
    return chosen, passed_over


def group(path: str) -> str:
    """The name that stands for it and its like: its top folder, or else its kind."""
    top, slash, _ = path.partition("/")
    return top + slash if slash else f"*{os.path.splitext(path)[1]}"


def is_group(name: str) -> bool:
    return name.endswith("/") or name.startswith("*")


def digests(root: str, paths: Iterable[str]) -> dict[str, str]:
    """For each group, what changes whenever one of its files does."""
    stamps: dict[str, list[str]] = {}
    for path in sorted(paths):
        stamps.setdefault(group(path), []).append(f"{path} {fs.stamp(os.path.join(root, path))}")
    return {
        name: file_kinds.content_id(fs.encode("\0".join(each))) for name, each in stamps.items()
    }
