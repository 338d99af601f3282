"""How a host finds `onward`, also when it was started from a desktop icon and has a short PATH."""

import os
import re
import shlex
import shutil
import sys
from typing import NamedTuple

DESKTOP_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"  # on macOS; other desktops add to it
# A hook's command as any release has written it. Any other is the user's own.
_HOOK = (
    r"""(?:PATH="\$PATH":(?P<folder>(?:[\w@%+=:,./-]|'[^']*'|"'")+) )?"""
    r"(?P<call>onward hook [\w-]+(?: \w+)?"
    r"""(?: 2>/dev/null \|\| (?:true|echo '[\w{}:" ]+')|(?P<for_any_shell> ; exit 0)))"""
)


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
    found = shutil.which("onward", path=os.pathsep.join([os.environ.get("PATH", ""), *beside]))
    return os.path.abspath(found) if found else "onward"


def folder() -> str:
    """Return what the user's own hooks add to PATH. On Windows, an icon gives the whole of it."""
    return "" if os.name == "nt" else os.path.dirname(location())


def is_found_from_desktop(program: str = "onward", also_in: str = "") -> bool:
    path = None if os.name == "nt" else os.pathsep.join(filter(None, (DESKTOP_PATH, also_in)))
    return bool(shutil.which(program, path=path))


def renewed_hook(old: object, new: object) -> str:
    """Return the command that should take the place of `old`, or nothing if that will do.

    It is changed only where it fails, since Codex then asks for the user's trust again.
    """
    has, wants = parse(old), parse(new)
    if not (has and wants):
        return ""
    is_right = has.call == wants.call or has.is_for_any_shell
    is_found = not wants.folder or is_found_from_desktop(also_in=has.folder)
    return "" if is_right and is_found else str(wants)
