"""Pick rows of a ledger: one by its name, or many by filters and an order.

A filter is a text to find, or a comparison such as `lb>0.8`.
"""

import math
import operator
import re
from collections.abc import Collection, Sequence

from onward.base.text import clip, listing
from onward.errors import OnwardError
from onward.experiments import analysis, objective, scores, verdicts
from onward.model import Experiment, Ledger

SORTABLE = ("n", "date", "change")
# The longer signs come first, so that `<=` is not read as `<`.
SIGNS = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
SHORTEST_PREFIX = 4  # of an id


def find(ledger: Ledger, which: str, task: str) -> Experiment:
    """Return the row with this number or tag, or whose id begins so."""
    wanted = which.strip().lower().removeprefix("#").removeprefix("exp-")
    matches = [row for row in ledger.rows if str(row.n) == wanted]
    if not matches and len(wanted) >= SHORTEST_PREFIX:
        matches = [row for row in ledger.rows if row.id.startswith(wanted)]
    if len(matches) != 1:
        raise OnwardError(
            f"{task} has no experiment {clip(which, 40)}: `onward experiment list` shows them"
        )
    return matches[0]


def check_names(ledgers: Collection[Ledger], sort: str, filters: Sequence[str]) -> None:
    """Refuse a misspelt name, which would otherwise give an empty list."""
    known = [*SORTABLE, *dict.fromkeys(name for ledger in ledgers for name in ledger.metrics)]
    if sort and sort.casefold() not in map(str.casefold, known):
        raise OnwardError(f"cannot sort by {clip(sort, 40)!r}: use {listing(known, 12)}")
    known += (name for ledger in ledgers for row in ledger.rows for name in row.params)
    for name, sign, wanted in map(_comparison, filters):
        is_numeric = sign != "=" and name.isidentifier() and scores.is_number(wanted)
        if is_numeric and name not in map(str.casefold, known):
            raise OnwardError(f"no experiment has {name!r}: see `onward experiment list`")


def choose(
    ledger: Ledger, sort: str, filters: Sequence[str], limit: int | None
) -> list[Experiment]:
    """Return the rows that pass the filters: the latest, or the first in the order `sort`.

    By a metric, the best come first.
    """
    rows = [row for row in ledger.rows if all(_passes(row, test) for test in filters)]
    key = sort.casefold()
    if not key:
        return rows[-limit:] if limit else rows
    if key in SORTABLE:
        return sorted(rows, key=operator.attrgetter(key))[:limit]
    metric = objective.metric_named(ledger, key)
    sign = 1 if objective.direction(ledger, metric) == scores.LOWER else -1
    places = {row.id: sign * number for row, number in analysis.scored(ledger, metric)}
    rows.sort(key=lambda row: (not verdicts.may_be_best(row), places.get(row.id, math.inf)))
    return rows[:limit]


def _comparison(test: str) -> tuple[str, str, str]:
    """Split a filter into a name, a sign and a value. The last two are empty for a plain text."""
    parts = re.split(rf"\s*({'|'.join(SIGNS)})\s*", test.casefold(), maxsplit=1)
    return (parts[0], parts[1], parts[2]) if len(parts) > 1 else (parts[0], "", "")


def _passes(row: Experiment, test: str) -> bool:
    fields = {name: str(getattr(row, name)) for name in (*SORTABLE, "verdict", "commit")}
    columns = {"status": verdicts.status(row), **row.params, **row.metrics, **fields}
    cells = {name.casefold(): text.casefold() for name, text in columns.items()}
    name, sign, wanted = _comparison(test)
    if not (sign and name in cells):
        names = (key for key in cells if key not in (*fields, "status"))
        return any(test.casefold() in text for text in (*cells.values(), *names))
    cell, compare = cells[name], SIGNS[sign]
    cell_number, wanted_number = scores.value(cell), scores.value(wanted)
    if cell_number is not None and wanted_number is not None:
        return bool(compare(cell_number, wanted_number))
    # A text is neither above nor below a number, though a date may be compared with a year.
    is_ordered = bool(cell) and (wanted_number is None or name == "date")
    return (sign in ("=", "!=") or is_ordered) and bool(compare(cell, wanted))
