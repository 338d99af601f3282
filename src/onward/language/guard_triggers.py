"""Which commands and edits a dead end or a rule speaks against. On every tool hook's path."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from onward.model import Entry

KINDS = ("dead-end", "rule")
ANCHORED_KINDS = (*KINDS, "decision")
EDITS = "\0"  # marks the text of an edit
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


def places(entry: Entry) -> list[list[str]]:
    """The same for an edit of code that it is anchored to. A function may have moved."""
    if entry.resolved or entry.kind not in ANCHORED_KINDS:
        return []
    names = (name for each in entry.anchors for name in (each.path, each.symbol) if name)
    return [[EDITS, plain(re.split(r"/|::", name)[-1])] for name in names]


def _spans(entry: Entry) -> Iterator[str]:
    """Code that is particular enough, and that the entry speaks against."""
    from onward.language import meaning  # only when the notes have changed

    places = {anchor.mention for anchor in entry.anchors}
    for span in re.finditer(r"`([^`\n]+)`", entry.text):
        before, code = (
            re.split(r"[,;，；。]|[.:] ", entry.text[: span.start()])[-1],
            span[1].strip(),
        )
        is_particular = len(code) >= 6 and re.search(r"[^A-Za-z]|[a-z][A-Z]", code)
        is_advice = meaning.advises(before) or entry.text.startswith(" instead", span.end())
        is_against = meaning.speaks_against(before) or (entry.kind == "dead-end" and not is_advice)
        is_common = code in places or (entry.kind == "dead-end" and re.fullmatch(EVERYDAY, code))
        if is_particular and is_against and not is_common:
            yield code


def plain(text: str) -> str:
    text = " ".join(text.replace("\\\n", " ").lower().split())
    return text.replace(" =", "=").replace("= ", "=").replace(", ", ",")


def applies(wanted: Iterable[Iterable[str]], text: str) -> bool:
    return any(all(each in text for each in together) for together in wanted)
