"""Where a scheduler's job writes its log, and which logs may be read."""

import glob
import os
import re
import shlex
from collections.abc import Sequence

from onward.base import fs
from onward.store.notes_folder import Store
from onward.vault.file_copies import is_secret_file

SLURM_DEFAULT = "slurm-%j.out"
SCRIPT_BYTES = 20_000  # which hold its #SBATCH lines
ALLOW = "add its folder to jobs.log_folders in your own config.toml"
REFUSAL = (
    "--log must be a file inside the project, and not one named like a secret. For one outside, "
    f"{ALLOW}"
)


def may_read(store: Store, path: str) -> bool:
    """Tell whether a log is in the project or in a folder that the user allows, and is no secret.

    Its name may come from a stranger's note.
    """
    for root in (store.root, *map(os.path.realpath, store.config.log_folders)):
        if real := path and fs.confined(root, os.path.join(store.root, path)):
            parts = (fs.relative(real, root) or "").lower().split("/")
            is_secret = any(map(is_secret_file, (path, *parts)))
            return parts[0] not in (".git", ".onward") and not is_secret
    return False


def of_sbatch(argv: Sequence[str], folder: str) -> str:
    """Return the pattern of the log that `sbatch` will write: by its options, or its script's."""
    words = list(argv[argv.index("sbatch") :]) if "sbatch" in argv else []
    script = b""
    for at, word in enumerate(words):
        if os.path.isfile(path := os.path.join(folder, word)):
            script = fs.read_bytes(path, SCRIPT_BYTES)
        if script.startswith(b"#!") or word.startswith("--wrap"):
            words = words[:at]  # what follows is the job's own
            break
    directives = re.findall(r"(?m)^#SBATCH\s+([^#\n]*)", script.decode(errors="replace"))
    options = " ".join([*directives, shlex.join(words)])  # the command line wins

    def last(short: str, long: str) -> str:
        values = re.findall(rf"(?:^| )(?:{short} ?|{long}[= ])(\S+)", options)
        return "".join(values[-1:]).strip("'\"")

    return os.path.join(folder, last("-D", "--chdir"), last("-o", "--output") or SLURM_DEFAULT)


def matching(pattern: str, id: str) -> list[str]:
    """Return the files that fit a pattern with Slurm's placeholders, an array's tasks' too."""
    if os.path.basename(pattern) == SLURM_DEFAULT:
        stem = glob.escape(pattern.removesuffix("%j.out"))
        return sorted(glob.glob(f"{stem}{id}.out") + glob.glob(f"{stem}{id}_*.out"))
    filled = re.sub(r"%(\d?)[jJA]", lambda size: id.zfill(int(size[1] or 0)), glob.escape(pattern))
    found = glob.glob(re.sub(r"%\d?[A-Za-z]", "*", filled))
    # After a placeholder, the id 7 must not be found in 17.
    return sorted(p for p in found if not has_id(pattern) or re.search(rf"(?<!\d)0*{id}(?!\d)", p))


def has_id(pattern: str) -> bool:
    return bool(re.search(r"%\d?[jJA]", pattern))
