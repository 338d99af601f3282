"""What to do about more untracked files than can be looked at one by one."""

import os
from collections import Counter
from collections.abc import Iterable

from onward.base import fs
from onward.repo import files

MOST_UNTRACKED = 1_000


def choose(paths: list[str]) -> tuple[list[str], list[str]]:
    """Those to look at, and those to pass over. Tools write hundreds of files, people few."""
    if len(paths) <= MOST_UNTRACKED:
        return paths, []
    crowds = Counter(place for path in paths for place in _places(path))

    def crowding(path: str) -> tuple[bool, list[int]]:
        is_code = files.suffix(path) in files.CODE_SUFFIXES
        return not is_code and files.is_data(path), [crowds[place] for place in _places(path)]

    ranked = sorted(paths, key=crowding)
    # A part of a data set is of no use, so the rest of it is passed over too.
    data_sets = {_data_set(path) for path in ranked[MOST_UNTRACKED:] if files.is_data(path)}
    chosen = [path for path in ranked[:MOST_UNTRACKED] if _data_set(path) not in data_sets]
    return chosen, sorted({*paths} - {*chosen})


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
    return {name: files.content_id(fs.encode("\0".join(each))) for name, each in stamps.items()}


def _data_set(path: str) -> tuple[str, str]:
    return group(path), files.suffix(path)


def _places(path: str) -> list[str]:
    """Its group, its own folder, and its kind there."""
    folder = os.path.dirname(path)
    return [f"{group(path)}/", f"{folder}/", f"{folder}/*.{files.suffix(path)}"]
