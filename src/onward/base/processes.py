"""Whether a process that was noted is still the same, and alive. Linux and Windows tell."""

import os
import sys
from contextlib import suppress

from onward.base import fs
from onward.base.job_states import ENDED, RUNNING, UNKNOWN
from onward.model import derived_id


def machine() -> str:
    """Return a hash that tells this machine from others. A Mac's name changes with the network."""
    if sys.platform == "win32":
        return derived_id(os.environ.get("COMPUTERNAME", ""))
    if sys.platform == "darwin":
        return derived_id(str(os.stat("/private/var").st_birthtime))
    return derived_id(fs.read_bytes("/etc/machine-id").decode().strip() or _boot())


def is_this_machine(id: str) -> bool:
    return id in _machine_ids()


def _machine_ids() -> list[str]:
    """Return its hash, and that of its name, which the records of releases up to 0.6 hold."""
    return [machine(), derived_id(os.uname().nodename)] if hasattr(os, "uname") else [machine()]


def _boot() -> str:
    return fs.read_bytes("/proc/sys/kernel/random/boot_id").decode()


def identify(pid: int) -> str:
    """Describe a process by its id, when it began, and the boot and sandbox of that id."""
    return f"{pid} {began(pid) or '-'} {_place(machine())}"


def state(identity: str) -> str:
    """Tell whether the process that `identify` described is running, has ended, or is unknown."""
    try:
        pid, began_then, place = identity.split()[:3]
    except ValueError:
        return UNKNOWN
    if not (pid.isdecimal() and began_then.isdecimal() and place in map(_place, _machine_ids())):
        return UNKNOWN
    began_now = began(int(pid))
    if not began_now:
        return ENDED
    return RUNNING if began_now == began_then else UNKNOWN


def began(pid: int) -> str:
    """Return when a process began; empty if there is none with this id, or only a zombie."""
    if sys.platform == "win32":
        return _began_on_windows(pid)
    fields = fs.read_bytes(f"/proc/{pid}/stat").rpartition(b")")[2].decode().split()
    return fields[19] if len(fields) > 19 and fields[0] not in "ZX" else ""


if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    QUERY_LIMITED_INFORMATION, STILL_ACTIVE, NO_SUCH_PROCESS = 0x1000, 259, 87

    def _began_on_windows(pid: int) -> str:
        """Return its creation time, which no later process with that id can share."""
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.OpenProcess.restype = wintypes.HANDLE
        handle = wintypes.HANDLE(kernel.OpenProcess(QUERY_LIMITED_INFORMATION, False, pid))
        if not handle:
            return "" if ctypes.get_last_error() == NO_SUCH_PROCESS else "?"  # or else no access
        status, times = wintypes.DWORD(), [ctypes.c_ulonglong() for _ in range(4)]
        kernel.GetExitCodeProcess(handle, ctypes.byref(status))
        kernel.GetProcessTimes(handle, *map(ctypes.byref, times))
        kernel.CloseHandle(handle)
        return str(times[0].value) if status.value == STILL_ACTIVE else ""


def _place(machine_id: str) -> str:
    """Return a hash of where process ids mean the same: this boot, and this sandbox."""
    parts = [machine_id, _boot(), began(1)]
    with suppress(OSError):
        parts += [
            os.readlink("/proc/self/ns/pid"),
            str(os.readlink("/proc/self") == str(os.getpid())),
        ]
    return derived_id(*parts)
