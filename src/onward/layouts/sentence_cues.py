"""What a sentence of another tool's notes is by its own words, under whatever heading."""

import re

from onward.base.text import sentences as plain_sentences
from onward.language import meaning, table

TOPICS = ("goal", "next", "rule", "dead-end", "blocker", "todo")  # the first that fits wins
# A line that says of itself that it is finished, or that it is not.
FINISHED = table.pattern("finished")
UNFINISHED = r"(?i)\W{0,2}\[(?:pending|todo|in.progress|blocked)\]"
DEPENDENT = r"(?:It|They|This|That) |\W*(?:[\w'’]+ ){1,3}(?:it|them|that|this)\b[\w ]{0,20}\W*$"


def sentences(text: str) -> list[str]:
    """Split a text. A sentence such as "Leave it alone." stays with the one before."""
    joined: list[str] = []
    for part in plain_sentences(re.sub(r"(?<=[.!?]\*\*) ", "\n", text)):
        is_dependent = joined and len(joined[-1]) < 200 and re.match(DEPENDENT, part[:1000])
        if is_dependent and of_sentence(part) not in ("", "goal"):
            joined[-1] += f" {part}"
        else:
            joined.append(part)
    return joined


def of_sentence(sentence: str) -> str:
    """Return the topic that a sentence's own words show, or ""."""
    parts = plain_sentences(sentence[:1000].replace("**", ""))
    return next((topic for topic in TOPICS if any(_is(topic, part) for part in parts)), "")


def _is(topic: str, sentence: str) -> bool:
    if topic == "rule":
        return meaning.is_rule(sentence)
    is_failure = topic == "dead-end" and meaning.is_failure(sentence)
    return is_failure or bool(re.search(table.pattern(topic), sentence))


def box(text: str) -> bool | None:
    """Return True if a line says that it is finished, False if that it is open, or else None."""
    if re.match(FINISHED, text[:1000]):
        return True
    return False if re.match(UNFINISHED, text) else None
