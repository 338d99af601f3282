"""The files whose versions are kept, and how two versions differ."""

from onward.base.text import changed_lines
from onward.model import is_task_name
from onward.notefiles import markdown
from onward.store.notes_folder import PROJECT, notes_file
from onward.workspace import task_choice
from onward.workspace.workspace import Workspace

MEMORY = notes_file(PROJECT)
FORGET = "Forget"  # the reason of a version that undo steps over
MOST_LINES = 30


def task_file(workspace: Workspace) -> str:
    """Return the file of the task that is meant. A task that was deleted can still be named."""
    name = workspace.task_name or ""
    is_deleted = name and is_task_name(name) and not task_choice.find(workspace, name)
    if not (is_deleted and any(workspace.store.vault.versions(notes_file(name)))):
        name = task_choice.choose_to_read(workspace).name
    return notes_file(name)


def label(name: str) -> str:
    """Name the task that a file belongs to, for people."""
    return "project memory" if name == MEMORY else name.split("/")[1]


def difference(workspace: Workspace, older: str, newer: str) -> list[str]:
    """List the visible lines that went and came between two versions."""
    before, after = (markdown.visible_lines(text) for text in (older, newer))
    return [workspace.store.scrub(line) for line in changed_lines(before, after)]
