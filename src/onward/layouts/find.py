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
from onward.repo import locate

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
    """In every layout's usual place, the newest first, after the branch's feature."""
    found: dict[str, NoteSet] = {}
    for layout in map(load, LAYOUTS):
        places = layout.places(root) if layout.places else [layout.folder]
        own = (fs.confined(root, _entry(root, place)) if place else root for place in places)
        for folder in filter(None, (*own, layout.home(root) if home and layout.home else "")):
            for notes in _in_folder(folder, layout):
                found.setdefault(notes.path, notes)
    for path in _named_checkpoints(root):
        found.setdefault(path, NoteSet(path, [path]))
    features = planning_tools.in_hand(root, locate.current_branch(root))
    here = [_of_feature(feature) for feature, is_here in features if is_here]
    others = [_of_feature(feature) for feature, is_here in features if not is_here]
    newest = sorted([*found.values(), *others[:1]], key=NoteSet.modified, reverse=True)
    return [*here, *newest, *others[1:]]


def _of_feature(feature: planning_tools.Feature) -> NoteSet:
    files = list(feature.files.values())
    return NoteSet(feature.folder if feature.plan.purpose else files[0], files, feature=feature)


def at(path: str) -> NoteSet:
    """A file, a folder of notes or of sessions, or a project that holds one of those."""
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
    inside, whole = in_project(path, home=False), NoteSet(path, _in_order(files, marks))
    # A project's root may hold a HANDOFF.md among files that are no notes.
    is_project = os.path.exists(os.path.join(path, ".git")) or _has(
        files, "readme.md", "task_plan.md"
    )
    if (
        os.path.basename(path).lower() in (e.folder for e in layouts if not e.has_sessions)
        and files
    ):
        return whole
    if _has(files, "session_state.md") or (_has(files, *marks) and not is_project):
        return whole
    sessions = _in_folder(path, next(layout for layout in layouts if layout.has_sessions))
    logs = [file for file in (*files, *_files(_entry(path, "docs"))) if _has([file], *LOGS)]
    found = next(iter([*inside, *sessions]), NoteSet(path, logs or files[:1] * (len(files) == 1)))
    if not found.files:
        raise OnwardError(f"{path} is unrecognised: it holds no notes in a known layout")
    return found


def _in_folder(folder: str, layout: Layout) -> Iterator[NoteSet]:
    marks = [name.lower() for name in layout.files]
    if layout.has_sessions:
        paths = (os.path.join(folder, name) for name in fs.names_in(folder))
        sessions = [
            (path, files)
            for path in paths
            if not os.path.islink(path) and _has(files := _files(path), *marks)
        ]
        sessions.sort(key=lambda session: _began(session[0]), reverse=True)
        if sessions:
            files, *earlier = (_in_order(each, marks) for _, each in sessions)
            yield NoteSet(folder, files, earlier)
    elif _has(files := _files(folder), *marks):
        if not layout.folder:
            files = [file for file in files if _has([file], *marks, *layout.beside)]
        files = _in_order(files, marks)
        yield NoteSet(folder if len(files) > 1 or layout.folder else files[0], files)


def _began(session: str) -> str:
    """By its name, which a clone or a copy keeps, or else by its time on disk."""
    digits = re.sub(r"\D", "", os.path.basename(session))
    if re.match(r"20\d{6}", digits):
        return digits
    return time.strftime("%Y%m%d%H%M%S", time.localtime(os.path.getmtime(session)))


def _named_checkpoints(root: str) -> Iterator[str]:
    """session-checkpoint keeps its file wherever AGENTS.md says."""
    with suppress(OSError, OnwardError):
        text = fs.read_text(fs.confined(root, "AGENTS.md") or "")
        for word in re.split(r"[\s`'\"()\[\]<>,;:：，。]+", text[:100_000]):
            name = word.rstrip(".")
            is_named = name.endswith(".md") and re.search(r"(?i)checkpoint(?!-format|/)", name)
            if is_named and (path := fs.confined(root, name)) and os.path.isfile(path):
                yield path


def _entry(folder: str, name: str) -> str:
    """In any letter case."""
    return os.path.join(folder, next((n for n in fs.names_in(folder) if n.lower() == name), name))


def _files(folder: str) -> list[str]:
    """Links are passed over, since a stranger's may lead anywhere."""
    paths = (
        os.path.join(folder, n) for n in sorted(fs.names_in(folder)) if n.lower().endswith(SUFFIXES)
    )
    return [path for path in paths if os.path.isfile(path) and not os.path.islink(path)][
        :MOST_FILES
    ]


def _has(files: Sequence[str], *names: str) -> bool:
    return any(os.path.basename(file).lower() in names for file in files)


def _in_order(files: Sequence[str], first: Sequence[str]) -> list[str]:
    return sorted(
        files, key=lambda file: [*first, name := os.path.basename(file).lower()].index(name)
    )
