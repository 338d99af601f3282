"""Fingerprints of files: of all their bytes, read again only when the file may have changed."""

import hashlib
import os
import stat
import time
from contextlib import suppress
from functools import cached_property

from onward.base import fs
from onward.errors import OnwardError
from onward.model import Json, derived_id
from onward.repo import sparse
from onward.repo.file_kinds import FINGERPRINT_LENGTH, content_id

SMALL_BYTES = 64 * 2**10  # as quickly read as looked up
LARGE_BYTES = 2**20
MAX_READ_BYTES = 512 * 2**20  # of large files, at one look at a tree
SETTLED_SECONDS = 2  # on some disks, a second change within this time leaves the same stamp
UNREAD = "u"  # begins the fingerprint of a file that is known only by its stamp


class Fingerprints:
    """The fingerprints of one tree. As in git, the same size, times and inode mean no change."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._bytes_left = MAX_READ_BYTES
        self._by_path: dict[str, str] = {}
        self._is_unsaved = False

    def of(self, path: str) -> str:
        """Return the file's fingerprint, or "" if there is no such file."""
        if path not in self._by_path:
            try:
                self._by_path[path] = self._compute(path)
            except PermissionError:
                self._by_path[path] = _by_stamp(fs.stamp(os.path.join(self._root, path)))
            except (OSError, ValueError):
                self._by_path[path] = sparse.blob(self._root, path)[:FINGERPRINT_LENGTH]
        return self._by_path[path]

    def save(self) -> None:
        """Keep what was read for the next command, unless a sandbox forbids it."""
        if not self._is_unsaved:
            return
        self._is_unsaved = False
        still_valid = {
            path: line
            for path, line in self._cache.items()
            if str(line).partition(" ")[0] == fs.stamp(os.path.join(self._root, path))
        }
        with suppress(OnwardError):
            fs.write_json(_cache_path(self._root), still_valid)

    def _compute(self, path: str) -> str:
        full = os.path.join(self._root, path)
        info = os.lstat(full)
        if stat.S_ISLNK(info.st_mode):
            return content_id(os.fsencode(os.readlink(full)))
        if not stat.S_ISREG(info.st_mode):
            return ""
        if info.st_size <= SMALL_BYTES:
            return read_id(full)
        stamp = fs.stamp(full)
        known_stamp, _, id = str(self._cache.get(path, "")).partition(" ")
        if known_stamp == stamp:
            return id
        if info.st_size > max(self._bytes_left, LARGE_BYTES):
            return self._remember(path, stamp, _by_stamp(stamp))
        if info.st_size > LARGE_BYTES:
            self._bytes_left -= info.st_size
        is_settled = time.time() - max(info.st_mtime, info.st_ctime) > SETTLED_SECONDS
        id = read_id(full)
        return self._remember(path, stamp, id) if is_settled else id

    def _remember(self, path: str, stamp: str, id: str) -> str:
        self._cache[path] = f"{stamp} {id}"
        self._is_unsaved = True
        return id

    @cached_property
    def _cache(self) -> Json:
        """Read the saved map from a path to "STAMP FINGERPRINT"."""
        return fs.read_json(_cache_path(self._root))


def read_id(path: str) -> str:
    """Return the `content_id` of this file's bytes, without holding them in memory."""
    with open(path, "rb") as file:
        header = b"blob %d\0" % os.fstat(file.fileno()).st_size
        digest = hashlib.sha1(header, usedforsecurity=False)
        while chunk := file.read(SMALL_BYTES):
            digest.update(chunk)
    return digest.hexdigest()[:FINGERPRINT_LENGTH]


def of_file(root: str, path: str) -> str:
    fingerprints = Fingerprints(root)
    id = fingerprints.of(path)
    fingerprints.save()
    return id


def delete_cache(root: str) -> None:
    with suppress(OSError):
        os.unlink(_cache_path(root))


def _by_stamp(stamp: str) -> str:
    return UNREAD + content_id(stamp.encode())[1:]


def _cache_path(root: str) -> str:
    return os.path.join(fs.user_folder("cache"), "fingerprints", f"{derived_id(root)}.json")
