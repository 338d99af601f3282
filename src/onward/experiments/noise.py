"""Is one experiment really better than another, or is the gain what folds and seeds would give?"""

import math
import re
from collections.abc import Sequence
from statistics import fmean, variance
from typing import NamedTuple

from onward.experiments import scores, seeds
from onward.experiments.seeds import Variant

BETTER, WORSE, NOISE, UNKNOWN = "better", "worse", "within noise", "unknown"
LEVEL = 0.05  # two-sided
ROUNDING = 1e-9  # a spread below this share of the scores comes only of floating point
# Settings that say how the data was split, by their name or by a splitter's as their value.
_SPLIT_NAME = (
    r"(?:(?:n|num|data|val|valid|validation)[_ .-]?)?(?:cv|k?_?folds?|splits?|splitter)"
    r"(?:[_ .-].*)?|validation|group_?(?:by|col\w*)"
)
_SPLITTER = r"\w*(?:k_?fold|shuffle_?split|series_?split)|leave\w+out"


class Comparison(NamedTuple):
    gain: float  # above 0 if the second is ahead
    verdict: str
    error: float = 0  # the gain's standard error
    p: float | None = None
    basis: str = ""  # such as "5 paired folds"
    folds: int = 0  # that were paired
    ahead: int = 0  # in so many of those, the second is ahead
    split: str = ""  # the setting by which their splits differ

    @property
    def is_unproven(self) -> bool:
        """Tell whether the second is ahead in every fold, and still not shown to be better."""
        return self.verdict != BETTER and self.ahead == self.folds > 0


def compare(first: Variant, second: Variant, direction: str) -> Comparison:
    """Test the second's gain over the first: by their folds, or else by their seeds."""
    sign = -1 if direction == scores.LOWER else 1
    compared = Comparison(sign * (second.mean - first.mean), UNKNOWN)
    if split := _differing_split(first, second):
        return compared._replace(split=split)
    first_folds, second_folds = first.folds, second.folds
    if len(first_folds) == len(second_folds) > 1:
        gains = [sign * (b - a) for a, b in zip(first_folds, second_folds, strict=True)]
        compared = compared._replace(gain=fmean(gains), basis=f"{len(gains)} paired folds")
        compared = compared._replace(folds=len(gains), ahead=sum(gain > 0 for gain in gains))
        error, freedom = _error_of_folds(gains)
    elif len(first.values) > 1 and len(second.values) > 1:
        compared = compared._replace(basis=f"{len(first.values)} and {len(second.values)} seeds")
        error, freedom = _error_of_seeds(first.values, second.values)
    else:
        return compared
    if error <= ROUNDING * max(map(abs, (*first.values, *second.values, *first_folds))):
        return compared if compared.gain else compared._replace(verdict=NOISE)
    p = two_sided(compared.gain / error, freedom)
    if p >= LEVEL:
        return compared._replace(verdict=NOISE, error=error, p=p)
    return compared._replace(verdict=BETTER if compared.gain > 0 else WORSE, error=error, p=p)


def _differing_split(first: Variant, second: Variant) -> str:
    """Return the name of a setting that gives the two different splits, if both have one."""
    ours, theirs = _splits(first), _splits(second)
    return next((name for name in ours if theirs.get(name, ours[name]) != ours[name]), "")


def _splits(variant: Variant) -> dict[str, set[str | float]]:
    splits: dict[str, set[str | float]] = {}
    for row in variant.rows:
        for name, value in seeds.settings(row, with_seed=True).items():
            if re.fullmatch(_SPLIT_NAME, name) or re.match(_SPLITTER, str(value)):
                splits.setdefault(name, set()).add(value)
    return splits


def _error_of_folds(gains: Sequence[float]) -> tuple[float, int]:
    """Return the standard error and the degrees of freedom, by Nadeau and Bengio (2003).

    They correct the paired t-test for the folds' overlapping training sets.
    """
    k = len(gains)
    return math.sqrt((1 / k + 1 / (k - 1)) * variance(gains)), k - 1


def _error_of_seeds(first: Sequence[float], second: Sequence[float]) -> tuple[float, int]:
    """Return the standard error and the degrees of freedom of Welch's test."""
    a, b = variance(first) / len(first), variance(second) / len(second)
    if a + b == 0:
        return 0.0, 1
    freedom = 1 / ((a / (a + b)) ** 2 / (len(first) - 1) + (b / (a + b)) ** 2 / (len(second) - 1))
    return math.sqrt(a + b), int(freedom + 1e-9)  # rounded down, which errs towards "noise"


def two_sided(t: float, freedom: int) -> float:
    """Return the p-value of Student's t by its finite series. SciPy would weigh 100 MB."""
    angle = math.atan(abs(t) / math.sqrt(freedom))
    is_odd, total = freedom % 2 == 1, 0.0
    term = math.cos(angle) if is_odd else 1.0
    for n in range(3 if is_odd else 2, freedom + 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (n - 1) / n
    inside = math.sin(angle) * total
    if is_odd:
        inside = (angle + inside) * 2 / math.pi
    return max(1 - inside, 0)
