"""The languages that Onward knows. On the hooks' path, so each is loaded when it is asked for.

A language's module is data alone, and may leave any of these out:

CUES       phrases by what they mean, in the notation that `cues.py` explains
SPELLINGS  words that are read as others
HEADINGS   patterns for the headings of notes and summaries, by topic
PATTERNS   regular expressions for the lines and titles of other tools' notes
NAMES      the words that name the columns of a table
"""

from functools import cache

# Those that are written in ASCII, and the others, which only text beyond ASCII can be in.
IN_ASCII = ("english",)
BEYOND_ASCII = ("chinese", "japanese")
HEADINGS_ONLY = ("other_languages",)
SPOKEN = (*IN_ASCII, *BEYOND_ASCII)


@cache
def data(part: str, languages: tuple[str, ...] = SPOKEN) -> dict[str, list[str]]:
    """That part of each language, merged by key."""
    merged: dict[str, list[str]] = {}
    for name in languages:
        module = __import__(f"onward.language.{name}", fromlist=["*"])
        for key, value in getattr(module, part, {}).items():
            merged.setdefault(key, []).append(value)
    return merged


def pattern(key: str) -> str:
    """To be matched in any letter case."""
    return f"(?i:{'|'.join(data('PATTERNS')[key])})"


def names(key: str) -> list[str]:
    return " ".join(data("NAMES")[key]).split()
