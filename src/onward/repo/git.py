"""Run git, for reading only."""

import os
import sys

# Set when Onward is called from a git hook; they would point git at another tree or index.
INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
REPOSITORY_SCOPES = ("local", "worktree")  # of git's config
MORE_OBJECTS = "GIT_ALTERNATE_OBJECT_DIRECTORIES"

_overrides: dict[str, dict[str, str]] = {}  # by root, the variables that `distrust` has set


def distrust(root: str) -> None:
    """Keep git from running any program that this repository's own config names.

    An agent may have made the repository inside its sandbox, and a hook runs outside.
    """
    if root in _overrides:
        return
    listed = fields(root, "config", "-z", "--show-scope", "--name-only", "--list") or []
    keys = ["core.fsmonitor"]
    for scope, key in zip(listed[::2], listed[1::2], strict=False):
        if scope in REPOSITORY_SCOPES and key.startswith("filter."):
            keys.append(key)
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(keys))}
    for number, key in enumerate(keys, first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
    _overrides[root] = variables


def is_distrusted(root: str) -> bool:
    return root in _overrides


def run(root: str, *arguments: str, objects: str = "") -> str | None:
    """Run git and return what it printed, or None if it failed or is not installed.

    `objects` lists further folders in which git looks for objects.
    """
    # Without the flag `git status` rewrites the index, and leaves index.lock behind if killed.
    argv = ["git", "--no-optional-locks", "-C", root, *arguments]
    more = {MORE_OBJECTS: objects} if objects else {}
    try:
        status, output = _spawn(argv, environment() | _overrides.get(root, {}) | more)
    except (OSError, ValueError):
        return None
    return output.decode("utf-8", "surrogateescape") if status == 0 else None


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
