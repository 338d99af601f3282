"""Conversations that began in a folder above the work tree, as above `api/` and `web/`.

They are that folder's, and lie in its record. They count here too if they have edited here.
"""

import math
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
from onward.store.project_data import ProjectData

LEVELS = 2
MOST, RECENT_SECONDS = 10, 14 * dates.DAY  # of each folder's conversations, that are looked at


def folders(project: Project) -> list[str]:
    """Return the roots of the projects just above. The home folder is above everything."""
    home = os.path.realpath(os.path.expanduser("~"))
    above = islice(locate.upwards(project.root), 1, LEVELS + 1)
    roots = (locate.find_root(folder) for folder in above if fs.relative(home, folder) is None)
    return [root for root in dict.fromkeys(roots) if root not in project.roots]


def worked_here(project: Project, since: float = 0) -> Iterator[tuple[Project, Listed]]:
    """Yield them, each with its own project."""
    since = max(since, time.time() - RECENT_SECONDS)
    for folder in folders(project):
        # A hook has no time to search, and the hooks of such a conversation have left a record.
        if project.deadline == math.inf or os.path.isdir(ProjectData(folder).folder):
            try:
                yield from _of_folder(project, folder, since)
            except OnwardError as error:
                project.report(f"Skipped the conversations of {folder}: {error}")


def _of_folder(project: Project, folder: str, since: float) -> Iterator[tuple[Project, Listed]]:
    recent = (one for one in transcript_list.listed([folder], (), str) if one.modified >= since)
    placed = (one._replace(cwd=one.read_cwd()) for one in recent)
    listing = list(islice((one for one in placed if locate.belongs_to(one.cwd, folder)), MOST))
    if not listing:
        return
    above = Project(Store(folder), listing)
    above.deadline = project.deadline
    for listed in above.transcripts([folder], is_wanted=lambda one: one.modified >= since):
        if project.holds(listed.cwd) or not (recorded := above.refresh(listed)) or recorded.parent:
            continue
        if any(fs.relative(edit.text, project.root) for edit in above.record.edits(listed.key)):
            yield above, listed
