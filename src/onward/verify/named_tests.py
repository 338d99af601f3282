"""The test files and folders that a check's command names."""

import posixpath
import re
from fnmatch import fnmatchcase

from onward.base import fs
from onward.model import Check
from onward.repo import file_kinds


def is_test_file(path: str) -> bool:
    name = posixpath.basename(path)
    is_code = file_kinds.suffix(path) in file_kinds.CODE_SUFFIXES
    return is_code and bool(re.search(r"^tests?_|[._](?:test|spec)s?\.|[a-z]Tests?\.", name))


def paths(check: Check) -> list[str]:
    """Return them from the root. A command that names none is taken to run them all."""
    words = (word.strip("'\"").partition("::")[0] for word in check.command.split()[1:])
    named = (word for word in words if _is_test_path(word))
    return [posixpath.normpath(posixpath.join(check.folder, path)) for path in named]


def _is_test_path(word: str) -> bool:
    """Tell `tests/unit` and `tests.test_db` from the `test` of `npm test`, and from a runner."""
    if word.startswith("-") or "/bin/" in word or word.endswith(".sh"):
        return False
    return word == "tests" or bool(re.search("(?i)test|spec", word) and re.search("[/._]", word))


def include(check: Check, file: str) -> bool:
    """Return whether the command names the file: by its path, its folder, a pattern or a module."""
    module = posixpath.splitext(file)[0].replace("/", ".")
    return any(
        fs.within(file, path) or fnmatchcase(file, path) or f"{path}.".startswith(f"{module}.")
        for path in paths(check)
    )
