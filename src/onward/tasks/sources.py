"""Review what is no task here: a transcript, a copied task, or another tool's notes."""

import os
from contextlib import suppress

from onward.base import fs
from onward.base.text import listing
from onward.conversations import transcript
from onward.errors import OnwardError
from onward.hosts.spec import Source
from onward.layouts import find
from onward.repo import locate
from onward.store.markdown import FILE_DATA
from onward.store.notesfile import NotesFile
from onward.tasks import gathering
from onward.tasks.workspace import Workspace
from onward.verify.review import Gathered


def from_path(workspace: Workspace, source: str) -> Gathered:
    path = workspace.existing(source)
    if os.path.isdir(path):
        path = _task_in(path) or path
    if os.path.isfile(path) and (host := transcript.identify(path)):
        conversation = workspace.transcripts.read(Source(path, ""), host, cached=False)
        if not conversation.has_content:
            raise OnwardError(f"{source} is unrecognised: it holds no message of a transcript")
        return gathering.of_conversation(workspace, conversation, is_borrowed=True)
    is_task = os.path.basename(path) == "task.md"
    if os.path.isfile(path) and (text := _text_of(path)) and (is_task or FILE_DATA in text):
        name = os.path.basename(os.path.dirname(path) if is_task else path)
        task = NotesFile(text, name, path, workspace.store.scrub).task
        if task.goal or task.entries:
            return Gathered(task, workspace.tree(task), is_borrowed=True)
    from onward.tasks import other_notes  # with a Markdown parser

    notes = other_notes.recognised(workspace, find.at(path))
    return other_notes.gather(workspace, notes, is_borrowed=True)


def _text_of(path: str) -> str:
    """Empty for a file that is too large, or not text."""
    with suppress(OnwardError):
        return fs.read_text(path)
    return ""


def _task_in(folder: str) -> str:
    if os.path.exists(notes := os.path.join(folder, "task.md")):
        return notes
    for inner in ("tasks", os.path.join(locate.NOTES_FOLDER, "tasks"), ""):
        base = os.path.join(folder, inner)
        names = sorted(os.listdir(base)) if os.path.isdir(base) else []
        found = [
            path for name in names if os.path.isfile(path := os.path.join(base, name, "task.md"))
        ]
        if len(found) == 1:
            return found[0]
        if found:
            raise OnwardError(f"{folder} holds several tasks: give one of {listing(found, 3)}")
    return ""
