"""The many spellings of one place: as a URI, with a drive letter, in another letter case."""

import os


def from_host(place: str) -> str:
    """Return the path that a host or an editor means, such as `c:/x` for `file:///c%3A/x`."""
    if place.startswith("file://"):
        server, slash, path = place.removeprefix("file://").partition("/")
        place = slash + path if server in ("", "localhost") else f"//{server}/{path}"
        if "%" in place:
            from urllib.parse import unquote  # too slow to import for every hook

            place = unquote(place, errors="surrogateescape")
    if place.startswith("\\\\?\\"):  # Windows' mark of a path that may be long
        place = place.replace("\\\\?\\UNC", "\\", 1).removeprefix("\\\\?\\")
    has_drive = place[:1] == "/" and place[1:2].isalpha() and place[2:4] in (":", ":/", ":\\")
    return place[1:] if has_drive else place


def real(path: str) -> str:
    """Return the path without links, and in the letter case that the disk has.

    macOS and WSL take any case, and a project's data lies under one spelling of its root.
    """
    return _as_on_disk(os.path.realpath(path))


def _as_on_disk(path: str) -> str:
    above, name = os.path.split(path)
    if not name:
        return path
    above = _as_on_disk(above)
    if name.swapcase() != name and os.path.lexists(os.path.join(above, name.swapcase())):
        names = os.listdir(above) if os.access(above, os.R_OK) else []
        if name not in names:
            name = next((other for other in names if _folded(other) == _folded(name)), name)
    return os.path.join(above, name)


def is_same(one: str, other: str) -> bool:
    """Tell whether two absolute paths are spellings of one place. A link to it is another place."""
    if os.path.normcase(one) == os.path.normcase(other):
        return True
    if _folded(one) != _folded(other):
        return False
    try:  # some file systems give each spelling an inode of its own
        return os.path.samefile(one, other) or _as_on_disk(one) == _as_on_disk(other)
    except (OSError, ValueError):
        return False


def _folded(path: str) -> str:
    if not path.isascii():
        from unicodedata import normalize

        path = normalize("NFC", path)
    return path.casefold()
