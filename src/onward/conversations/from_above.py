"""Conversations that began in a folder above the work tree, as above `api/` and `web/`.

They are that folder's, and count here too if they have edited here.
"""

import os
import time
from collections.abc import Iterator
from itertools import islice

from onward.base import dates, fs
from onward.conversations import transcript_list
from onward.conversations.project import Project
from onward.conversations.transcript_list import Listed
from onward.errors import OnwardError
from onward.repo import locate
from onward.store.notes_folder import Store

MOST, RECENT_SECONDS = 10, 14 * dates.DAY  # of each folder's conversations, that are looked at


def folders(root: str) -> list[str]:
    """Return the roots of the projects just above. The home folder is above everything."""
    home, own = os.path.realpath(os.path.expanduser("~")), locate.main_tree(root)
    above = locate.just_above(root)
    roots = (locate.find_root(folder) for folder in above if fs.relative(home, folder) is None)
    return [other for other in dict.fromkeys(roots) if locate.main_tree(other) != own]


def worked_here(project: Project, since: float = 0) -> Iterator[tuple[Project, Listed]]:
    """Yield them, each with its own project."""
    for folder in folders(project.root):
        try:
            yield from _of_folder(project, folder, max(since, time.time() - RECENT_SECONDS))
        except (OnwardError, OSError) as error:
            project.report(f"Skipped the conversations of {folder}: {error}")


def _of_folder(project: Project, folder: str, since: float) -> Iterator[tuple[Project, Listed]]:
    recent = (one for one in transcript_list.listed([folder], (), str) if one.modified >= since)
    known = project.record.starting_folders()
    placed = (one._replace(cwd=known.get(one.source.path) or one.read_cwd()) for one in recent)
    begun = islice((one for one in placed if _began_above(one, folder, project.root)), MOST)
    listing = [one for one in begun if _may_name(one, project.root)]
    if not listing:
        return
    above, keys = Project(Store(folder), listing), {one.key for one in listing}
    above.read_for(project)
    for listed in above.transcripts([folder], is_wanted=lambda one: one.key in keys):
        recorded = above.refresh(listed)
        edits = above.record.edits(listed.key) if recorded and not recorded.parent else []
        if any(fs.relative(edit.text, project.root) for edit in edits):
            yield above, listed


def _began_above(listed: Listed, folder: str, root: str) -> bool:
    """Return whether it began in that project, and above the root rather than beside it."""
    cwd = listed.cwd
    is_above = os.path.isabs(cwd) and fs.relative(root, os.path.realpath(cwd))
    return bool(is_above) and locate.belongs_to(cwd, folder)


def _may_name(listed: Listed, root: str) -> bool:
    """Return False if the transcript surely never names the tree, and so need not be parsed."""
    name = os.path.basename(root)
    if not (listed.source.path.endswith(".jsonl") and name.isascii()):
        return True
    with open(listed.source.path, "rb") as file:
        return any(name.encode() in line for line in file)
