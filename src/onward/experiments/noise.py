"""Is one experiment really better than another, or is the gain what folds and seeds would give?"""

import math
import re
from collections.abc import Sequence
from statistics import fmean, stdev, variance
from typing import NamedTuple

from onward.experiments import scores
from onward.model import Experiment

BETTER, WORSE, NOISE, UNKNOWN = "better", "worse", "within noise", "unknown"
LEVEL = 0.05  # two-sided
SUBMITTED = "submitted"  # a parameter that says when, and is no setting
_SEED = r"(?i)\W*\b(?:\w+_)?(?:seed|random_state)\b[ =:#]*\d*\W*"


class Variant(NamedTuple):
    """One change with one score, from one run or from several seeds."""

    rows: list[Experiment]
    values: list[float]
    folds: list[float]  # averaged over the seeds; empty unless all have them

    @property
    def mean(self) -> float:
        return fmean(self.values)

    @property
    def spread(self) -> float:
        """Between its seeds, or else its folds."""
        numbers = self.values if self.values[1:] else self.folds
        return stdev(numbers) if numbers[1:] else 0.0


class Comparison(NamedTuple):
    gain: float  # above 0 if the second is ahead
    verdict: str
    error: float = 0  # the gain's standard error
    p: float | None = None
    basis: str = ""  # such as "5 paired folds"


def settings(row: Experiment, *, with_seed: bool = False) -> dict[str, str | float]:
    """In a form in which 1e-3 is 0.001."""
    given = {name.casefold(): text for name, text in row.params.items() if name != SUBMITTED}
    own = {k: text for k, text in given.items() if with_seed or not re.fullmatch(_SEED, k)}
    numbers = {k: scores.value(text) if text[-1:].isdigit() else None for k, text in own.items()}
    return {k: text.casefold() if (n := numbers[k]) is None else n for k, text in own.items()}


def idea(row: Experiment) -> str:
    return " ".join(re.sub(_SEED, " ", row.change).casefold().split())


def groups(found: Sequence[tuple[Experiment, float]], metric: str) -> list[Variant]:
    together: dict[object, list[tuple[Experiment, float]]] = {}
    for row, number in found:
        words = f"{row.change} {' '.join(row.params)}".lower()
        has_seed = "seed" in words or "random_state" in words
        key = (idea(row), frozenset(settings(row).items())) if has_seed else row.id
        together.setdefault(key, []).append((row, number))
    return [group(each, metric) for each in together.values()]


def group(runs: Sequence[tuple[Experiment, float]], metric: str) -> Variant:
    cells = [row.metrics[metric] for row, _ in runs]
    every = [scores.folds(cell) if cell[-1] == ")" else [] for cell in cells]
    is_even = len(set(map(len, every))) == 1
    folds = list(map(fmean, zip(*every, strict=True))) if is_even else []
    return Variant([row for row, _ in runs], [number for _, number in runs], folds)


def compare(first: Variant, second: Variant, direction: str) -> Comparison:
    """By folds, with Nadeau and Bengio's (2003) correction for their overlapping training sets;
    else by seeds, with Welch's test."""
    sign = -1 if direction == scores.LOWER else 1
    gain = sign * (second.mean - first.mean)
    if (k := len(first.folds)) == len(second.folds) > 1:
        gains = [sign * (b - a) for a, b in zip(first.folds, second.folds, strict=True)]
        gain, freedom, basis = fmean(gains), k - 1, f"{k} paired folds"
        error = math.sqrt((1 / k + 1 / (k - 1)) * variance(gains))
    elif first.values[1:] and second.values[1:]:
        sizes = len(first.values), len(second.values)
        parts = [variance(each.values) / len(each.values) for each in (first, second)]
        error, basis = math.sqrt(sum(parts)), f"{sizes[0]} and {sizes[1]} seeds"
        shares = (
            (part / (sum(parts) or 1)) ** 2 / (n - 1) for part, n in zip(parts, sizes, strict=True)
        )
        freedom = int(1 / (sum(shares) or 1) + 1e-9)  # rounded down, which errs towards "noise"
    else:
        return Comparison(gain, UNKNOWN)
    p = two_sided(gain / error, freedom) if error else float(not gain)
    return Comparison(gain, NOISE if p >= LEVEL else BETTER if gain > 0 else WORSE, error, p, basis)


def two_sided(t: float, freedom: int) -> float:
    """Student's t, by its finite series: SciPy would be a hundred megabytes for this."""
    angle = math.atan(abs(t) / math.sqrt(freedom))
    is_odd, total = freedom % 2, 0.0
    term = math.cos(angle) if is_odd else 1.0
    for n in range(2 + is_odd, freedom + 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (n - 1) / n
    inside = math.sin(angle) * total
    return max(1 - ((angle + inside) * 2 / math.pi if is_odd else inside), 0)
