"""Run the installed hooks as a host would, with nothing for them to do but answer."""

import os
import subprocess
from collections.abc import Iterable
from contextlib import suppress

from onward.base import fs
from onward.errors import OnwardError
from onward.hosts import spec, table
from onward.install import host_setup, program, shipped_files
from onward.install.config_entries import Hook
from onward.install.host_setup import Scope
from onward.install.plan import InstallPlan


def commands(name: str, scope: Scope) -> list[str]:
    """Return those of a host's hooks that Onward wrote. A project's others may be a stranger's."""
    found: list[program.HookCommand | None] = []
    for piece in InstallPlan().present(host_setup.pieces(name, scope), scope):
        with suppress(OSError, OnwardError, ValueError):
            if isinstance(piece, Hook):
                found += map(program.parse, piece.commands(fs.read_text(piece.path)))
            elif piece.what == "hooks" and piece.folder:
                folder = shipped_files.folder_in_plugin(fs.read_text(piece.path))
                found.append(program.HookCommand(spec.hook_command(name, spec.START), folder))
    safe = (one for one in found if one and (scope.user or not one.folder))
    return list(dict.fromkeys(map(str, safe)))


def needs_a_terminal(name: str, root: str) -> bool:
    """Tell whether a host has only a project's hooks, and an icon's PATH would not do for them."""
    if program.is_found_from_desktop() or commands(name, Scope(root, user=True)):
        return False
    return bool(commands(name, Scope(root))) and not is_served_by_profile(name)


def is_served_by_profile(name: str) -> bool:
    """Tell whether a host gets `onward` from the user's profile, however it was started."""
    hooks = table.load(name).hooks
    return bool(hooks and hooks.uses_login_shell and program.is_found_by_login_shell())


def first_silent(hooks: Iterable[str], *, from_desktop: bool) -> str:
    """Return the first of these commands that does not answer, if any."""
    variables = os.environ | {"ONWARD": "off", spec.TRIAL: "1"}
    if from_desktop and os.name != "nt":
        variables["PATH"] = program.DESKTOP_PATH
    return next((command for command in hooks if not _answers(command, variables)), "")


def _answers(command: str, variables: dict[str, str]) -> bool:
    with suppress(OSError, subprocess.TimeoutExpired):
        done = subprocess.run(
            command,
            shell=True,
            input=b"{}",
            capture_output=True,
            cwd=os.path.expanduser("~"),  # cmd.exe would prefer a program in the project
            env=variables,
            timeout=10,
            check=False,
        )
        return spec.TRIAL.encode() in done.stdout
    return False
