"""The snapshot that a hook takes. It comes first, and waits for no lock, setting or transcript."""

import glob
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from onward.errors import OnwardError
from onward.hooks.delivery import Delivery
from onward.hosts import spec
from onward.hosts.payloads import Tool
from onward.repo import git, locate
from onward.store import sessions
from onward.store.snapshots import BEFORE_GIT
from onward.tasks import observing
from onward.tasks.workspace import Workspace

REASONS = {
    spec.BEFORE: BEFORE_GIT,
    spec.START: "start of a conversation",
    spec.STOP: "end of a turn",
    spec.ABORT: "a turn was cut off",
    spec.CLOSE: "end of a conversation",
}
MOST_WORDS, MOST_FOLDERS = 500, 20  # of a command
_WORD = r""""([^"\n]+)"|'([^'\n]+)'|((?:\\ |[^\s;&|()<>="'`])+)"""


def keep(hook: Delivery, log: Callable[[str], None]) -> None:
    own = os.path.realpath(hook.payload.folder)
    here = Workspace(own, None, hook.conversation, as_found=True)
    if _is_turned_off(here):
        return
    workspaces = {here.root: here}
    for folder in _other_folders(hook, own):
        if (root := locate.find_root(folder)) not in workspaces:
            workspaces[root] = Workspace(folder, None, hook.conversation, as_found=True)
    project, kept = locate.main_tree(locate.outermost(here.root)), []
    for root, workspace in workspaces.items():
        if _is_turned_off(workspace):
            continue
        if locate.has_git(root) and locate.main_tree(root) != project:
            git.distrust(root)
        try:
            kept.append((workspace, observing.keep_work(workspace, REASONS[hook.meaning])))
        except (OnwardError, OSError) as error:
            log(f"no snapshot of {root}: {error}")
    for workspace, seen in kept:
        observing.remember(workspace, seen)
        for notice in workspace.notices:
            log(notice)


def _is_turned_off(workspace: Workspace) -> bool:
    with suppress(OnwardError):  # a setting that cannot be read must not cost the work
        return not workspace.store.config.hooks
    return False


def _other_folders(hook: Delivery, own: str) -> Iterator[str]:
    """Where the conversation has been and edited, and wherever its command may act."""
    session = sessions.Session(sessions.path_of(hook.payload.session))
    folders = [session.root, *session.edited_in]
    if isinstance(tool := hook.payload.event, Tool):
        folders = [session.root, *_named_folders(tool, own)]
        if "worktree" in tool.command:  # which takes a work tree's bare name
            folders += locate.other_work_trees(locate.find_root(own))
    return (os.path.realpath(folder) for folder in folders if os.path.isdir(folder))


def _named_folders(tool: Tool, start: str) -> list[str]:
    """Any word may be one, after `cd`, `-C` or whatever else a shell has. A needless snapshot
    costs little, so the command is not parsed."""
    words = ("".join(parts) for parts in re.findall(_WORD, tool.command))
    found = [start]
    for word in list(dict.fromkeys([tool.folder, *words]))[:MOST_WORDS]:
        path = word.removeprefix("-C").replace("\\ ", " ")
        path = os.path.expanduser(os.path.expandvars(path))
        folders = [os.path.join(base, path) for base in found]
        if path.count("*") == 1:
            folders = [match for pattern in folders for match in glob.glob(pattern)]
        for folder in folders:
            if os.path.isdir(folder) and len(found) < MOST_FOLDERS:
                found = list(dict.fromkeys([*found, os.path.realpath(folder)]))
    return found
