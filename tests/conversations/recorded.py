"""Look into a project's record of conversations."""

import os
import time

from onward.base import dates
from onward.conversations.project import Project as RecordedProject
from onward.store.notes_folder import Store
from tests.transcripts import Claude, Codex

USER_CONFIG = "../.config/onward/config.toml"


def refreshed(project):
    """The project as Onward sees it, with all its transcripts read."""
    recorded = RecordedProject(Store(str(project.root)))
    for listed in recorded.unread():
        recorded.refresh(listed)
    assert recorded.problems == []
    return recorded


def turns(project):
    recorded = refreshed(project)
    return recorded.record.turns(recorded.listed[0].key)


def for_brief(project):
    recorded = refreshed(project)
    return recorded.record.conversation(recorded.listed[0].key)


def files_holding(folder, text):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if text.lower().encode() in path.read_bytes().lower()]


def stored(project, text):
    return files_holding(project.home / ".local/share/onward", text)


def subagent_of(agent):
    helper = Claude(agent.project)
    helper.id, helper.path = agent.id, agent.path.with_suffix("") / "subagents/agent-1.jsonl"
    helper.path.parent.mkdir(parents=True)
    return helper


def rest(agent, days):
    then = time.time() - days * dates.DAY
    os.utime(agent.path, (then, then))


def expire(agent):
    """Have the record take a conversation in, and its host clear the transcript away."""
    rest(agent, 29)
    refreshed(agent.project)
    agent.path.unlink()
    refreshed(agent.project)


def go_on_in_a_new_file(project, old, is_undo):
    """Add a turn to a Codex thread, then undo it or fork from before it."""
    base = {"thread_id": old.id, "end_byte_offset": old.path.stat().st_size}
    old.user("Drop the table").finish("Dropped.")
    about = {"id": old.id} if is_undo else {"forked_from_id": old.id}
    new = Codex(project, history_base=base, **about).user("Write the changelog")
    if is_undo:
        new.path.rename(str(old.path).replace(old.id, f"{old.id}_{new.id}"))
