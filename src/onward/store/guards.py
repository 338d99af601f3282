"""The texts that the dead-end guard looks for, in a digest that a hook can read in no time.

It says only whether there may be something to tell; the entries themselves are then read. This is
on every tool hook's path, and imports little.
"""

from __future__ import annotations

import json
import os
import re

from onward import fs
from onward.errors import OnwardError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from onward.model import Entry, Json

KINDS = ("dead-end", "rule")
# What comes before a code span, in its clause, if the entry is against it or in favour of it.
AGAINST = (
    r"(?i)\b(?:not|never|no|avoid|without|instead of|rather than|stop)\b|n['’]t\b|不要|禁止|别"
)
IN_FAVOUR = r"(?i)\b(?:use|prefer|keep|always|switch to)\b|改用"
EVERYDAY = (
    r"(?:git|npm|pnpm|yarn|pip|uv|cargo|go|make|pytest|python3?)"
    r"(?: (?:-[qvxm]|status|diff|log|add|run|test|build|pytest))*"
)


def patterns(entry: Entry) -> list[list[str]]:
    """The entry applies to a text that holds all of one of these lists."""
    if entry.resolved or entry.kind not in KINDS:
        return []
    if entry.match:
        return [list(map(plain, entry.match))]
    return [[plain(span)] for span in _spans(entry)] if "`" in entry.text else []


def _spans(entry: Entry) -> Iterator[str]:
    """Code that is particular enough, and that the entry speaks against."""
    places = {anchor.mention for anchor in entry.anchors}
    for span in re.finditer(r"`([^`\n]+)`", entry.text):
        before, code = (
            re.split(r"[,;，；。]|[.:] ", entry.text[: span.start()])[-1],
            span[1].strip(),
        )
        is_particular = len(code) >= 6 and re.search(r"[^A-Za-z]|[a-z][A-Z]", code)
        is_advice = re.search(IN_FAVOUR, before) or entry.text.startswith(" instead", span.end())
        is_against = re.search(AGAINST, before) or (entry.kind == "dead-end" and not is_advice)
        is_common = code in places or (entry.kind == "dead-end" and re.fullmatch(EVERYDAY, code))
        if is_particular and is_against and not is_common:
            yield code


def plain(text: str) -> str:
    text = " ".join(text.replace("\\\n", " ").lower().split())
    return text.replace(" =", "=").replace("= ", "=").replace(", ", ",")


def applies(wanted: Iterable[Iterable[str]], text: str) -> bool:
    return any(all(each in text for each in together) for together in wanted)


def part(path: str, entries: Iterable[Entry], since: str = "") -> Json:
    """The digest of one file. `since` is its stamp from before it was read."""
    guards = [[e.id, e.stop, e.until, wanted] for e in entries if (wanted := patterns(e))]
    return {path: [since or fs.stamp(path), guards]}


def read(root: str) -> Json:
    try:
        with open(_path(root), "rb") as file:
            digest = json.load(file)
    except (OSError, ValueError):
        return {}
    return digest if isinstance(digest, dict) else {}


def is_current(root: str, digest: Json) -> bool:
    """The folder of tasks has a part too, so that a new task shows."""
    try:
        has_folder = os.path.join(root, ".onward", "tasks") in digest
        return has_folder and all(fs.stamp(path) == since for path, (since, _) in digest.items())
    except (TypeError, ValueError):
        return False


def write(root: str, digest: Json) -> None:
    if os.path.realpath(path := _path(root)) == path:
        try:
            fs.replace_file(path, json.dumps(digest).encode(), mode=0o600, flush=False)
        except OnwardError:  # then each hook reads the notes, which is only slower
            return


def update(root: str, path: str, entries: Iterable[Entry] | None) -> None:
    """After a file was written, where a hook has made a digest. None is for a finished task."""
    if digest := read(root):
        digest.pop(path, None)
        write(root, digest if entries is None else digest | part(path, entries))


def discard(root: str) -> None:
    if read(root):
        write(root, {})


def _path(root: str) -> str:
    return os.path.join(root, ".onward", "local", "guards.json")
