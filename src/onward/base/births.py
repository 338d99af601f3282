"""What tells a folder from a later one at the same path."""

import os
import sys
from contextlib import suppress

AT_FDCWD, STATX_BTIME = -100, 0x800
STATX_BYTES, BTIME_AT = 256, slice(80, 92)  # in the kernel's struct statx


def of(folder: str) -> str:
    """Its inode, which file systems give out again, and when it was made, where they tell."""
    info = os.stat(folder)
    if sys.platform == "win32":
        return f"{info.st_ino} {info.st_ctime_ns}"
    born = _on_linux(folder) if sys.platform == "linux" else getattr(info, "st_birthtime", "")
    return f"{info.st_ino} {born}"


def _on_linux(folder: str) -> str:
    """Python's own `stat` does not ask for it."""
    with suppress(ImportError, OSError, AttributeError):
        import ctypes

        found = ctypes.create_string_buffer(STATX_BYTES)
        failed = ctypes.CDLL(None).statx(AT_FDCWD, os.fsencode(folder), 0, STATX_BTIME, found)
        if not failed and int.from_bytes(found.raw[:4], sys.byteorder) & STATX_BTIME:
            return found.raw[BTIME_AT].hex()
    return ""
