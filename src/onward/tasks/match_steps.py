"""Find the steps that some words refer to, so that ticking a step never adds its twin."""

import re

from onward.base.text import clip, listing
from onward.errors import OnwardError
from onward.language.stems import stems
from onward.model import Entry, Task

KINDS = ("step", "next")
SHORTEST_ID = 4


def meant(task: Task, words: str) -> list[Entry]:
    """Return the steps and next actions that have these words as their text or id.

    Failing that, return the one step and the one next action that say the same in more words or
    fewer. Raise if several do.
    """
    work = [entry for entry in task.entries if entry.kind in KINDS]
    exact = [entry for entry in work if entry.text.casefold() == words.casefold()]
    if not exact and len(words) >= SHORTEST_ID:
        exact = [entry for entry in work if entry.id.startswith(words)]
    if exact or not work:
        return exact  # without loading the stemmer
    given = _stems(words)
    alike = [entry for entry in work if _says_the_same(given, _stems(entry.text))]
    alike = [entry for entry in alike if not entry.resolved] or alike[-1:]
    matches = []
    for kind in KINDS:
        rivals = [entry for entry in alike if entry.kind == kind]
        rivals = [entry for entry in rivals if _stems(entry.text) == given] or rivals
        if len(rivals) > 1:
            choices = listing([f"{clip(entry.text, 60)} ({entry.id})" for entry in rivals], 4)
            raise OnwardError(f"{clip(words, 60)!r} could mean {choices}: give its id")
        matches += rivals
    return matches


def _says_the_same(given: set[str], step: set[str]) -> bool:
    if not given:
        return False
    if given <= step:
        return True
    # A step of one word is part of too many others.
    return step < given and len(step) > 1 and len(given) <= 2 * len(step)


def _stems(text: str) -> set[str]:
    """Stem its words, where each number and each Chinese or Japanese sign is a word."""
    return stems(re.findall(r"[\u3040-\u9fff]|\d+|[^\W\d_\u3040-\u9fff]+", text.casefold()))
