"""Locks, atomic writes, and reading text however an editor saved it."""

from __future__ import annotations

import errno
import json
import os
import stat
import sys
import time
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress

from onward.base import places
from onward.errors import OnwardError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onward.model import Json

MAX_NOTES_BYTES = 32 * 2**20
MAX_TABLE_BYTES = 16 * 2**20  # of one to import, whose ledger must then fit too
LOCK_SECONDS = 20.0
BRIEFLY = 2.0  # for bookkeeping, which is not worth a longer wait
RENAME_TRIES = 25 if sys.platform == "win32" else 5  # 25 take six seconds
DRAFT = ".onward-"
DRAFT_SECONDS = 60  # far longer than any write takes


def relative(path: str, root: str) -> str | None:
    """`path` as seen from `root`, with forward slashes; None if it lies outside."""
    ours, above = os.path.normcase(path), os.path.normcase(root).rstrip(os.sep)
    if (ours + os.sep).startswith(above + os.sep):
        return path[len(above) + 1 :].replace(os.sep, "/")
    names, depth = path.split(os.sep), above.count(os.sep) + 1
    return "/".join(names[depth:]) if places.is_same(os.sep.join(names[:depth]), root) else None


def seen_from(path: str, folder: str) -> str:
    """Return the way from the folder to the path; the path itself if it is on another drive."""
    try:
        return os.path.relpath(path, folder)
    except ValueError:
        return path


def from_home(path: str) -> str:
    """Shorten a path for display: `~/` stands for the home folder."""
    home = os.path.expanduser("~")
    at_home = relative(path, home) or relative(path, os.path.realpath(home))
    return f"~/{at_home}" if at_home else path


def is_direct(path: str) -> bool:
    """Whether this absolute path passes through no link, and has no `..` in it."""
    return os.path.normcase(os.path.realpath(path)) == os.path.normcase(path)


def within(path: str, folder: str) -> bool:
    """For two paths relative to one root. The root itself is the empty string."""
    return not folder or path == folder or path.startswith(folder + "/")


def confined(root: str, path: str) -> str | None:
    """The real path of `path` under `root`, or None if `..` or a link leads out of it."""
    if "\0" in path:
        return None
    real = os.path.realpath(os.path.join(root, path))
    return None if relative(real, root) is None else real


def names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def stamp(path: str) -> str:
    """What changes whenever the file does; empty if there is none."""
    try:
        info = os.lstat(path)
    except (OSError, ValueError):
        return ""
    return f"{info.st_size}:{info.st_ino}:{info.st_mtime_ns}:{info.st_ctime_ns}"


def is_alike(path: str, copy: str) -> bool:
    """By size and time, or in that neither exists."""
    return stamp(path).split(":")[::2] == stamp(copy).split(":")[::2]


def files_under(folder: str, but: Container[str] = ()) -> list[str]:
    """Paths from `folder`, with forward slashes. Links and those in `but` are passed over."""
    found, folders = [], [""]
    for below in folders:
        with suppress(OSError), os.scandir(os.path.join(folder, below)) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    folders += [] if (name := below + entry.name) in but else [f"{name}/"]
                elif not entry.is_symlink():
                    found.append(below + entry.name)
    return found


def has_links(folder: str, root: str) -> bool:
    """Anywhere on the way from `root` to `folder`, or inside it."""
    inside = (
        os.path.join(at, n) for at, folders, names in os.walk(folder) for n in folders + names
    )
    return not (confined(root, folder) and is_direct(folder)) or any(map(os.path.islink, inside))


def safe_name(key: str) -> str:
    """A file name for an id that came from outside."""
    return "".join(c if c.isalnum() or c == "-" else "_" for c in key[:120])


def user_folder(kind: str) -> str:
    """Onward's own folder for this user's "config", "data" or "cache"."""
    variable, windows, default = {
        "config": ("XDG_CONFIG_HOME", "APPDATA", "~/.config"),
        "data": ("XDG_DATA_HOME", "LOCALAPPDATA", "~/.local/share"),
        "cache": ("XDG_CACHE_HOME", "LOCALAPPDATA", "~/.cache"),
    }[kind]
    base = os.environ.get(variable) or (os.name == "nt" and os.environ.get(windows))
    return os.path.join(base or os.path.expanduser(default), "onward")


def read_text(path: str) -> str:
    info = os.stat(path)
    if not stat.S_ISREG(info.st_mode):
        raise OnwardError(f"{path} is not a regular file: move it away")
    if info.st_size > MAX_NOTES_BYTES:
        raise OnwardError(f"{path} is over the limit of {MAX_NOTES_BYTES >> 20} MB: shorten it")
    with open(path, "rb") as file:
        return decode(file.read(), path)


def encoding(raw: bytes) -> str:
    """UTF-8 or UTF-16, with a byte order mark or without."""
    return json.detect_encoding(raw)


def decode(raw: bytes, name: str) -> str:
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := raw.decode(encoding(raw))):
            return text
    raise OnwardError(f"{name} is not UTF-8 text: save it as UTF-8")


