"""Where other tools' notes lie. Every `resume` without a task looks, so this imports little."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from onward.base import fs
from onward.errors import OnwardError
from onward.layout_table import LAYOUTS
from onward.layouts import planning_tools
from onward.layouts.spec import Layout, load

SUFFIXES = (".md", ".markdown", ".txt", ".tsv", ".csv")
LOGS = ("results.tsv", "experiments.tsv", "experiments.md", "experiment_log.md")
MOST_FILES = 200


class NoteSet(NamedTuple):
    path: str  # the file or folder that stands for it
    files: Sequence[str]
    earlier: Sequence[Sequence[str]] = ()  # the files of each earlier session, the newest first
    feature: planning_tools.Feature | None = None  # if they are a planning tool's

    def modified(self) -> float:
        return max(map(os.path.getmtime, self.files))


def in_project(root: str, *, home: bool = True) -> list[NoteSet]:
    """Return the notes in every layout's usual place: the branch's feature, then the newest."""
    by_path: dict[str, NoteSet] = {}
    for layout in map(load, LAYOUTS):
        for folder in _folders(root, layout, home=home):
            if notes := _in_folder(folder, layout):
                by_path.setdefault(notes.path, notes)
    for path in _named_checkpoints(root):
        by_path.setdefault(path, NoteSet(path, [path]))
    of_branch, unfinished = planning_tools.in_hand(root)
    here, others = list(map(_of_feature, of_branch)), list(map(_of_feature, unfinished))
    newest = sorted([*by_path.values(), *others[:1]], key=NoteSet.modified, reverse=True)
    return [*here, *newest, *others[1:]]


def _folders(root: str, layout: Layout, *, home: bool) -> Iterator[str]:
    for place in layout.places(root) if layout.places else [layout.folder]:
        if folder := fs.confined(root, _child(root, place)) if place else root:
            yield folder
    if home and layout.home:
        yield layout.home(root)


def _of_feature(feature: planning_tools.Feature) -> NoteSet:
    files = list(feature.files.values())
    return NoteSet(feature.folder if feature.plan.purpose else files[0], files, feature=feature)


def at(path: str) -> NoteSet:
    """Return the notes that a file is, or that a folder or a project holds."""
    if feature := planning_tools.at(path):
        return _of_feature(feature)
    if not os.path.isdir(path):
        return NoteSet(path, [path])
    # A folder such as `docs` or `.agent` is known by its name, from the one above.
    for notes in in_project(os.path.dirname(path), home=False):
        if fs.relative(notes.path, path) is not None:
            return notes
    files = _files(path)
    layouts = [layout for layout in map(load, LAYOUTS) if layout.folder]
    marks = [name.lower() for layout in layouts for name in layout.files]
    names = [layout.folder for layout in layouts if not layout.has_sessions]
    is_named = os.path.basename(path).lower() in names
    # A project's root may hold a HANDOFF.md among files that are no notes.
    has_git = os.path.exists(os.path.join(path, ".git"))
    is_project = has_git or _has(files, "readme.md", "task_plan.md")
    is_marked = _has(files, "session_state.md") or (_has(files, *marks) and not is_project)
    if files and (is_named or is_marked):
        return NoteSet(path, _in_order(files, marks))
    if inside := in_project(path, home=False):
        return inside[0]
    if sessions := _of_sessions(path, ["handoff.md", "session_state.md"]):
        return sessions
    if logs := [file for file in (*files, *_files(_child(path, "docs"))) if _has([file], *LOGS)]:
        return NoteSet(path, logs)
    if len(files) == 1:
        return NoteSet(path, files)
    raise OnwardError(f"{path} is unrecognised: it holds no notes in a known layout")


def _in_folder(folder: str, layout: Layout) -> NoteSet | None:
    marks = [name.lower() for name in layout.files]
    if layout.has_sessions:
        return _of_sessions(folder, marks)
    files = _in_order(_files(folder), marks)
    if not _has(files, *marks):
        return None
    if layout.folder:
        return NoteSet(folder, files)
    files = [file for file in files if _has([file], *marks, *layout.beside)]
    return NoteSet(folder if len(files) > 1 else files[0], files)


def _of_sessions(folder: str, marks: Sequence[str]) -> NoteSet | None:
    """Return the notes in those subfolders that have one of the files `marks`."""
    sessions = {}
    for name in fs.names_in(folder):
        path = os.path.join(folder, name)
        if not os.path.islink(path) and _has(files := _files(path), *marks):
            sessions[path] = _in_order(files, marks)
    if not sessions:
        return None
    latest, *earlier = (sessions[path] for path in sorted(sessions, key=_began, reverse=True))
    return NoteSet(folder, latest, earlier)


def _began(session: str) -> str:
    """Date a session by its name, which a clone or a copy keeps, or else by its time on disk."""
    digits = re.sub(r"\D", "", os.path.basename(session))
    if re.match(r"20\d{6}", digits):
        return digits
    return time.strftime("%Y%m%d%H%M%S", time.localtime(os.path.getmtime(session)))


def _named_checkpoints(root: str) -> Iterator[str]:
    """Yield the checkpoint files that AGENTS.md names, as session-checkpoint allows."""
    with suppress(OSError, OnwardError):
        text = fs.read_text(fs.confined(root, "AGENTS.md") or "")
        for word in re.split(r"[\s`'\"()\[\]<>,;:：，。]+", text[:100_000]):
            name = word.rstrip(".")
            is_named = name.endswith(".md") and re.search(r"(?i)checkpoint(?!-format|/)", name)
            if is_named and (path := fs.confined(root, name)) and os.path.isfile(path):
                yield path


def _child(folder: str, name: str) -> str:
    """Return the path of that name in the folder, in whichever letter case it has there."""
    spelling = next((there for there in fs.names_in(folder) if there.lower() == name), name)
    return os.path.join(folder, spelling)


def _files(folder: str) -> list[str]:
    """List the files that may be notes. A link is none, since a stranger's may lead anywhere."""
    names = sorted(name for name in fs.names_in(folder) if name.lower().endswith(SUFFIXES))
    paths = (os.path.join(folder, name) for name in names)
    files = [path for path in paths if os.path.isfile(path) and not os.path.islink(path)]
    return files[:MOST_FILES]


def _has(files: Sequence[str], *names: str) -> bool:
    return any(os.path.basename(file).lower() in names for file in files)


def _in_order(files: Sequence[str], first: Sequence[str]) -> list[str]:
    def rank(file: str) -> int:
        name = os.path.basename(file).lower()
        return first.index(name) if name in first else len(first)

    return sorted(files, key=rank)
