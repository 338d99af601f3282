"""Whose conversations may be read: any by a person, and only its own project's by an agent."""

import os

from onward.conversations import catalog, cites, index, project
from onward.conversations.catalog import Listed
from onward.conversations.project import Project
from onward.errors import OnwardError
from onward.hosts import table
from onward.repo import locate
from onward.tasks.workspace import Workspace

LIMITED = (
    "an agent reaches only the conversations of the project that it was started in, unless the "
    "user's own config says all_conversations = true"
)


def projects(workspace: Workspace, *, every: bool = False) -> tuple[list[Project], list[str]]:
    """The workspace's own first, if it may be read; and a word on what may not."""
    own = Project(workspace.store)
    if is_free(workspace):
        return project.every(own) if every else [own], []
    is_own = own.holds(_started_in(workspace))
    return [own] * is_own, [LIMITED] * (every or not is_own)


def is_free(workspace: Workspace) -> bool:
    is_person = not workspace.served_from and workspace.caller == table.TERMINAL
    return is_person or workspace.store.config.all_conversations


def _started_in(workspace: Workspace) -> str:
    """An agent's shell may have moved since, but its transcript says where it began."""
    if workspace.served_from:
        return workspace.served_from
    key, here = workspace.caller, locate.find_root(os.path.realpath("."))
    found = catalog.listed([here], [key], str, only=key.partition(":")[0])
    return next((folder for each in found if each.key == key and (folder := each.folder())), here)


def cited(workspace: Workspace, cite: cites.Cite) -> tuple[Project, str, Listed | None]:
    """Its project, its key, and its transcript unless only the index has kept it."""
    for every in (False, True):
        reached, limits = projects(workspace, every=every)
        known: dict[str, tuple[Project, Listed | None]] = {}
        for each in reached:
            if each.store.config.keep_conversations and index.exists(each):
                known |= dict.fromkeys(index.using(each, index.Index.keys), (each, None))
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
