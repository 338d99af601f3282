"""Read what is new in the transcripts into the record, for as long as a hook has time."""

import os
import time
from contextlib import suppress

from onward.conversations import transcript_list
from onward.conversations.project import Project
from onward.errors import OnwardError
from onward.experiments import run_state
from onward.hooks.host_call import HostCall
from onward.hosts import spec, table
from onward.repo import locate
from onward.tasks import move_private_files
from onward.workspace.workspace import Workspace

# Counted from the start of the hook. The user waits for it, and the next hook goes on from there.
SECONDS = 1.5


def feed(hook: HostCall) -> None:
    """Read the hook's own conversation; and as one begins, all the others too."""
    folder = os.path.realpath(hook.payload.folder)
    workspace = Workspace(folder, None, hook.conversation, as_found=True, served_from=folder)
    # Wiped notes took their private strings with them, until a command brings them back.
    if not workspace.store.config.hooks or workspace.store.vault.is_wiped():
        return
    move_private_files.move_all(workspace)
    run_state.move_logs(workspace.store)
    project = workspace.project
    if not project.is_recorded:
        project.data.delete_record()
        return
    project.deadline = hook.began + SECONDS
    for listed in project.unread() if hook.meaning == spec.START else _own(hook, project):
        if time.monotonic() > project.deadline:
            break
        project.refresh(listed)
    if not project.record.database.is_unmade:
        _mark_project(workspace)
    for problem in project.problems:
        hook.log(f"{hook.host} {hook.name}: {problem}")


def _own(hook: HostCall, project: Project) -> list[transcript_list.Listed]:
    if hook.host not in table.with_transcripts():
        return []
    own = project.transcripts(
        [project.root],
        [hook.conversation],
        is_wanted=lambda listed: listed.key == hook.conversation,
        only=hook.host,
    )
    return [listed for listed in own if project.holds(listed.cwd)]


def _mark_project(workspace: Workspace) -> None:
    """Give a repository its vault, by which the record is found again after a rename."""
    if locate.has_git(workspace.root) and not locate.is_linked(workspace.root):
        with suppress(OnwardError, OSError):
            workspace.store.vault.identity.claim()
