"""The tools that keep a feature as a folder with a purpose and a checklist."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from onward.base import fs
from onward.errors import OnwardError
from onward.layouts import planning_checklists
from onward.layouts.planning_checklists import Checklist
from onward.repo import branch_state

MAX_BYTES = 2**20  # of any file of another tool


class PlanningTool(NamedTuple):
    """Where a tool keeps its features. Files are named in lower case, and found in any."""

    places: Sequence[str]  # of features' folders, from the root; a last part of * is any name
    checklist: str
    # Files, each with a pattern for the heading or label under which it tells the purpose.
    purpose: Sequence[tuple[str, str]] = ()
    notes: Sequence[str] = ()  # files that are read as any notes are, but for their steps
    read: Callable[[str], Checklist] = planning_checklists.of_boxes
    state: str = ""  # that of the notes which says what is next, and overrules the checklist


PLANS = {
    "Spec Kit": PlanningTool(["specs/*"], "tasks.md", [("spec.md", "input|overview|summary")]),
    "Kiro": PlanningTool(
        [".kiro/specs/*"],
        "tasks.md",
        [("requirements.md", "introduction|overview"), ("bugfix.md", "introduction")],
    ),
    "OpenSpec": PlanningTool(["openspec/changes/*"], "tasks.md", [("proposal.md", "why|intent")]),
    "GSD": PlanningTool(
        [".planning"],
        "roadmap.md",
        [("project.md", "what this is|core value"), ("state.md", "core value")],
        notes=["state.md"],
        read=planning_checklists.of_roadmap,
        state="state.md",
    ),
    "Ralph": PlanningTool(
        ["", "ralph", "scripts/ralph"],
        "prd.json",
        notes=["progress.txt"],
        read=planning_checklists.of_stories,
    ),
}


class Feature(NamedTuple):
    plan: PlanningTool
    folder: str
    files: dict[str, str]  # from each name that the plan knows to its path, the checklist first

    @property
    def name(self) -> str:
        """Return its folder's name, or "" if the tool has one feature at a time."""
        return os.path.basename(self.folder) if self.plan.places[0].endswith("*") else ""

    def checklist(self) -> Checklist | None:
        """Read its checklist. Return None if there is none, or it cannot be read."""
        with suppress(OnwardError):
            if text := self.text(self.plan.checklist):
                listed = self.plan.read(text)
                return planning_checklists.from_position(listed, self.text(self.plan.state))
        return None

    def text(self, name: str) -> str:
        """Return the text of one of its files, or "" if that cannot be read."""
        with suppress(OSError, OnwardError):
            if name in self.files and os.path.getsize(self.files[name]) <= MAX_BYTES:
                return fs.read_text(self.files[name])
        return ""

    def is_of_branch(self, branch: str, listed: Checklist | None) -> bool:
        names = (self.name, listed.branch if listed else "")
        return bool(branch) and any(name in (branch, branch.rpartition("/")[2]) for name in names)


def in_hand(root: str) -> tuple[list[Feature], list[Feature]]:
    """Return the current branch's features, and the other unfinished ones.

    Those that were begun come first, the latest of them at the top.
    """
    features = [(feature, feature.checklist()) for feature in _features(root)]
    branch = branch_state.current_branch(root) if features else ""
    of_branch, unfinished = [], []
    for feature, listed in sorted(features, key=_recency, reverse=True):
        steps = listed.steps if listed else []
        if feature.is_of_branch(branch, listed):
            of_branch.append(feature)
        # GSD has a state before it has a roadmap. A broken checklist is read, to say what is wrong.
        elif not all(step.is_ticked for step in steps) or not (steps or feature.name):
            unfinished.append(feature)
    return of_branch, unfinished


def _recency(pair: tuple[Feature, Checklist | None]) -> tuple[bool, int, str]:
    feature, listed = pair
    is_begun = listed is not None and any(step.is_ticked for step in listed.steps)
    return is_begun, int(max(map(os.path.getmtime, feature.files.values()))), feature.folder


def at(path: str) -> Feature | None:
    """Return the feature that this folder holds, or that this file is part of, wherever it lies."""
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    for plan in PLANS.values():
        feature = _in_folder(folder, plan)
        if feature and (path == folder or path in feature.files.values()):
            above = os.path.dirname(folder) if feature.name else folder
            places = (os.sep + os.path.normpath(place.rstrip("/*")) for place in plan.places)
            has_both = plan.checklist in feature.files and len(feature.files) > 1
            is_named = path != folder and not plan.purpose
            if is_named or above.endswith(tuple(places)) or (has_both and plan.purpose):
                return feature
    return None


def _features(root: str) -> Iterator[Feature]:
    for plan in PLANS.values():
        for place in plan.places:
            above = fs.confined(root, place.rstrip("/*")) if place else root
            if above and os.path.isdir(above):
                names = fs.names_in(above) if place.endswith("*") else []
                folders = [os.path.join(above, name) for name in names] if names else [above]
                yield from filter(None, (_in_folder(folder, plan) for folder in folders))


def _in_folder(folder: str, plan: PlanningTool) -> Feature | None:
    """Return the feature in this folder. Links are passed over: a stranger's lead anywhere."""
    there = {name.lower(): os.path.join(folder, name) for name in fs.names_in(folder)}
    telling = [plan.checklist, *(name for name, _ in plan.purpose)]
    files = {
        name: there[name]
        for name in (*telling, *plan.notes)
        if name in there and os.path.isfile(there[name]) and not os.path.islink(there[name])
    }
    is_feature = not (files.keys().isdisjoint(telling) or os.path.islink(folder))
    return Feature(plan, folder, files) if is_feature else None
