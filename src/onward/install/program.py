"""How a host finds `onward`, also when it was started from a desktop icon and has a short PATH."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import cache
from typing import NamedTuple

DESKTOP_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
if sys.platform != "darwin":
    DESKTOP_PATH = f"/usr/local/bin:{DESKTOP_PATH}"
# A hook's command as any release has written it. Any other is the user's own.
_FOLDER = r"""PATH="\$PATH":(?P<folder>(?:[\w@%+=:,./-]|'[^']*'|"'")+) """  # as shlex quotes it
_CALL = r"onward hook [\w-]+(?: \w+)?"  # with the host, and perhaps the event
_POSIX_END = r""" 2>/dev/null \|\| (?:true|echo '[\w{}:" ]+')"""
_HOOK = rf"(?:{_FOLDER})?(?P<call>{_CALL}(?:{_POSIX_END}|(?P<for_any_shell> ; exit 0)))"


class HookCommand(NamedTuple):
    call: str
    folder: str = ""  # where `onward` is looked for after PATH
    is_for_any_shell: bool = False

    def __str__(self) -> str:
        return f'PATH="$PATH":{shlex.quote(self.folder)} {self.call}' if self.folder else self.call


def parse(command: object) -> HookCommand | None:
    """Take apart a hook's command, if it is one that Onward writes."""
    found = re.fullmatch(_HOOK, str(command))
    if not found:
        return None
    folder = "".join(shlex.split(found["folder"] or ""))
    return HookCommand(found["call"], folder, bool(found["for_any_shell"]))


def location() -> str:
    """Return the path of the command. A link is not followed: it outlasts a new install."""
    beside = map(os.path.dirname, (os.path.abspath(sys.argv[0]), sys.executable))
    folders = sorted([*os.get_exec_path(), *beside], key=_is_in_environment)
    found = shutil.which("onward", path=os.pathsep.join(folders))
    return os.path.abspath(found) if found else "onward"


def _is_in_environment(folder: str) -> bool:
    """Tell whether it is of a virtual environment, which may be deleted with its project."""
    marks = ("pyvenv.cfg", "conda-meta")
    return any(os.path.exists(os.path.join(os.path.dirname(folder), mark)) for mark in marks)


def folder() -> str:
    """Return what the user's own hooks add to PATH. On Windows, an icon gives the whole of it."""
    return "" if os.name == "nt" else os.path.dirname(location())


def is_found_from_desktop(program: str = "onward", also_in: str = "") -> bool:
    path = None if os.name == "nt" else os.pathsep.join(filter(None, (DESKTOP_PATH, also_in)))
    return bool(shutil.which(program, path=path))


def login_shell() -> str:
    shell = os.environ.get("SHELL", "")
    return shell if os.name != "nt" and os.path.basename(shell) in ("bash", "zsh", "sh") else ""


@cache
def is_found_by_login_shell(path: str = DESKTOP_PATH) -> bool:
    """Tell whether the user's login shell, when it is started with this PATH, finds `onward`."""
    with suppress(OSError, subprocess.TimeoutExpired):
        argv, variables = [login_shell(), "-lc", "command -v onward"], os.environ | {"PATH": path}
        done = subprocess.run(
            argv, input=b"", capture_output=True, env=variables, timeout=10, check=False
        )
        return done.returncode == 0
    return False


def must_change(old: object, new: object, uses_login_shell: bool) -> bool:
    """Tell whether a hook's command must give way to the new one.

    It does only where it fails, since Codex then asks for the user's trust again.
    """
    has, wants = parse(old), parse(new)
    if not (has and wants):
        return False
    if has.call != wants.call and not has.is_for_any_shell:
        return True
    if not wants.folder or is_found_from_desktop(also_in=has.folder):
        return False
    return not (uses_login_shell and is_found_by_login_shell())
