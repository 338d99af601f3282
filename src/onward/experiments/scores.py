"""What a cell of an experiment table says: a number, how it moved, and which way is better."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from onward.language import registry

MOVED = "→"
LOWER, HIGHER = "lower", "higher"
LARGEST = 1e100  # beyond it lie infinity and the numbers that stand in for it
DIGITS = 5  # on the screen; the files have them all
BLANKS = frozenset(("", "-", "--", "—", "–", "n/a", "na", "none", "null", "nan"))

PENDING = "pending"  # in the place of a score

# Words in a metric's name.
LOWER_WORDS = frozenset(registry.names("lower"))
HIGHER_WORDS = frozenset(registry.names("higher"))
RESOURCE_WORDS = frozenset(registry.names("resource"))
LOCAL_WORDS = frozenset(registry.names("local"))
PUBLIC_WORDS = frozenset(registry.names("public"))
ASIDE_WORDS = frozenset(registry.names("aside"))
SCORE_WORDS = LOWER_WORDS.union(HIGHER_WORDS, LOCAL_WORDS, PUBLIC_WORDS, registry.names("score"))
LOSS_ENDINGS = ("loss", "error", "errors", "mse", "msle", "mae", "mape", "mspe", "msse")
# In seconds or megabytes.
UNITS = {"ms": 1e-3, "s": 1, "min": 60, "h": 3600, "kb": 1e-3, "mb": 1, "gb": 1e3}
UNITS |= {"kib": 2**10 / 1e6, "mib": 2**20 / 1e6, "gib": 2**30 / 1e6}

_DRESSED_NUMBER = (
    r"[~≈]?\s*([-+]?(?:\d[\d,]*(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)"
    r"\s*(?:%|(?i:[kmg]i?b)|m?s|min|h)?\s*"  # a unit
    r"(?:(?:±|\+/?-)\s*[\d.,]+%?\s*)?"  # a spread
    r"(?:[(（].*|[^\w\s./:,+-]*)"  # a remark or a symbol
)
_LONG_DECIMAL = r"(?<![\w.])(?=[\d.]{9})\d{1,30}\.\d{1,40}(?:e[-+]?\d{1,2})?(?![\w.])"
# Within camelCase, and between Latin and Chinese or Japanese letters.
_HIDDEN_BREAK = r"(?<=[a-z])(?=[A-Z\u3040-\u9fff])|(?<=[\u3040-\u9fff])(?=[A-Za-z])"


def history(cell: str) -> list[str]:
    """Return the values that a score has had, the latest last."""
    if not cell:
        return []
    parts = [part.strip() for part in cell.replace("->", MOVED).split(MOVED)]
    is_text = len(parts) > 1 and any(_dressed_value(part) is None for part in parts)
    return [cell] if is_text else parts


def value(cell: str) -> float | None:
    """Return the latest value, or None for text, which is never taken for 0."""
    if not cell:
        return None
    if MOVED in cell or "->" in cell:
        return _dressed_value(history(cell)[-1])
    digits = cell.partition(" (folds ")[0]
    try:
        number = float(digits)
    except ValueError:
        return _dressed_value(cell.strip())
    return number if abs(number) < LARGEST and "_" not in digits else None


def values(cells: Iterable[str]) -> list[float]:
    """Return the value of each cell, or none at all if any is not a number."""
    numbers = list(map(value, cells))
    return [] if None in numbers else [number for number in numbers if number is not None]


def _dressed_value(cell: str) -> float | None:
    """Read a number such as `**0.81**`, `0.81 ± 0.02`, `~12,200` or `87.65 (best)`."""
    plain = cell[:200].replace("*", "").replace("−", "-").strip("`_ ")
    match = re.fullmatch(_DRESSED_NUMBER, plain)
    if not match:
        return None
    digits = match[1]
    has_thousands = re.fullmatch(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?", digits)
    try:
        number = float(digits.replace(",", "" if has_thousands else "."))
    except ValueError:
        return None
    return number if abs(number) < LARGEST else None


def is_number(cell: str) -> bool:
    return value(cell) is not None


def is_number_or_pending(cell: str) -> bool:
    return cell == PENDING or is_number(cell)


def is_same(one: str, other: str) -> bool:
    return one == other or (is_number(one) and value(one) == value(other))


def moved(cell: str, new: str) -> str:
    """Return the cell with a new score. Earlier numbers stay; a word such as "pending" does not."""
    if not new or not is_number(cell):
        return new
    if not is_number(new):
        return cell if new == PENDING else f"{new} (was {cell})"
    parts = history(new)
    if is_same(history(cell)[-1], parts[0]):
        parts = parts[1:]
    return MOVED.join([cell, *parts])


def joined(cell: str, other: str) -> str:
    """Return the cell with those values of another that it has never had."""
    for part in history(other):
        is_new = not any(is_same(part, old) for old in history(cell))
        if is_new and (is_number(part) or not is_number(cell)):
            cell = moved(cell, part)
    return cell


def with_folds(numbers: Sequence[float], mean: str = "") -> str:
    """Return the cell for these fold scores, such as `0.81 (folds 0.8 0.82)`."""
    if len(numbers) < 2:
        return mean
    mean = mean or repr(math.fsum(numbers) / len(numbers))
    return f"{mean} (folds {' '.join(map(repr, numbers))})"


def folds(cell: str) -> list[float]:
    """Return the fold scores of the latest value, if it has them."""
    match = re.search(r"\(folds ([^()]+)\)$", cell)
    return values(text.rstrip(",") for text in match[1].split()) if match else []


def rounded(text: str) -> str:
    """Round the long numbers in a text to as many digits as a person can use."""

    def shorter(match: re.Match[str]) -> str:
        whole_digits = len(match[0].partition(".")[0].lstrip("0"))
        return f"{float(match[0]):.{max(DIGITS, whole_digits)}g}"

    return re.sub(_LONG_DECIMAL, shorter, text)


def words(name: str) -> list[str]:
    """Split a name such as `valLoss` or `oof_auc` into lower-case words."""
    return re.findall(r"[^\W_]+", re.sub(_HIDDEN_BREAK, " ", name).lower())


def has_word(name: str, wanted: Collection[str]) -> bool:
    return any(word in wanted for word in words(name))


def usual_direction(name: str) -> str:
    """Return LOWER or HIGHER as the metric's name suggests, or else an empty string."""
    parts = words(name)
    # So that `ndcg10` is found as `ndcg`, and `cross_entropy` as `crossentropy`.
    forms = {*parts, *(part.rstrip("0123456789") for part in parts), *map("".join, pairwise(parts))}
    # scikit-learn negates a loss, and others a likelihood.
    if "neg" in parts or ("negative" in parts and "false" not in parts):
        return LOWER if "likelihood" in forms else HIGHER
    if any(form.endswith(LOSS_ENDINGS) for form in forms):  # also in `dice_loss`
        return LOWER
    if forms & HIGHER_WORDS:
        return HIGHER
    return LOWER if forms & LOWER_WORDS else ""


def unit(cell: str) -> str:
    """Return the unit of time or size of the latest value, if it has one."""
    match = re.match(r"[^A-Za-z(±]*\d ?([A-Za-z]+)\b", history(cell)[-1])
    return match[1].lower() if match and match[1].lower() in UNITS else ""
