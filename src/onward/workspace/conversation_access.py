"""Whose conversations may be read: any by a person, and only its own project's by an agent."""

import os

from onward.base import fs
from onward.conversations import cites, from_above, project, transcript_list
from onward.conversations.project import Project
from onward.conversations.transcript_list import Listed
from onward.conversations.turn_types import Conversation
from onward.errors import OnwardError
from onward.repo import locate
from onward.store.notes_folder import Store
from onward.workspace.workspace import LIMITED, Workspace


def projects(workspace: Workspace, *, every: bool = False) -> tuple[list[Project], list[str]]:
    """Return the projects that may be read, its own first, and a word on any that may not."""
    own = workspace.project
    if workspace.is_free:
        return project.every(own) if every else [own], []
    if workspace.is_foreign:
        return [], [LIMITED]
    return [own], [LIMITED] if every else []


def above(workspace: Workspace) -> list[tuple[Project, Listed]]:
    """Return the conversations that began in a folder above the project, and edited in it."""
    return [] if workspace.is_foreign else list(from_above.worked_here(workspace.project))


def check_file(workspace: Workspace, path: str, host: str, conversation: Conversation) -> None:
    """Refuse an agent the transcript of another project. One from another machine is nobody's."""
    if workspace.is_free or conversation.key == workspace.caller:
        return
    own = Project(Store(locate.find_root(workspace.started_in)))
    if own.holds(conversation.cwd) or own.holds(path):
        return
    is_in_host = any(fs.relative(path, place) is not None for place in transcript_list.places(host))
    if is_in_host or os.path.isdir(conversation.cwd):
        raise OnwardError(f"{path} is a conversation of another project, and {LIMITED}")


def find(workspace: Workspace, id: str) -> tuple[Project, Listed] | None:
    """Return the conversation whose id begins so: this project's, or else any that may be read."""
    for every in (False, True):
        reached, _ = projects(workspace, every=every)
        known = [(owner, listed) for owner in reached for listed in owner.listed]
        if every and not workspace.is_free:
            known += above(workspace)
        matches = [pair for pair in known if pair[1].source.id == id]
        if not matches:
            matches = [pair for pair in known if pair[1].source.id.lower().startswith(id.lower())]
        keys = {listed.key: listed.source.id for _, listed in matches}
        if len(keys) == 1:
            return matches[0]
        if keys:
            choices = ", ".join(cites.short(one, keys.values()) for one in [*keys.values()][:5])
            raise OnwardError(f"several conversations begin with {id}: give one of {choices}")
    return None


def cited(workspace: Workspace, cite: cites.Cite) -> tuple[Project, Listed]:
    """Return the conversation that a cite names, once the record has all of it."""
    if not (found := find(workspace, cite.id)):
        limit = "" if workspace.is_free else f"; {LIMITED}"
        raise OnwardError(
            f"{cite.id} names no conversation: `onward conversations` lists them{limit}"
        )
    owner, listed = found
    if not owner.refresh(listed):
        raise OnwardError(f"{cite.id} cannot be read. {' '.join(owner.problems[-1:])}")
    owner.refresh_subagents(listed)
    return owner, listed


def no_such_turn(cite: cites.Cite, last: int) -> OnwardError:
    if cite.first is None or not last:
        return OnwardError(
            f"nothing was said in {cite.id}: `onward conversations` lists the others"
        )
    return OnwardError(f"there is no {cite}: its turns go from 1 to {last}")
