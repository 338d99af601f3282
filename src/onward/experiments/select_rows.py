"""Pick rows of a ledger: one by its name, or many by filters and an order."""

import math
import re
from collections.abc import Collection
from typing import NamedTuple

from onward.base.text import clip, listing
from onward.errors import OnwardError
from onward.experiments import analysis, objective, scores
from onward.model import Experiment, Ledger

SORTABLE = ("n", "date", "change")
# Each sign, and the orders that satisfy it.
SIGNS = {"<=": (-1, 0), ">=": (0, 1), "!=": (-1, 1), "<": (-1,), ">": (1,), "=": (0,)}


class RowFilter(NamedTuple):
    sort: str = ""  # a metric, with the best first; or n, date or change
    filter: tuple[str, ...] = ()  # each is a text to find, or a comparison such as lb>0.8
    limit: int | None = None
    all: bool = False


def find(ledger: Ledger, which: str, task: str) -> Experiment:
    """By its number, its tag, or the start of its id."""
    wanted = which.strip().lower().removeprefix("#").removeprefix("exp-")
    found = [row for row in ledger.rows if str(row.n) == wanted]
    found = found or [row for row in ledger.rows if len(wanted) >= 4 and row.id.startswith(wanted)]
    if len(found) != 1:
        raise OnwardError(
            f"{task} has no experiment {clip(which, 40)}: `onward experiment list` shows them"
        )
    return found[0]


def check(query: RowFilter, ledgers: Collection[Ledger]) -> None:
    """A misspelt name is an error, rather than an empty list."""
    known = [*SORTABLE, *dict.fromkeys(name for each in ledgers for name in each.metrics)]
    if query.sort and query.sort.casefold() not in map(str.casefold, known):
        raise OnwardError(f"cannot sort by {clip(query.sort, 40)!r}: use {listing(known, 12)}")
    known += (name for each in ledgers for row in each.rows for name in row.params)
    for name, sign, wanted in map(_comparison, query.filter):
        is_numeric = sign != "=" and name.isidentifier() and scores.value(wanted) is not None
        if is_numeric and name not in map(str.casefold, known):
            raise OnwardError(f"no experiment has {name!r}: see `onward experiment list`")


def chosen(ledger: Ledger, query: RowFilter) -> list[Experiment]:
    rows = [row for row in ledger.rows if all(_fits(row, test) for test in query.filter)]
    key = query.sort.casefold()
    if not key:
        return rows[-(query.limit or 0) :]
    if key in SORTABLE:
        return sorted(rows, key=lambda row: getattr(row, key))[: query.limit]
    name = next((each for each in ledger.metrics if each.casefold() == key), key)
    sign = 1 if objective.direction(ledger, name) == scores.LOWER else -1
    places = {row.id: sign * number for row, number in analysis.scored(ledger, name)}
    rows.sort(key=lambda row: (not scores.may_be_best(row.verdict), places.get(row.id, math.inf)))
    return rows[: query.limit]


def _comparison(test: str) -> tuple[str, str, str]:
    """A name, a sign and a value; the last two are empty for a plain text."""
    parts = re.split(rf"\s*({'|'.join(SIGNS)})\s*", test.casefold(), maxsplit=1)
    return (parts[0], parts[1], parts[2]) if parts[1:] else (parts[0], "", "")


def _fits(row: Experiment, test: str) -> bool:
    fields = {name: str(getattr(row, name)) for name in (*SORTABLE, "verdict", "commit")}
    cells = {k.casefold(): v.casefold() for k, v in {**row.params, **row.metrics, **fields}.items()}
    name, sign, wanted = _comparison(test)
    if not (sign and name in cells):
        named = (key for key in cells if key not in fields)
        return any(test.casefold() in text for text in (*cells.values(), *named))
    cell = cells[name]
    ours, theirs = scores.value(cell), scores.value(wanted)
    if ours is not None and theirs is not None:
        return (ours > theirs) - (ours < theirs) in SIGNS[sign]
    is_comparable = sign in ("=", "!=") or (bool(cell) and (theirs is None or name == "date"))
    return is_comparable and (cell > wanted) - (cell < wanted) in SIGNS[sign]
