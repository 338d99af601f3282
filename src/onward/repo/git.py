"""Run git, for reading only."""

import os
import sys

# Set when Onward is called from a git hook; they would point git at another tree or index.
INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
MORE_OBJECTS = "GIT_ALTERNATE_OBJECT_DIRECTORIES"
OLDEST = "2.23"
READING = {
    "GIT_OPTIONAL_LOCKS": "0",  # or `git status` rewrites the index, and may leave index.lock
    "GIT_ALLOW_PROTOCOL": "none",  # not every git knows GIT_NO_LAZY_FETCH
}

_overrides: dict[str, list[str]] = {}  # by root, the keys of git's config that `distrust` blanks


def distrust(root: str) -> None:
    """Keep git from running any program that this repository's own config names.

    An agent may have made the repository inside its sandbox, and a hook runs outside.
    """
    if root in _overrides:
        return
    listing = "config", "-z", "--name-only", "--list"
    keys = [key for key in fields(root, *listing) or () if key.startswith("filter.")]
    of_user = fields(root, f"--git-dir={os.devnull}", *listing) or []
    _overrides[root] = ["core.fsmonitor", *(k for k in keys if keys.count(k) > of_user.count(k))]


def is_distrusted(root: str) -> bool:
    return root in _overrides


def run(root: str, *arguments: str, objects: str = "") -> str | None:
    """Run git and return what it printed, or None if it failed or is not installed.

    `objects` lists further folders in which git looks for objects.
    """
    blanked = _overrides.get(root, [])
    if any("=" in key for key in blanked):
        return None  # -c cannot name such a key, so its program would run
    argv = ["git", "-C", root, *(part for key in blanked for part in ("-c", f"{key}=")), *arguments]
    more = {MORE_OBJECTS: objects} if objects else {}
    try:
        status, output = _spawn(argv, environment() | READING | more)
    except (OSError, ValueError):
        return None
    return output.decode("utf-8", "surrogateescape") if status == 0 else None


def too_old(root: str) -> str:
    """Return a line for the user if their git is older than Onward needs, or else ""."""
    version = (run(root, "version") or "").removeprefix("git version ").strip()
    if version and _numbers(version) < _numbers(OLDEST):
        return f"git {version} is too old: install git {OLDEST} or newer"
    return ""


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")[:2] if part.isdigit()]


def environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in INHERITED}
    return kept | {"GIT_NO_LAZY_FETCH": "1"}  # a partial clone must not reach for the network


def fields(root: str, *arguments: str, objects: str = "") -> list[str] | None:
    """Run a git command that was given `-z`, and return the fields of its output."""
    output = run(root, *arguments, objects=objects)
    return None if output is None else [field for field in output.split("\0") if field]


def pathspec(*paths: str) -> list[str]:
    return ["--", *(f":(literal){path}" for path in paths if path)]


def is_object_id(text: str) -> bool:
    """Tell whether this is an id. Anyone can edit a stored one, so it may be an option."""
    return len(text) >= 7 and all(letter in "0123456789abcdef" for letter in text)


def _spawn(argv: list[str], env: dict[str, str]) -> tuple[int, bytes]:
    if sys.platform == "win32":
        import subprocess

        done = subprocess.run(argv, env=env, input=b"", capture_output=True, check=False)
        return done.returncode, done.stdout
    # Importing subprocess costs more than the call to git itself.
    reader, writer = os.pipe()
    with open(reader, "rb") as pipe:
        try:
            actions = [
                (os.POSIX_SPAWN_DUP2, writer, 1),
                (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
                (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
            ]
            child = os.posix_spawnp(argv[0], argv, env, file_actions=actions)
        finally:
            os.close(writer)
        output = pipe.read()
    return os.waitpid(child, 0)[1], output
