"""The files that two conversations have both edited while they go on, in any work tree."""

import os
import time
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from onward.base import fs
from onward.conversations import presence
from onward.conversations.project import Project


class SharedEdit(NamedTuple):
    conversation: str
    tree: str
    date: str


def in_tree(project: Project, path: str) -> tuple[str, str]:
    """Return the work tree that holds a file and its path from there, or nothing."""
    real = os.path.realpath(path)
    tree = project.tree_holding(os.path.dirname(real))
    return (tree, fs.relative(real, tree) or "") if tree else ("", "")


def among(project: Project, keys: Sequence[str]) -> dict[str, set[str]]:
    """Return each one's files, from the root of their tree, that another of them has edited too."""
    files = {key: _edits(project, key, "").keys() for key in keys}
    shared: dict[str, set[str]] = {key: set() for key in keys}
    for one, other in combinations(keys, 2):
        both = files[one] & files[other]
        if both and _are_related(project, one, other):
            both = _edits(project, one, other).keys() & _edits(project, other, one).keys()
        shared[one] |= both
        shared[other] |= both
    return shared


def _are_related(project: Project, one: str, other: str) -> bool:
    record = project.record
    pairs = (one, other), (other, one)
    return any(b == record.about(a).fork_of or b in record.twins(a) for a, b in pairs)


def by_others(project: Project, me: str) -> dict[str, list[SharedEdit]]:
    """Return, by file, the last edit of each other conversation that is still going on."""
    since = time.time() - presence.FORGOTTEN_SECONDS
    recent = project.transcripts(project.roots, is_wanted=lambda one: one.modified >= since)
    read = [project.refresh(listed) for listed in recent if listed.cwd]
    found: dict[str, list[SharedEdit]] = {}
    for key in (one.key for one in read if one and not one.parent and one.key != me):
        if presence.of(project.record.about(key)).is_live:
            for path, edit in _edits(project, key, me).items():
                found.setdefault(path, []).append(edit)
    return found


def _edits(project: Project, key: str, other: str) -> dict[str, SharedEdit]:
    """Return its last edit of each file, less the history that a fork or a copy shares."""
    record = project.record
    about, about_other = record.about(key), record.about(other)
    since = max(about.copied, about_other.copied if about_other.fork_of == key else "")
    theirs = set(record.edits(other) if other else ())
    last = {e.text: e.date for e in record.edits(key) if e not in theirs and e.date > since}
    found = {}
    for file, date in last.items():
        tree, path = in_tree(project, file)
        if path and not path.startswith(".onward/"):
            found[path] = SharedEdit(key, tree, date)
    return found