def read_bytes(path: str, limit: int = -1) -> bytes:
    """Empty if it cannot be read, or is no regular file."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.read(limit)
    return b""


def read_json(path: str) -> Json:
    """An object that Onward or a host wrote for itself; empty if it is missing or damaged."""
    with suppress(ValueError, RecursionError):
        return data if isinstance(data := json.loads(read_bytes(path)), dict) else {}
    return {}


def write_json(path: str, data: object, *, flush: bool = False) -> None:
    """For this user's eyes only."""
    replace_file(path, encode(json.dumps(data, ensure_ascii=False)), mode=0o600, flush=flush)


def encode(text: str) -> bytes:
    # A file name that is not UTF-8 becomes \udcXX, which JSON reads back as the same name.
    return text.encode("utf-8", "backslashreplace")


@contextmanager
def writing(path: str) -> Iterator[None]:
    """Turn the system's refusal to write into an error that names the way out."""
    try:
        yield
    except OSError as error:
        advice = "put that right and try again"
        if error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
            advice = (
                "in a sandbox, use Onward's MCP tools, or start the agent at the project's root"
            )
        raise OnwardError(f"cannot write {path} ({error.strerror}): {advice}") from error


def draft_beside(path: str) -> str:
    return os.path.join(os.path.dirname(path), f"{DRAFT}{os.urandom(6).hex()}.tmp")


def is_draft(path: str) -> bool:
    """One that a kill has left behind."""
    return path.endswith(".tmp") and os.path.basename(path).startswith(DRAFT)


def clear_drafts(folder: str, names: Iterable[str]) -> None:
    """Those of these files that a killed writer has left. A young one may still be in use."""
    for path in (os.path.join(folder, name) for name in names if is_draft(name)):
        with suppress(OSError):
            if abs(time.time() - os.lstat(path).st_mtime) > DRAFT_SECONDS:
                os.unlink(path)


def replace_file(
    path: str, content: bytes, *, mode: int = 0o666, exact_mode: int = 0, flush: bool = True
) -> None:
    """Readers see the old file or the new one. `mode` is for a file that does not exist yet, and
    `exact_mode` for any."""
    mode = exact_mode or mode
    folder = os.path.dirname(path)
    draft = draft_beside(path)
    with writing(path):
        os.makedirs(folder, exist_ok=True)
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                with suppress(FileNotFoundError):
                    os.chmod(draft, exact_mode or stat.S_IMODE(os.stat(path).st_mode))
                file.write(content)
                if flush:
                    file.flush()
                    os.fsync(file.fileno())
            _rename(draft, path)
        except BaseException:
            with suppress(OSError):
                os.unlink(draft)
            raise
    if flush:
        _flush_folder(folder)
        clear_drafts(folder, names_in(folder))


def _rename(draft: str, path: str) -> None:
    for attempt in range(1, RENAME_TRIES):
        with suppress(PermissionError):  # Windows refuses while another process has it open
            return os.replace(draft, path)
        time.sleep(0.02 * attempt)
    return os.replace(draft, path)


def _flush_folder(folder: str) -> None:
    with suppress(OSError):  # not every system can open or flush a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def lock(folder: str, spare: str, timeout: float = LOCK_SECONDS) -> Iterator[None]:
    """Hold the lock of a folder; the system frees it if the holder dies.

    The folder itself is locked, so deleting files in it cannot let a second writer in. Where that
    is impossible (Windows, NFS), the file `spare` is locked instead.
    """
    try:
        descriptor = _acquire(folder, os.O_RDONLY, timeout)
    except OSError:
        with writing(spare):
            os.makedirs(os.path.dirname(spare), exist_ok=True)
            descriptor = _acquire(spare, os.O_RDWR | os.O_CREAT, timeout)
    try:
        yield
    finally:
        os.close(descriptor)


def hold(path: str) -> int:
    """Lock a file for as long as this descriptor, or a child's copy of it, is open."""
    with writing(path):
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        return _acquire(path, os.O_RDWR | os.O_CREAT, BRIEFLY)


def is_held(path: str) -> bool:
    """Raises OSError if that cannot be told."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return not _try_lock(
            descriptor, is_shared=True
        )  # so that two who ask do not see each other
    finally:
        os.close(descriptor)


def _acquire(path: str, flags: int, timeout: float) -> int:
    descriptor = os.open(path, flags, 0o600)
    deadline = time.monotonic() + timeout
    try:
        while not _try_lock(descriptor):
            if time.monotonic() > deadline:
                raise OnwardError(
                    f"another process has held the lock on {path} for {timeout:g} seconds: "
                    "wait for it or stop it, then try again"
                )
            time.sleep(0.005)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


def _try_lock(descriptor: int, *, is_shared: bool = False) -> bool:
    if sys.platform == "win32":
        import msvcrt

        with suppress(OSError):
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            return True
    else:
        import fcntl

        with suppress(BlockingIOError, PermissionError):
            fcntl.flock(descriptor, (fcntl.LOCK_SH if is_shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
            return True
    return False
