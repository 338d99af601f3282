"""What a cell of an experiment table says: a number, how it moved, and which way is better."""

import math
import re
from collections.abc import Sequence

from onward.language import table

MOVED = "→"
LOWER, HIGHER = "lower", "higher"
LARGEST = 1e100  # beyond it lie infinity and the numbers that stand in for it
BLANKS = frozenset(("", "-", "--", "—", "–", "n/a", "na", "none", "null", "nan"))
FAILURE = (
    r"(?:crash(?:ed|es)?|fail(?:ed|s|ure)?|error(?:ed|s)?|killed|oom)\b(?! rate|.*\bke(?:ep|pt))"
)
REJECTIONS = ("discard", "reject", "revert")
RUNNING, PENDING = "running", "pending"
UNFINISHED = (RUNNING, "pruned", "waiting", "scheduled", "unfinished", "incomplete", "died")
LEAK = r"(?!keep|kept)(?!.*\b(?:no|not|without|fix\w*|remov\w*)\b).*\bleak"
DIGITS = 5  # on the screen; the files have them all
# Words in a metric's name.
LOWER_WORDS, HIGHER_WORDS, RESOURCE_WORDS, LOCAL_WORDS, PUBLIC_WORDS, ASIDE_WORDS = (
    frozenset(table.names(key))
    for key in ("lower", "higher", "resource", "local", "public", "aside")
)
SCORE_WORDS = frozenset(table.names("score")) | LOWER_WORDS | HIGHER_WORDS
SCORE_WORDS |= LOCAL_WORDS | PUBLIC_WORDS
_NUMBER = (
    r"[~≈]?\s*([-+]?(?:\d[\d,]*(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)"
    r"\s*(?:%|(?i:[kmg]i?b)|m?s|min|h)?\s*(?:(?:±|\+/?-)\s*[\d.,]+%?\s*)?(?:[(（].*|[^\w\s./:,+-]*)"
)


def history(cell: str) -> list[str]:
    """The values that a score has had, the latest last."""
    parts = [part.strip() for part in cell.replace("->", MOVED).split(MOVED)]
    is_text = len(parts) > 1 and any(_dressed_value(part) is None for part in parts)
    return [cell] if is_text else parts if cell else []


def value(cell: str) -> float | None:
    """The latest value. None for text, which is never taken for 0."""
    try:
        number = float(cell)
    except ValueError:
        return _dressed_value(history(cell)[-1]) if cell else None
    return number if abs(number) < LARGEST and "_" not in cell else None


def _dressed_value(cell: str) -> float | None:
    """Such as `**0.81**`, `0.81 ± 0.02`, `~12,200` or `87.65 (best)`."""
    found = re.fullmatch(_NUMBER, cell[:200].replace("*", "").replace("−", "-").strip("`_ "))
    if not found:
        return None
    digits = found[1]
    has_thousands = re.fullmatch(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?", digits)
    try:
        number = float(digits.replace(",", "" if has_thousands else "."))
    except ValueError:
        return None
    return number if abs(number) < LARGEST else None


def is_same(one: str, other: str) -> bool:
    return one == other or (value(one) is not None and value(one) == value(other))


def moved(cell: str, new: str) -> str:
    """The cell with a new score. Earlier numbers stay; a word such as "pending" does not."""
    if not new or value(cell) is None:
        return new
    if value(new) is None:
        return cell if new == "pending" else f"{new} (was {cell})"
    parts = history(new)
    if is_same(history(cell)[-1], parts[0]):
        parts = parts[1:]
    return MOVED.join([cell, *parts])


def joined(cell: str, other: str) -> str:
    """The cell with the values of another that it has never had, so that a repeat adds nothing."""
    for part in history(other):
        is_news = not any(is_same(part, old) for old in history(cell))
        if is_news and (value(part) is not None or value(cell) is None):
            cell = moved(cell, part)
    return cell


def with_folds(numbers: Sequence[float], mean: str = "") -> str:
    return (
        f"{mean or repr(math.fsum(numbers) / len(numbers))} (folds {' '.join(map(repr, numbers))})"
    )


def folds(cell: str) -> list[float]:
    """Of the latest value."""
    found = re.search(r"\(folds ([^()]+)\)$", cell)
    numbers = [value(text.rstrip(",")) for text in found[1].split()] if found else []
    return [] if None in numbers else [number for number in numbers if number is not None]


def rounded(text: str) -> str:
    """Its numbers with no more digits than a person can use. Whole and short ones stay."""

    def shorter(found: re.Match[str]) -> str:
        whole = len(found[0].partition(".")[0].lstrip("0"))
        return f"{float(found[0]):.{max(DIGITS, whole)}g}"

    return re.sub(
        r"(?<![\w.])(?=[\d.]{9})\d{1,30}\.\d{1,40}(?:e[-+]?\d{1,2})?(?![\w.])", shorter, text
    )


def words(name: str) -> list[str]:
    return re.findall(
        r"[^\W_]+",
        re.sub(
            r"(?<=[a-z])(?=[A-Z\u3040-\u9fff])|(?<=[\u3040-\u9fff])(?=[A-Za-z])", " ", name
        ).lower(),
    )


def usual_direction(name: str) -> str:
    """By the metric's name; empty where that does not tell."""
    parts = words(name)
    if "neg" in parts or not HIGHER_WORDS.isdisjoint(parts):
        return HIGHER
    return "" if LOWER_WORDS.isdisjoint(parts) else LOWER


def has_failed(verdict: str) -> bool:
    return bool(re.match(FAILURE, verdict.lower().lstrip("*❌ ")))


def was_rejected(verdict: str) -> bool:
    plain = verdict.lower().lstrip("*❌ ")
    return has_failed(verdict) or plain.startswith(REJECTIONS) or bool(re.match(LEAK, plain))


def may_be_best(verdict: str) -> bool:
    return not (was_rejected(verdict) or verdict.lower().startswith(UNFINISHED))
