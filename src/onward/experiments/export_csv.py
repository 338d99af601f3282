"""Ledgers as CSV or TSV."""

import csv
import io
import re
from collections.abc import Mapping

from onward.experiments import scores
from onward.experiments.ledger_file import format_params
from onward.model import Ledger

HISTORY = " history"  # ends the heading of a CSV's column of scores that have moved


def to_csv(ledgers: Mapping[str, Ledger], separator: str = ",") -> str:
    """Of these tasks. No cell of it is a formula to a spreadsheet."""
    every = [(task, row) for task, each in ledgers.items() for row in each.rows]
    names = list(dict.fromkeys(name for each in ledgers.values() for name in each.metrics))
    moved = [n for n in names if any(scores.history(r.metrics.get(n, ""))[1:] for _, r in every)]
    header = ["n", "task", "date", "change", *names, "parameters", "verdict", "commit", "tag"]
    rows = [header + [name + HISTORY for name in moved]]
    for task, row in every:
        latest = ("".join(scores.history(row.metrics.get(name, ""))[-1:]) for name in names)
        after = (format_params(row.params), row.verdict, row.commit, row.tag)
        histories = (row.metrics.get(name, "") for name in moved)
        rows.append([str(row.n), task, row.date, row.change, *latest, *after, *histories])
    output = io.StringIO()
    writer = csv.writer(output, delimiter=separator, lineterminator="\n")
    writer.writerows(map(_as_text, row) for row in rows)
    return output.getvalue()


def _as_text(cell: str) -> str:
    is_formula = cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{cell}" if is_formula and not re.fullmatch(r"-[\d.]+(?:e[-+]?\d+)?", cell) else cell
