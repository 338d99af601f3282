"""The files that two conversations have both edited while they go on, in any work tree."""

import os
import time
from collections.abc import Iterator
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


def of_both(project: Project, one: str, other: str) -> set[str]:
    """Return the files, each from the root of its tree, that both have edited."""
    return _edits(project, one, other).keys() & _edits(project, other, one).keys()


def by_others(project: Project, me: str, path: str) -> Iterator[SharedEdit]:
    """Yield the last edit of that file by each other conversation that is still going on."""
    since = time.time() - presence.FORGOTTEN_SECONDS
    recent = project.transcripts(project.roots, is_wanted=lambda one: one.modified >= since)
    read = [project.refresh(listed) for listed in recent if listed.cwd]
    for key in (one.key for one in read if one and not one.parent and one.key != me):
        is_live = presence.of(project.record.about(key)).is_live
        if is_live and (edit := _edits(project, key, me).get(path)):
            yield edit


def _edits(project: Project, key: str, other: str) -> dict[str, SharedEdit]:
    """Return its last edit of each file, less the history that a fork or a copy shares."""
    record = project.record
    about, about_other = record.about(key), record.about(other)
    since = max(about.copied, about_other.copied if about_other.fork_of == key else "")
    theirs = set(record.edits(other))
    last = {e.text: e.date for e in record.edits(key) if e not in theirs and e.date > since}
    found = {}
    for file, date in last.items():
        tree, path = in_tree(project, file)
        if path and not path.startswith(".onward/"):
            found[path] = SharedEdit(key, tree, date)
    return found
