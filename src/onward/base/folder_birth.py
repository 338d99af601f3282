"""What tells a folder from a later one at the same path."""

import os
import sys
from contextlib import suppress

AT_FDCWD, STATX_BTIME = -100, 0x800
STATX_BYTES, BTIME_AT = 256, 80  # in the kernel's struct statx


def of(folder: str) -> str:
    """Identify a folder by its inode, which file systems give out again, and when it was made."""
    return f"{os.stat(folder).st_ino} {time_of(folder)}"


def time_of(folder: str) -> float:
    """Return when the folder was made, or 0 where the file system does not tell."""
    if sys.platform == "linux":
        return _on_linux(folder)
    info = os.stat(folder)
    return info.st_ctime if sys.platform == "win32" else getattr(info, "st_birthtime", 0.0)


def _on_linux(folder: str) -> float:
    """Call statx(2), since `os.stat` of Python 3.11 gives no time of birth on Linux."""
    with suppress(ImportError, OSError, AttributeError):
        import ctypes
        import struct

        info = ctypes.create_string_buffer(STATX_BYTES)
        failed = ctypes.CDLL(None).statx(AT_FDCWD, os.fsencode(folder), 0, STATX_BTIME, info)
        if not failed and struct.unpack_from("I", info)[0] & STATX_BTIME:
            seconds, nanoseconds = struct.unpack_from("qI", info, BTIME_AT)
            return float(seconds + nanoseconds / 1e9)
    return 0.0
