"""Is one experiment really better than another, or is the gain what folds and seeds would give?"""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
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

    metric: str
    rows: list[Experiment]
    values: list[float]

    @property
    def mean(self) -> float:
        """Return the mean score of its seeds."""
        return math.fsum(self.values) / len(self.values)

    @property
    def folds(self) -> list[float]:
        """Return each fold's mean over the seeds, or none unless all have as many folds."""
        by_seed = [scores.folds(row.metrics[self.metric]) for row in self.rows]
        if len(set(map(len, by_seed))) != 1:
            return []
        return [fmean(fold) for fold in zip(*by_seed, strict=True)]

    @property
    def spread(self) -> float:
        """Return the standard deviation of its seeds, or else of its folds."""
        numbers = self.values if len(self.values) > 1 else self.folds
        return stdev(numbers) if len(numbers) > 1 else 0.0


class Comparison(NamedTuple):
    gain: float  # above 0 if the second is ahead
    verdict: str
    error: float = 0  # the gain's standard error
    p: float | None = None
    basis: str = ""  # such as "5 paired folds"


def settings(row: Experiment, *, with_seed: bool = False) -> dict[str, str | float]:
    """Return the row's parameters in a form in which `LR=1e-3` equals `lr=0.001`."""
    return {
        name.casefold(): _comparable(text)
        for name, text in row.params.items()
        if name != SUBMITTED and (with_seed or not _is_seed(name))
    }


def has_settings(row: Experiment, wanted: Mapping[str, str | float]) -> bool:
    """Tell whether the row has just these settings, seed included. Stops at the first miss."""
    for name, text in row.params.items():
        if name != SUBMITTED and wanted.get(name.casefold()) != _comparable(text):
            return False
    return settings(row, with_seed=True) == wanted


def _comparable(text: str) -> str | float:
    """Return a setting as a number, or else in lower case."""
    number = scores.value(text) if text[-1:].isdigit() else None
    return text.casefold() if number is None else number


def _mentions_seed(text: str) -> bool:
    """Tell whether the text may name a seed, at far less cost than the pattern."""
    lowered = text.lower()
    return "seed" in lowered or "random_state" in lowered


def _is_seed(name: str) -> bool:
    """Tell whether a setting of this name is the seed."""
    return _mentions_seed(name) and bool(re.fullmatch(_SEED, name))


def _idea(row: Experiment) -> str:
    """Return the change without the words that name its seed."""
    change = re.sub(_SEED, " ", row.change) if _mentions_seed(row.change) else row.change
    return " ".join(change.casefold().split())


def variants(scored: Sequence[tuple[Experiment, float]], metric: str) -> list[Variant]:
    """Group the runs that differ only by their seed."""
    seeded = (row for row, _ in scored if _mentions_seed(" ".join((row.change, *row.params))))
    ideas = {row.id: _idea(row) for row in seeded}
    repeated = {idea for idea, times in Counter(ideas.values()).items() if times > 1}
    groups: dict[object, Variant] = {}
    for row, number in scored:
        idea = ideas.get(row.id)
        key = (idea, frozenset(settings(row).items())) if idea in repeated else row.id
        if key in groups:
            groups[key].rows.append(row)
            groups[key].values.append(number)
        else:
            groups[key] = Variant(metric, [row], [number])
    return list(groups.values())


def compare(first: Variant, second: Variant, direction: str) -> Comparison:
    """Test the second's gain over the first: by their folds, or else by their seeds."""
    sign = -1 if direction == scores.LOWER else 1
    gain = sign * (second.mean - first.mean)
    first_folds, second_folds = first.folds, second.folds
    if len(first_folds) == len(second_folds) > 1:
        gains = [sign * (b - a) for a, b in zip(first_folds, second_folds, strict=True)]
        gain, basis = fmean(gains), f"{len(gains)} paired folds"
        error, freedom = _error_of_folds(gains)
    elif len(first.values) > 1 and len(second.values) > 1:
        basis = f"{len(first.values)} and {len(second.values)} seeds"
        error, freedom = _error_of_seeds(first.values, second.values)
    else:
        return Comparison(gain, UNKNOWN)
    p = two_sided(gain / error, freedom) if error else float(gain == 0)
    if p >= LEVEL:
        return Comparison(gain, NOISE, error, p, basis)
    return Comparison(gain, BETTER if gain > 0 else WORSE, error, p, basis)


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
