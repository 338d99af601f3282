"""The code that an experiment ran: its commit, with its snapshot over that."""

from onward.base import fs
from onward.errors import OnwardError
from onward.model import Experiment
from onward.repo import file_kinds, history
from onward.vault import kept_commits
from onward.vault.file_copies import FILE, LINK, PROGRAM
from onward.vault.work_snapshots import Snapshot
from onward.workspace.workspace import Workspace

LFS_POINTER = b"version https://git-lfs.github.com/spec/"
KIND_OF_GIT_MODE = {"120000": LINK, "100755": PROGRAM}


class Code:
    """An experiment's files under the folder `scope`, each with an id of the form KIND:BLOB."""

    def __init__(self, workspace: Workspace, row: Experiment, scope: str) -> None:
        self._workspace = workspace
        snapshots = workspace.snapshots.newest_first()
        self.held = next((kept for kept in snapshots if kept.id == row.snapshot), Snapshot())
        stores = workspace.store, *workspace.other_stores
        self._objects = kept_commits.folders(store.vault for store in stores)
        in_commit = history.files_at(workspace.root, row.commit, self._objects)
        lacks_commit = row.commit and not (
            in_commit or history.exists(workspace.root, row.commit, self._objects)
        )
        lacks_snapshot = row.snapshot and not self.held.id
        if lacks_snapshot or lacks_commit or not (self.held.id or in_commit):
            raise OnwardError(
                f"the code of experiment {row.n} is not all here: it was imported or run in "
                "another clone, or its commit is gone. `onward snapshots` lists what is kept"
            )
        self.committed = {
            path: f"{KIND_OF_GIT_MODE.get(mode, FILE)}:{blob}"
            for path, (mode, blob) in in_commit.items()
            if fs.within(path, scope) and not (path in self.held.dirty or file_kinds.is_notes(path))
        }
        self.ids = {path: id for path, id in {**self.committed, **self.held.files}.items() if id}

    def content(self, path: str) -> bytes | None:
        """Return a file's content, or None if it is large, in Git LFS, or was not there."""
        if self.held.files.get(path):
            return self._workspace.snapshots.content(self.held.files[path])
        blob = self.committed.get(path, "").partition(":")[2]
        content = history.content(self._workspace.root, blob, self._objects) if blob else None
        return None if content and content.startswith(LFS_POINTER) else content
