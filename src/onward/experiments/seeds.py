"""A run's settings in a form that compares, and the runs that differ only by their seed."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from onward.experiments import scores
from onward.model import Experiment

SUBMITTED = "submitted"  # a parameter that says when, and is no setting
STEP = "step"  # at which a run was best, which differs from seed to seed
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


def _seed(row: Experiment) -> tuple[object, ...]:
    """Return the seeds that its settings and its change give."""
    given = sorted((name.casefold(), text) for name, text in row.params.items() if _is_seed(name))
    return *given, *re.findall(r"\d+", " ".join(re.findall(_SEED, row.change)))


def _code(row: Experiment) -> object:
    return row.source or (row.commit, row.snapshot)


def variants(scored: Sequence[tuple[Experiment, float]], metric: str, sign: int) -> list[Variant]:
    """Group the runs with the same code and settings, and with different seeds.

    A run that repeats a seed goes to a group of its own. Each group has its best run first, which
    is the lowest if `sign` is 1.
    """
    groups: dict[object, list[tuple[Experiment, float]]] = {}
    seeded = (row for row, _ in scored if _mentions_seed(" ".join((row.change, *row.params))))
    ideas = {row.id: _idea(row) for row in seeded}
    repeated = {idea for idea, times in Counter(ideas.values()).items() if times > 1}
    repeats = Counter[object]()
    for row, number in scored:
        key: object = row.id
        if ideas.get(row.id) in repeated:
            fixed = frozenset(item for item in settings(row).items() if item[0] != STEP)
            trial = ideas[row.id], fixed, _code(row)
            repeats[trial, _seed(row)] += 1
            key = trial, repeats[trial, _seed(row)]
        groups.setdefault(key, []).append((row, number))
    found = []
    for runs in groups.values():
        runs.sort(key=lambda run: sign * run[1])
        found.append(Variant(metric, [row for row, _ in runs], [number for _, number in runs]))
    return found
