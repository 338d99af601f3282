"""Whether a commit or a stash holds a piece of uncommitted work."""

from collections.abc import Iterable, Mapping

from onward.repo import files, history
from onward.repo.fingerprints import UNREAD
from onward.repo.history import Version
from onward.store.snapshots import Snapshots


class Holders:
    """Git's id for a file differs from its fingerprint where git converts line ends, runs a
    clean filter, or names files by SHA-256."""

    def __init__(self, root: str, work: Mapping[str, str], snapshots: Snapshots) -> None:
        self._root, self._work, self._snapshots = root, work, snapshots
        self._ids: dict[str, str] = {}

    def among(self, versions: Iterable[Version]) -> list[Version]:
        return [version for version in versions if self._holds(version)]

    def git_id(self, path: str) -> str:
        """What git would make of the work. Empty if no exact copy is there to ask it."""
        if path not in self._ids:
            places = self._snapshots.places(self._work[path])
            self._ids[path] = history.id_as_stored(self._root, path, places[0]) if places else ""
        return self._ids[path]

    def _holds(self, version: Version) -> bool:
        wanted, blob = self._work.get(version.path), version.blob
        if not wanted or not blob.strip("0"):
            return wanted == blob.strip("0")
        if blob.startswith(wanted):
            return True
        if id := self.git_id(version.path):
            return id == blob
        if wanted.startswith(UNREAD) or history.has_filter(self._root, version.path):
            return True  # nothing can be compared, and a doubt is no reason for an alarm
        raw = history.content(self._root, blob) or b""
        return wanted in map(files.content_id, (raw, raw.replace(b"\n", b"\r\n")))
