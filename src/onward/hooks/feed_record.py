"""Read what is new in the transcripts into the record, for as long as a hook has time."""

import os
import time
from contextlib import suppress

from onward.conversations import transcript_list
from onward.conversations.project import Project
from onward.conversations.record_store import OutOfTime
from onward.conversations.sqlite_file import Unwritable
from onward.errors import OnwardError
from onward.experiments import run_state
from onward.hooks.host_call import HostCall
from onward.hosts import spec
from onward.tasks import move_private_files
from onward.workspace.workspace import Workspace

SECONDS = 1.5  # the user waits for it, and the next hook goes on from there
LATEST_SECONDS = 8  # from the start of the hook, which hosts stop after 10


def feed(hook: HostCall) -> None:
    """Read the hook's own conversation; and as one begins, all the others too."""
    folder = os.path.realpath(hook.payload.folder)
    workspace = Workspace(folder, None, hook.conversation, as_found=True, served_from=folder)
    # Wiped notes took their private strings with them, until a command brings them back.
    if not workspace.store.config.hooks or workspace.store.vault.is_wiped():
        return
    move_private_files.move_all(workspace, workspace.store)
    run_state.move_logs(workspace.store)
    project = workspace.project
    project.record.database.is_urgent = False
    project.deadline = min(time.monotonic() + SECONDS, hook.began + LATEST_SECONDS)
    with suppress(Unwritable):
        for listed in _to_read(hook, project):
            try:
                recorded = project.read(listed)
                if recorded and hook.meaning == spec.CLOSE:  # so that the next start need not
                    from onward.learning import digest_update

                    digest_update.update(project, recorded)
            except (OutOfTime, Unwritable):
                break
            except (OSError, OnwardError) as error:
                project.report(f"Skipped a transcript: {error}")
    for problem in project.problems:
        hook.log(f"{hook.host} {hook.name}: {problem}")


def _to_read(hook: HostCall, project: Project) -> list[transcript_list.Listed]:
    if not project.is_recorded:
        return []
    if hook.meaning == spec.START:
        return [] if hook.has_read_all else project.unread()
    own = project.transcripts(
        [project.root],
        [hook.conversation],
        is_wanted=lambda listed: listed.key == hook.conversation,
        only=hook.host,
    )
    return [listed for listed in own if project.holds(listed.cwd)]
