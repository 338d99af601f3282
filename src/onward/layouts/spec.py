"""The types that describe a layout, which is another tool's way to keep notes in files."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import NamedTuple

from onward.layout_table import LAYOUTS
from onward.model import Entry, Ledger, Task, TimelineEvent


class Subject(NamedTuple):
    """A task as it is exported."""

    task: Task
    entries: Sequence[Entry]  # the task's and the project's, without those that were retired
    events: Sequence[TimelineEvent]
    ledger: Ledger
    check: str  # the fourth and fifth lines of its brief
    tree: str
    changed: Sequence[str]


class Export(NamedTuple):
    """What a layout's `write` makes its files from."""

    subjects: Sequence[Subject]  # the task at hand, and then the other open ones
    root: str
    session: str  # the name of the folder
    profile: Sequence[str]


class Layout(NamedTuple):
    """Where a tool keeps its notes, and how to write them if Onward can."""

    # Each file that shows that the layout is in use, in the order in which they are to be believed.
    files: Sequence[str]
    folder: str = ""  # from the project's root
    home: Callable[[str], str] | None = None  # or else, from the root to a folder outside it
    has_sessions: bool = False  # a folder for each, named by its time
    beside: Sequence[str] = ()  # files that belong to it, where its folder is not its own
    write: Callable[[Export], Mapping[str, str]] | None = None
    every_task: bool = False  # an export holds all the open ones
    # From the root to the folders where it may lie among other files, if there are several.
    places: Callable[[str], Sequence[str]] | None = None


def load(name: str) -> Layout:
    """Import and return the layout of that name."""
    module, _, attribute = LAYOUTS[name][0].partition(".")
    layout: Layout = getattr(import_module(f"onward.layouts.{module}"), attribute)
    return layout
