"""Which steps some words mean, so that ticking one never adds its twin."""

import re

from onward.base.text import clip, listing
from onward.errors import OnwardError
from onward.model import MINOR_WORDS, Entry, Task


def meant(task: Task, words: str) -> list[Entry]:
    """By their text or id; else the step, and the next action, that say the same in more words or
    fewer. Nothing, if it is another step."""
    work = [entry for entry in task.entries if entry.kind in ("step", "next")]
    found = [entry for entry in work if entry.text.casefold() == words.casefold()]
    if found := found or [e for e in work if len(words) >= 4 and e.id.startswith(words)]:
        return found
    own = _stems(words)
    alike = [e for e in work if own and (theirs := _stems(e.text)) and _says(own, theirs)]
    alike = [entry for entry in alike if not entry.resolved] or alike[-1:]
    for kind in ("step", "next"):
        rivals = [entry for entry in alike if entry.kind == kind]
        rivals = [entry for entry in rivals if _stems(entry.text) == own] or rivals
        if len(rivals) > 1:
            choices = listing([f"{clip(entry.text, 60)} ({entry.id})" for entry in rivals], 4)
            raise OnwardError(f"{clip(words, 60)!r} could mean {choices}: give its id")
        found += rivals
    return found


def _says(own: set[str], theirs: set[str]) -> bool:
    """A step of one word is in too many others."""
    return own <= theirs or (theirs < own and len(theirs) > 1 and len(own) <= 2 * len(theirs))


def _stems(text: str) -> set[str]:
    words = re.findall(r"[a-z]+|\d+|[^\W\d_a-z]", text.casefold())
    return {re.sub(r"(?<=...)(?:ed|ing|es|e|s)$", "", w) for w in words if w not in MINOR_WORDS}
