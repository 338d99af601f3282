"""Other tools' notes, held against the repository. Nothing here writes."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from onward.base import dates, fs
from onward.base.text import listing
from onward.brief.gather import jobs_without_task, surroundings
from onward.conversations import task_activity
from onward.conversations.turn_types import Conversation
from onward.errors import OnwardError
from onward.experiments.merge_rows import join
from onward.layouts import load_other_notes
from onward.layouts.find_other_notes import NoteSet
from onward.layouts.notes_to_tasks import Notes
from onward.layouts.planning_tools import Feature
from onward.model import (
    UNSEEN,
    Checkpoint,
    Job,
    Ledger,
    TreeState,
    hyphenated,
    is_task_name,
    suggest_name,
)
from onward.repo.tree_state import Tree, open_tree
from onward.verify.anchors_from_git import AnchorsFromGit
from onward.verify.review import Gathered, Origin, Surroundings
from onward.workspace.workspace import Workspace

MOST_ANCHORED = 2_000  # entries


class OtherNotes(NamedTuple):
    place: str  # as a command takes it
    streams: list[Notes]  # named, dated and anchored
    tree: Tree
    profile: str
    is_own: bool
    is_elsewhere: bool  # they lie outside the project, and none of their files is in it
    problems: list[str]


def read(workspace: Workspace, found: NoteSet) -> OtherNotes:
    tree, readings = open_tree(workspace.root), load_other_notes.load(found, workspace.sift)
    for reading in readings:
        hindsight = AnchorsFromGit(tree, found.files, reading.updated)
        for notes in reading.streams:
            _settle(workspace, notes, reading, hindsight, tree)
            if found.feature:
                _tie(notes, found.feature, workspace)
    streams = [notes for reading in readings for notes in reading.streams]
    inside = fs.relative(found.path, workspace.root)
    anchors = [a for notes in streams for entry in notes.task.entries for a in entry.anchors]
    is_elsewhere = inside is None and all(a.file == UNSEEN for a in anchors)
    place = found.path if inside is None else os.path.relpath(found.path, workspace.folder)
    is_own, first = all(reading.is_own for reading in readings), readings[0]
    return OtherNotes(place, streams, tree, first.profile, is_own, is_elsewhere, first.problems)


def recognised(workspace: Workspace, found: NoteSet) -> OtherNotes:
    notes = read(workspace, found)
    if not any(stream.is_recognised for stream in notes.streams):
        raise OnwardError(
            f"{notes.place} is unrecognised: it holds no message of a known host's transcript, "
            "and no goal, next action or experiment"
        )
    return notes


def _settle(
    workspace: Workspace,
    notes: Notes,
    reading: load_other_notes.LoadedNotes,
    hindsight: AnchorsFromGit,
    tree: Tree,
) -> None:
    task, date = notes.task, dates.stamp(hindsight.written)
    name = hyphenated(task.name)
    name = name if is_task_name(name) else suggest_name(name or task.goal or "notes")
    # A workstream with a folder of its name is a competition that has its own train.py.
    folders = [
        n for n in fs.names_in(workspace.root) if notes.is_named and n.casefold() == name.casefold()
    ]
    folder = next((n for n in folders if os.path.isdir(fs.confined(workspace.root, n) or "")), "")
    started = dates.stamp(min(reading.started or hindsight.written, hindsight.written))
    branch = reading.branch if tree.branch else ""
    task.header = task.header._replace(
        name=name, dir=folder, branch=branch, started=started, updated=date
    )
    then = TreeState(hindsight.commit or (tree.head if tree.branch else ""), branch or tree.branch)
    task.checkpoint = Checkpoint(date, then, news=date)
    for at, entry in enumerate(task.entries):
        is_checked = not entry.resolved and at < MOST_ANCHORED
        task.entries[at] = entry._replace(
            date=min(entry.date or date, date),
            anchors=hindsight.anchors(entry.text, [folder, ""]) if is_checked else (),
            stamp=entry.text_stamp(),
            resolved_at=date if entry.resolved else "",
        )
    notes.events = [event._replace(date=event.date or date) for event in notes.events]


def _tie(notes: Notes, feature: Feature, workspace: Workspace) -> None:
    """Tie a feature's task to its checklist and, if that is checked out, to its branch."""
    path, header = feature.files.get(feature.plan.checklist), notes.task.header
    is_here = feature.is_of_branch(workspace.branch, None)
    notes.task.header = header._replace(
        plan=(path and fs.relative(path, workspace.root)) or "",
        branch=workspace.branch if is_here else header.branch,
        dir="",
    )
    for at, entry in enumerate(notes.task.entries):  # a plan names files that it has yet to create
        anchors = tuple(anchor for anchor in entry.anchors if anchor.file != UNSEEN)
        notes.task.entries[at] = entry._replace(anchors=anchors)


def gather(
    workspace: Workspace,
    foreign: OtherNotes,
    thread: Sequence[Conversation] = (),
    *,
    is_borrowed: bool = False,
    problems: Sequence[str] = (),
    **more: Any,
) -> Gathered:
    """Gather for the workstream that was asked for, or else the one the notes are chiefly about."""
    notes, wanted = foreign.streams[0], workspace.task_name
    if wanted is not None:
        named = [
            n for n in foreign.streams if n.task.name.casefold() == hyphenated(wanted).casefold()
        ]
        if not named:
            names = listing([stream.task.name for stream in foreign.streams], 8)
            raise OnwardError(f"{foreign.place} has no workstream named {wanted!r}: it has {names}")
        notes = named[0]
    task, ledger = notes.task, Ledger()
    join(ledger, notes.log.found, notes.log.directions)
    whole = task_activity.merged(thread, workspace.conversation)
    more |= {
        "tasks": [stream.task for stream in foreign.streams if stream is not notes],
        "profile": workspace.store.profile_lines(foreign.profile),
        "problems": [*foreign.problems, *problems],
    }
    is_elsewhere, own_jobs = foreign.is_elsewhere, list[Job]()
    if not is_elsewhere:
        own_jobs, more["jobs"] = jobs_without_task(workspace, whole)
    return Gathered(
        task,
        foreign.tree,
        task_activity.of_conversation(task_activity.after(whole, task.checkpoint.date)),
        [] if is_elsewhere else workspace.shared_and_learnt(),
        reader=workspace.conversation,
        is_borrowed=is_borrowed,
        ledger=ledger,
        jobs=own_jobs,
        origin=Origin(foreign.place, notes.background, notes.commands, is_elsewhere),
        around=Surroundings(**more)
        if is_elsewhere
        else surroundings(workspace, foreign.tree, **more),
    )
