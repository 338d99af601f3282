"""What tells a folder from a later one at the same path."""

import os
import sys
from contextlib import suppress

AT_FDCWD, STATX_BTIME = -100, 0x800
STATX_BYTES, BTIME_AT = 256, 80  # in the kernel's struct statx


def of(folder: str) -> str:
    """Its inode, which file systems give out again, and when it was made."""
    return f"{os.stat(folder).st_ino} {time_of(folder)}"


def time_of(folder: str) -> float:
    """0 where the file system does not tell."""
    if sys.platform == "linux":
        return _on_linux(folder)
    info = os.stat(folder)
    return info.st_ctime if sys.platform == "win32" else getattr(info, "st_birthtime", 0.0)


def _on_linux(folder: str) -> float:
    """Python's own `stat` does not ask for it."""
    with suppress(ImportError, OSError, AttributeError):
        import ctypes
        import struct

        found = ctypes.create_string_buffer(STATX_BYTES)
        failed = ctypes.CDLL(None).statx(AT_FDCWD, os.fsencode(folder), 0, STATX_BTIME, found)
        if not failed and struct.unpack_from("I", found)[0] & STATX_BTIME:
            seconds, nanoseconds = struct.unpack_from("qI", found, BTIME_AT)
            return float(seconds + nanoseconds / 1e9)
    return 0.0
