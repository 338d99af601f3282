"""Gather a brief from what `resume --from` names: a conversation, a task, or other notes."""

import os
from contextlib import suppress

from onward.base import fs
from onward.base.text import listing
from onward.brief import gather
from onward.conversations import cites, transcript_reader
from onward.conversations.load_turns import LAST
from onward.errors import OnwardError
from onward.layouts import find_other_notes
from onward.notefiles.markdown import FILE_DATA
from onward.notefiles.task_file import NotesFile
from onward.repo import locate
from onward.verify.review import Gathered
from onward.workspace import conversation_access, user_input
from onward.workspace.workspace import Workspace


def gather_source(workspace: Workspace, source: str, reader: str | None = None) -> Gathered:
    """Gather from a cite or a path. The MCP server is outside any sandbox, so it gets no path."""
    is_path = os.path.lexists(user_input.real_path(workspace, source)) or not cites.is_cite(source)
    if is_path and not workspace.served_from:
        return _from_path(workspace, source)
    cite = cites.parse(source)
    try:
        project, listed = conversation_access.cited(workspace, cite)
    except OnwardError as error:
        raise OnwardError(f"{source} is not a file or folder, and {error}") from None
    conversation = workspace.transcripts.read(
        project, listed, LAST if cite.last is None else cite.last
    )
    if not conversation.has_content or (cite.first or 0) > conversation.turns_begun:
        raise conversation_access.no_such_turn(cite, conversation.turns_begun)
    return gather.of_conversation(workspace, conversation, is_borrowed=True, reader=reader)


def _from_path(workspace: Workspace, source: str) -> Gathered:
    path = user_input.existing_path(workspace, source)
    if os.path.isdir(path):
        path = _task_in(path) or path
    if os.path.isfile(path) and (host := transcript_reader.identify(path)):
        conversation = workspace.transcripts.read_file(path, host)
        if not conversation.has_content:
            raise OnwardError(f"{source} is unrecognised: it holds no message of a transcript")
        conversation_access.check_file(workspace, path, host, conversation)
        gathered = gather.of_conversation(workspace, conversation, is_borrowed=True)
        return gathered._replace(is_file=True)
    is_task = os.path.basename(path) == "task.md"
    if os.path.isfile(path) and (text := _text_of(path)) and (is_task or FILE_DATA in text):
        name = os.path.basename(os.path.dirname(path) if is_task else path)
        task = NotesFile(text, name, path, workspace.store.scrub).task
        if task.goal or task.entries:
            return Gathered(task, workspace.tree(task), is_borrowed=True)
    from onward.brief import other_tools_notes  # with a Markdown parser

    notes = other_tools_notes.recognised(workspace, find_other_notes.at(path))
    return other_tools_notes.gather(workspace, notes, is_borrowed=True)


def _text_of(path: str) -> str:
    """Return a file's text, or nothing if it is too large or not text."""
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
