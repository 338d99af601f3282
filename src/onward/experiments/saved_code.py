"""The code that an experiment ran: its commit, with its snapshot over that."""

from onward.base import fs
from onward.errors import OnwardError
from onward.model import Experiment
from onward.repo import file_kinds, history
from onward.vault.file_copies import FILE, LINK, PROGRAM
from onward.vault.snapshots import Snapshot
from onward.workspace.workspace import Workspace

LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class Code:
    def __init__(self, workspace: Workspace, row: Experiment, scope: str) -> None:
        self._workspace = workspace
        snapshots = workspace.snapshots.newest_first()
        self.held = next((each for each in snapshots if each.id == row.snapshot), Snapshot())
        then = history.files_at(workspace.root, row.commit)
        if (
            (row.snapshot and not self.held.id)
            or (row.commit and not (then or history.exists(workspace.root, row.commit)))
            or not (self.held.id or then)
        ):
            raise OnwardError(
                f"the code of experiment {row.n} is not all here: it was imported or run in "
                "another clone, or its commit is gone. `onward snapshots` lists what is kept"
            )
        self.committed = {
            path: f"{ {'120000': LINK, '100755': PROGRAM}.get(mode, FILE) }:{blob}"
            for path, (mode, blob) in then.items()
            if fs.within(path, scope) and not (path in self.held.dirty or file_kinds.is_notes(path))
        }
        self.ids = {path: id for path, id in {**self.committed, **self.held.files}.items() if id}

    def content(self, path: str) -> bytes | None:
        """None for a large file, one in Git LFS, or one that it did not have."""
        if self.held.files.get(path):
            return self._workspace.snapshots.content(self.held.files[path])
        blob = self.committed.get(path, "")[2:]
        content = history.content(self._workspace.root, blob) if blob else None
        return None if content and content.startswith(LFS_POINTER) else content
