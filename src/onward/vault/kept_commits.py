"""Copies of the commits that experiments ran, which `git reset` and `git gc` cannot take away.

Each is a git pack with one commit and its files, less those of the pack before it and of the
remotes' main lines. Git reads them as further objects, and no ref or history is touched.
"""

import os
import subprocess
from collections.abc import Iterable
from contextlib import suppress

from onward.base import fs
from onward.repo import file_kinds, git
from onward.vault.notes_backup import COMMITS, Vault

PUBLISHED = [f"refs/remotes/*/{name}" for name in ("main", "master")]
LARGEST_FILE = f"--filter=blob:limit={file_kinds.READ_WHOLE_BYTES}"


def keep(vault: Vault, commit: str) -> bool:
    """Copy the commit, but for its data files. Return whether the vault has it now."""
    if not vault.writable:
        return False
    folder = os.path.join(vault.writable, COMMITS, "pack")
    kept = sorted(name for name in fs.names_in(folder) if name.endswith(".idx"))
    if any(f"-{commit}-" in name for name in kept):
        return True
    published = git.run(vault.root, "for-each-ref", "--format=%(objectname)", *PUBLISHED) or ""
    known = [*published.split(), *(name.split("-")[1] for name in kept[-1:])]
    span = [f"{commit}^{{tree}}", "--not", *(f"{other}^{{tree}}" for other in known)]
    options = "--objects", "--missing=allow-any", LARGEST_FILE
    listed = git.run(vault.root, "rev-list", *options, *span, objects=folders([vault]))
    if listed is None:
        return False
    objects = listed.splitlines()
    # An object's line is its id and its path. Only a file has a data file's suffix.
    wanted = [line for line in objects if file_kinds.suffix(line) not in file_kinds.DATA_SUFFIXES]
    name = os.path.join(folder, f"{len(kept):06}-{commit}")
    with suppress(OSError):
        os.makedirs(folder, exist_ok=True)
        # Git drafts a pack in its own objects' folder, which a sandbox does not let it write.
        environment = git.environment() | _writing_to(vault, os.path.dirname(folder))
        packed = subprocess.run(
            ["git", "-C", vault.root, "pack-objects", "--quiet", name],
            input=fs.encode("".join(f"{line.partition(' ')[0]}\n" for line in (commit, *wanted))),
            env=environment,
            capture_output=True,
            check=False,
        )
        for file in fs.names_in(folder):  # or Windows would not let `purge` delete them
            os.chmod(os.path.join(folder, file), 0o600)
        return packed.returncode == 0
    return False


def _writing_to(vault: Vault, objects: str) -> dict[str, str]:
    own = (git.run(vault.root, "rev-parse", "--git-path", "objects") or "").rstrip("\n")
    sources = os.pathsep.join([_quoted(os.path.join(vault.root, own)), folders([vault])])
    return {"GIT_OBJECT_DIRECTORY": objects, git.MORE_OBJECTS: sources}


def folders(vaults: Iterable[Vault]) -> str:
    """Return where these vaults have commits, as a list of further objects for git."""
    paths = (os.path.join(folder, COMMITS) for vault in vaults for folder in vault.readable())
    return os.pathsep.join(_quoted(path) for path in paths if os.path.isdir(path))


def _quoted(path: str) -> str:
    """Quote a path as git reads it in a list, so that it may hold the separator."""
    escaped = path.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'
