"""Whose conversations may be read: any by a person, and only its own project's by an agent."""

import os

from onward.base import fs
from onward.conversations import cites, project
from onward.conversations.project import Project
from onward.conversations.transcript_list import Listed
from onward.conversations.turns import Conversation
from onward.errors import OnwardError
from onward.hosts import table
from onward.repo import locate
from onward.search import turn_index
from onward.store import transcript_folders
from onward.store.notes_folder import Store
from onward.workspace.workspace import LIMITED, Workspace


def projects(workspace: Workspace, *, every: bool = False) -> tuple[list[Project], list[str]]:
    """The workspace's own first, if it may be read; and a word on what may not."""
    own = Project(workspace.store)
    if workspace.is_free:
        return project.every(own) if every else [own], []
    if workspace.is_foreign:
        return [], [LIMITED]
    return [own], [LIMITED] if every else []


def check_file(workspace: Workspace, path: str, host: str, conversation: Conversation) -> None:
    """A transcript that the user has brought from another machine is no project's here."""
    if workspace.is_free or conversation.key == workspace.caller:
        return
    own = Project(Store(locate.find_root(os.path.realpath(workspace.started_in))))
    if own.holds(conversation.cwd) or own.holds(path):
        return
    places = [*table.transcript_places(host), *transcript_folders.places(host)]
    is_host_s = any(fs.relative(path, os.path.realpath(place)) is not None for place in places)
    if is_host_s or os.path.isdir(conversation.cwd):
        raise OnwardError(f"{path} is a conversation of another project, and {LIMITED}")


def cited(workspace: Workspace, cite: cites.Cite) -> tuple[Project, str, Listed | None]:
    """Its project, its key, and its transcript unless only the index has kept it."""
    for every in (False, True):
        reached, limits = projects(workspace, every=every)
        known: dict[str, tuple[Project, Listed | None]] = {}
        for each in reached:
            if each.store.config.keep_conversations and turn_index.exists(each):
                known |= dict.fromkeys(turn_index.using(each, turn_index.Index.keys), (each, None))
            known |= {listed.key: (each, listed) for listed in each.listed}
        ids = {key: key.partition(":")[2] for key in known}
        keys = [key for key, id in ids.items() if id == cite.id]
        keys = keys or [key for key, id in ids.items() if id.lower().startswith(cite.id.lower())]
        if len(keys) == 1:
            return known[keys[0]][0], keys[0], known[keys[0]][1]
        if keys:
            choices = ", ".join(cites.short(ids[key], ids.values()) for key in keys[:5])
            raise OnwardError(f"several conversations begin with {cite.id}: give one of {choices}")
    way = "".join(f"; {limit}" for limit in limits)
    raise OnwardError(f"{cite.id} names no conversation: `onward conversations` lists them{way}")


def check_turns(cite: cites.Cite, numbers: list[int]) -> None:
    if not numbers:
        raise OnwardError(f"nothing was said in {cite.id}: `onward conversations` lists the others")
    if cite.first is not None and not any(cite.first <= n <= (cite.last or 0) for n in numbers):
        raise OnwardError(f"there is no {cite}: its turns go from {numbers[0]} to {numbers[-1]}")
