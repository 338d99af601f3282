"""Whether a process that was noted is still the same, and alive. Linux and Windows tell."""

import os
import sys
from contextlib import suppress

from onward.base import fs
from onward.model import derived_id

RUNNING, ENDED, UNKNOWN = "running", "ended", "cannot tell"


def machine() -> str:
    return derived_id(
        os.uname().nodename if hasattr(os, "uname") else os.environ.get("COMPUTERNAME", "")
    )


def identify(pid: int) -> str:
    """Its id, with when it began and where ids mean the same: this boot, and this sandbox."""
    return f"{pid} {_began(pid) or '-'} {_place()}"


def state(identity: str) -> str:
    pid, began, place = [*identity.split(), "", "", ""][:3]
    if not (pid.isdecimal() and began.isdecimal() and place == _place()):
        return UNKNOWN
    now = _began(int(pid))
    return RUNNING if now == began else UNKNOWN if now else ENDED


def _began(pid: int) -> str:
    """Empty if there is no such process, or only its corpse."""
    if sys.platform == "win32":
        return _began_on_windows(pid)
    fields = fs.read_bytes(f"/proc/{pid}/stat").rpartition(b")")[2].decode().split()
    return fields[19] if len(fields) > 19 and fields[0] not in "ZX" else ""


if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    def _began_on_windows(pid: int) -> str:
        """Its creation time, which no later process with that id can share."""
        kernel, query, still_active = ctypes.WinDLL("kernel32", use_last_error=True), 0x1000, 259
        kernel.OpenProcess.restype = wintypes.HANDLE
        handle = wintypes.HANDLE(kernel.OpenProcess(query, False, pid))
        if not handle:
            return "" if ctypes.get_last_error() == 87 else "?"  # no such id, or else no access
        status, times = wintypes.DWORD(), [ctypes.c_ulonglong() for _ in range(4)]
        kernel.GetExitCodeProcess(handle, ctypes.byref(status))
        kernel.GetProcessTimes(handle, *map(ctypes.byref, times))
        kernel.CloseHandle(handle)
        return str(times[0].value) if status.value == still_active else ""


def _place() -> str:
    parts = [machine(), fs.read_bytes("/proc/sys/kernel/random/boot_id").decode(), _began(1)]
    with suppress(OSError):
        parts += [
            os.readlink("/proc/self/ns/pid"),
            str(os.readlink("/proc/self") == str(os.getpid())),
        ]
    return derived_id(*parts)
