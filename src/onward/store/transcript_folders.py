"""Where hosts have been seen to keep transcripts. A second account moves that by a variable, which
only the host's own hooks and shells have."""

import os
from collections.abc import Iterable

from onward.base import fs
from onward.model import derived_id


def remember(host: str, places: Iterable[str]) -> None:
    for place in places:
        if not os.path.exists(path := os.path.join(_folder(host), derived_id(place))):
            fs.replace_file(path, os.fsencode(place), mode=0o600, flush=False)


def places(host: str) -> list[str]:
    folder = _folder(host)
    return [os.fsdecode(fs.read_bytes(f"{folder}/{name}")) for name in fs.names_in(folder)]


def _folder(host: str) -> str:
    return os.path.join(fs.user_folder("data"), "profiles", host)
